#include <float.h>
#include <inttypes.h>
#include <stdlib.h>

#include "base/vector.h"
#include "ops/segmentation/objects.h"
#include "ops/tensor/axes.h"

enum {
    ANCHOR_SHAPE,
    START_END,
    BOX
};

typedef struct object_args {
    int64_t background, k_largest;
    hr_ints classes, threshold;
    hr_floats class_weights;
    float foreground_prob;
    int format;
    bool ignore_class, output_class;
} object_args;

typedef struct object_state {
    bool has_background;
} object_state;

/* An object that is large enough. */
typedef struct candidate {
    const hr_object *object;
    int64_t group; /* its label, or 0 where classes are ignored */
    int64_t volume;
} candidate;

typedef struct candidates {
    candidate *items;
    int64_t count;
} candidates;

static const hr_arg_info object_rows[] = {
    {HR_FIELD(object_args, foreground_prob, HR_ARG_FLOAT), HR_DEFAULT(1), HR_RANGE(0, 1),
     .flags = HR_ARG_PER_SAMPLE, .help = "The chance of drawing an object, not the whole map."},
    {HR_FIELD(object_args, background, HR_ARG_INT), HR_DEFAULT(0), HR_RANGE(INT32_MIN, INT32_MAX),
     .flags = HR_ARG_PER_SAMPLE,
     .help = "The label of no object. If classes has 0, the default is one below all of them."},
    {HR_FIELD(object_args, classes, HR_ARG_INTS), HR_RANGE(INT32_MIN + 1, INT32_MAX),
     .flags = HR_ARG_PER_SAMPLE, .help = "The labels to draw from; by default all."},
    {HR_FIELD(object_args, class_weights, HR_ARG_FLOATS), HR_RANGE(0, FLT_MAX),
     .flags = HR_ARG_PER_SAMPLE,
     .help = "The relative chances of those classes, or else of the labels 1, 2 and so on."},
    {HR_FIELD(object_args, ignore_class, HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "Draw among all objects alike, rather than a class and then one of its objects."},
    {HR_FIELD(object_args, threshold, HR_ARG_INTS), .flags = HR_ARG_PER_SAMPLE,
     .help = "The least extent of an object's box on each axis, or on all."},
    {HR_FIELD(object_args, k_largest, HR_ARG_INT), HR_RANGE(1, INT32_MAX),
     .help = "Draw among only this many objects: those with the largest boxes."},
    {HR_FIELD(object_args, format, HR_ARG_CHOICE), HR_CHOICES("anchor_shape", "start_end", "box"),
     .help = "Two outputs, as named; or for box, the start and the end in one."},
    {HR_FIELD(object_args, output_class, HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "Add a last output: the object's label, or the background's."},
    {HR_HINT("cache_objects", HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "Has no effect: objects are found in one pass over the map."},
    {0},
};

static int count_box_outputs(const object_args *args) {
    return args->format == BOX ? 1 : 2;
}

static int count_outputs(const void *args) {
    return count_box_outputs(args) + ((const object_args *)args)->output_class;
}

static hr_status setup(const hr_setup *context) {
    const object_args *args = context->args;
    ((object_state *)context->state)->has_background = hr_setup_given(context, "background");
    if (args->ignore_class && (args->output_class || hr_setup_given(context, "classes") ||
                               hr_setup_given(context, "class_weights"))) {
        return hr_fail(HR_INVALID,
                       "`ignore_class` excludes `classes`, `class_weights` and `output_class`");
    }
    return HR_OK;
}

static hr_status infer(hr_inference *inference) {
    const hr_spec *in = &inference->inputs[0];
    if (in->ndim == 0 || hr_dtype_is_float(in->dtype)) {
        return hr_fail(HR_INVALID, "needs a map of integer labels, not %s",
                       hr_format_spec(in).text);
    }
    for (int i = 0; i < count_outputs(inference->args); i++) {
        inference->outputs[i] = hr_spec_of(HR_INT32, i < count_box_outputs(inference->args), "");
    }
    return HR_OK;
}

static hr_status plan(hr_sample *sample) {
    const object_args *args = sample->args;
    const hr_tensor *map = sample->inputs[0];
    hr_axis_list axes = hr_axes_all(map->spec.ndim);
    if (args->threshold.count > 0) {
        HR_TRY(hr_axes_check_count(&axes, "threshold", args->threshold.count));
    }
    if (args->classes.count > 0 && args->class_weights.count > 0 &&
        args->classes.count != args->class_weights.count) {
        return hr_fail(HR_INVALID,
                       "there are %" PRId64 " `classes`, but %" PRId64 " `class_weights`",
                       args->classes.count, args->class_weights.count);
    }
    for (int axis = 0; axis < axes.count; axis++) {
        if (map->shape[axis] > INT32_MAX) {
            return hr_fail(HR_INVALID, "the map's extents must fit in int32");
        }
    }
    for (int i = 0; i < count_box_outputs(args); i++) {
        sample->outputs[i]->shape[0] = (int64_t)axes.count * (args->format == BOX ? 2 : 1);
    }
    return HR_OK;
}

static hr_status find_background(const hr_sample *sample, int64_t *background) {
    const object_args *args = sample->args;
    int64_t lowest = 0;
    bool is_class = false;
    for (int64_t i = 0; i < args->classes.count; i++) {
        lowest = HR_MIN(lowest, args->classes.values[i]);
        is_class |= args->classes.values[i] == args->background;
    }
    if (is_class && ((const object_state *)sample->state)->has_background) {
        return hr_fail(HR_INVALID, "`classes` has the background, %" PRId64, args->background);
    }
    *background = is_class ? lowest - 1 : args->background;
    return HR_OK;
}

static double weight_of(const object_args *args, int64_t label) {
    hr_floats weights = args->class_weights;
    for (int64_t i = 0; i < args->classes.count; i++) {
        if (args->classes.values[i] == label) {
            return weights.count > 0 ? weights.values[i] : 1;
        }
    }
    if (args->classes.count > 0 || weights.count == 0) {
        return args->classes.count > 0 ? 0 : 1;
    }
    /* The labels from 1 on, passing over the background. */
    int64_t number = label - (args->background > 0 && label > args->background);
    return number >= 1 && number <= weights.count ? weights.values[number - 1] : 0;
}

/* By group, and then from the largest down. */
static int compare_candidates(const void *first, const void *second) {
    const candidate *one = first;
    const candidate *other = second;
    if (one->group != other->group) {
        return HR_COMPARE(one->group, other->group);
    }
    return one->volume != other->volume ? HR_COMPARE(other->volume, one->volume)
                                        : HR_COMPARE(one->object, other->object);
}

static hr_status list_candidates(hr_sample *sample, hr_objects objects, candidates *list) {
    const object_args *args = sample->args;
    *list = (candidates){hr_arena_allocate(sample->scratch, objects.count * sizeof(candidate)), 0};
    if (!list->items) {
        return HR_NO_MEMORY;
    }
    for (int64_t i = 0; i < objects.count; i++) {
        const hr_object *object = &objects.items[i];
        candidate each = {object, args->ignore_class ? 0 : object->label, 1};
        bool is_large = true;
        for (int axis = 0; axis < sample->inputs[0]->spec.ndim; axis++) {
            int64_t extent = object->end[axis] - object->start[axis];
            is_large &= args->threshold.count == 0 || extent >= HR_FOR_AXIS(args->threshold, axis);
            each.volume *= extent;
        }
        if (is_large) {
            list->items[list->count++] = each;
        }
    }
    qsort(list->items, list->count, sizeof(candidate), compare_candidates);
    return HR_OK;
}

/* Each group replaces the choice so far with its share of the weight so far. */
static candidates draw_group(hr_sample *sample, candidates list) {
    candidates chosen = {0};
    double total = 0;
    for (int64_t first = 0, end = 0; first < list.count; first = end) {
        while (end < list.count && list.items[end].group == list.items[first].group) {
            end++;
        }
        double weight = weight_of(sample->args, list.items[first].group);
        total += weight;
        if (hr_rng_unit(&sample->rng) * total < weight) {
            chosen = (candidates){list.items + first, end - first};
        }
    }
    return chosen;
}

/* Replaces the background's box with an object's, if there is one to draw. */
static hr_status draw_object(hr_sample *sample, hr_object *chosen) {
    const object_args *args = sample->args;
    hr_objects objects;
    candidates list;
    HR_TRY(hr_find_objects(sample->inputs[0], chosen->label, sample->scratch, &objects));
    HR_TRY(list_candidates(sample, objects, &list));
    candidates group = draw_group(sample, list);
    if (group.count > 0) {
        int64_t count = args->k_largest > 0 ? HR_MIN(args->k_largest, group.count) : group.count;
        *chosen = *group.items[hr_rng_below(&sample->rng, count)].object;
    }
    return HR_OK;
}

static hr_status run(hr_sample *sample) {
    const object_args *args = sample->args;
    int ndim = sample->inputs[0]->spec.ndim;
    hr_object chosen = {0};
    HR_TRY(find_background(sample, &chosen.label));
    for (int axis = 0; axis < ndim; axis++) {
        chosen.end[axis] = (int32_t)sample->inputs[0]->shape[axis];
    }
    if (hr_rng_unit(&sample->rng) < args->foreground_prob) {
        HR_TRY(draw_object(sample, &chosen));
    }
    int32_t *starts = sample->outputs[0]->data;
    int32_t *ends = args->format == BOX ? starts + ndim : sample->outputs[1]->data;
    for (int axis = 0; axis < ndim; axis++) {
        starts[axis] = chosen.start[axis];
        ends[axis] = chosen.end[axis] - (args->format == ANCHOR_SHAPE ? starts[axis] : 0);
    }
    if (args->output_class) {
        if (chosen.label != (int32_t)chosen.label) {
            return hr_fail(HR_BAD_SAMPLE, "the label %" PRId64 " does not fit in int32",
                           chosen.label);
        }
        *(int32_t *)sample->outputs[count_box_outputs(args)]->data = (int32_t)chosen.label;
    }
    return HR_OK;
}

HR_OPERATOR(segmentation_random_object_bbox) = {
    .info =
        {
            .name = "segmentation.random_object_bbox",
            .help = "Draws an object from a map of labels, and gives its bounding box.\n\n"
                    "An object is a set of equal labels that are joined along the axes, not "
                    "diagonally. Where there is none to draw, the box is the whole map.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 2,
            .flags = HR_OP_RANDOM,
        },
    .arg_groups = {{object_rows, 0}},
    .args_size = sizeof(object_args),
    .state_size = sizeof(object_state),
    .count_outputs = count_outputs,
    .setup = setup,
    .infer = infer,
    .plan = plan,
    .run = run,
};
