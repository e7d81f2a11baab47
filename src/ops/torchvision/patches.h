/* What erasing and mixing share: they take planar images, and paint boxes on a copy. */
#ifndef HR_OPS_TORCHVISION_PATCHES_H
#define HR_OPS_TORCHVISION_PATCHES_H

#include "device/jobs.h"
#include "kernels/augment/patch.h"
#include "operator/operator.h"

/* Checks input 0, and gives its spec to output 0. */
hr_status hr_patches_infer(hr_inference *inference);

/* Checks input 0, and gives its shape to output 0. `blank` gets all that it says of a job. */
hr_status hr_patches_start(hr_sample *sample, hr_patch_job *blank);

/* Both pass over an empty box. */
void hr_patches_paint(hr_patch_job job, const hr_tensor *image);
hr_status hr_patches_add(hr_job_list *jobs, hr_patch_job job, const hr_tensor *image);

void hr_patches_launch(const hr_job_list *jobs);

#endif
