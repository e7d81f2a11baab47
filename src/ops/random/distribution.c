#include "ops/random/distribution.h"

#include <inttypes.h>

const hr_arg_info hr_distribution_rows[] = {
    {HR_FIELD(hr_distribution_args, shape, HR_ARG_INTS), HR_RANGE(0, HR_MAX_SAMPLE_BYTES),
     .flags = HR_ARG_PER_SAMPLE,
     .help = "The shape of each sample. By default, that of the input, or else a scalar."},
    {HR_FIELD(hr_distribution_args, dtype, HR_ARG_DTYPE), .help = "The type of the output."},
    {0},
};

static hr_status check_rank(hr_ints shape) {
    if (shape.count > HR_MAX_DIMS) {
        return hr_fail(HR_INVALID, "shape has %" PRId64 " axes; the limit is %d", shape.count,
                       HR_MAX_DIMS);
    }
    return HR_OK;
}

hr_status hr_distribution_setup(const hr_setup *setup, hr_dtype default_dtype) {
    const hr_distribution_args *args = setup->args;
    hr_distribution_state *state = setup->state;
    if (setup->input_count > 0 && hr_setup_given(setup, "shape")) {
        return hr_fail(HR_INVALID, "give shape or an input to take the shape from, not both");
    }
    state->shape_per_sample = hr_setup_per_sample(setup, "shape");
    state->dtype = args->dtype == HR_NO_TYPE ? default_dtype : args->dtype;
    return check_rank(args->shape);
}

hr_status hr_distribution_infer(hr_inference *inference) {
    const hr_distribution_args *args = inference->args;
    const hr_distribution_state *state = inference->state;
    int ndim = inference->input_count > 0 ? inference->inputs[0].ndim : (int)args->shape.count;
    inference->outputs[0] = hr_spec_of(state->dtype, ndim, "");
    if (state->shape_per_sample) {
        inference->outputs[0].ndim = HR_RANK_FROM_PLAN;
    }
    return HR_OK;
}

hr_status hr_distribution_plan(hr_sample *sample) {
    const hr_distribution_args *args = sample->args;
    hr_ints shape = args->shape;
    if (sample->input_count > 0) {
        shape = (hr_ints){sample->inputs[0]->shape, sample->inputs[0]->spec.ndim};
    }
    HR_TRY(check_rank(shape));
    hr_tensor *out = sample->outputs[0];
    out->spec.ndim = (int)shape.count;
    for (int axis = 0; axis < out->spec.ndim; axis++) {
        out->shape[axis] = shape.values[axis];
    }
    return HR_OK;
}
