# The program that fails each call in turn. test_faults.py gives it its pipelines.
add_executable(fail_in_turn calls.c driver.c heap.c main.c plan.c script.c)
target_link_libraries(fail_in_turn PRIVATE headrace_objects)
# A plugin must call this program's copy of the library.
set_target_properties(fail_in_turn PROPERTIES ENABLE_EXPORTS ON)
add_dependencies(fail_in_turn posterize)
# Its malloc() runs before a sanitizer has started, and its counters must not order the threads.
target_compile_options(fail_in_turn PRIVATE -fno-sanitize=all)
foreach(function hr_arena_allocate mmap munmap
                 pthread_create pthread_join pthread_timedjoin_np pthread_detach fork
                 open openat fopen memfd_create epoll_create1 eventfd
                 pread fread fstat fstatat readdir writev pwrite ftruncate fsync rename renameat)
  target_link_options(fail_in_turn PRIVATE -Wl,--wrap=${function})
endforeach()

# The library looks for FFmpeg's module beside the file that it is in.
foreach(module IN LISTS ffmpeg_modules)
  add_dependencies(fail_in_turn ${module})
  add_custom_command(TARGET fail_in_turn POST_BUILD COMMAND ${CMAKE_COMMAND} -E create_symlink
                     $<TARGET_FILE:${module}> $<TARGET_FILE_NAME:${module}>)
endforeach()
