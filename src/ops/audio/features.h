/* What the audio operators ask of their inputs. */
#ifndef HR_OPS_AUDIO_FEATURES_H
#define HR_OPS_AUDIO_FEATURES_H

#include "kernels/audio/routines.h"
#include "operator/operator.h"

/* An infer for float32 in and out, of one rank. As in DALI, the output has no layout. */
static inline hr_status hr_infer_features(hr_inference *inference) {
    const hr_spec *in = &inference->inputs[0];
    if (in->dtype != HR_FLOAT32) {
        return hr_fail(HR_INVALID, "takes float32, but got %s", hr_dtype_name(in->dtype));
    }
    inference->outputs[0] = hr_spec_of(HR_FLOAT32, in->ndim, "");
    return HR_OK;
}

static inline hr_lines hr_lines_along(const hr_tensor *tensor, int axis) {
    int64_t stride = hr_shape_volume(tensor->shape, axis + 1, tensor->spec.ndim);
    int64_t count = hr_shape_volume(tensor->shape, 0, axis) * stride;
    return (hr_lines){count, tensor->shape[axis], HR_MAX(stride, 1)};
}

/* Gives output 0 the shape of input 0, but for one axis. */
static inline void hr_plan_new_extent(hr_sample *sample, int axis, int64_t extent) {
    memcpy(sample->outputs[0]->shape, sample->inputs[0]->shape, sizeof sample->inputs[0]->shape);
    sample->outputs[0]->shape[axis] = extent;
}

#endif
