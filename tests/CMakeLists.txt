# Each tests/c/test_*.c is one program.
file(GLOB test_sources CONFIGURE_DEPENDS c/test_*.c)
add_custom_target(c_tests)
add_custom_target(threaded_tests) # the only ones in which ThreadSanitizer can find anything
foreach(source IN LISTS test_sources)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE headrace_objects)
  add_test(NAME ${name} COMMAND ${name})
  file(STRINGS ${source} starts_threads REGEX "pthread_create|hr_pipeline_|\"graphs.h\"")
  set(groups c_tests)
  if(starts_threads)
    list(APPEND groups threaded_tests)
  endif()
  set_tests_properties(${name} PROPERTIES LABELS "${groups}")
  foreach(group IN LISTS groups)
    add_dependencies(${group} ${name})
  endforeach()
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77) # it lacks a GPU or a library
endforeach()

# The executor's tests bring operators of their own.
target_link_options(test_pipeline PRIVATE -Wl,--wrap=hr_operator_find)

target_link_options(test_sockets PRIVATE -Wl,--wrap=hr_milliseconds)
# This one lets no array grow.
target_link_options(test_messages PRIVATE -Wl,--wrap=hr_vector_append)

add_executable(list_operators cross/list_operators.c)
target_link_libraries(list_operators PRIVATE headrace)

if(NOT CMAKE_CROSSCOMPILING)
  add_test(NAME test_install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install/check ${PROJECT_BINARY_DIR})
  set(environment "CMAKE=${CMAKE_COMMAND}" "CC=${CMAKE_C_COMPILER}" "CFLAGS=${CMAKE_C_FLAGS}"
                  "CXXFLAGS=${CMAKE_C_FLAGS}")
  set_tests_properties(test_install PROPERTIES ENVIRONMENT "${environment}")
endif()

foreach(name call status tensorflow)
  target_sources(test_tensorflow_call PRIVATE ${PROJECT_SOURCE_DIR}/plugins/tensorflow/${name}.c)
endforeach()

# The test of reading ahead brings transfers of its own.
foreach(function transfer_start transfer_retain transfer_release transfer_has_ended
                 transfers_in_flight)
  target_link_options(test_remote_ahead PRIVATE -Wl,--wrap=hr_${function})
endforeach()

add_subdirectory(fuzz)

# Its fibers are written for these two. Elsewhere the tests that need a GPU are skipped.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|aarch64")
  add_subdirectory(emulator)
  add_subdirectory(faults)
endif()
