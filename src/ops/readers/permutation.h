/* Shuffles with no table: a keyed Feistel network, walked until it lands inside the range. */
#ifndef HR_OPS_READERS_PERMUTATION_H
#define HR_OPS_READERS_PERMUTATION_H

#include <stdint.h>

/* Where the permutation of [0, size) that `key` selects sends `index`. */
int64_t hr_permute(uint64_t key, int64_t size, int64_t index);

#endif
