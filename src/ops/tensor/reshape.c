/* reshape, and reinterpret, which is a reshape that may also change the type. */
#include "kernels/convert.h"
#include "ops/tensor/axes.h"

enum {
    SHAPE_INPUT = 1,
    NEW_AXIS = -1,
};

typedef struct reshape_args {
    hr_ints shape;
    hr_floats rel_shape;
    hr_ints src_dims;
    const char *layout;
    hr_dtype dtype; /* of reinterpret */
} reshape_args;

static const hr_arg_info reshape_rows[] = {
    {HR_FIELD(reshape_args, shape, HR_ARG_INTS), .flags = HR_ARG_PER_SAMPLE,
     .help = "The new shape. One extent may be negative, and is then whatever keeps the size."},
    {HR_FIELD(reshape_args, rel_shape, HR_ARG_FLOATS), .flags = HR_ARG_PER_SAMPLE,
     .help = "The new shape, as factors for the input's extents, or for those that `src_dims` "
             "picks. One may be negative, as in `shape`."},
    {HR_FIELD(reshape_args, src_dims, HR_ARG_INTS), HR_RANGE(NEW_AXIS, HR_MAX_DIMS - 1),
     .flags = HR_ARG_PER_SAMPLE,
     .help = "For each axis of the output, the input's axis whose extent it takes, or -1 for an "
             "extent of 1. No element moves."},
    {HR_FIELD(reshape_args, layout, HR_ARG_STRING),
     .help = "The new layout. By default the input's stays, if the number of axes does."},
    {0},
};

static const hr_arg_info reinterpret_rows[] = {
    {HR_FIELD(reshape_args, dtype, HR_ARG_DTYPE),
     .help = "The type to read the bytes as. With no new shape, the last extent makes up for its "
             "size."},
    {0},
};

typedef struct reshape_state {
    hr_dtype dtype; /* HR_NO_TYPE keeps the input's */
    bool rank_from_plan;
} reshape_state;

static hr_status setup_reshape(const hr_setup *setup) {
    reshape_state *state = setup->state;
    bool has_input = setup->input_count > SHAPE_INPUT;
    if (has_input + hr_setup_given(setup, "shape") + hr_setup_given(setup, "rel_shape") > 1) {
        return hr_fail(HR_INVALID, "give only one of `shape`, `rel_shape` and a second input");
    }
    state->dtype = HR_NO_TYPE;
    state->rank_from_plan = has_input || hr_setup_per_sample(setup, "shape") ||
                            hr_setup_per_sample(setup, "rel_shape") ||
                            hr_setup_per_sample(setup, "src_dims");
    return HR_OK;
}

static hr_status setup_reinterpret(const hr_setup *setup) {
    HR_TRY(setup_reshape(setup));
    ((reshape_state *)setup->state)->dtype = ((const reshape_args *)setup->args)->dtype;
    return HR_OK;
}

static int64_t rank_from_arguments(const reshape_args *args, const hr_spec *in) {
    if (HR_LIST_GIVEN(args->shape)) {
        return args->shape.count;
    }
    if (HR_LIST_GIVEN(args->rel_shape)) {
        return args->rel_shape.count;
    }
    return HR_LIST_GIVEN(args->src_dims) ? args->src_dims.count : in->ndim;
}

/* `out` has its type already. */
static hr_status set_rank(const reshape_args *args, const hr_spec *in, int64_t ndim, hr_spec *out) {
    HR_TRY(hr_check_rank(ndim));
    if (HR_LIST_GIVEN(args->src_dims) && args->src_dims.count != ndim) {
        return hr_fail(HR_INVALID, "`src_dims` has %lld numbers, but the new shape has %lld",
                       (long long)args->src_dims.count, (long long)ndim);
    }
    *out = hr_spec_of(out->dtype, (int)ndim, ndim == in->ndim ? in->layout : "");
    return args->layout ? hr_spec_set_layout(out, "layout", args->layout) : HR_OK;
}

static hr_status infer(hr_inference *inference) {
    const reshape_args *args = inference->args;
    const reshape_state *state = inference->state;
    const hr_spec *in = &inference->inputs[0];
    hr_spec *out = &inference->outputs[0];
    if (inference->input_count > SHAPE_INPUT &&
        hr_dtype_is_float(inference->inputs[SHAPE_INPUT].dtype)) {
        return hr_fail(HR_INVALID, "the second input is a shape, so it must hold integers");
    }
    *out = (hr_spec){
        .dtype = state->dtype == HR_NO_TYPE ? in->dtype : state->dtype,
        .ndim = HR_RANK_FROM_PLAN,
    };
    return state->rank_from_plan ? HR_OK : set_rank(args, in, rank_from_arguments(args, in), out);
}

static hr_status source_extent(const reshape_args *args, const hr_tensor *in, int axis,
                               double *extent) {
    int64_t source = HR_LIST_GIVEN(args->src_dims) ? args->src_dims.values[axis] : axis;
    if (source >= in->spec.ndim) {
        return hr_fail(HR_INVALID, "the new shape refers to axis %lld, but the input has %d axes",
                       (long long)source, in->spec.ndim);
    }
    *extent = source == NEW_AXIS ? 1 : (double)in->shape[source];
    return HR_OK;
}

/* Negative for the extent that is left open. */
static hr_status requested_extent(const hr_sample *sample, int axis, double *extent) {
    const reshape_args *args = sample->args;
    if (sample->input_count > SHAPE_INPUT) {
        const hr_tensor *shape = sample->inputs[SHAPE_INPUT];
        *extent = hr_load_double(shape->data, shape->spec.dtype, axis);
        return HR_OK;
    }
    if (HR_LIST_GIVEN(args->shape)) {
        *extent = (double)args->shape.values[axis];
        return HR_OK;
    }
    float factor = HR_LIST_GIVEN(args->rel_shape) ? args->rel_shape.values[axis] : 1;
    *extent = -1;
    if (factor >= 0) {
        HR_TRY(source_extent(args, sample->inputs[0], axis, extent));
        *extent *= factor;
    }
    return HR_OK;
}

/* Leaves an extent of 1 at `open_axis`, which stays as it is if no extent is open. */
static hr_status request_shape(const hr_sample *sample, int *open_axis) {
    hr_tensor *out = sample->outputs[0];
    for (int axis = 0; axis < out->spec.ndim; axis++) {
        double extent = 0;
        HR_TRY(requested_extent(sample, axis, &extent));
        if (extent < 0 && *open_axis >= 0) {
            return hr_fail(HR_INVALID, "only one extent of the new shape may be negative");
        }
        *open_axis = extent < 0 ? axis : *open_axis;
        out->shape[axis] = extent < 0 ? 1 : hr_round_signed(extent, 0, INT64_MAX);
    }
    return hr_tensor_check_shape(out);
}

static hr_status refuse_size(const hr_tensor *in, hr_tensor *out, int open_axis) {
    if (open_axis >= 0) {
        out->shape[open_axis] = -1;
    }
    return hr_fail(HR_INVALID, "%s of shape %s cannot become %s of shape %s",
                   hr_dtype_name(in->spec.dtype), hr_format_shape(in->shape, in->spec.ndim).text,
                   hr_dtype_name(out->spec.dtype),
                   hr_format_shape(out->shape, out->spec.ndim).text);
}

static hr_status plan(hr_sample *sample) {
    const reshape_args *args = sample->args;
    const hr_tensor *in = sample->inputs[0];
    hr_tensor *out = sample->outputs[0];
    bool has_input = sample->input_count > SHAPE_INPUT;
    int64_t ndim = has_input ? hr_tensor_elements(sample->inputs[SHAPE_INPUT])
                             : rank_from_arguments(args, &in->spec);
    HR_TRY(set_rank(args, &in->spec, ndim, &out->spec));
    int open_axis = -1;
    HR_TRY(request_shape(sample, &open_axis));
    bool has_shape = has_input || HR_LIST_GIVEN(args->shape) || HR_LIST_GIVEN(args->rel_shape);
    if (open_axis >= 0 && hr_tensor_elements(out) > 0) {
        out->shape[open_axis] = (int64_t)(hr_tensor_bytes(in) / hr_tensor_bytes(out));
    } else if (open_axis >= 0) {
        return refuse_size(in, out, open_axis);
    } else if (!has_shape && ndim > 0 && out->spec.dtype != in->spec.dtype) {
        open_axis = (int)ndim - 1;
        out->shape[open_axis] *= (int64_t)hr_dtype_size(in->spec.dtype);
        out->shape[open_axis] /= (int64_t)hr_dtype_size(out->spec.dtype);
        HR_TRY(hr_tensor_check_shape(out));
    }
    return hr_tensor_bytes(out) == hr_tensor_bytes(in) ? HR_OK : refuse_size(in, out, open_axis);
}

HR_OPERATOR(reshape) = {
    .info =
        {
            .name = "reshape",
            .help = "Gives the same elements another shape or layout.\n\n"
                    "A second input may hold the shape.",
            .min_inputs = 1,
            .max_inputs = 2,
            .outputs = 1,
            .flags = HR_OP_VIEW,
        },
    .arg_groups = {{reshape_rows, 0}},
    .args_size = sizeof(reshape_args),
    .state_size = sizeof(reshape_state),
    .parameter_inputs = 1U << SHAPE_INPUT,
    .setup = setup_reshape,
    .infer = infer,
    .plan = plan,
};

HR_OPERATOR(reinterpret) = {
    .info =
        {
            .name = "reinterpret",
            .help = "Gives the same bytes another type, shape or layout.\n\n"
                    "A second input may hold the shape.",
            .min_inputs = 1,
            .max_inputs = 2,
            .outputs = 1,
            .flags = HR_OP_VIEW,
        },
    .arg_groups = {{reshape_rows, 0}, {reinterpret_rows, 0}},
    .args_size = sizeof(reshape_args),
    .state_size = sizeof(reshape_state),
    .parameter_inputs = 1U << SHAPE_INPUT,
    .setup = setup_reinterpret,
    .infer = infer,
    .plan = plan,
};
