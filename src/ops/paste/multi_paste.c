#include "ops/common.h"
#include "ops/paste/painter.h"
#include "ops/tensor/axes.h"

/* A pair of numbers (y, x) for each paste, in pixels or as fractions. */
typedef struct pair_list {
    hr_ints pixels;
    hr_floats fractions;
} pair_list;

typedef struct multi_paste_args {
    hr_ints in_ids;
    pair_list in_anchors, shapes, out_anchors;
    hr_ints output_size;
    hr_dtype dtype;
} multi_paste_args;

typedef struct multi_paste_state {
    bool has_ids, has_size;
} multi_paste_state;

#define PAIRS_IN_PIXELS(list)                                                                      \
    .name = #list, .type = HR_ARG_INTS,                                                            \
    .offset = offsetof(multi_paste_args, list) + offsetof(pair_list, pixels),                      \
    HR_RANGE(0, INT32_MAX), .flags = HR_ARG_PER_SAMPLE | HR_ARG_PER_FRAME
#define PAIRS_AS_FRACTIONS(list)                                                                   \
    .name = #list "_rel", .type = HR_ARG_FLOATS,                                                   \
    .offset = offsetof(multi_paste_args, list) + offsetof(pair_list, fractions), HR_RANGE(0, 1),   \
    .flags = HR_ARG_PER_SAMPLE | HR_ARG_PER_FRAME

static const hr_arg_info multi_paste_rows[] = {
    {HR_FIELD(multi_paste_args, in_ids, HR_ARG_INTS), .flags = HR_ARG_PER_SAMPLE,
     .help = "For each paste, the sample of the batch that it comes from. There must then be one "
             "input."},
    {PAIRS_IN_PIXELS(in_anchors),
     .help = "For each paste, its top left corner (y, x) in its source; by default (0, 0)."},
    {PAIRS_AS_FRACTIONS(in_anchors),
     .help = "`in_anchors` as fractions of the source's size, which are rounded down."},
    {PAIRS_IN_PIXELS(shapes),
     .help = "For each paste, its height and width; by default, as far as its source goes."},
    {PAIRS_AS_FRACTIONS(shapes),
     .help = "`shapes` as fractions of the source's size, which are rounded up."},
    {PAIRS_IN_PIXELS(out_anchors),
     .help = "For each paste, its top left corner (y, x) in the output; by default (0, 0)."},
    {PAIRS_AS_FRACTIONS(out_anchors),
     .help = "`out_anchors` as fractions of the output's size, which are rounded down."},
    {HR_FIELD(multi_paste_args, output_size, HR_ARG_INTS), .flags = HR_ARG_PER_SAMPLE,
     .help = "The output's height and width. It can be left out if the sources all have the size "
             "of the first input's sample."},
    {HR_FIELD(multi_paste_args, dtype, HR_ARG_DTYPE),
     .help = "The output's type, if not the inputs'. Values are converted as by `cast`."},
    {0},
};

static hr_status setup(const hr_setup *node) {
    HR_TRY(hr_refuse_both(node, "in_anchors", "in_anchors_rel"));
    HR_TRY(hr_refuse_both(node, "shapes", "shapes_rel"));
    HR_TRY(hr_refuse_both(node, "out_anchors", "out_anchors_rel"));
    multi_paste_state *state = node->state;
    state->has_ids = hr_setup_given(node, "in_ids");
    state->has_size = hr_setup_given(node, "output_size");
    if (state->has_ids && node->input_count > 1) {
        return hr_fail(HR_INVALID, "with `in_ids` there must be one input, but there are %d",
                       node->input_count);
    }
    return HR_OK;
}

static hr_status infer(hr_inference *inference) {
    return hr_painter_infer(inference, ((const multi_paste_args *)inference->args)->dtype);
}

/* Sets which input and sample a paste comes from. */
static hr_status find_source(const hr_sample *sample, int32_t number, hr_paste *paste,
                             hr_canvas_shape *source) {
    const multi_paste_args *args = sample->args;
    const multi_paste_state *state = sample->state;
    if (!state->has_ids) {
        *paste = (hr_paste){.input = number, .sample = HR_SAME_SAMPLE};
        return hr_painter_picture(sample->inputs[number], source);
    }
    int64_t id = args->in_ids.values[number];
    if (id < 0 || id >= sample->batch->count) {
        return hr_fail(HR_INVALID, "`in_ids` has %lld, but the batch's samples are 0 to %d",
                       (long long)id, sample->batch->count - 1);
    }
    *paste = (hr_paste){.sample = (int32_t)id};
    return hr_painter_picture(&sample->batch->inputs[0][id], source);
}

static hr_status check_source(hr_canvas_shape source, hr_canvas_shape canvas, bool has_size) {
    if (source.frames != canvas.frames || source.channels != canvas.channels) {
        return hr_fail(
            HR_INVALID, "its source has %lld frames and %d channels, but the first has %lld and %d",
            (long long)source.frames, source.channels, (long long)canvas.frames, canvas.channels);
    }
    if (!has_size && (source.height != canvas.height || source.width != canvas.width)) {
        return hr_fail(HR_INVALID, "images of %d x %d and of %d x %d need an `output_size`",
                       source.height, source.width, canvas.height, canvas.width);
    }
    return HR_OK;
}

static bool is_given(const pair_list *list) {
    return HR_LIST_GIVEN(list->pixels) || HR_LIST_GIVEN(list->fractions);
}

static hr_status check_pairs(const char *name, const pair_list *list, const hr_paste_plan *plan) {
    int64_t count = list->pixels.count + list->fractions.count;
    int64_t each = 2 * (int64_t)plan->count;
    if (is_given(list) && count != each && count != each * plan->canvas.frames) {
        return hr_fail(HR_INVALID, "`%s%s` needs 2 numbers for each of %d pastes, but has %lld",
                       name, HR_LIST_GIVEN(list->fractions) ? "_rel" : "", plan->count,
                       (long long)count);
    }
    return HR_OK;
}

typedef struct pair {
    int32_t y, x;
} pair;

/* `index` counts the pastes of all frames. A list for one frame serves them all. */
static pair read_pair(const pair_list *list, int64_t index, hr_canvas_shape whole,
                      float (*to_whole_number)(float)) {
    if (list->pixels.count > 0) {
        const int64_t *values = list->pixels.values + 2 * index % list->pixels.count;
        return (pair){(int32_t)values[0], (int32_t)values[1]};
    }
    if (list->fractions.count > 0) {
        const float *values = list->fractions.values + 2 * index % list->fractions.count;
        double y = to_whole_number(values[0] * (float)whole.height);
        double x = to_whole_number(values[1] * (float)whole.width);
        return (pair){(int32_t)fmin(y, whole.height), (int32_t)fmin(x, whole.width)};
    }
    return (pair){0, 0};
}

static hr_status check_inside(const char *role, pair corner, pair size, hr_canvas_shape whole) {
    if (size.y < 0 || size.x < 0 || size.y > whole.height - corner.y ||
        size.x > whole.width - corner.x) {
        return hr_fail(HR_INVALID, "%d x %d pixels at (%d, %d) do not fit in the %s of %d x %d",
                       size.y, size.x, corner.y, corner.x, role, whole.height, whole.width);
    }
    return HR_OK;
}

static hr_status place_paste(const hr_sample *sample, int64_t index, hr_paste *paste) {
    const multi_paste_args *args = sample->args;
    const multi_paste_state *state = sample->state;
    const hr_paste_plan *plan = sample->plan;
    hr_canvas_shape source;
    HR_TRY(find_source(sample, (int32_t)(index % plan->count), paste, &source));
    HR_TRY(check_source(source, plan->canvas, state->has_size));
    pair from = read_pair(&args->in_anchors, index, source, floorf);
    pair to = read_pair(&args->out_anchors, index, plan->canvas, floorf);
    pair size = {source.height - from.y, source.width - from.x};
    if (is_given(&args->shapes)) {
        size = read_pair(&args->shapes, index, source, ceilf);
    }
    HR_TRY(check_inside("source", from, size, source));
    HR_TRY(check_inside("output", to, size, plan->canvas));
    paste->source_y = from.y;
    paste->source_x = from.x;
    paste->place = (hr_region){to.y, to.x, size.y, size.x};
    return HR_OK;
}

static hr_status plan_canvas(hr_sample *sample, hr_paste **pastes) {
    const multi_paste_args *args = sample->args;
    const multi_paste_state *state = sample->state;
    int64_t count = state->has_ids ? args->in_ids.count : sample->input_count;
    hr_canvas_shape own;
    HR_TRY(hr_painter_picture(sample->inputs[0], &own));
    hr_canvas_shape first = own;
    if (count > 0) {
        HR_TRY(find_source(sample, 0, &(hr_paste){0}, &first));
    }
    if (!state->has_size) {
        return hr_painter_plan(sample, first, own.height, own.width, count, pastes);
    }
    /* A third number, as in an image's shape, is let pass. */
    const hr_ints *size = &args->output_size;
    if (size->count != 2 && size->count != 3) {
        return hr_fail(HR_INVALID, "`output_size` needs a height and a width, but has %lld numbers",
                       (long long)size->count);
    }
    return hr_painter_plan(sample, first, (double)size->values[0], (double)size->values[1], count,
                           pastes);
}

static hr_status plan(hr_sample *sample) {
    const multi_paste_args *args = sample->args;
    const hr_paste_plan *planned = sample->plan;
    hr_paste *pastes = NULL;
    HR_TRY(plan_canvas(sample, &pastes));
    HR_TRY(check_pairs("in_anchors", &args->in_anchors, planned));
    HR_TRY(check_pairs("shapes", &args->shapes, planned));
    HR_TRY(check_pairs("out_anchors", &args->out_anchors, planned));
    for (int64_t index = 0; index < planned->canvas.frames * planned->count; index++) {
        hr_status status = place_paste(sample, index, &pastes[index]);
        if (status != HR_OK) {
            return hr_annotate(status, "paste %lld", (long long)(index % planned->count));
        }
    }
    return HR_OK;
}

static hr_status run(hr_sample *sample) {
    return hr_painter_run(sample, (hr_ints){0});
}

static hr_status launch(hr_launch *batch) {
    return hr_painter_launch(batch, (hr_ints){0});
}

HR_OPERATOR(multi_paste) = {
    .info =
        {
            .name = "multi_paste",
            .help = "Puts rectangles of several images together, as for mosaics and CutMix.\n\n"
                    "Each input gives one paste, from the sample of the output's own number; or "
                    "`in_ids` chooses samples of one input. Later pastes cover earlier ones, and "
                    "the rest is 0. In sequences, each frame comes from the sources' same frame.",
            .min_inputs = 1,
            .max_inputs = HR_MAX_INPUTS,
            .outputs = 1,
        },
    .arg_groups = {{multi_paste_rows, 0}},
    .args_size = sizeof(multi_paste_args),
    .state_size = sizeof(multi_paste_state),
    .plan_size = sizeof(hr_paste_plan),
    .takes_whole_batch = hr_always,
    .setup = setup,
    .infer = infer,
    .plan = plan,
    .run = run,
    .launch = launch,
};
