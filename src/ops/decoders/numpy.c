#include "operator/operator.h"
#include "ops/readers/arrays/stored_array.h"

typedef struct numpy_args {
    hr_dtype dtype;
} numpy_args;

static const hr_arg_info numpy_rows[] = {
    {HR_FIELD(numpy_args, dtype, HR_ARG_DTYPE),
     .help = "Converts the values to this type, as `cast` does. By default they keep the file's."},
    {0},
};

static hr_status infer(hr_inference *inference) {
    const hr_spec *file = &inference->inputs[0];
    if (file->dtype != HR_UINT8 || file->ndim != 1) {
        return hr_fail(HR_INVALID, "takes a file's bytes as uint8 with one axis, but got %s",
                       hr_format_spec(file).text);
    }
    const numpy_args *args = inference->args;
    inference->outputs[0] = (hr_spec){.dtype = args->dtype, .ndim = HR_RANK_FROM_PLAN};
    return HR_OK;
}

static hr_status plan(hr_sample *sample) {
    hr_npy_header *header = sample->plan;
    HR_TRY(hr_npy_parse(sample->inputs[0]->data, sample->inputs[0]->shape[0], header));
    hr_dtype dtype = ((const numpy_args *)sample->args)->dtype;
    hr_tensor *out = sample->outputs[0];
    out->spec = hr_spec_of(dtype == HR_NO_TYPE ? header->dtype : dtype, header->ndim, "");
    memcpy(out->shape, header->shape, sizeof out->shape);
    return HR_OK;
}

static hr_status run(hr_sample *sample) {
    hr_stored_array array = {
        .header = *(const hr_npy_header *)sample->plan,
        .held = sample->inputs[0]->data,
        .held_size = sample->inputs[0]->shape[0],
    };
    hr_strided to = hr_strided_of(sample->outputs[0]);
    return hr_stored_array_copy(&array, NULL, &to, sample->scratch);
}

HR_OPERATOR(decoders_numpy) = {
    .info =
        {
            .name = "decoders.numpy",
            .help = "Gives the array that the bytes of a .npy file hold.\n\n"
                    "The arrays of one batch must have the same number of axes, and the same type "
                    "unless `dtype` is given.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
            .flags = HR_OP_HOST_INPUT,
        },
    .arg_groups = {{numpy_rows, 0}},
    .args_size = sizeof(numpy_args),
    .plan_size = sizeof(hr_npy_header),
    .infer = infer,
    .plan = plan,
    .run = run,
};
