/* CUDA's language for the host compiler. The build includes it ahead of each .cu file. */
#ifndef HR_EMULATOR_CUDA_H
#define HR_EMULATOR_CUDA_H

#include <math.h>
#include <string.h>

#include "cuda_atomics.h"
#include "cuda_math.h"
#include "cuda_sync.h"
#include "cuda_vectors.h"
#include "grid.h"

#define __host__
#define __device__
#define __constant__
#define __forceinline__ inline
#define __noinline__ __attribute__((noinline))
#define __align__(bytes) __attribute__((aligned(bytes)))
/* One block runs at a time. As on hardware, it finds what the last one left. */
#define __shared__ static

#define threadIdx ((const emulator::Extent &)emulator::thread_index)
#define blockIdx ((const emulator::Extent &)emulator::block_index)
#define blockDim ((const emulator::Extent &)emulator::block_size)
#define gridDim ((const emulator::Extent &)emulator::grid_size)

/* The second macro lets a name that is itself a macro expand first. */
#define HR_KERNEL(name, threads, params_type) HR_EMULATED_KERNEL(name, threads, params_type)
#define HR_EMULATED_KERNEL(name, threads, params_type)                                             \
    static_assert((threads) > 0 && (threads) <= emulator::MAX_THREADS, "invalid block size");      \
    static_assert(sizeof(params_type) <= 4096, "CUDA 12.0 takes 4 KiB of parameters");             \
    static void name##_body(const params_type &params);                                            \
    static const emulator::Kernel name##_entry(#name, threads, [](const void *params) {            \
        name##_body(*static_cast<const params_type *>(params));                                    \
    });                                                                                            \
    static void name##_body([[maybe_unused]] const params_type &params)

template <typename T> T __ldg(const T *address) {
    return *address;
}

template <typename T> T __ldcg(const T *address) {
    return *address;
}

template <typename T> T __ldcs(const T *address) {
    return *address;
}

template <typename T> void __stcg(T *address, T value) {
    *address = value;
}

template <typename T> void __stcs(T *address, T value) {
    *address = value;
}

#endif
