#include "operator/operator.h"

hr_status hr_infer_same_spec(hr_inference *inference) {
    inference->outputs[0] = inference->inputs[0];
    return HR_OK;
}

hr_status hr_plan_same_shape(hr_sample *sample) {
    memcpy(sample->outputs[0]->shape, sample->inputs[0]->shape, sizeof sample->inputs[0]->shape);
    return HR_OK;
}
