#include "ops/paste/painter.h"

typedef struct paste_args {
    float ratio, min_canvas_size;
    float paste_x, paste_y;
    hr_ints fill_value;
    int64_t n_channels;
} paste_args;

static const hr_arg_info paste_rows[] = {
    {HR_FIELD(paste_args, ratio, HR_ARG_FLOAT), HR_RANGE(1, INT32_MAX),
     .flags = HR_ARG_REQUIRED | HR_ARG_PER_SAMPLE,
     .help = "Each side of the canvas is this many times the input's, with fractions dropped."},
    {HR_FIELD(paste_args, fill_value, HR_ARG_INTS), .flags = HR_ARG_REQUIRED,
     .help = "The canvas's colour: one number, or one for each channel."},
    {HR_FIELD(paste_args, n_channels, HR_ARG_INT), HR_DEFAULT(3),
     .help = "If given, the number of channels that `fill_value` must be for."},
    {HR_FIELD(paste_args, min_canvas_size, HR_ARG_FLOAT), HR_DEFAULT(0), HR_RANGE(0, INT32_MAX),
     .flags = HR_ARG_PER_SAMPLE, .help = "The least height and width of the canvas."},
    {HR_FIELD(paste_args, paste_x, HR_ARG_FLOAT), HR_DEFAULT(0.5), HR_RANGE(0, 1),
     .flags = HR_ARG_PER_SAMPLE,
     .help = "Where the image lies, from 0 at the canvas's left edge to 1 at its right."},
    {HR_FIELD(paste_args, paste_y, HR_ARG_FLOAT), HR_DEFAULT(0.5), HR_RANGE(0, 1),
     .flags = HR_ARG_PER_SAMPLE,
     .help = "Where the image lies, from 0 at the canvas's top edge to 1 at its bottom."},
    {0},
};

static hr_status check_fill(hr_ints fill, int64_t channels) {
    if (fill.count != 1 && fill.count != channels) {
        return hr_fail(HR_INVALID,
                       "`fill_value` needs one number, or one for each of %lld channels, but has "
                       "%lld",
                       (long long)channels, (long long)fill.count);
    }
    return HR_OK;
}

static hr_status setup(const hr_setup *node) {
    const paste_args *args = node->args;
    return hr_setup_given(node, "n_channels") ? check_fill(args->fill_value, args->n_channels)
                                              : HR_OK;
}

static hr_status infer(hr_inference *inference) {
    return hr_painter_infer(inference, HR_NO_TYPE);
}

/* Here and below, products are in single precision, so that fractions drop as they do in DALI. */
static double canvas_extent(const paste_args *args, int32_t extent) {
    return fmax((double)fmaxf(args->ratio * (float)extent, args->min_canvas_size), extent);
}

static int32_t start_of(float position, int32_t room) {
    return (int32_t)fmin((double)(position * (float)room), room);
}

static hr_status plan(hr_sample *sample) {
    const paste_args *args = sample->args;
    hr_canvas_shape image;
    HR_TRY(hr_painter_picture(sample->inputs[0], &image));
    HR_TRY(check_fill(args->fill_value, image.channels));
    hr_paste *pastes = NULL;
    HR_TRY(hr_painter_plan(sample, image, canvas_extent(args, image.height),
                           canvas_extent(args, image.width), 1, &pastes));
    hr_canvas_shape canvas = ((const hr_paste_plan *)sample->plan)->canvas;
    hr_region place = {start_of(args->paste_y, canvas.height - image.height),
                       start_of(args->paste_x, canvas.width - image.width), image.height,
                       image.width};
    for (int64_t frame = 0; frame < image.frames; frame++) {
        pastes[frame] = (hr_paste){.sample = HR_SAME_SAMPLE, .place = place};
    }
    return HR_OK;
}

static hr_status run(hr_sample *sample) {
    return hr_painter_run(sample, ((const paste_args *)sample->args)->fill_value);
}

static hr_status launch(hr_launch *batch) {
    return hr_painter_launch(batch, ((const paste_args *)batch->args)->fill_value);
}

HR_OPERATOR(paste) = {
    .info =
        {
            .name = "paste",
            .help = "Puts an HWC image, or each frame of a sequence, on a larger canvas.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
        },
    .arg_groups = {{paste_rows, 0}},
    .args_size = sizeof(paste_args),
    .plan_size = sizeof(hr_paste_plan),
    .setup = setup,
    .infer = infer,
    .plan = plan,
    .run = run,
    .launch = launch,
};
