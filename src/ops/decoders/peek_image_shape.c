#include "kernels/convert.h"
#include "ops/decoders/decode.h"

#define AXES 3

typedef struct peek_args {
    hr_dtype dtype;
    bool adjust_orientation;
    hr_color image_type;
} peek_args;

typedef struct peek_plan {
    int32_t extents[AXES];
} peek_plan;

static const hr_arg_info peek_rows[] = {
    {HR_FIELD(peek_args, dtype, HR_ARG_DTYPE), HR_DEFAULT(HR_INT64), .alias = "type",
     .help = "The type of the result: an integer or float of 32 or 64 bits."},
    {0},
};

static const hr_arg_info experimental_rows[] = {
    {HR_FIELD(peek_args, dtype, HR_ARG_DTYPE), HR_DEFAULT(HR_INT64),
     .help = "The type of the result: an integer or float of 32 or 64 bits."},
    {HR_FIELD(peek_args, adjust_orientation, HR_ARG_BOOL), HR_DEFAULT(true),
     .help = "Gives the shape of the image when it is upright, as its EXIF data says."},
    {HR_FIELD(peek_args, image_type, HR_ARG_COLOR), HR_DEFAULT(HR_COLOR_RGB),
     .help = "The decoder's `output_type`, which decides the channels."},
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

static hr_status open_image(hr_sample *sample, hr_image *image) {
    const hr_tensor *file = sample->inputs[0];
    sample->outputs[0]->shape[0] = AXES;
    return hr_image_open(file->data, file->shape[0], image);
}

static peek_plan shape_of(const hr_image *image, hr_orientation orientation, hr_color color) {
    return (peek_plan){{orientation.transposes ? image->width : image->height,
                        orientation.transposes ? image->height : image->width,
                        hr_image_color_channels(hr_image_color(image, color))}};
}

static hr_status plan(hr_sample *sample) {
    hr_image image;
    HR_TRY(open_image(sample, &image));
    *(peek_plan *)sample->plan = shape_of(&image, image.orientation, HR_COLOR_ANY);
    return HR_OK;
}

static hr_status plan_experimental(hr_sample *sample) {
    const peek_args *args = sample->args;
    hr_image image;
    HR_TRY(open_image(sample, &image));
    hr_orientation orientation =
        args->adjust_orientation ? hr_image_orientation(&image) : (hr_orientation){0};
    *(peek_plan *)sample->plan = shape_of(&image, orientation, args->image_type);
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

HR_OPERATOR(experimental_peek_image_shape) = {
    .info =
        {
            .name = "experimental.peek_image_shape",
            .help = "Reads from an image file's header the shape that experimental.decoders.image "
                    "gives.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
            .flags = HR_OP_HOST_INPUT,
        },
    .arg_groups = {{experimental_rows, 0}},
    .args_size = sizeof(peek_args),
    .plan_size = sizeof(peek_plan),
    .setup = setup,
    .infer = infer,
    .plan = plan_experimental,
    .run = run,
};
