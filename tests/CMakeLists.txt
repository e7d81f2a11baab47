# Each tests/c/test_*.c is one program.
file(GLOB test_sources CONFIGURE_DEPENDS c/test_*.c)
foreach(source IN LISTS test_sources)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE headrace_objects)
  add_test(NAME ${name} COMMAND ${name})
endforeach()

add_subdirectory(emulator)
