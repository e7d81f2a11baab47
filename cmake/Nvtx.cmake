# Ranges for Nsight need only NVTX's header, which comes with the CUDA toolkit.
if(HEADRACE_NVTX AND HEADRACE_NVCC)
  file(REAL_PATH ${HEADRACE_NVCC} nvcc_path)
  cmake_path(GET nvcc_path PARENT_PATH nvcc_folder)
  find_path(NVTX_INCLUDE_DIR nvtx3/nvToolsExt.h
            HINTS ${nvcc_folder}/../include ${nvcc_folder}/../targets/${CMAKE_SYSTEM_PROCESSOR}-linux/include)
endif()
if(HEADRACE_NVTX AND NVTX_INCLUDE_DIR)
  set_source_files_properties(src/exec/meter.c PROPERTIES COMPILE_DEFINITIONS HR_HAS_NVTX
                              COMPILE_OPTIONS "-isystem${NVTX_INCLUDE_DIR}")
  summarize(NVTX ${NVTX_INCLUDE_DIR})
else()
  leave_out(NVTX "nvtx3/nvToolsExt.h was not found beside nvcc")
endif()
