# Needs nothing of TensorFlow's: tensorflow.h declares the few functions that it looks up at load.
file(GLOB plugin_sources CONFIGURE_DEPENDS *.c)
add_library(headrace_tensorflow MODULE ${plugin_sources})
target_compile_definitions(headrace_tensorflow PRIVATE _GNU_SOURCE)
target_link_libraries(headrace_tensorflow PRIVATE headrace Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(headrace_tensorflow PROPERTIES OUTPUT_NAME tensorflow-ops PREFIX ""
                      INSTALL_RPATH $ORIGIN BUILD_WITH_INSTALL_RPATH ON)

if(SKBUILD)
  install(TARGETS headrace_tensorflow LIBRARY DESTINATION headrace COMPONENT python)
else()
  add_custom_target(tensorflow_plugin
    COMMAND ${CMAKE_COMMAND} -E make_directory ${HEADRACE_PYTHON_DIR}
    COMMAND ${CMAKE_COMMAND} -E copy_if_different $<TARGET_FILE:headrace_tensorflow>
            ${HEADRACE_PYTHON_DIR})
  add_dependencies(python_package tensorflow_plugin)
endif()
