/* What the colour operators ask of their input. */
#ifndef HR_OPS_COLOR_IMAGES_H
#define HR_OPS_COLOR_IMAGES_H

#include "device/jobs.h"
#include "operator/operator.h"

/* The input's spec. Without a layout, it is taken as HW, HWC, FHWC or FDHWC. */
hr_status hr_infer_image(const hr_spec *in, int fewest_axes, hr_spec *out);
hr_status hr_infer_channels_last(const hr_spec *in, hr_spec *out);

hr_status hr_require_bytes(const hr_spec *in);
hr_status hr_require_channels(const hr_tensor *in, int channels);

/* Refuses a side that is too long for the kernels' 32-bit coordinates. */
hr_status hr_check_sides(int64_t height, int64_t width);

/* A sequence with no layout reaches an operator whole, so an HWC output may hold several images.
 * An empty one holds none. */
int64_t hr_image_count(const hr_tensor *out);

/* Where an image starts in `tensor`, which is `out` or its input. */
void *hr_image_data(const hr_tensor *tensor, const hr_tensor *out, int64_t image);

/* With room for a job for each image of the batch. */
hr_status hr_image_job_list(const hr_launch *batch, size_t job_size, hr_job_list *jobs);

#endif
