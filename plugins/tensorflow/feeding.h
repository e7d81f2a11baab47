/* Tensors as the data of a pipeline's external sources. */
#ifndef HR_TF_FEEDING_H
#define HR_TF_FEEDING_H

#include "headrace/pipeline.h"
#include "settings.h"

/* Feeds one batch to each source of `feeds`, from two inputs of the op, `first_input` on: the
 * elements of all samples, and a matrix of their shapes. The pipeline reads them in place. */
bool feed_inputs(kernel_call *call, int first_input, byte_string feeds, hr_batch_maker *maker,
                 hr_pipeline *pipeline);

#endif
