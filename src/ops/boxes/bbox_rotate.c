#include <inttypes.h>
#include <math.h>

#include "ops/boxes/box.h"

#define RADIANS_PER_DEGREE (M_PI / 180)

/* Keeps a rounding error from adding a pixel to the canvas. */
#define CANVAS_SLACK 0.01F

enum {
    X,
    Y
};
enum {
    EXPAND,
    FIXED,
    HALFWAY
};

typedef struct rotate_args {
    float angle;
    hr_ints input_shape;
    hr_floats size;
    const char *shape_layout, *bbox_layout;
    bool bbox_normalized, keep_size;
    int mode;
    float remove_threshold;
} rotate_args;

/* Extents are in pixels, as x and y. */
typedef struct rotation {
    float cosine, sine;
    float image[2];
    hr_box canvas;
} rotation;

static const hr_arg_info rotate_rows[] = {
    {HR_FIELD(rotate_args, angle, HR_ARG_FLOAT), .flags = HR_ARG_REQUIRED | HR_ARG_PER_SAMPLE,
     .help = "In degrees, anticlockwise."},
    {HR_FIELD(rotate_args, input_shape, HR_ARG_INTS), .flags = HR_ARG_REQUIRED | HR_ARG_PER_SAMPLE,
     .help = "The image's shape before it is rotated."},
    {HR_FIELD(rotate_args, shape_layout, HR_ARG_STRING), .default_text = "HW",
     .help = "Where input_shape has the height (H) and the width (W)."},
    {HR_FIELD(rotate_args, bbox_layout, HR_ARG_STRING), .default_text = "xyXY",
     .help = "xyXY for two corners, or xyWH for a corner and the size."},
    {HR_FIELD(rotate_args, bbox_normalized, HR_ARG_BOOL), HR_DEFAULT(true),
     .help = "Coordinates run from 0 to 1, rather than counting pixels."},
    {HR_FIELD(rotate_args, keep_size, HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "As given to rotate: the canvas keeps the image's size."},
    {HR_FIELD(rotate_args, size, HR_ARG_FLOATS), .flags = HR_ARG_PER_SAMPLE,
     .help = "As given to rotate: the canvas's height and width."},
    {HR_FIELD(rotate_args, mode, HR_ARG_CHOICE), HR_CHOICES("expand", "fixed", "halfway"),
     .help = "Whether a box grows to hold its rotated corners, keeps its size, or meets halfway."},
    {HR_FIELD(rotate_args, remove_threshold, HR_ARG_FLOAT), HR_DEFAULT(0.1), HR_RANGE(0, 1),
     .help = "Drop boxes with less than this share of their area on the canvas."},
    {0},
};

static hr_status setup(const hr_setup *context) {
    const rotate_args *args = context->args;
    hr_box_layout *layout = context->state;
    HR_TRY(hr_box_layout_parse(args->bbox_layout, layout));
    if (layout->axes != 2) {
        return hr_fail(HR_INVALID, "`bbox_layout` must have two dimensions");
    }
    if (!strchr(args->shape_layout, 'H') || !strchr(args->shape_layout, 'W')) {
        return hr_fail(HR_INVALID, "`shape_layout` needs H and W, but is \"%s\"",
                       args->shape_layout);
    }
    if (args->keep_size && (args->size.count > 0 || hr_setup_per_sample(context, "size"))) {
        return hr_fail(HR_INVALID, "give only one of `keep_size` and `size`");
    }
    return HR_OK;
}

static hr_status infer(hr_inference *inference) {
    HR_TRY(hr_boxes_check_specs(inference, 0));
    for (int i = 0; i < inference->input_count; i++) {
        inference->outputs[i] =
            hr_spec_of(inference->inputs[i].dtype, inference->inputs[i].ndim, "");
    }
    return HR_OK;
}

static hr_status read_extent(const rotate_args *args, char letter, float *extent) {
    int64_t axis = strchr(args->shape_layout, letter) - args->shape_layout;
    if (axis >= args->input_shape.count || args->input_shape.values[axis] < 1) {
        return hr_fail(HR_INVALID, "`input_shape` needs a positive %c at index %" PRId64, letter,
                       axis);
    }
    *extent = (float)args->input_shape.values[axis];
    return HR_OK;
}

/* The extent along one axis of a rectangle that has been turned. */
static float turned_extent(const rotation *turn, const float extents[2], int axis) {
    return fabsf(turn->cosine) * extents[axis] + fabsf(turn->sine) * extents[1 - axis];
}

static bool lies_across(const rotation *turn) {
    return fabsf(turn->sine) > fabsf(turn->cosine);
}

/* As rotate chooses it: odd or even like the side that lies most nearly along the axis. */
static float fitting_extent(const rotation *turn, int axis) {
    float extent = ceilf(turned_extent(turn, turn->image, axis) - CANVAS_SLACK);
    return extent + fmodf(extent + turn->image[lies_across(turn) ? 1 - axis : axis], 2);
}

static hr_status plan_rotation(const rotate_args *args, rotation *turn) {
    HR_TRY(read_extent(args, 'W', &turn->image[X]));
    HR_TRY(read_extent(args, 'H', &turn->image[Y]));
    turn->cosine = (float)cos(args->angle * RADIANS_PER_DEGREE);
    turn->sine = (float)sin(args->angle * RADIANS_PER_DEGREE);
    turn->canvas = HR_UNIT_BOX;
    const float *size = args->size.values;
    if (args->size.count != 0 && (args->size.count != 2 || size[0] < 1 || size[1] < 1)) {
        return hr_fail(HR_INVALID, "`size` needs a height and a width of at least 1");
    }
    for (int axis = X; axis <= Y; axis++) {
        if (args->size.count > 0) {
            turn->canvas.high[axis] = roundf(size[1 - axis]);
        } else {
            turn->canvas.high[axis] =
                args->keep_size ? turn->image[axis] : fitting_extent(turn, axis);
        }
    }
    return HR_OK;
}

/* The box comes out in the canvas's pixels. */
static hr_box rotate_box(const rotate_args *args, const rotation *turn, hr_box box) {
    float center[2];
    float extents[2];
    for (int axis = X; axis <= Y; axis++) {
        float unit = args->bbox_normalized ? turn->image[axis] : 1;
        center[axis] = ((box.low[axis] + box.high[axis]) * unit - turn->image[axis]) / 2;
        extents[axis] = fabsf(box.high[axis] - box.low[axis]) * unit;
    }
    const float moved[] = {center[X] * turn->cosine + center[Y] * turn->sine,
                           center[Y] * turn->cosine - center[X] * turn->sine};
    static const float growth[] = {[EXPAND] = 1, [FIXED] = 0, [HALFWAY] = 0.5F};
    for (int axis = X; axis <= Y; axis++) {
        float kept = extents[lies_across(turn) ? 1 - axis : axis];
        float extent = kept + growth[args->mode] * (turned_extent(turn, extents, axis) - kept);
        box.low[axis] = moved[axis] + (turn->canvas.high[axis] - extent) / 2;
        box.high[axis] = box.low[axis] + extent;
    }
    return box;
}

static hr_status run(hr_sample *sample) {
    const rotate_args *args = sample->args;
    rotation turn;
    hr_box_list list;
    HR_TRY(plan_rotation(args, &turn));
    HR_TRY(hr_boxes_read(sample, 0, sample->state, &list));
    int64_t kept = 0;
    for (int64_t i = 0; i < list.count; i++) {
        hr_box box = rotate_box(args, &turn, list.boxes[i]);
        if (hr_box_share_within(&box, &turn.canvas) < args->remove_threshold) {
            continue;
        }
        box = hr_box_clip(&box, &turn.canvas);
        for (int axis = X; args->bbox_normalized && axis <= Y; axis++) {
            box.low[axis] /= turn.canvas.high[axis];
            box.high[axis] /= turn.canvas.high[axis];
        }
        list.boxes[kept] = box;
        list.rows[kept++] = i;
    }
    list.count = kept;
    return hr_boxes_write(sample, 0, 0, sample->state, &list);
}

HR_OPERATOR(bbox_rotate) = {
    .info =
        {
            .name = "bbox_rotate",
            .help =
                "Moves boxes as rotate does their image, and clips them to its canvas.\n\n"
                "Labels may be a second input; those of the remaining boxes are then given too.",
            .min_inputs = 1,
            .max_inputs = 2,
            .outputs = 1,
        },
    .arg_groups = {{rotate_rows, 0}},
    .args_size = sizeof(rotate_args),
    .state_size = sizeof(hr_box_layout),
    .optional_inputs_add_outputs = true,
    .setup = setup,
    .infer = infer,
    .run = run,
};
