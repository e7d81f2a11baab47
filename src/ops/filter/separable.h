/* Filters over every axis but frames and channels, as a sum of products of symmetric windows. */
#ifndef HR_OPS_FILTER_SEPARABLE_H
#define HR_OPS_FILTER_SEPARABLE_H

#include "device/jobs.h"
#include "operator/operator.h"
#include "ops/tensor/axes.h"

#define HR_MAX_FILTERED_AXES 3

/* They lie together, after any frames and leading channels. */
typedef struct hr_filtered_axes {
    int first, count;
} hr_filtered_axes;

hr_filtered_axes hr_find_filtered_axes(const hr_spec *spec);

/* Checks the layout. The output is like input 0, but for `dtype` if that is given. */
hr_status hr_infer_filtered(hr_inference *inference, hr_dtype dtype);

/* An argument needs one number, or one for each axis. */
hr_status hr_check_per_axis(const char *name, int64_t count, hr_filtered_axes axes);

typedef struct hr_symmetric_window {
    int32_t radius;
    float *weights; /* by distance from the centre */
} hr_symmetric_window;

typedef struct hr_separable {
    hr_filtered_axes axes;
    int terms;
    hr_symmetric_window windows[HR_MAX_FILTERED_AXES][HR_MAX_FILTERED_AXES]; /* [term][axis] */
} hr_separable;

/* Gives the window uninitialised weights that last as long as the plan. */
hr_status hr_keep_window(hr_sample *sample, int32_t radius, hr_symmetric_window *window);

hr_status hr_separable_run(const hr_separable *filter, hr_sample *sample);

/* A batch's passes on the GPU, by term and axis. */
typedef struct hr_separable_passes {
    hr_job_list lists[HR_MAX_FILTERED_AXES * HR_MAX_FILTERED_AXES];
} hr_separable_passes;

hr_separable_passes hr_separable_passes_of(const hr_launch *batch);
hr_status hr_separable_add(hr_separable_passes *passes, const hr_separable *filter,
                           const hr_tensor *in, const hr_tensor *out);
void hr_separable_launch(const hr_separable_passes *passes);

#endif
