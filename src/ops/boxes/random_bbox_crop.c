#include <inttypes.h>
#include <math.h>

#include "ops/boxes/crop_search.h"
#include "ops/common.h"
#include "ops/tensor/axes.h"

/* A float holds every extent up to this one. */
#define MAX_EXTENT (1 << 24)

enum {
    ANCHOR_OUTPUT,
    SHAPE_OUTPUT,
    BOXES_OUTPUT,
    BASIC_OUTPUT_COUNT
};

typedef struct crop_args {
    hr_floats thresholds, aspect_ratio, scaling;
    int threshold_type;
    bool all_boxes_above_threshold, allow_no_crop, ltrb, output_bbox_indices;
    int64_t num_attempts, total_num_attempts;
    float bbox_prune_threshold;
    hr_ints crop_shape, input_shape;
    const char *bbox_layout, *shape_layout;
} crop_args;

typedef struct crop_state {
    bool has_crop_shape, has_input_shape, prunes_by_share;
} crop_state;

static const hr_arg_info crop_rows[] = {
    {HR_FIELD(crop_args, thresholds, HR_ARG_FLOATS), HR_DEFAULT(0), HR_RANGE(0, 1),
     .help =
         "How much the boxes must overlap the window. One is drawn for each round of attempts."},
    {HR_FIELD(crop_args, threshold_type, HR_ARG_CHOICE), HR_CHOICES("iou", "overlap"),
     .help = "Measure intersection over union, or the share of a box that lies in the window."},
    {HR_FIELD(crop_args, all_boxes_above_threshold, HR_ARG_BOOL), HR_DEFAULT(true),
     .help = "Every box must reach the threshold, rather than any one."},
    {HR_FIELD(crop_args, allow_no_crop, HR_ARG_BOOL), HR_DEFAULT(true),
     .help =
         "Taking the whole image is drawn as often as each threshold, but never with crop_shape."},
    {HR_FIELD(crop_args, scaling, HR_ARG_FLOATS), HR_DEFAULT(1, 1),
     .help = "The least and greatest length of the window's sides, as shares of the image's."},
    {HR_FIELD(crop_args, aspect_ratio, HR_ARG_FLOATS), HR_DEFAULT(1, 1),
     .help = "The least and greatest ratio of the window's x to its y; in three dimensions, those "
             "of x to z and y to z may follow. Without input_shape, the image counts as square."},
    {HR_FIELD(crop_args, crop_shape, HR_ARG_INTS), HR_RANGE(1, MAX_EXTENT),
     .flags = HR_ARG_PER_SAMPLE,
     .help = "A fixed size in pixels, instead of scaling and aspect_ratio. It needs input_shape, "
             "and the window is then given in pixels."},
    {HR_FIELD(crop_args, input_shape, HR_ARG_INTS), HR_RANGE(1, MAX_EXTENT),
     .flags = HR_ARG_PER_SAMPLE, .help = "The image's size in pixels."},
    {HR_FIELD(crop_args, shape_layout, HR_ARG_STRING),
     .help = "The order of W, H and D in those two shapes. By default that one."},
    {HR_FIELD(crop_args, bbox_layout, HR_ARG_STRING),
     .help = "What a box's numbers are: x, y and z for its start, and either X, Y and Z for its "
             "end or W, H and D for its size. By default xyXY or xyzXYZ."},
    {HR_FIELD(crop_args, ltrb, HR_ARG_BOOL), HR_DEFAULT(true), .flags = HR_ARG_DEPRECATED,
     .help = "False stands for a bbox_layout of xyWH or xyzWHD."},
    {HR_FIELD(crop_args, num_attempts, HR_ARG_INT), HR_DEFAULT(1), HR_RANGE(1, INT32_MAX),
     .help = "How many windows to try before another threshold is drawn."},
    {HR_FIELD(crop_args, total_num_attempts, HR_ARG_INT), HR_DEFAULT(-1),
     .help = "How many windows to try in all before the best is taken. By default 10,000 or a "
             "hundred rounds, whichever is more; never over a million."},
    {HR_FIELD(crop_args, bbox_prune_threshold, HR_ARG_FLOAT), HR_RANGE(0, 1),
     .help = "Keep the boxes that have this share of their area in the window, and more than none. "
             "By default, those whose centre is in it."},
    {HR_FIELD(crop_args, output_bbox_indices, HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "Add a last output: the rows of the input that the kept boxes came from."},
    {0},
};

static int count_outputs(const void *args) {
    return BASIC_OUTPUT_COUNT + ((const crop_args *)args)->output_bbox_indices;
}

static hr_status check_ranges(const char *name, hr_floats list, bool may_start_at_zero) {
    for (int64_t i = 0; i < list.count; i += 2) {
        float low = list.values[i];
        float high = list.values[i + 1];
        if (low < 0 || (low == 0 && !may_start_at_zero) || low > high || high == 0 || isinf(low)) {
            return hr_fail(HR_INVALID, "`%s` needs positive ends in order, but has [%g, %g]", name,
                           low, high);
        }
    }
    return HR_OK;
}

static hr_status check_lists(const crop_args *args) {
    if (args->scaling.count != 2) {
        return hr_fail(HR_INVALID, "`scaling` needs two numbers");
    }
    if (args->aspect_ratio.count != 2 && args->aspect_ratio.count != 2 * (int64_t)HR_BOX_AXES) {
        return hr_fail(HR_INVALID, "`aspect_ratio` needs two numbers, or six");
    }
    HR_TRY(check_ranges("scaling", args->scaling, true));
    return check_ranges("aspect_ratio", args->aspect_ratio, false);
}

static bool has_text(const char *text) {
    return text && text[0];
}

static hr_status setup(const hr_setup *context) {
    const crop_args *args = context->args;
    crop_state *state = context->state;
    HR_TRY(check_lists(args));
    HR_TRY(hr_refuse_both(context, "crop_shape", "scaling"));
    HR_TRY(hr_refuse_both(context, "crop_shape", "aspect_ratio"));
    HR_TRY(hr_refuse_both(context, "bbox_layout", "ltrb"));
    state->has_crop_shape = hr_setup_given(context, "crop_shape");
    state->has_input_shape = hr_setup_given(context, "input_shape");
    state->prunes_by_share = hr_setup_given(context, "bbox_prune_threshold");
    if (state->has_crop_shape && !state->has_input_shape) {
        return hr_fail(HR_INVALID, "`crop_shape` needs `input_shape`");
    }
    if (args->thresholds.count == 0 && (!args->allow_no_crop || state->has_crop_shape)) {
        return hr_fail(HR_INVALID, "`thresholds` is empty");
    }
    if (args->allow_no_crop && state->has_crop_shape && hr_setup_given(context, "allow_no_crop")) {
        HR_TRY(hr_setup_warn(context, "`allow_no_crop` has no effect with `crop_shape`"));
    }
    if (args->total_num_attempts == 0) {
        return hr_fail(HR_INVALID, "`total_num_attempts` cannot be 0");
    }
    hr_box_layout layout;
    return has_text(args->bbox_layout) ? hr_box_layout_parse(args->bbox_layout, &layout) : HR_OK;
}

static hr_status infer(hr_inference *inference) {
    HR_TRY(hr_boxes_check_specs(inference, 0));
    hr_spec *output = inference->outputs;
    *output++ = hr_spec_of(HR_FLOAT32, 1, "");
    *output++ = hr_spec_of(HR_FLOAT32, 1, "");
    for (int i = 0; i < inference->input_count; i++) {
        *output++ = hr_spec_of(inference->inputs[i].dtype, inference->inputs[i].ndim, "");
    }
    if (((const crop_args *)inference->args)->output_bbox_indices) {
        *output = hr_spec_of(HR_INT32, 1, "");
    }
    return HR_OK;
}

static const char *box_letters(const crop_args *args, const hr_tensor *boxes) {
    if (has_text(args->bbox_layout)) {
        return args->bbox_layout;
    }
    if (boxes->shape[1] == 2 * (int64_t)HR_BOX_AXES) {
        return args->ltrb ? "xyzXYZ" : "xyzWHD";
    }
    return args->ltrb ? "xyXY" : "xyWH";
}

/* Puts a shape into the order x, y, z. */
static hr_status read_shape(const crop_args *args, const char *name, hr_ints shape, int axes,
                            float *extents) {
    const char *layout = has_text(args->shape_layout) ? args->shape_layout : "WHD";
    if (shape.count != axes) {
        return hr_fail(HR_INVALID, "`%s` needs %d numbers, but has %" PRId64, name, axes,
                       shape.count);
    }
    for (int axis = 0; axis < axes; axis++) {
        const char *found = strchr(layout, "WHD"[axis]);
        if (!found || found - layout >= axes) {
            return hr_fail(HR_INVALID, "`shape_layout` must be %.*s in any order, not \"%s\"", axes,
                           "WHD", layout);
        }
        extents[axis] = (float)shape.values[found - layout];
    }
    return HR_OK;
}

static hr_status choose_window(hr_sample *sample, int axes, hr_box_list *list,
                               hr_box_window *window) {
    const crop_args *args = sample->args;
    const crop_state *state = sample->state;
    float fixed_shape[HR_BOX_AXES];
    hr_crop_rules rules = {
        .axes = axes,
        .image = {1, 1, 1},
        .fixed_shape = state->has_crop_shape ? fixed_shape : NULL,
        .scaling = args->scaling,
        .aspect_ratio = args->aspect_ratio,
        .thresholds = args->thresholds,
        .measure = args->threshold_type,
        .needs_all_boxes = args->all_boxes_above_threshold,
        .allows_no_crop = args->allow_no_crop && !state->has_crop_shape,
        .attempts = args->num_attempts,
        .total_attempts = args->total_num_attempts,
        .least_share = state->prunes_by_share ? args->bbox_prune_threshold : -1,
    };
    if (state->has_input_shape) {
        HR_TRY(read_shape(args, "input_shape", args->input_shape, axes, rules.image));
    }
    if (state->has_crop_shape) {
        HR_TRY(read_shape(args, "crop_shape", args->crop_shape, axes, fixed_shape));
    }
    return hr_crop_search(&rules, &sample->rng, list, window);
}

static hr_status write_indices(hr_sample *sample, const hr_box_list *list) {
    int output = BOXES_OUTPUT + sample->input_count;
    HR_TRY(hr_sample_allocate_rows(sample, output, list->count, 1));
    int32_t *indices = sample->outputs[output]->data;
    for (int64_t i = 0; i < list->count; i++) {
        indices[i] = (int32_t)list->rows[i];
    }
    return HR_OK;
}

static hr_status run(hr_sample *sample) {
    const crop_args *args = sample->args;
    hr_box_layout layout;
    hr_box_list list;
    hr_box_window window;
    HR_TRY(hr_box_layout_parse(box_letters(args, sample->inputs[0]), &layout));
    HR_TRY(hr_boxes_read(sample, 0, &layout, &list));
    HR_TRY(choose_window(sample, layout.axes, &list, &window));
    HR_TRY(hr_sample_put(sample, ANCHOR_OUTPUT, window.anchor, layout.axes));
    HR_TRY(hr_sample_put(sample, SHAPE_OUTPUT, window.shape, layout.axes));
    HR_TRY(hr_boxes_write(sample, 0, BOXES_OUTPUT, &layout, &list));
    return args->output_bbox_indices ? write_indices(sample, &list) : HR_OK;
}

HR_OPERATOR(random_bbox_crop) = {
    .info =
        {
            .name = "random_bbox_crop",
            .help = "Draws a window that overlaps an image's boxes enough, and keeps at least one."
                    "\n\nGives its anchor and shape as x, y and perhaps z, which suits slice; then "
                    "the kept boxes, clipped and relative to the window; then their labels, if "
                    "labels are a second input. Coordinates run from 0 to 1.",
            .min_inputs = 1,
            .max_inputs = 2,
            .outputs = BASIC_OUTPUT_COUNT,
            .flags = HR_OP_RANDOM,
        },
    .arg_groups = {{crop_rows, 0}},
    .args_size = sizeof(crop_args),
    .state_size = sizeof(crop_state),
    .count_outputs = count_outputs,
    .optional_inputs_add_outputs = true,
    .setup = setup,
    .infer = infer,
    .run = run,
};
