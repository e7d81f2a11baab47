/* Unlike multi_paste, it has a background, and does not wait for the rest of its batch. */
#include "ops/detection/plane.h"
#include "ops/paste/painter.h"

#define WINDOW_NUMBERS ((int64_t)(sizeof(hr_rectangle) / sizeof(float)))

typedef struct paste_args {
    hr_floats size, windows;
    int64_t fill_value;
} paste_args;

static const hr_arg_info rows[] = {
    {HR_FIELD(paste_args, size, HR_ARG_FLOATS), .flags = HR_ARG_REQUIRED | HR_ARG_PER_SAMPLE,
     .help = "The output's height and width."},
    {HR_FIELD(paste_args, windows, HR_ARG_FLOATS), .flags = HR_ARG_REQUIRED | HR_ARG_PER_SAMPLE,
     HR_RANGE(0, HR_PLANE_MAX_EXTENT), .help = "Left, top, right and bottom for each input."},
    {HR_FIELD(paste_args, fill_value, HR_ARG_INT), HR_DEFAULT(0), .help = "The background."},
    {0},
};

static hr_status infer(hr_inference *inference) {
    return hr_painter_infer(inference, HR_NO_TYPE);
}

static hr_status place_tile(const hr_sample *sample, int input, hr_paste *paste) {
    const paste_args *args = sample->args;
    hr_canvas_shape canvas = ((const hr_paste_plan *)sample->plan)->canvas;
    hr_canvas_shape tile;
    HR_TRY(hr_painter_picture(sample->inputs[input], &tile));
    if (tile.frames != canvas.frames || tile.channels != canvas.channels) {
        return hr_fail(HR_INVALID, "the images must have equally many channels and frames");
    }
    hr_rectangle window;
    memcpy(&window, args->windows.values + input * WINDOW_NUMBERS, sizeof window);
    hr_region place = {(int32_t)window.top, (int32_t)window.left,
                       (int32_t)(window.bottom - window.top),
                       (int32_t)(window.right - window.left)};
    if (place.height < 0 || place.height > HR_MIN(tile.height, canvas.height - place.y) ||
        place.width < 0 || place.width > HR_MIN(tile.width, canvas.width - place.x)) {
        return hr_fail(HR_INVALID, "window %d exceeds its image or the picture", input);
    }
    *paste = (hr_paste){.input = input, .sample = HR_SAME_SAMPLE, .place = place};
    return HR_OK;
}

static hr_status plan(hr_sample *sample) {
    const paste_args *args = sample->args;
    if (args->windows.count != sample->input_count * WINDOW_NUMBERS) {
        return hr_fail(HR_INVALID, "`windows` needs four numbers for each input");
    }
    hr_size size;
    hr_canvas_shape first;
    hr_paste *pastes = NULL;
    HR_TRY(hr_size_of(args->size, &size));
    HR_TRY(hr_painter_picture(sample->inputs[0], &first));
    HR_TRY(hr_painter_plan(sample, first, size.height, size.width, sample->input_count, &pastes));
    for (int64_t i = 0; i < first.frames * sample->input_count; i++) {
        HR_TRY(place_tile(sample, (int)(i % sample->input_count), &pastes[i]));
    }
    return HR_OK;
}

static hr_ints fill_of(const paste_args *args) {
    return (hr_ints){&args->fill_value, 1};
}

static hr_status run(hr_sample *sample) {
    return hr_painter_run(sample, fill_of(sample->args));
}

static hr_status launch(hr_launch *batch) {
    return hr_painter_launch(batch, fill_of(batch->args));
}

HR_OPERATOR(detection_paste) = {
    .info =
        {
            .name = "detection.paste",
            .help = "Puts each input into its window of one picture.",
            .min_inputs = 1,
            .max_inputs = HR_MAX_INPUTS,
            .outputs = 1,
            .flags = HR_OP_INTERNAL,
        },
    .arg_groups = {{rows, 0}},
    .args_size = sizeof(paste_args),
    .plan_size = sizeof(hr_paste_plan),
    .infer = infer,
    .plan = plan,
    .run = run,
    .launch = launch,
};
