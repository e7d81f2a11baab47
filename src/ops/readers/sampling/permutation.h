/* Shuffles with no table: a keyed Feistel network, walked until it lands inside the range. */
#ifndef HR_OPS_READERS_SAMPLING_PERMUTATION_H
#define HR_OPS_READERS_SAMPLING_PERMUTATION_H

#include <stdint.h>

/* Keys the orders that ranks must agree on, though they often differ in seed. */
#define HR_COMMON_KEY 0x4865616472616365U

/* Where the permutation of [0, size) that `key` selects sends `index`. */
int64_t hr_permute(uint64_t key, int64_t size, int64_t index);

/* A permutation in which each `buffer` indices in a row come from a few runs of `block`. */
int64_t hr_permute_in_blocks(uint64_t key, int64_t size, int64_t block, int64_t buffer,
                             int64_t index);

typedef struct hr_draw {
    int64_t position;
    int attempt;  /* how many samples have been bad at this position */
    uint64_t key; /* the reader's own */
} hr_draw;

/* `index` for the first attempt. Later ones try each other index of [0, size) once, in an order
 * that depends on the position alone, so that readers which are in step stay so. */
int64_t hr_substitute(hr_draw draw, int64_t size, int64_t index);

#endif
