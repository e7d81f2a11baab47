# Compiles each .cu file to a compressed fat binary, and generates the C file that embeds them.
# Nothing is linked from the CUDA toolkit.
file(GLOB_RECURSE kernel_sources CONFIGURE_DEPENDS src/*.cu)
set(kernel_table_source ${PROJECT_BINARY_DIR}/generated/kernels.c)

# `all` and `native` leave out the GPUs that are newer than nvcc. Those run the PTX of the lowest
# architecture, which the driver compiles on first use.
function(choose_architectures result)
  set(oldest 75)
  if(architectures_are_named)
    set(wanted "${HEADRACE_CUDA_ARCHITECTURES}")
  elseif(HEADRACE_CUDA_ARCHITECTURES STREQUAL native)
    execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                    OUTPUT_VARIABLE wanted ERROR_QUIET)
  else()
    set(wanted ${oldest} 80 90 100 120)
  endif()
  string(REPLACE . "" wanted "${wanted}")
  string(REGEX MATCHALL [0-9]+ wanted "${wanted}")

  execute_process(COMMAND ${HEADRACE_NVCC} --list-gpu-code OUTPUT_VARIABLE known)
  foreach(architecture IN LISTS wanted)
    if(known MATCHES "sm_${architecture}\n" AND architecture GREATER_EQUAL oldest)
      list(APPEND chosen ${architecture})
    elseif(architectures_are_named)
      message(FATAL_ERROR "Compute capability ${architecture} cannot be built: it must be "
                          "${oldest} or later, and known to ${HEADRACE_NVCC}")
    endif()
  endforeach()
  if(NOT chosen)
    set(chosen ${oldest})
  endif()
  list(REMOVE_DUPLICATES chosen)
  list(SORT chosen COMPARE NATURAL)
  set(${result} ${chosen} PARENT_SCOPE)
endfunction()

if(HEADRACE_CUDA_ARCHITECTURES MATCHES "^[0-9]")
  set(architectures_are_named TRUE)
  if(HEADRACE_CUDA STREQUAL AUTO)
    set(HEADRACE_CUDA ON)
  endif()
elseif(NOT HEADRACE_CUDA_ARCHITECTURES MATCHES "^(all|native)$")
  message(FATAL_ERROR "HEADRACE_CUDA_ARCHITECTURES takes numbers such as 80;90, native or all, "
                      "not ${HEADRACE_CUDA_ARCHITECTURES}")
endif()

if(HEADRACE_CUDA)
  find_program(HEADRACE_NVCC nvcc PATHS ENV CUDA_HOME PATH_SUFFIXES bin NO_DEFAULT_PATH)
  find_program(HEADRACE_NVCC nvcc PATHS /usr/local/cuda/bin)
endif()

if(HEADRACE_CUDA AND HEADRACE_NVCC)
  choose_architectures(architectures)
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
  list(JOIN architectures " " listed_architectures)
  summarize(CUDA "for ${listed_architectures}, with ${HEADRACE_NVCC}")
else()
  leave_out(CUDA "nvcc was not found; set CUDA_HOME")
endif()

set_source_files_properties(src/api/features.c PROPERTIES COMPILE_DEFINITIONS
                            HR_GPU_ARCHITECTURES="${listed_architectures}")
configure_file(${CMAKE_CURRENT_LIST_DIR}/kernels.c.in ${kernel_table_source} @ONLY)
set_source_files_properties(${kernel_table_source} PROPERTIES OBJECT_DEPENDS "${fatbins}")
