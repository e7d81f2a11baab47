/* Fills dense planes of pixels on the GPU, with each of a few channels from a source of its own.
 * That joins, splits, picks and reorders channels. */
#ifndef HR_KERNELS_MOVE_WEAVE_H
#define HR_KERNELS_MOVE_WEAVE_H

#include "kernels/move/move.h"
#include "tensor/tensor.h"

#define HR_WEAVE_CHANNELS 4

/* Any count of channels divides this, so a thread stays with its sources. */
#define HR_WEAVE_THREADS 192
#define HR_WEAVE_THREAD_WORDS 32

typedef struct hr_weave_job {
    const char *sources[HR_WEAVE_CHANNELS];
    int32_t steps[HR_WEAVE_CHANNELS]; /* from pixel to pixel, in bytes */
    char *out;
    int64_t plane_stride; /* of the sources */
    int32_t planes, pixels, channels;
    int32_t unit; /* the bytes of one channel: 1, 2 or 4 */
} hr_weave_job;

typedef struct hr_weave_params {
    const hr_weave_job *jobs;
    hr_tiles tiles;
} hr_weave_params;

/* Each gives the job's thread blocks, or 0 if this kernel does not suit. */

/* For a simplified copy to a dense output. */
int64_t hr_weave_plan_move(hr_weave_job *job, const hr_move *move);

/* For inputs that follow each other along an axis of the output. */
int64_t hr_weave_plan_join(hr_weave_job *job, const hr_tensor *out, const hr_tensor *const *inputs,
                           int input_count, int axis);

#endif
