/* Small helpers, in the C that both the host compiler and nvcc take. */
#ifndef HR_BASE_COMMON_H
#define HR_BASE_COMMON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Marks a function that host code and kernels share. */
#ifdef __CUDACC__
#define HR_INLINE static __host__ __device__ __forceinline__
#else
#define HR_INLINE static inline __attribute__((always_inline, unused))
#endif

/* Before a loop: no iteration reads what another writes, so it may be vectorised unchecked. */
#if defined(__GNUC__) && !defined(__clang__) && !defined(__CUDACC__)
#define HR_INDEPENDENT_ITERATIONS _Pragma("GCC ivdep")
#else
#define HR_INDEPENDENT_ITERATIONS
#endif

#define HR_COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))
/* These evaluate an argument more than once: give them no clock, draw or other changing value. */
#define HR_MIN(a, b) ((a) < (b) ? (a) : (b))
#define HR_MAX(a, b) ((a) > (b) ? (a) : (b))
#define HR_CLAMP(value, low, high) HR_MIN(HR_MAX(value, low), high)
#define HR_DIVIDE_UP(value, divisor) (((value) + (divisor) - 1) / (divisor))
#define HR_ROUND_UP(value, multiple) (HR_DIVIDE_UP(value, multiple) * (multiple))

/* A rectangle of an image, in pixels. */
typedef struct hr_region {
    int32_t y, x, height, width;
} hr_region;

#endif
