#include "kernels/convert.h"
#include "ops/decoders/decode.h"

#define AXES 3

typedef struct peek_args {
    hr_dtype dtype;
} peek_args;

typedef struct peek_plan {
    int32_t extents[AXES];
} peek_plan;

static const hr_arg_info peek_rows[] = {
    {HR_FIELD(peek_args, dtype, HR_ARG_DTYPE), HR_DEFAULT(HR_INT64), .alias = "type",
     .help = "The type of the result: an integer or float of 32 or 64 bits."},
    {0},
};

static hr_status setup(const hr_setup *setup) {
    const peek_args *args = setup->args;
    if (hr_dtype_size(args->dtype) < sizeof(int32_t)) {
        return hr_fail(HR_INVALID, "`dtype` must have 32 or 64 bits to hold a shape, but is %s",
                       hr_dtype_name(args->dtype));
    }
    return HR_OK;
}

static hr_status infer(hr_inference *inference) {
    const peek_args *args = inference->args;
    inference->outputs[0] = hr_spec_of(args->dtype, 1, "");
    return hr_decode_check_input(&inference->inputs[0]);
}

static hr_status plan(hr_sample *sample) {
    const hr_tensor *file = sample->inputs[0];
    hr_image image;
    HR_TRY(hr_image_open(file->data, file->shape[0], &image));
    *(peek_plan *)sample->plan = (peek_plan){{image.height, image.width, image.channels}};
    sample->outputs[0]->shape[0] = AXES;
    return HR_OK;
}

static hr_status run(hr_sample *sample) {
    const peek_plan *shape = sample->plan;
    hr_tensor *output = sample->outputs[0];
    for (int axis = 0; axis < AXES; axis++) {
        hr_store_double(output->data, output->spec.dtype, axis, shape->extents[axis]);
    }
    return HR_OK;
}

HR_OPERATOR(peek_image_shape) = {
    .info =
        {
            .name = "peek_image_shape",
            .help = "Reads (height, width, channels) from an image file's header.\n\n"
                    "It is the shape that decoders.image gives with ANY_DATA. Nothing is decoded, "
                    "so damage past the header goes unseen, and no size limit applies.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
            .flags = HR_OP_HOST_INPUT,
        },
    .arg_groups = {{peek_rows, 0}},
    .args_size = sizeof(peek_args),
    .plan_size = sizeof(peek_plan),
    .setup = setup,
    .infer = infer,
    .plan = plan,
    .run = run,
};
