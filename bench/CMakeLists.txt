file(GLOB case_sources CONFIGURE_DEPENDS kernels_*.c)
add_executable(kernels kernels.c ${case_sources})
target_link_libraries(kernels PRIVATE headrace_objects)
