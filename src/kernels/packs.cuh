/* Streams over dense arrays with wide accesses, several of which are in flight at a time. */
#ifndef HR_KERNELS_PACKS_CUH
#define HR_KERNELS_PACKS_CUH

#include "device/kernel.cuh"

#define HR_PACK 4
#define HR_PACKS_IN_FLIGHT 4

/* Neighbouring elements that one instruction loads or stores. */
template <typename T, int LENGTH = HR_PACK> struct alignas(LENGTH * sizeof(T)) hr_pack {
    static constexpr int length = LENGTH;
    T at[LENGTH];
};

template <typename T> HR_DEVICE bool hr_starts_pack(const T *address) {
    return (uintptr_t)address % sizeof(hr_pack<T>) == 0;
}

/* The block calls use(index, load(index)) for each index below `count`. A thread makes AT_ONCE
 * loads before it uses any, so that they wait for memory together. */
template <int THREADS, int AT_ONCE, typename Load, typename Use>
HR_DEVICE void hr_load_ahead(uint32_t count, Load load, Use use) {
    uint32_t first = threadIdx.x;
#pragma unroll 1
    for (; first + (AT_ONCE - 1) * THREADS < count; first += AT_ONCE * THREADS) {
        decltype(load(first)) loaded[AT_ONCE];
#pragma unroll
        for (int i = 0; i < AT_ONCE; i++) {
            loaded[i] = load(first + i * THREADS);
        }
#pragma unroll
        for (int i = 0; i < AT_ONCE; i++) {
            use(first + i * THREADS, loaded[i]);
        }
    }
#pragma unroll 1
    for (; first < count; first += THREADS) {
        use(first, load(first));
    }
}

/* The block calls map(index of the first element, input pack, output pack) to fill `out`. Packs
 * are single elements at the end, and wherever an array is not aligned. */
template <int THREADS, typename In, typename Out, typename Map>
HR_DEVICE void hr_map_packs(const In *in, Out *out, uint32_t count, Map map) {
    uint32_t packs = hr_starts_pack(in) && hr_starts_pack(out) ? count / HR_PACK : 0;
    hr_load_ahead<THREADS, HR_PACKS_IN_FLIGHT>(
        packs, [&](uint32_t pack) { return ((const hr_pack<In> *)in)[pack]; },
        [&](uint32_t pack, hr_pack<In> values) {
            hr_pack<Out> results;
            map(pack * HR_PACK, values, results);
            ((hr_pack<Out> *)out)[pack] = results;
        });
    uint32_t done = packs * HR_PACK;
    hr_load_ahead<THREADS, HR_PACKS_IN_FLIGHT>(
        count - done, [&](uint32_t index) { return in[done + index]; },
        [&](uint32_t index, In value) {
            hr_pack<Out, 1> result;
            map(done + index, hr_pack<In, 1>{{value}}, result);
            out[done + index] = result.at[0];
        });
}

#endif
