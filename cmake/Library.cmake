# The shared library, in its two forms, and what `cmake --install` gives to C and C++ programs.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# Rises only when a program that was built against the last release could no longer run.
set(HEADRACE_ABI_VERSION 0)

function(add_headrace_library target)
  set(exports ${PROJECT_SOURCE_DIR}/cmake/exports.map)
  add_library(${target} SHARED)
  target_link_libraries(${target} PRIVATE headrace_objects)
  target_link_options(${target} PRIVATE LINKER:--version-script=${exports})
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  set_target_properties(${target} PROPERTIES LINK_DEPENDS ${exports})
endfunction()

# A wheel cannot hold links, so its library has no version in its name.
add_headrace_library(headrace)
if(SKBUILD)
  return()
endif()

add_headrace_library(headrace_versioned)
set_target_properties(headrace_versioned PROPERTIES
  OUTPUT_NAME headrace EXPORT_NAME headrace LIBRARY_OUTPUT_DIRECTORY versioned
  VERSION ${PROJECT_VERSION} SOVERSION ${HEADRACE_ABI_VERSION}
  INSTALL_RPATH $ORIGIN INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS headrace_versioned EXPORT headrace INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/headrace TYPE INCLUDE)
foreach(module IN LISTS ffmpeg_modules)
  set_target_properties(${module} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS ${module} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endforeach()

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/headrace)
install(EXPORT headrace NAMESPACE headrace:: FILE headrace-config.cmake DESTINATION ${package_dir})
write_basic_package_version_file(headrace-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/headrace-config-version.cmake DESTINATION ${package_dir})

file(RELATIVE_PATH includedir_from_libdir
     ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/headrace.pc.in headrace.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/headrace.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
