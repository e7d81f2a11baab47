/* What the warping operators share: the layouts, and every step after the choice of a map. */
#ifndef HR_OPS_WARP_WARPER_H
#define HR_OPS_WARP_WARPER_H

#include "kernels/warp/warp.h"
#include "operator/operator.h"

typedef struct hr_warp_plan {
    hr_warp warp;                  /* of the first frame */
    int64_t frames;                /* none means nothing to do */
    const hr_affine *frame_affine; /* a map for each frame, or NULL */
} hr_warp_plan;

typedef struct hr_warp_sampling {
    hr_interp interp;
    bool fills;
    float fill;
} hr_warp_sampling;

/* Checks input 0, and gives the output its layout and this type, or the input's for HR_NO_TYPE. */
hr_status hr_warper_infer(hr_inference *inference, hr_dtype dtype, hr_interp interp,
                          bool takes_volumes);

/* A plan starts from the input's shape, with an output of the same extents and the identity for
 * its map. It changes those, and finishes. */
hr_status hr_warper_start(hr_sample *sample, hr_warp_sampling sampling);
hr_status hr_warper_finish(hr_sample *sample);

/* Turns an output extent that may be any number into an integer, or refuses it. */
hr_status hr_warper_extent(double extent, int32_t *result);

hr_status hr_warper_run(hr_sample *sample);
hr_status hr_warper_launch(hr_launch *batch);

#endif
