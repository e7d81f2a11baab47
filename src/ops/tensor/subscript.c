/* What Python's indexing of a node comes to: tensor_subscript and subscript_dim_check. */
#include <stdio.h>

#include "ops/crop/window.h"
#include "ops/tensor/axes.h"
#include "ops/tensor/mover.h"

/* Each is a list, so that an absent one can be told from a 0. */
typedef struct subscript {
    hr_ints at, lo, hi, step;
} subscript;

typedef struct subscript_args {
    subscript subscripts[HR_MAX_DIMS];
    int64_t num_subscripts;
    int64_t num_trailing;
} subscript_args;

#define PART_ROW(part, number, text)                                                               \
    {.name = #part "_" #number,                                                                    \
     .type = HR_ARG_INTS,                                                                          \
     .offset = offsetof(subscript_args, subscripts[number].part),                                  \
     .flags = HR_ARG_PER_SAMPLE,                                                                   \
     .help = (text)}

#define SUBSCRIPT_ROWS(number)                                                                     \
    PART_ROW(at, number, "The one index to keep, which removes the axis."),                        \
        PART_ROW(lo, number, "Where the range starts."),                                           \
        PART_ROW(hi, number, "The index before which the range stops."),                           \
        PART_ROW(step, number, "The range's step. A negative one runs backwards.")

static const hr_arg_info subscript_rows[] = {
    SUBSCRIPT_ROWS(0),
    SUBSCRIPT_ROWS(1),
    SUBSCRIPT_ROWS(2),
    SUBSCRIPT_ROWS(3),
    SUBSCRIPT_ROWS(4),
    SUBSCRIPT_ROWS(5),
    SUBSCRIPT_ROWS(6),
    SUBSCRIPT_ROWS(7),
    {HR_FIELD(subscript_args, num_subscripts, HR_ARG_INT), HR_RANGE(0, HR_MAX_DIMS),
     .help = "How many subscripts there are, with those that keep a whole axis."},
    {HR_FIELD(subscript_args, num_trailing, HR_ARG_INT), HR_DEFAULT(0), HR_RANGE(0, HR_MAX_DIMS),
     .help = "How many of them follow an ellipsis, and so belong to the last axes."},
    {0},
};

static const hr_arg_info check_rows[] = {
    {HR_FIELD(subscript_args, num_subscripts, HR_ARG_INT), HR_RANGE(0, HR_MAX_DIMS),
     .flags = HR_ARG_REQUIRED, .help = "The least number of axes that the input must have."},
    {0},
};

typedef struct subscript_state {
    int count;
    bool removes_axis[HR_MAX_DIMS]; /* by subscript */
} subscript_state;

/* The indices that are kept of one of the input's axes. */
typedef struct range {
    int64_t first, step, count;
    bool removes_axis;
} range;

typedef struct subscript_plan {
    range ranges[HR_MAX_DIMS];
} subscript_plan;

static bool has_part(const hr_setup *setup, const char *part, int number) {
    char name[sizeof "step_0"];
    snprintf(name, sizeof name, "%s_%c", part, '0' + number);
    return hr_setup_given(setup, name);
}

static hr_status setup(const hr_setup *setup) {
    const subscript_args *args = setup->args;
    subscript_state *state = setup->state;
    state->count = (int)HR_MAX(args->num_subscripts, args->num_trailing);
    for (int number = 0; number < HR_MAX_DIMS; number++) {
        bool has_index = has_part(setup, "at", number);
        bool has_range = has_part(setup, "lo", number) || has_part(setup, "hi", number) ||
                         has_part(setup, "step", number);
        if (has_index && has_range) {
            return hr_fail(HR_INVALID, "subscript %d has both an index and a range", number);
        }
        if (has_index || has_range) {
            state->count = HR_MAX(state->count, number + 1);
        }
        state->removes_axis[number] = has_index;
    }
    return HR_OK;
}

static hr_status check_count(int64_t count, const hr_spec *in) {
    if (count > in->ndim) {
        return hr_fail(HR_INVALID, "there are %lld subscripts, but the input has %d axes",
                       (long long)count, in->ndim);
    }
    return HR_OK;
}

static int axis_of(const subscript_args *args, const subscript_state *state, int number, int ndim) {
    bool is_trailing = number >= state->count - args->num_trailing;
    return is_trailing ? number + ndim - state->count : number;
}

static hr_status infer(hr_inference *inference) {
    const subscript_state *state = inference->state;
    const hr_spec *in = &inference->inputs[0];
    HR_TRY(check_count(state->count, in));
    hr_axis_list removed = {0};
    for (int number = 0; number < state->count; number++) {
        if (state->removes_axis[number]) {
            removed.numbers[removed.count++] = axis_of(inference->args, state, number, in->ndim);
        }
    }
    inference->outputs[0] = hr_spec_without(in, &removed);
    return HR_OK;
}

static bool is_one_number(hr_ints part) {
    return !HR_LIST_GIVEN(part) || part.count == 1;
}

/* An end of a range, by Python's rules. */
static int64_t find_bound(hr_ints given, int64_t extent, int64_t step, int64_t otherwise) {
    if (given.count == 0) {
        return otherwise;
    }
    int64_t index = given.values[0] < 0 ? given.values[0] + extent : given.values[0];
    return step > 0 ? HR_CLAMP(index, 0, extent) : HR_CLAMP(index, -1, extent - 1);
}

static hr_status find_range(const subscript *given, int64_t extent, range *kept) {
    if (!is_one_number(given->at) || !is_one_number(given->lo) || !is_one_number(given->hi) ||
        !is_one_number(given->step)) {
        return hr_fail(HR_INVALID, "an index, and each part of a range, must be one number");
    }
    if (given->at.count > 0) {
        int64_t index = given->at.values[0];
        if (index < -extent || index >= extent) {
            return hr_fail(HR_INVALID, "the index %lld is outside an extent of %lld",
                           (long long)index, (long long)extent);
        }
        *kept = (range){index < 0 ? index + extent : index, 1, 1, true};
        return HR_OK;
    }
    int64_t step = given->step.count > 0 ? given->step.values[0] : 1;
    if (step == 0) {
        return hr_fail(HR_INVALID, "a step cannot be 0");
    }
    /* Any longer step keeps the same index, and might overflow. */
    step = HR_CLAMP(step, -extent - 1, extent + 1);
    int64_t first = find_bound(given->lo, extent, step, step > 0 ? 0 : extent - 1);
    int64_t stop = find_bound(given->hi, extent, step, step > 0 ? extent : -1);
    int64_t count = step > 0 ? HR_DIVIDE_UP(stop - first, step) : HR_DIVIDE_UP(first - stop, -step);
    *kept = (range){first, step, HR_MAX(count, 0), false};
    return HR_OK;
}

static hr_status plan(hr_sample *sample) {
    const subscript_args *args = sample->args;
    const subscript_state *state = sample->state;
    const hr_tensor *in = sample->inputs[0];
    range *ranges = ((subscript_plan *)sample->plan)->ranges;
    for (int axis = 0; axis < in->spec.ndim; axis++) {
        ranges[axis] = (range){0, 1, in->shape[axis], false};
    }
    for (int number = 0; number < state->count; number++) {
        int axis = axis_of(args, state, number, in->spec.ndim);
        hr_status status = find_range(&args->subscripts[number], in->shape[axis], &ranges[axis]);
        if (status != HR_OK) {
            return hr_annotate(status, "axis %d", axis);
        }
    }
    int64_t *next = sample->outputs[0]->shape;
    for (int axis = 0; axis < in->spec.ndim; axis++) {
        if (!ranges[axis].removes_axis) {
            *next++ = ranges[axis].count;
        }
    }
    return HR_OK;
}

static void describe(hr_mover *mover, const hr_operands *sample) {
    const range *ranges = ((const subscript_plan *)sample->plan)->ranges;
    hr_strided to = hr_strided_of(sample->out);
    hr_strided from = hr_strided_of(sample->inputs[0]);
    for (int axis = from.ndim - 1; axis >= 0; axis--) {
        if (ranges[axis].removes_axis) {
            hr_strided_pick(&from, axis, ranges[axis].first);
        } else {
            hr_strided_narrow(&from, axis, ranges[axis].first, ranges[axis].count);
            from.strides[axis] *= ranges[axis].step;
        }
    }
    hr_mover_copy(mover, &to, &from);
}

static hr_status run(hr_sample *sample) {
    return hr_moves_run(sample, describe);
}

static hr_status launch(hr_launch *batch) {
    return hr_moves_launch(batch, sizeof(subscript_plan), describe);
}

static hr_crop_span span_of(range kept) {
    int64_t last = kept.first + (kept.count - 1) * kept.step;
    int64_t lowest = HR_MIN(kept.first, last);
    return (hr_crop_span){lowest, kept.count > 0 ? HR_MAX(kept.first, last) + 1 - lowest : 0};
}

static bool input_region(const hr_sample *sample, hr_region *region) {
    const range *ranges = ((const subscript_plan *)sample->plan)->ranges;
    return hr_crop_overlap(span_of(ranges[0]), span_of(ranges[1]), sample->inputs[0]->shape,
                           region);
}

HR_OPERATOR(tensor_subscript) = {
    .info =
        {
            .name = "tensor_subscript",
            .help = "Keeps an index or a range of each axis, by Python's rules.\n\n"
                    "Indexing a node, as in `images[:, ::-1, 0]`, calls it.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
        },
    .arg_groups = {{subscript_rows, 0}},
    .args_size = sizeof(subscript_args),
    .state_size = sizeof(subscript_state),
    .plan_size = sizeof(subscript_plan),
    .setup = setup,
    .infer = infer,
    .plan = plan,
    .run = run,
    .launch = launch,
    .input_region = input_region,
};

static hr_status infer_check(hr_inference *inference) {
    const subscript_args *args = inference->args;
    inference->outputs[0] = inference->inputs[0];
    return check_count(args->num_subscripts, &inference->inputs[0]);
}

HR_OPERATOR(subscript_dim_check) = {
    .info =
        {
            .name = "subscript_dim_check",
            .help = "Passes its input on, if that has enough axes.\n\n"
                    "Indexing that keeps everything, as in `images[:, :]`, calls it.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
            .flags = HR_OP_VIEW,
        },
    .arg_groups = {{check_rows, 0}},
    .args_size = sizeof(subscript_args),
    .infer = infer_check,
    .plan = hr_plan_same_shape,
};
