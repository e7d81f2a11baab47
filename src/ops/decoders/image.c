/* The image decoders, which differ in the window that they decode. */
#include "ops/crop/random_window.h"
#include "ops/crop/window.h"
#include "ops/decoders/decode.h"

#define DECODER_INFO .min_inputs = 1, .max_inputs = 1, .outputs = 1
#define DECODER_STEPS                                                                              \
    .state_size = sizeof(hr_decode_state), .teardown = hr_decode_teardown,                         \
    .save_index = hr_decode_save_index, .plan_size = sizeof(hr_decode_plan),                       \
    .infer = hr_decode_infer, .narrow = hr_decode_narrow, .run = hr_decode_run,                    \
    .prepare = hr_decode_prepare, .launch = hr_decode_launch, .verify = hr_decode_verify

static const hr_image *image_of(const hr_sample *sample) {
    const hr_decode_plan *plan = sample->plan;
    return &plan->image;
}

static hr_status plan_whole(hr_sample *sample) {
    HR_TRY(hr_decode_open(sample));
    const hr_image *image = image_of(sample);
    hr_decode_set_window(sample, sample->args, (hr_region){0, 0, image->height, image->width});
    return HR_OK;
}

HR_OPERATOR(decoders_image) = {
    .info =
        {
            .name = "decoders.image",
            .help = "Decodes JPEG, PNG, WebP and GIF files to uint8 images of layout HWC.\n\n"
                    "The content decides the format. The pixels are Pillow's, on both devices. "
                    "EXIF orientation is ignored, and an animation gives its first frame.",
            .flags = HR_OP_HOST_INPUT,
            DECODER_INFO,
        },
    .arg_groups = {{hr_decode_rows, 0}, {hr_decode_cache_rows, 0}},
    .args_size = sizeof(hr_decode_args),
    .setup = hr_decode_setup,
    .plan = plan_whole,
    DECODER_STEPS,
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
    HR_TRY(hr_decode_open(sample));
    const hr_image *image = image_of(sample);
    hr_region window;
    HR_TRY(hr_crop_region(&args->window, image->height, image->width, &window));
    hr_decode_set_window(sample, &args->decode, window);
    return HR_OK;
}

HR_OPERATOR(decoders_image_crop) = {
    .info =
        {
            .name = "decoders.image_crop",
            .help = "Decodes a window of each image.\n\n"
                    "The result is exactly that of decoders.image followed by crop.",
            .flags = HR_OP_HOST_INPUT,
            DECODER_INFO,
        },
    .arg_groups = {{hr_crop_rows, offsetof(crop_args, window)},
                   {hr_decode_rows, offsetof(crop_args, decode)}},
    .args_size = sizeof(crop_args),
    .setup = setup_crop,
    .plan = plan_crop,
    DECODER_STEPS,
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
    HR_TRY(hr_decode_open(sample));
    const hr_image *image = image_of(sample);
    hr_region window = hr_random_window(&args->window, &sample->rng, image->height, image->width);
    hr_decode_set_window(sample, &args->decode, window);
    return HR_OK;
}

HR_OPERATOR(decoders_image_random_crop) = {
    .info =
        {
            .name = "decoders.image_random_crop",
            .help = "Decodes a window of random area, aspect ratio and position.\n\n"
                    "The pixels are exactly those that decoders.image gives in that window.",
            .flags = HR_OP_HOST_INPUT | HR_OP_RANDOM,
            DECODER_INFO,
        },
    .arg_groups = {{hr_random_window_rows, offsetof(random_crop_args, window)},
                   {hr_decode_rows, offsetof(random_crop_args, decode)}},
    .args_size = sizeof(random_crop_args),
    .setup = setup_random_crop,
    .plan = plan_random_crop,
    DECODER_STEPS,
};
