/* Samples that are numbered straight through several parts, such as files. */
#ifndef HR_OPS_READERS_PARTS_H
#define HR_OPS_READERS_PARTS_H

#include <stdint.h>

/* Which part holds that sample. `ends` has the index that follows each part's last one. */
static inline int64_t hr_part_of(const int64_t *ends, int64_t part_count, int64_t index) {
    int64_t low = 0;
    int64_t high = part_count - 1;
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        if (index < ends[middle]) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return low;
}

#endif
