/* The image decoders, which differ in the window that they decode. */
#include "ops/crop/random_window.h"
#include "ops/crop/slice_window.h"
#include "ops/decoders/decode.h"

#define DECODER_INFO(most_inputs, more_flags)                                                      \
    .min_inputs = 1, .max_inputs = (most_inputs), .outputs = 1,                                    \
    .flags = HR_OP_HOST_INPUT | (more_flags)
#define DECODER_STEPS                                                                              \
    .state_size = sizeof(hr_decode_state), .teardown = hr_decode_teardown,                         \
    .save_index = hr_decode_save_index, .plan_size = sizeof(hr_decode_plan),                       \
    .infer = hr_decode_infer, .narrow = hr_decode_narrow, .run = hr_decode_run,                    \
    .prepare = hr_decode_prepare, .launch = hr_decode_launch, .verify = hr_decode_verify

/* Each decoder has an experimental twin, which differs only in `rows`. */
#define TWIN_HELP(name) "As " name ", with a choice of type, and with EXIF orientation applied."

static hr_status plan_whole(hr_sample *sample) {
    const hr_decode_plan *plan = sample->plan;
    HR_TRY(hr_decode_open(sample));
    hr_decode_set_window(sample, sample->args, (hr_region){0, 0, plan->height, plan->width});
    return HR_OK;
}

#define WHOLE_STEPS(rows)                                                                          \
    .arg_groups = {{hr_decode_rows, 0}, {rows, 0}, {hr_decode_cache_rows, 0}},                     \
    .args_size = sizeof(hr_decode_args), .setup = hr_decode_setup, .plan = plan_whole,             \
    DECODER_STEPS

#define WINDOW_STEPS(kind, window_rows, rows)                                                      \
    .arg_groups = {{window_rows, offsetof(kind##_args, window)}, {hr_decode_rows, 0}, {rows, 0}},  \
    .args_size = sizeof(kind##_args), .setup = setup_##kind, .plan = plan_##kind, DECODER_STEPS

HR_OPERATOR(decoders_image) = {
    .info =
        {
            .name = "decoders.image",
            .help = "Decodes JPEG, PNG, WebP, GIF, BMP, TIFF, PNM and JPEG 2000 files to uint8 "
                    "images of layout HWC.\n\n"
                    "The content decides the format. The pixels are Pillow's, on both devices. "
                    "EXIF orientation is ignored, and an animation gives its first frame.",
            DECODER_INFO(1, 0),
        },
    WHOLE_STEPS(hr_decode_classic_rows),
};

HR_OPERATOR(experimental_decoders_image) = {
    .info =
        {
            .name = "experimental.decoders.image",
            .help = TWIN_HELP("decoders.image"),
            DECODER_INFO(1, 0),
        },
    WHOLE_STEPS(hr_decode_experimental_rows),
};

typedef struct crop_args {
    hr_decode_args decode;
    hr_crop_args window;
} crop_args;

static hr_status setup_crop(const hr_setup *setup) {
    const crop_args *args = setup->args;
    HR_TRY(hr_crop_check(setup, &args->window));
    return hr_decode_setup(setup);
}

static hr_status plan_crop(hr_sample *sample) {
    const crop_args *args = sample->args;
    const hr_decode_plan *plan = sample->plan;
    HR_TRY(hr_decode_open(sample));
    hr_region window;
    HR_TRY(hr_crop_region(&args->window, plan->height, plan->width, &window));
    hr_decode_set_window(sample, &args->decode, window);
    return HR_OK;
}

HR_OPERATOR(decoders_image_crop) = {
    .info =
        {
            .name = "decoders.image_crop",
            .help = "Decodes a window of each image.\n\n"
                    "The result is exactly that of decoders.image followed by crop.",
            DECODER_INFO(1, 0),
        },
    WINDOW_STEPS(crop, hr_crop_rows, hr_decode_classic_rows),
};

HR_OPERATOR(experimental_decoders_image_crop) = {
    .info =
        {
            .name = "experimental.decoders.image_crop",
            .help = TWIN_HELP("decoders.image_crop"),
            DECODER_INFO(1, 0),
        },
    WINDOW_STEPS(crop, hr_crop_rows, hr_decode_experimental_rows),
};

typedef struct random_crop_args {
    hr_decode_args decode;
    hr_random_window_args window;
} random_crop_args;

static hr_status setup_random_crop(const hr_setup *setup) {
    const random_crop_args *args = setup->args;
    HR_TRY(hr_random_window_check(&args->window));
    return hr_decode_setup(setup);
}

static hr_status plan_random_crop(hr_sample *sample) {
    const random_crop_args *args = sample->args;
    const hr_decode_plan *plan = sample->plan;
    HR_TRY(hr_decode_open(sample));
    hr_region window = hr_random_window(&args->window, &sample->rng, plan->height, plan->width);
    hr_decode_set_window(sample, &args->decode, window);
    return HR_OK;
}

HR_OPERATOR(decoders_image_random_crop) = {
    .info =
        {
            .name = "decoders.image_random_crop",
            .help = "Decodes a window of random area, aspect ratio and position.\n\n"
                    "The pixels are exactly those that decoders.image gives in that window.",
            DECODER_INFO(1, HR_OP_RANDOM),
        },
    WINDOW_STEPS(random_crop, hr_random_window_rows, hr_decode_classic_rows),
};

HR_OPERATOR(experimental_decoders_image_random_crop) = {
    .info =
        {
            .name = "experimental.decoders.image_random_crop",
            .help = TWIN_HELP("decoders.image_random_crop"),
            DECODER_INFO(1, HR_OP_RANDOM),
        },
    WINDOW_STEPS(random_crop, hr_random_window_rows, hr_decode_experimental_rows),
};

typedef struct slice_args {
    hr_decode_args decode;
    hr_slice_args window;
} slice_args;

static hr_status setup_slice(const hr_setup *setup) {
    HR_TRY(hr_slice_check(setup));
    return hr_decode_setup(setup);
}

static hr_status plan_slice(hr_sample *sample) {
    const slice_args *args = sample->args;
    const hr_decode_plan *plan = sample->plan;
    HR_TRY(hr_decode_open(sample));
    hr_region window;
    HR_TRY(hr_slice_region(sample, &args->window, plan->height, plan->width, &window));
    hr_decode_set_window(sample, &args->decode, window);
    return HR_OK;
}

HR_OPERATOR(decoders_image_slice) = {
    .info =
        {
            .name = "decoders.image_slice",
            .help = "Decodes a window, given by arguments or by two more inputs: an anchor and a "
                    "shape.\n\n"
                    "The result is exactly that of decoders.image followed by slice.",
            DECODER_INFO(3, 0),
        },
    WINDOW_STEPS(slice, hr_slice_rows, hr_decode_classic_rows),
    .parameter_inputs = HR_SLICE_PARAMETER_INPUTS,
};

HR_OPERATOR(experimental_decoders_image_slice) = {
    .info =
        {
            .name = "experimental.decoders.image_slice",
            .help = TWIN_HELP("decoders.image_slice"),
            DECODER_INFO(3, 0),
        },
    WINDOW_STEPS(slice, hr_slice_rows, hr_decode_experimental_rows),
    .parameter_inputs = HR_SLICE_PARAMETER_INPUTS,
};
