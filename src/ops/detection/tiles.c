/* Follows where each image of a scene lies, so that its pixels are resampled only at the end. */
#include "ops/detection/plane.h"

/* In pixels: room for the warp's filter around the part of a sheet that it shows. */
#define SHEET_MARGIN 1

/* The share of an image that is read for a tile that cannot be seen. */
#define TOKEN_SHARE 1e-3F

static const hr_rectangle whole_image = {0, 0, 1, 1};

typedef struct start_args {
    bool ratio;
} start_args;

static const hr_arg_info start_rows[] = {
    {HR_FIELD(start_args, ratio, HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "Whether the annotations are in shares of the image's width and height."},
    {0},
};

static hr_status infer_start(hr_inference *inference) {
    inference->outputs[0] = HR_FLOATS_SPEC;
    inference->outputs[1] = HR_MOTION_SPEC;
    inference->outputs[2] = HR_FLOATS_SPEC;
    return HR_OK;
}

static hr_status run_start(hr_sample *sample) {
    hr_tensor extents = *sample->inputs[0];
    if (extents.spec.ndim != 1 || extents.shape[0] != 3) {
        return hr_fail(HR_INVALID, "an image needs three axes: height, width and channels");
    }
    extents.shape[0] = 2;
    hr_size size;
    if (hr_take_size(&extents, &size) != HR_OK) {
        return HR_BAD_SAMPLE;
    }
    bool ratio = ((const start_args *)sample->args)->ratio;
    hr_motion to_pixels = {.xx = ratio ? size.width : 1, .yy = ratio ? size.height : 1};
    hr_tile_place place = {{0, 0, size.width, size.height}, whole_image};
    HR_TRY(hr_give_floats(sample, 0, &size, sizeof size));
    HR_TRY(hr_give_motion(sample, 1, to_pixels));
    return hr_give_floats(sample, 2, &place, sizeof place);
}

HR_OPERATOR(detection_start) = {
    .info =
        {
            .name = "detection.start",
            .help = "From an image's shape, gives its size, the matrix that takes its annotations "
                    "to pixels, and its place as the only tile of a picture.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 3,
            .flags = HR_OP_INTERNAL,
        },
    .arg_groups = {{start_rows, 0}},
    .args_size = sizeof(start_args),
    .infer = infer_start,
    .run = run_start,
};

static bool is_empty(hr_rectangle window) {
    return !(window.right > window.left && window.bottom > window.top);
}

/* The source that another window would have, under the same mapping. */
static hr_rectangle source_of(const hr_tile_place *place, hr_rectangle window) {
    hr_rectangle known = place->window;
    hr_rectangle source = place->source;
    float across = (source.right - source.left) / (known.right - known.left);
    float down = (source.bottom - source.top) / (known.bottom - known.top);
    return (hr_rectangle){
        source.left + (window.left - known.left) * across,
        source.top + (window.top - known.top) * down,
        source.right + (window.right - known.right) * across,
        source.bottom + (window.bottom - known.bottom) * down,
    };
}

static hr_tile_place moved_place(hr_tile_place place, const hr_motion *motion, hr_size size) {
    hr_spot first = hr_motion_apply(motion, (hr_spot){place.window.left, place.window.top});
    hr_spot last = hr_motion_apply(motion, (hr_spot){place.window.right, place.window.bottom});
    hr_rectangle window = {
        fmaxf(fminf(first.x, last.x), 0),
        fmaxf(fminf(first.y, last.y), 0),
        fminf(fmaxf(first.x, last.x), size.width),
        fminf(fmaxf(first.y, last.y), size.height),
    };
    if (is_empty(window)) {
        return (hr_tile_place){0};
    }
    place.window = (hr_rectangle){first.x, first.y, last.x, last.y};
    return (hr_tile_place){window, source_of(&place, window)};
}

static hr_status infer_move(hr_inference *inference) {
    inference->outputs[0] = HR_FLOATS_SPEC;
    return HR_OK;
}

static hr_status run_move(hr_sample *sample) {
    hr_tile_place place;
    hr_motion motion;
    hr_size size;
    HR_TRY(hr_take_place(sample->inputs[0], &place));
    HR_TRY(hr_take_motion(sample->inputs[1], &motion));
    HR_TRY(hr_take_size(sample->inputs[2], &size));
    if (hr_motion_turns(&motion)) {
        return hr_fail(HR_INVALID, "a tile cannot be turned or sheared");
    }
    place = moved_place(place, &motion, size);
    return hr_give_floats(sample, 0, &place, sizeof place);
}

HR_OPERATOR(detection_move_tile) = {
    .info =
        {
            .name = "detection.move_tile",
            .help = "Moves a tile's place by a matrix, and cuts it to a picture of the given size.",
            .min_inputs = 3,
            .max_inputs = 3,
            .outputs = 1,
            .flags = HR_OP_INTERNAL,
        },
    .infer = infer_move,
    .run = run_move,
};

static hr_status infer_split(hr_inference *inference) {
    inference->outputs[0] = HR_FLOATS_SPEC;
    inference->outputs[1] = HR_MOTION_SPEC;
    inference->outputs[2] = HR_MOTION_SPEC;
    return HR_OK;
}

/* The whole pixels that a picture of this size comes from. */
static hr_rectangle reach_of(const hr_motion *backwards, hr_size size) {
    hr_spot corners[HR_CORNERS];
    hr_rectangle_corners((hr_rectangle){0, 0, size.width, size.height}, corners);
    hr_rectangle reach = HR_NO_BOUNDS;
    for (int i = 0; i < HR_CORNERS; i++) {
        hr_rectangle_include(&reach, hr_motion_apply(backwards, corners[i]));
    }
    return (hr_rectangle){floorf(reach.left) - SHEET_MARGIN, floorf(reach.top) - SHEET_MARGIN,
                          ceilf(reach.right) + SHEET_MARGIN, ceilf(reach.bottom) + SHEET_MARGIN};
}

/* The resize does all the scaling, since it is antialiased and the warp is not. */
static hr_status run_split(hr_sample *sample) {
    hr_motion motion;
    hr_size size;
    HR_TRY(hr_take_motion(sample->inputs[0], &motion));
    HR_TRY(hr_take_size(sample->inputs[1], &size));
    hr_spot scale = {hypotf(motion.xx, motion.yx), hypotf(motion.xy, motion.yy)};
    hr_motion turn = {motion.xx / scale.x, motion.xy / scale.y, 0,
                      motion.yx / scale.x, motion.yy / scale.y, 0};
    hr_motion to_sheet = hr_motion_invert(&turn);
    hr_rectangle reach = reach_of(&to_sheet, size);
    hr_size sheet = {reach.bottom - reach.top, reach.right - reach.left};
    if (!(sheet.height <= HR_PLANE_MAX_EXTENT && sheet.width <= HR_PLANE_MAX_EXTENT)) {
        return hr_fail(HR_INVALID, "the matrix shears the picture almost to a line");
    }
    to_sheet.x_shift = -reach.left;
    to_sheet.y_shift = -reach.top;
    hr_spot shift = hr_motion_apply(&to_sheet, (hr_spot){motion.x_shift, motion.y_shift});
    HR_TRY(hr_give_floats(sample, 0, &sheet, sizeof sheet));
    HR_TRY(hr_give_motion(sample, 1, (hr_motion){scale.x, 0, shift.x, 0, scale.y, shift.y}));
    return hr_give_motion(sample, 2, to_sheet);
}

HR_OPERATOR(detection_split) = {
    .info =
        {
            .name = "detection.split",
            .help = "Splits a matrix, for a picture of the given size, into a resize and a warp. "
                    "Gives the size of the sheet between them, the matrix that takes tiles there, "
                    "and the one that takes the picture's positions there.",
            .min_inputs = 2,
            .max_inputs = 2,
            .outputs = 3,
            .flags = HR_OP_INTERNAL,
        },
    .infer = infer_split,
    .run = run_split,
};

enum {
    START_OUTPUT,
    END_OUTPUT,
    SIZE_OUTPUT,
    WINDOW_OUTPUT,
    CUT_OUTPUT_COUNT,
};

static hr_status infer_cut(hr_inference *inference) {
    for (int i = 0; i < CUT_OUTPUT_COUNT; i++) {
        inference->outputs[i] = HR_FLOATS_SPEC;
    }
    return HR_OK;
}

static hr_status run_cut(hr_sample *sample) {
    hr_tile_place place;
    HR_TRY(hr_take_place(sample->inputs[0], &place));
    hr_rectangle window = {roundf(place.window.left), roundf(place.window.top),
                           roundf(place.window.right), roundf(place.window.bottom)};
    hr_rectangle source = {0, 0, TOKEN_SHARE, TOKEN_SHARE};
    hr_size size = {1, 1};
    if (is_empty(window)) {
        window = (hr_rectangle){0};
    } else {
        source = source_of(&place, window);
        size = (hr_size){window.bottom - window.top, window.right - window.left};
    }
    const float start[] = {source.top, source.left};
    const float end[] = {source.bottom, source.right};
    HR_TRY(hr_give_floats(sample, START_OUTPUT, start, sizeof start));
    HR_TRY(hr_give_floats(sample, END_OUTPUT, end, sizeof end));
    HR_TRY(hr_give_floats(sample, SIZE_OUTPUT, &size, sizeof size));
    return hr_give_floats(sample, WINDOW_OUTPUT, &window, sizeof window);
}

HR_OPERATOR(detection_cut) = {
    .info =
        {
            .name = "detection.cut",
            .help = "Rounds a tile's place to whole pixels. Gives resize's relative roi_start and "
                    "roi_end and its size, and the window to paste the result in.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = CUT_OUTPUT_COUNT,
            .flags = HR_OP_INTERNAL,
        },
    .infer = infer_cut,
    .run = run_cut,
};
