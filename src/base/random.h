/* Counter-based random numbers (Philox 4x32-10): a draw is a function of a key and a position,
 * so threads, prefetching and the device cannot change it. */
#ifndef HR_BASE_RANDOM_H
#define HR_BASE_RANDOM_H

#include "base/common.h"

#define HR_PHILOX_ROUNDS 10
#define HR_PHILOX_FIRST_MULTIPLIER 0xD2511F53U
#define HR_PHILOX_SECOND_MULTIPLIER 0xCD9E8D57U
#define HR_PHILOX_LOW_KEY_STEP 0x9E3779B9U
#define HR_PHILOX_HIGH_KEY_STEP 0xBB67AE85U

typedef struct hr_rng {
    uint64_t key;
    uint64_t position; /* of the sample in the stream */
    uint64_t block;    /* of four words, within the sample */
    uint32_t words[4];
    int words_left;
} hr_rng;

/* Derives a key from two numbers, with SplitMix64's finaliser. Their order matters. */
HR_INLINE uint64_t hr_mix(uint64_t key, uint64_t value) {
    uint64_t mixed = key;
    for (int round = 0; round < 2; round++) {
        mixed += 0x9E3779B97F4A7C15U;
        mixed = (mixed ^ (mixed >> 30)) * 0xBF58476D1CE4E5B9U;
        mixed = (mixed ^ (mixed >> 27)) * 0x94D049BB133111EBU;
        mixed ^= mixed >> 31;
        mixed += round == 0 ? value : 0;
    }
    return mixed;
}

HR_INLINE void hr_philox(uint64_t key, uint64_t position, uint64_t block, uint32_t words[4]) {
    uint32_t key_low = (uint32_t)key;
    uint32_t key_high = (uint32_t)(key >> 32);
    words[0] = (uint32_t)block;
    words[1] = (uint32_t)(block >> 32);
    words[2] = (uint32_t)position;
    words[3] = (uint32_t)(position >> 32);
    for (int round = 0; round < HR_PHILOX_ROUNDS; round++) {
        uint64_t first = (uint64_t)HR_PHILOX_FIRST_MULTIPLIER * words[0];
        uint64_t second = (uint64_t)HR_PHILOX_SECOND_MULTIPLIER * words[2];
        words[0] = (uint32_t)(second >> 32) ^ words[1] ^ key_low;
        words[1] = (uint32_t)second;
        words[2] = (uint32_t)(first >> 32) ^ words[3] ^ key_high;
        words[3] = (uint32_t)first;
        key_low += HR_PHILOX_LOW_KEY_STEP;
        key_high += HR_PHILOX_HIGH_KEY_STEP;
    }
}

HR_INLINE hr_rng hr_rng_at(uint64_t key, uint64_t position) {
    hr_rng rng = {key, position, 0, {0, 0, 0, 0}, 0};
    return rng;
}

HR_INLINE uint32_t hr_rng_u32(hr_rng *rng) {
    if (rng->words_left == 0) {
        hr_philox(rng->key, rng->position, rng->block++, rng->words);
        rng->words_left = 4;
    }
    return rng->words[4 - rng->words_left--];
}

HR_INLINE uint64_t hr_rng_u64(hr_rng *rng) {
    uint64_t high = hr_rng_u32(rng);
    return high << 32 | hr_rng_u32(rng);
}

/* Uniform in [0, 1). */
HR_INLINE double hr_rng_unit(hr_rng *rng) {
    return (double)(hr_rng_u64(rng) >> 11) / 9007199254740992.0;
}

/* Uniform in [0, limit). The bias is below limit / 2^64. */
HR_INLINE uint64_t hr_rng_below(hr_rng *rng, uint64_t limit) {
    return hr_rng_u64(rng) % limit;
}

#endif
