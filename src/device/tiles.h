/* Spreads the thread blocks of one launch over jobs of unequal size. */
#ifndef HR_DEVICE_TILES_H
#define HR_DEVICE_TILES_H

#include "base/common.h"

/* Job j owns the tiles from starts[j] up to the next job's start. */
typedef struct hr_tiles {
    const uint32_t *starts;
    uint32_t job_count;
} hr_tiles;

typedef struct hr_tile {
    uint32_t job;
    uint32_t index; /* within the job */
} hr_tile;

HR_INLINE hr_tile hr_find_tile(hr_tiles tiles, uint32_t block) {
    uint32_t low = 0;
    uint32_t high = tiles.job_count;
    while (high - low > 1) {
        uint32_t middle = (low + high) / 2;
        if (tiles.starts[middle] <= block) {
            low = middle;
        } else {
            high = middle;
        }
    }
    hr_tile tile = {low, block - tiles.starts[low]};
    return tile;
}

#endif
