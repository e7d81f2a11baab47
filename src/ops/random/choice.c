#include <inttypes.h>

#include "ops/random/distribution.h"
#include "ops/tensor/axes.h"

#define SUM_TOLERANCE 1e-4

typedef struct choice_args {
    hr_distribution_args output;
    hr_floats p;
} choice_args;

static const hr_arg_info choice_rows[] = {
    {HR_FIELD(choice_args, p, HR_ARG_FLOATS), HR_RANGE(0, 1), .flags = HR_ARG_PER_SAMPLE,
     .help = "The chance of each item; they add up to 1. By default, all are equal."},
    {0},
};

static bool stays_on_host(const hr_setup *context) {
    return hr_distribution_is_small(context, 1);
}

static hr_status setup(const hr_setup *context) {
    return hr_distribution_setup(context, 1, HR_NO_TYPE);
}

static hr_status infer(hr_inference *inference) {
    const hr_spec *items = &inference->inputs[0];
    hr_spec *out = &inference->outputs[0];
    if (items->ndim == 0 && (hr_dtype_is_float(items->dtype) || items->dtype == HR_BOOL)) {
        return hr_fail(HR_INVALID, "a scalar input counts the items, so it cannot be %s",
                       hr_dtype_name(items->dtype));
    }
    HR_TRY(hr_distribution_infer(inference));
    out->dtype = items->dtype;
    if (out->ndim == HR_RANK_FROM_PLAN || items->ndim <= 1) {
        return HR_OK;
    }
    /* The letters are kept where an axis of draws takes the place of that of items, or none does.
     */
    int draw_axes = out->ndim;
    HR_TRY(hr_check_rank(draw_axes + items->ndim - 1));
    const char *layout = draw_axes <= 1 && items->layout[0] ? items->layout + 1 - draw_axes : "";
    *out = hr_spec_of(items->dtype, draw_axes + items->ndim - 1, layout);
    return HR_OK;
}

static hr_status take_items(hr_sample *sample, hr_choice *choice) {
    const hr_tensor *in = sample->inputs[0];
    bool counts = in->spec.ndim == 0;
    if (counts ? hr_load_double(in->data, in->spec.dtype, 0) <= 0 : in->shape[0] == 0) {
        return hr_fail(HR_INVALID, "there must be at least one item to choose from");
    }
    if (counts) {
        choice->item_count = hr_load_integer(in->data, in->spec.dtype, 0);
        return HR_OK;
    }
    choice->item_count = in->shape[0];
    choice->item_length = hr_shape_volume(in->shape, 1, in->spec.ndim);
    choice->items = in->data;
    if (sample->device == HR_GPU) {
        void *kept = hr_draws_table(sample, hr_tensor_bytes(in));
        if (!kept) {
            return HR_NO_MEMORY;
        }
        choice->items = memcpy(kept, in->data, hr_tensor_bytes(in));
    }
    return HR_OK;
}

static hr_status take_chances(hr_sample *sample, hr_floats chances, hr_choice *choice) {
    if ((uint64_t)chances.count != choice->item_count) {
        return hr_fail(HR_INVALID, "p has %" PRId64 " chances for %" PRIu64 " items", chances.count,
                       choice->item_count);
    }
    double sum = 0;
    for (int64_t i = 0; i < chances.count; i++) {
        sum += chances.values[i];
    }
    if (fabs(sum - 1) > SUM_TOLERANCE) {
        return hr_fail(HR_INVALID, "p must add up to 1, not %g", sum);
    }
    hr_threshold *thresholds = hr_draws_table(sample, chances.count * sizeof *thresholds);
    if (!thresholds) {
        return HR_NO_MEMORY;
    }
    double so_far = 0;
    for (int64_t i = 0; i < chances.count; i++) {
        so_far += chances.values[i];
        thresholds[i] = hr_threshold_of(so_far / sum);
    }
    choice->thresholds = thresholds;
    return HR_OK;
}

static hr_status plan(hr_sample *sample) {
    const choice_args *args = sample->args;
    const hr_tensor *in = sample->inputs[0];
    hr_tensor *out = sample->outputs[0];
    hr_draw_job *job = sample->plan;
    HR_TRY(hr_distribution_plan(sample, HR_DRAW_CHOICE));
    for (int axis = 1; axis < in->spec.ndim; axis++) {
        HR_TRY(hr_check_rank(out->spec.ndim + 1));
        out->shape[out->spec.ndim++] = in->shape[axis];
    }
    HR_TRY(take_items(sample, &job->choice));
    return HR_LIST_GIVEN(args->p) ? take_chances(sample, args->p, &job->choice) : HR_OK;
}

HR_OPERATOR(random_choice) = {
    .info =
        {
            .name = "random.choice",
            .help = "Draws items from the first axis of its input, with replacement.\n\n"
                    "A scalar n stands for the items 0 to n - 1. The draws are arranged by shape, "
                    "or as a second input is, and the items' own axes follow.",
            .min_inputs = 1,
            .max_inputs = 2,
            .outputs = 1,
            .flags = HR_OP_RANDOM | HR_OP_SHAPE_INPUT,
        },
    .arg_groups = {{choice_rows, 0}, {hr_distribution_shape_rows, offsetof(choice_args, output)}},
    .args_size = sizeof(choice_args),
    .state_size = sizeof(hr_distribution_state),
    .parameter_inputs = 1 << 0,
    .stays_on_host = stays_on_host,
    .setup = setup,
    .infer = infer,
    .plan = plan,
    HR_DRAW_STEPS,
};
