set(HEADRACE_PYTHON_DIR ${CMAKE_CURRENT_SOURCE_DIR}/headrace CACHE PATH
    "Where a plain build puts the extension and libheadrace")

find_package(Python 3.9 REQUIRED COMPONENTS Interpreter Development.Module)
summarize(Python "${Python_VERSION}, ${Python_EXECUTABLE}")

file(GLOB extension_sources CONFIGURE_DEPENDS extension/*.c)
Python_add_library(_native MODULE ${extension_sources})
target_compile_definitions(_native PRIVATE Py_LIMITED_API=0x03090000 PY_SSIZE_T_CLEAN)
target_link_libraries(_native PRIVATE headrace)
set_target_properties(_native PROPERTIES SUFFIX .abi3.so INSTALL_RPATH $ORIGIN
                                         BUILD_WITH_INSTALL_RPATH ON)

if(SKBUILD)
  install(TARGETS _native headrace ${ffmpeg_modules} LIBRARY DESTINATION headrace COMPONENT python)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/include DESTINATION headrace COMPONENT python)
else()
  list(TRANSFORM ffmpeg_modules REPLACE .+ $<TARGET_FILE:\\0> OUTPUT_VARIABLE ffmpeg_files)
  # Runs with every build, as another build folder may have put its own files there.
  add_custom_target(python_package ALL
    COMMAND ${CMAKE_COMMAND} -E make_directory ${HEADRACE_PYTHON_DIR}
    COMMAND ${CMAKE_COMMAND} -E copy_if_different $<TARGET_FILE:_native>
            $<TARGET_SONAME_FILE:headrace> ${ffmpeg_files} ${HEADRACE_PYTHON_DIR}
    COMMAND ${CMAKE_COMMAND} -E copy_directory ${PROJECT_SOURCE_DIR}/include
            ${HEADRACE_PYTHON_DIR}/include
    COMMENT "Copying the extension to ${HEADRACE_PYTHON_DIR}")
  add_dependencies(python_package _native ${ffmpeg_modules})
endif()
