# The fuzz targets, and the two programs that drive them. See docs/fuzzing.md.
file(GLOB target_sources CONFIGURE_DEPENDS *.c)
list(FILTER target_sources EXCLUDE REGEX "/(libfuzzer|replay)\\.c$")
add_library(fuzz_targets OBJECT ${target_sources})
target_link_libraries(fuzz_targets PUBLIC headrace_objects)
# The coverage of the targets themselves would only distract libFuzzer.
target_compile_options(fuzz_targets PRIVATE $<$<C_COMPILER_ID:Clang>:-fno-sanitize=fuzzer-no-link>)
# For scratch.c and arenas.c.
foreach(function folder_open file_open file_open_container remote_open arena_allocate pool_acquire
                 allowance_find)
  target_link_options(fuzz_targets INTERFACE -Wl,--wrap=hr_${function})
endforeach()

add_executable(replay replay.c)
target_link_libraries(replay PRIVATE fuzz_targets headrace_objects)

# Only clang can link this one, so it is built on request.
add_executable(fuzzer EXCLUDE_FROM_ALL libfuzzer.c)
target_link_libraries(fuzzer PRIVATE fuzz_targets headrace_objects)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)

# The kernels' loops are inlined many times over. There, tracing each branch and checking each
# pointer would take most of the build and of each run, and AddressSanitizer sees a bad access anyway.
if(CMAKE_C_FLAGS MATCHES fuzzer-no-link)
  set(loops ${sources})
  list(FILTER loops INCLUDE REGEX "/src/kernels/")
  set_property(SOURCE ${loops} DIRECTORY ${PROJECT_SOURCE_DIR} APPEND PROPERTY COMPILE_OPTIONS
               -fno-sanitize=fuzzer-no-link,null,alignment,object-size,pointer-overflow)
  # RapidJSON 1.1 compares an offset from a null pointer, to find that its stack is still empty.
  set_property(SOURCE ${PROJECT_SOURCE_DIR}/src/io/json_parser.cpp DIRECTORY ${PROJECT_SOURCE_DIR}
               APPEND PROPERTY COMPILE_OPTIONS -fno-sanitize=pointer-overflow)
endif()
