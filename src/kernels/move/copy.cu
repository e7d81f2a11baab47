#include "device/kernel.cuh"

#include "kernels/move/copy.h"

/* The two addresses are equally far from a boundary of Word's size. */
template <typename Word> HR_DEVICE void copy_words(char *to, const char *from, int size) {
    const int word_size = sizeof(Word);
    int head = HR_MIN(size, (int)((word_size - (uintptr_t)to % word_size) % word_size));
    int words = (size - head) / word_size;
    int tail = head + words * word_size;
    int thread = (int)threadIdx.x;
    for (int index = thread; index < words; index += HR_COPY_THREADS) {
        ((Word *)(to + head))[index] = ((const Word *)(from + head))[index];
    }
    if (thread < head) {
        to[thread] = from[thread];
    }
    if (tail + thread < size) {
        to[tail + thread] = from[tail + thread];
    }
}

HR_KERNEL(copy_bytes, HR_COPY_THREADS, hr_copy_params) {
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    hr_copy_job job = params.jobs[tile.job];
    int64_t begin = (int64_t)tile.index * HR_COPY_TILE;
    char *to = (char *)job.to + begin;
    const char *from = (const char *)job.from + begin;
    int size = (int)HR_MIN(job.size - begin, HR_COPY_TILE);
    uintptr_t distance = (uintptr_t)to - (uintptr_t)from;
    if (distance % sizeof(uint4) == 0) {
        copy_words<uint4>(to, from, size);
    } else if (distance % sizeof(uint32_t) == 0) {
        copy_words<uint32_t>(to, from, size);
    } else {
        copy_words<char>(to, from, size);
    }
}
