/* What nvcc includes ahead of each file, for clang-tidy. */
#pragma clang system_header

#include <cuda_runtime.h>
#include <device_launch_parameters.h>

#undef __global__
#define __global__ __attribute__((global))

extern "C" unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes = 0,
                                                void *stream = nullptr);
