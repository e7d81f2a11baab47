# Compiles each .cu file to a compressed fat binary, and generates the C file that embeds them.
# Nothing is linked from the CUDA toolkit.
file(GLOB_RECURSE kernel_sources CONFIGURE_DEPENDS src/*.cu)
set(kernel_table_source ${PROJECT_BINARY_DIR}/generated/kernels.c)

if(HEADRACE_CUDA)
  find_program(HEADRACE_NVCC nvcc HINTS $ENV{CUDA_HOME}/bin PATHS /usr/local/cuda/bin)
  if(NOT HEADRACE_NVCC AND NOT HEADRACE_CUDA STREQUAL AUTO)
    message(FATAL_ERROR "HEADRACE_CUDA is on, but nvcc was not found: set CUDA_HOME")
  endif()
endif()

if(HEADRACE_CUDA AND HEADRACE_NVCC)
  set(architectures ${HEADRACE_CUDA_ARCHITECTURES})
  # A GPU that is newer than this nvcc runs the PTX, which the driver compiles on first use.
  execute_process(COMMAND ${HEADRACE_NVCC} --list-gpu-code OUTPUT_VARIABLE known_codes)
  foreach(architecture IN LISTS HEADRACE_CUDA_ARCHITECTURES)
    if(NOT known_codes MATCHES "sm_${architecture}\n")
      message(NOTICE "${HEADRACE_NVCC} does not know sm_${architecture}; leaving it out")
      list(REMOVE_ITEM architectures ${architecture})
    endif()
  endforeach()
  if(NOT architectures)
    set(architectures 75)
  endif()
  list(SORT architectures COMPARE NATURAL)
  list(GET architectures 0 lowest)
  set(nvcc_flags -fatbin -Xfatbin -compress-all -std=c++17 -fmad=false
                 -gencode=arch=compute_${lowest},code=compute_${lowest}
                 -I${PROJECT_SOURCE_DIR}/include -I${PROJECT_SOURCE_DIR}/src)
  foreach(architecture IN LISTS architectures)
    list(APPEND nvcc_flags -gencode=arch=compute_${architecture},code=sm_${architecture})
  endforeach()
  if(HEADRACE_WERROR)
    list(APPEND nvcc_flags -Werror=all-warnings)
  endif()

  foreach(source IN LISTS kernel_sources)
    get_filename_component(module ${source} NAME_WE)
    set(fatbin ${PROJECT_BINARY_DIR}/generated/${module}.fatbin)
    add_custom_command(
      OUTPUT ${fatbin}
      COMMAND ${HEADRACE_NVCC} ${nvcc_flags} -MD -MF ${fatbin}.d -o ${fatbin} ${source}
      DEPENDS ${source}
      DEPFILE ${fatbin}.d
      VERBATIM)
    list(APPEND fatbins ${fatbin})
    string(APPEND embedded_images "EMBED(${module}, \"${fatbin}\")\n")
    string(APPEND module_entries "    {\"${module}\", image_${module}},\n")
  endforeach()
  message(STATUS "GPU kernels: for ${architectures}, with ${HEADRACE_NVCC}")
else()
  message(STATUS "GPU kernels: none; this build runs on the CPU alone")
endif()

configure_file(${CMAKE_CURRENT_LIST_DIR}/kernels.c.in ${kernel_table_source} @ONLY)
set_source_files_properties(${kernel_table_source} PROPERTIES OBJECT_DEPENDS "${fatbins}")
