/* New tensors that repeat a value: zeros, ones, full, and their forms that follow an input. */
#include "ops/tensor/axes.h"
#include "ops/tensor/mover.h"

typedef struct full_args {
    hr_ints shape;
    const char *layout;
    hr_dtype dtype;
} full_args;

static const hr_arg_info shape_rows[] = {
    {HR_FIELD(full_args, shape, HR_ARG_INTS), HR_RANGE(0, HR_MAX_SAMPLE_BYTES),
     .flags = HR_ARG_PER_SAMPLE, .help = "The output's shape. By default, it is a scalar."},
    {HR_FIELD(full_args, layout, HR_ARG_STRING), .default_text = "",
     .help = "One letter for each axis, or empty."},
    {0},
};

static const hr_arg_info dtype_rows[] = {
    {HR_FIELD(full_args, dtype, HR_ARG_DTYPE), HR_DEFAULT(HR_INT32), .help = "The output's type."},
    {0},
};

static const hr_arg_info like_rows[] = {
    {HR_FIELD(full_args, dtype, HR_ARG_DTYPE), .help = "The output's type, if not the input's."},
    {0},
};

typedef struct full_state {
    bool rank_from_plan;
} full_state;

static hr_status setup_shaped(const hr_setup *setup) {
    ((full_state *)setup->state)->rank_from_plan = hr_setup_per_sample(setup, "shape");
    return hr_check_rank(((const full_args *)setup->args)->shape.count);
}

static hr_status infer_shaped(hr_inference *inference) {
    const full_args *args = inference->args;
    const full_state *state = inference->state;
    hr_dtype dtype = inference->input_count > 0 ? inference->inputs[0].dtype : args->dtype;
    inference->outputs[0] = (hr_spec){
        .dtype = dtype == HR_NO_TYPE ? HR_INT32 : dtype,
        .ndim = state->rank_from_plan ? HR_RANK_FROM_PLAN : (int)args->shape.count,
    };
    return state->rank_from_plan
               ? HR_OK
               : hr_spec_set_layout(&inference->outputs[0], "layout", args->layout);
}

static hr_status plan_shaped(hr_sample *sample) {
    const full_args *args = sample->args;
    hr_ints shape = args->shape;
    hr_tensor *out = sample->outputs[0];
    HR_TRY(hr_check_rank(shape.count));
    out->spec.ndim = (int)shape.count;
    for (int axis = 0; axis < out->spec.ndim; axis++) {
        out->shape[axis] = shape.values[axis];
    }
    return hr_spec_set_layout(&out->spec, "layout", args->layout);
}

static hr_status infer_like(hr_inference *inference) {
    hr_dtype dtype = ((const full_args *)inference->args)->dtype;
    const hr_spec *in = &inference->inputs[0];
    inference->outputs[0] =
        hr_spec_of(dtype == HR_NO_TYPE ? in->dtype : dtype, in->ndim, in->layout);
    return HR_OK;
}

static void fill_with(hr_mover *mover, const hr_tensor *out, float value) {
    hr_strided to = hr_strided_of(out);
    hr_fill fill = hr_fill_of(to.dtype, value);
    hr_mover_fill(mover, &to, &fill, 0);
}

static void describe_zeros(hr_mover *mover, const hr_operands *sample) {
    fill_with(mover, sample->out, 0);
}

static hr_status run_zeros(hr_sample *sample) {
    return hr_moves_run(sample, describe_zeros);
}

static hr_status launch_zeros(hr_launch *batch) {
    return hr_moves_launch(batch, 0, describe_zeros);
}

static void describe_ones(hr_mover *mover, const hr_operands *sample) {
    fill_with(mover, sample->out, 1);
}

static hr_status run_ones(hr_sample *sample) {
    return hr_moves_run(sample, describe_ones);
}

static hr_status launch_ones(hr_launch *batch) {
    return hr_moves_launch(batch, 0, describe_ones);
}

/* The value is the last input. */
static hr_status check_broadcast(const hr_sample *sample) {
    const hr_tensor *value = sample->inputs[sample->input_count - 1];
    const hr_tensor *out = sample->outputs[0];
    for (int axis = 0; axis < value->spec.ndim; axis++) {
        int out_axis = axis + out->spec.ndim - value->spec.ndim;
        int64_t extent = value->shape[axis];
        if (extent != 1 && (out_axis < 0 || extent != out->shape[out_axis])) {
            return hr_fail(HR_INVALID, "a value of shape %s cannot be broadcast to %s",
                           hr_format_shape(value->shape, value->spec.ndim).text,
                           hr_format_shape(out->shape, out->spec.ndim).text);
        }
    }
    return HR_OK;
}

static hr_status plan_full(hr_sample *sample) {
    HR_TRY(plan_shaped(sample));
    return check_broadcast(sample);
}

static hr_status plan_full_like(hr_sample *sample) {
    HR_TRY(hr_plan_same_shape(sample));
    return check_broadcast(sample);
}

static void describe_full(hr_mover *mover, const hr_operands *sample) {
    hr_strided to = hr_strided_of(sample->out);
    hr_strided value = hr_strided_of(sample->inputs[sample->input_count - 1]);
    hr_strided from = {.data = value.data, .dtype = value.dtype};
    for (int axis = 0; axis < value.ndim; axis++) {
        if (value.shape[axis] != 1) {
            from.strides[axis + to.ndim - value.ndim] = value.strides[axis];
        }
    }
    hr_mover_copy(mover, &to, &from);
}

static hr_status run_full(hr_sample *sample) {
    return hr_moves_run(sample, describe_full);
}

static hr_status launch_full(hr_launch *batch) {
    return hr_moves_launch(batch, 0, describe_full);
}

#define SHAPED_OPERATOR                                                                            \
    .args_size = sizeof(full_args), .state_size = sizeof(full_state), .setup = setup_shaped,       \
    .infer = infer_shaped

#define LIKE_OPERATOR                                                                              \
    .arg_groups = {{like_rows, 0}}, .args_size = sizeof(full_args), .infer = infer_like,           \
    .plan = hr_plan_same_shape

HR_OPERATOR(zeros) = {
    .info = {.name = "zeros", .help = "Gives tensors of zeros.", .outputs = 1},
    .arg_groups = {{shape_rows, 0}, {dtype_rows, 0}},
    SHAPED_OPERATOR,
    .plan = plan_shaped,
    .run = run_zeros,
    .launch = launch_zeros,
};

HR_OPERATOR(ones) = {
    .info = {.name = "ones", .help = "Gives tensors of ones.", .outputs = 1},
    .arg_groups = {{shape_rows, 0}, {dtype_rows, 0}},
    SHAPED_OPERATOR,
    .plan = plan_shaped,
    .run = run_ones,
    .launch = launch_ones,
};

HR_OPERATOR(full) = {
    .info =
        {
            .name = "full",
            .help = "Broadcasts its input to a shape, as NumPy does.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
        },
    .arg_groups = {{shape_rows, 0}},
    SHAPED_OPERATOR,
    .plan = plan_full,
    .run = run_full,
    .launch = launch_full,
};

HR_OPERATOR(zeros_like) = {
    .info =
        {
            .name = "zeros_like",
            .help = "Gives zeros in the shape of its input.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
            .flags = HR_OP_SHAPE_INPUT,
        },
    LIKE_OPERATOR,
    .run = run_zeros,
    .launch = launch_zeros,
};

HR_OPERATOR(ones_like) = {
    .info =
        {
            .name = "ones_like",
            .help = "Gives ones in the shape of its input.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
            .flags = HR_OP_SHAPE_INPUT,
        },
    LIKE_OPERATOR,
    .run = run_ones,
    .launch = launch_ones,
};

HR_OPERATOR(full_like) = {
    .info =
        {
            .name = "full_like",
            .help = "Broadcasts its second input to the shape of the first, and converts it to "
                    "that one's type as `cast` does.",
            .min_inputs = 2,
            .max_inputs = 2,
            .outputs = 1,
        },
    .infer = hr_infer_same_spec,
    .plan = plan_full_like,
    .run = run_full,
    .launch = launch_full,
};
