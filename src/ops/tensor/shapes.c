#include "kernels/math/cast.h"
#include "operator/operator.h"

typedef struct shapes_args {
    hr_dtype dtype;
} shapes_args;

static const hr_arg_info shapes_rows[] = {
    {HR_FIELD(shapes_args, dtype, HR_ARG_DTYPE), HR_DEFAULT(HR_INT64), .alias = "type",
     .help = "The output's type. An extent that an integer type cannot hold is refused."},
    {0},
};

static hr_status infer(hr_inference *inference) {
    hr_dtype dtype = ((const shapes_args *)inference->args)->dtype;
    inference->outputs[0] = hr_spec_of(dtype == HR_NO_TYPE ? HR_INT64 : dtype, 1, "");
    return HR_OK;
}

static hr_status plan(hr_sample *sample) {
    sample->outputs[0]->shape[0] = sample->inputs[0]->spec.ndim;
    return HR_OK;
}

static hr_status run(hr_sample *sample) {
    const hr_tensor *in = sample->inputs[0];
    const hr_tensor *out = sample->outputs[0];
    hr_dtype dtype = out->spec.dtype;
    for (int axis = 0; axis < in->spec.ndim; axis++) {
        hr_cast_value(in->shape, HR_INT64, axis, out->data, dtype, axis);
        if (!hr_dtype_is_float(dtype) &&
            hr_load_double(out->data, dtype, axis) != (double)in->shape[axis]) {
            return hr_fail(HR_INVALID, "%s cannot hold the shape %s", hr_dtype_name(dtype),
                           hr_format_shape(in->shape, in->spec.ndim).text);
        }
    }
    return HR_OK;
}

HR_OPERATOR(shapes) = {
    .info =
        {
            .name = "shapes",
            .help = "Gives each sample's shape, without reading or waiting for its data.\n\n"
                    "`DataNode.shape()` does the same.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
            .flags = HR_OP_SHAPE_INPUT,
        },
    .arg_groups = {{shapes_rows, 0}},
    .args_size = sizeof(shapes_args),
    .infer = infer,
    .plan = plan,
    .run = run,
};
