#include "ops/readers/permutation.h"

#include "base/random.h"

enum {
    ROUNDS = 8,
    /* A narrower network favours some orders of a short range over others. */
    MIN_BITS = 6,
};

static uint64_t low_bits(uint64_t value, int count) {
    return value & (((uint64_t)1 << count) - 1);
}

/* A bijection on numbers of that many bits: each round changes one half by a hash of the other. */
static uint64_t scramble(uint64_t key, int bits, uint64_t value) {
    int right_bits = bits / 2;
    uint64_t left = value >> right_bits;
    uint64_t right = low_bits(value, right_bits);
    for (int round = 0; round < ROUNDS; round += 2) {
        left ^= low_bits(hr_mix(key + round, right), bits - right_bits);
        right ^= low_bits(hr_mix(key + round + 1, left), right_bits);
    }
    return left << right_bits | right;
}

int64_t hr_permute(uint64_t key, int64_t size, int64_t index) {
    int bits = MIN_BITS;
    while ((uint64_t)1 << bits < (uint64_t)size) {
        bits++;
    }
    /* The walk ends, because the cycle that it follows began inside the range. */
    uint64_t value = index;
    do {
        value = scramble(key, bits, value);
    } while (value >= (uint64_t)size);
    return (int64_t)value;
}
