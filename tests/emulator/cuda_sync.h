/* CUDA's barriers, votes and shuffles. */
#ifndef HR_EMULATOR_CUDA_SYNC_H
#define HR_EMULATOR_CUDA_SYNC_H

#include <cstring>

#include "grid.h"

namespace emulator {

inline unsigned lane() {
    return thread_index.x % WARP_SIZE;
}

inline WarpResult vote(unsigned mask, int predicate) {
    return warp_exchange(mask, predicate != 0 ? 1 : 0, lane());
}

/* Small integers travel as ints, as they do in CUDA. */
template <typename T> auto shuffle(unsigned mask, T value, unsigned source_lane) {
    auto promoted = +value;
    static_assert(sizeof promoted <= sizeof(uint64_t));
    uint64_t bits = 0;
    memcpy(&bits, &promoted, sizeof promoted);
    bits = warp_exchange(mask, bits, source_lane).value;
    memcpy(&promoted, &bits, sizeof promoted);
    return promoted;
}

} // namespace emulator

inline void __syncthreads() {
    emulator::block_barrier(false);
}

inline int __syncthreads_count(int predicate) {
    return (int)emulator::block_barrier(predicate != 0).yes;
}

inline int __syncthreads_or(int predicate) {
    return __syncthreads_count(predicate) > 0;
}

inline int __syncthreads_and(int predicate) {
    emulator::BlockVotes votes = emulator::block_barrier(predicate != 0);
    return votes.yes == votes.voters;
}

inline void __syncwarp(unsigned mask = ~0U) {
    emulator::vote(mask, 0);
}

inline unsigned __ballot_sync(unsigned mask, int predicate) {
    return emulator::vote(mask, predicate).yes;
}

inline int __any_sync(unsigned mask, int predicate) {
    return __ballot_sync(mask, predicate) != 0;
}

inline int __all_sync(unsigned mask, int predicate) {
    emulator::WarpResult votes = emulator::vote(mask, predicate);
    return votes.yes == votes.voters;
}

template <typename T>
auto __shfl_sync(unsigned mask, T value, unsigned source, unsigned width = emulator::WARP_SIZE) {
    unsigned first = emulator::lane() / width * width;
    return emulator::shuffle(mask, value, first + source % width);
}

template <typename T>
auto __shfl_up_sync(unsigned mask, T value, unsigned delta, unsigned width = emulator::WARP_SIZE) {
    unsigned lane = emulator::lane();
    return emulator::shuffle(mask, value, lane % width >= delta ? lane - delta : lane);
}

template <typename T>
auto __shfl_down_sync(unsigned mask, T value, unsigned delta,
                      unsigned width = emulator::WARP_SIZE) {
    unsigned lane = emulator::lane();
    return emulator::shuffle(mask, value, lane % width + delta < width ? lane + delta : lane);
}

template <typename T>
auto __shfl_xor_sync(unsigned mask, T value, unsigned bits, unsigned width = emulator::WARP_SIZE) {
    unsigned lane = emulator::lane();
    unsigned source = lane ^ bits;
    return emulator::shuffle(mask, value, source / width <= lane / width ? source : lane);
}

inline void __nanosleep(unsigned /*nanoseconds*/) {
    emulator::pause();
}

[[noreturn]] inline void __trap() {
    emulator::fault("it trapped");
}

#endif
