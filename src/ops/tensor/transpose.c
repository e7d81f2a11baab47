#include "ops/tensor/axes.h"
#include "ops/tensor/mover.h"

typedef struct transpose_args {
    hr_ints perm;
    bool transpose_layout;
    const char *output_layout;
} transpose_args;

static const hr_arg_info transpose_rows[] = {
    {HR_FIELD(transpose_args, perm, HR_ARG_INTS),
     .help = "For each axis of the output, the input's axis that it is: [2, 0, 1] turns HWC into "
             "CHW. By default, the order is reversed."},
    {HR_FIELD(transpose_args, transpose_layout, HR_ARG_BOOL), HR_DEFAULT(true),
     .help = "Whether the layout's letters move with their axes, or stay as they are."},
    {HR_FIELD(transpose_args, output_layout, HR_ARG_STRING), .default_text = "",
     .help = "The output's layout, whatever the input's is."},
    {0},
};

static hr_status find_order(const transpose_args *args, int ndim, hr_axis_list *order) {
    if (args->perm.count == 0) {
        *order = (hr_axis_list){.count = ndim};
        for (int axis = 0; axis < ndim; axis++) {
            order->numbers[axis] = ndim - 1 - axis;
        }
        return HR_OK;
    }
    if (args->perm.count != ndim) {
        return hr_fail(HR_INVALID, "`perm` has %lld numbers, but the input has %d axes",
                       (long long)args->perm.count, ndim);
    }
    return hr_axes_by_number("perm", args->perm, ndim, order);
}

static hr_status infer(hr_inference *inference) {
    const transpose_args *args = inference->args;
    const hr_spec *in = &inference->inputs[0];
    hr_spec *out = &inference->outputs[0];
    hr_axis_list order;
    HR_TRY(find_order(args, in->ndim, &order));
    *out = *in;
    if (args->output_layout[0] != '\0') {
        return hr_spec_set_layout(out, "output_layout", args->output_layout);
    }
    for (int axis = 0; args->transpose_layout && axis < in->ndim; axis++) {
        out->layout[axis] = in->layout[order.numbers[axis]];
    }
    return HR_OK;
}

static hr_status plan(hr_sample *sample) {
    const hr_tensor *in = sample->inputs[0];
    hr_axis_list *order = sample->plan;
    HR_TRY(find_order(sample->args, in->spec.ndim, order));
    for (int axis = 0; axis < order->count; axis++) {
        sample->outputs[0]->shape[axis] = in->shape[order->numbers[axis]];
    }
    return HR_OK;
}

static void describe(hr_mover *mover, const hr_operands *sample) {
    const hr_axis_list *order = sample->plan;
    hr_strided to = hr_strided_of(sample->out);
    hr_strided in = hr_strided_of(sample->inputs[0]);
    hr_strided from = in;
    for (int axis = 0; axis < order->count; axis++) {
        from.strides[axis] = in.strides[order->numbers[axis]];
    }
    hr_mover_copy(mover, &to, &from);
}

static hr_status run(hr_sample *sample) {
    return hr_moves_run(sample, describe);
}

static hr_status launch(hr_launch *batch) {
    return hr_moves_launch(batch, sizeof(hr_axis_list), describe);
}

static bool as_store(const hr_sample *sample, hr_store *store) {
    const hr_axis_list *order = sample->plan;
    const hr_tensor *in = sample->inputs[0];
    bool makes_planes = order->numbers[0] == 2 && order->numbers[1] == 0;
    if (!makes_planes || in->spec.dtype != HR_UINT8 ||
        !hr_store_fits(in->shape[0], in->shape[1], in->shape[2])) {
        return false;
    }
    *store = hr_store_copy((int32_t)in->shape[0], (int32_t)in->shape[1], (int32_t)in->shape[2]);
    store->planar = true;
    return true;
}

HR_OPERATOR(transpose) = {
    .info =
        {
            .name = "transpose",
            .help = "Puts the axes in another order.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
        },
    .arg_groups = {{transpose_rows, 0}},
    .args_size = sizeof(transpose_args),
    .plan_size = sizeof(hr_axis_list),
    .infer = infer,
    .plan = plan,
    .run = run,
    .launch = launch,
    .as_store = as_store,
};
