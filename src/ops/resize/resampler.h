/* What the resizing operators share: the filter arguments, the layouts, and every step after the
 * choice of sizes. Their plan is an hr_resampling, and their state an hr_resampler. */
#ifndef HR_OPS_RESIZE_RESAMPLER_H
#define HR_OPS_RESIZE_RESAMPLER_H

#include "kernels/resize/resample.h"
#include "operator/operator.h"

typedef struct hr_resampler_args {
    hr_interp interp_type, min_filter, mag_filter;
    bool antialias;
    hr_dtype dtype;
} hr_resampler_args;

typedef struct hr_resampler {
    bool has_min_filter, has_mag_filter;
} hr_resampler;

/* The resampled axes of a tensor, which are consecutive. */
typedef struct hr_spatial_axes {
    int first, count;
} hr_spatial_axes;

extern const hr_arg_info hr_resampler_rows[];
#define HR_RESAMPLER_ROWS_BUT_ANTIALIAS (hr_resampler_rows + 1) /* which is the first */

hr_resampler hr_resampler_of(const hr_setup *setup);

/* For a spec that hr_resampler_infer() has accepted. */
hr_spatial_axes hr_spatial_axes_of(const hr_spec *spec);

/* Checks the input and sets output 0. */
hr_status hr_resampler_infer(const hr_resampler_args *args, hr_inference *inference);

/* Gives the extents of the input's resampled axes, or refuses an input that is too large. */
hr_status hr_resampler_extents(const hr_tensor *input, int32_t *extents);

/* Sets the plan and the shape of output 0, from a mapping for each resampled axis. */
hr_status hr_resampler_plan(const hr_resampler *resampler, const hr_resampler_args *args,
                            const hr_mapping *mappings, hr_sample *sample);

hr_status hr_resampler_run(hr_sample *sample);
hr_status hr_resampler_launch(hr_launch *batch);
void hr_resampler_narrow(hr_sample *sample, hr_region needed);
bool hr_resampler_input_region(const hr_sample *sample, hr_region *region);
bool hr_resampler_fold_store(hr_sample *sample, const hr_store *store);

#endif
