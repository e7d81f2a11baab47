/* The GPU's quickest move: it writes a dense output, of long rows, from end to end. A box of the
 * output comes from the input, and the rest is filled. */
#ifndef HR_KERNELS_MOVE_PLACE_H
#define HR_KERNELS_MOVE_PLACE_H

#include "kernels/move/move.h"
#include "tensor/tensor.h"

#define HR_PLACE_THREADS 256
#define HR_PLACE_TILE 32768 /* bytes of the output */
#define HR_PLACE_AXES 4

typedef struct hr_place_axis {
    uint32_t extent;
    uint32_t reciprocal, shift; /* index / extent is (2 * index * reciprocal) >> (32 + shift) */
    int32_t begin, count;       /* of the box */
    int32_t in_stride;
} hr_place_axis;

typedef struct hr_place_job {
    const char *in; /* for the box's first byte */
    char *out;
    uint64_t pattern;                  /* the element that fills, repeated */
    int32_t size;                      /* of the output, in bytes */
    hr_place_axis axes[HR_PLACE_AXES]; /* the innermost first, which counts a row's bytes */
} hr_place_job;

typedef struct hr_place_params {
    const hr_place_job *jobs;
    hr_tiles tiles;
} hr_place_params;

/* Each gives the job's thread blocks, or 0 if this kernel does not suit. */

/* For a simplified copy to a dense output. */
int64_t hr_place_plan_move(hr_place_job *job, const hr_move *move);

/* The input goes to the output's indices from `offsets` on, as far as both reach. */
int64_t hr_place_plan_tensor(hr_place_job *job, const hr_tensor *out, const hr_tensor *in,
                             const int64_t *offsets, uint64_t pattern);

#endif
