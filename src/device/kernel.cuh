/* The first include of every .cu file. */
#ifndef HR_DEVICE_KERNEL_CUH
#define HR_DEVICE_KERNEL_CUH

#include "base/common.h"
#include "device/tiles.h"

/* Opens a kernel's definition. Grids and blocks have one dimension, shared memory is static, and
 * the one argument is a struct called `params`. The tests' emulator defines its own form. */
#ifndef HR_KERNEL
#define HR_KERNEL(name, threads, params_type)                                                      \
    extern "C" __global__ void __launch_bounds__(threads) name(const params_type params)
#endif

#define HR_DEVICE static __device__ __forceinline__

#define HR_WARP_SIZE 32
#define HR_FULL_WARP 0xFFFFFFFFU

#endif
