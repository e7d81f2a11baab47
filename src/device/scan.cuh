/* Prefix sums over the threads of a block. */
#ifndef HR_DEVICE_SCAN_CUH
#define HR_DEVICE_SCAN_CUH

#include "device/kernel.cuh"

template <typename T> struct hr_scanned {
    T before; /* the sum over the threads before this one */
    T total;
};

template <typename T> HR_DEVICE T hr_warp_running_sum(T value) {
#pragma unroll
    for (unsigned distance = 1; distance < HR_WARP_SIZE; distance *= 2) {
        T earlier = __shfl_up_sync(HR_FULL_WARP, value, distance);
        if (threadIdx.x % HR_WARP_SIZE >= distance) {
            value += earlier;
        }
    }
    return value;
}

/* All THREADS threads call it together. It is also a barrier. */
template <int THREADS, typename T> HR_DEVICE hr_scanned<T> hr_block_scan(T value) {
    const unsigned warps = THREADS / HR_WARP_SIZE;
    __shared__ T warp_totals[warps];
    unsigned lane = threadIdx.x % HR_WARP_SIZE;
    unsigned warp = threadIdx.x / HR_WARP_SIZE;

    T within_warp = hr_warp_running_sum(value);
    __syncthreads(); /* an earlier call may still be reading */
    if (lane == HR_WARP_SIZE - 1) {
        warp_totals[warp] = within_warp;
    }
    __syncthreads();

    T warp_total = lane < warps ? warp_totals[lane] : 0;
    T over_warps = hr_warp_running_sum(warp_total);
    T before_warp = __shfl_sync(HR_FULL_WARP, over_warps - warp_total, warp);
    T total = __shfl_sync(HR_FULL_WARP, over_warps, warps - 1);
    return {before_warp + within_warp - value, total};
}

#endif
