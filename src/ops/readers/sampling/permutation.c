#include "ops/readers/sampling/permutation.h"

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

/* The few indices past the last whole block take the place of a block's worth at a random place. */
static int64_t permute_blocks(uint64_t key, int64_t size, int64_t block, int64_t index) {
    int64_t blocks = size / block;
    int64_t rest = size % block;
    int64_t rest_place = (int64_t)(hr_mix(key, 0) % (uint64_t)(blocks + 1)) * block;
    if (index >= rest_place && index < rest_place + rest) {
        return blocks * block + index - rest_place;
    }
    index -= index >= rest_place ? rest : 0;
    return hr_permute(key, blocks, index / block) * block + index % block;
}

int64_t hr_permute_in_blocks(uint64_t key, int64_t size, int64_t block, int64_t buffer,
                             int64_t index) {
    int64_t start = index / buffer * buffer;
    int64_t length = HR_MIN(buffer, size - start);
    int64_t mixed = start + hr_permute(hr_mix(key, start + 1), length, index - start);
    return permute_blocks(key, size, block, mixed);
}

int64_t hr_substitute(hr_draw draw, int64_t size, int64_t index) {
    if (draw.attempt == 0 || size == 1) {
        return index;
    }
    uint64_t key = hr_mix(HR_COMMON_KEY, draw.position);
    return (index + 1 + hr_permute(key, size - 1, (draw.attempt - 1) % (size - 1))) % size;
}
