#include "kernels/convert.h"
#include "ops/tensor/axes.h"

/* Foreground is counted by chunks, so that only one is searched for the chosen pixel. */
#define CHUNK 4096

typedef struct pixel_args {
    int64_t foreground, value;
    float threshold;
} pixel_args;

typedef struct pixel_state {
    bool has_value;
} pixel_state;

/* Foreground is what lies above one bound, and not above the other. */
typedef struct band {
    double above, up_to;
} band;

static const hr_arg_info pixel_rows[] = {
    {HR_FIELD(pixel_args, foreground, HR_ARG_INT), HR_DEFAULT(0), .flags = HR_ARG_PER_SAMPLE,
     .help = "Unless this is 0, draw from the foreground alone, if there is any."},
    {HR_FIELD(pixel_args, threshold, HR_ARG_FLOAT), HR_DEFAULT(0), .flags = HR_ARG_PER_SAMPLE,
     .help = "The foreground is what lies above this."},
    {HR_FIELD(pixel_args, value, HR_ARG_INT), HR_RANGE(INT32_MIN, INT32_MAX),
     .flags = HR_ARG_PER_SAMPLE,
     .help = "Instead of threshold, for integer masks: the foreground is what equals this."},
    {0},
};

static hr_status setup(const hr_setup *context) {
    ((pixel_state *)context->state)->has_value = hr_setup_given(context, "value");
    return hr_refuse_both(context, "value", "threshold");
}

static hr_status infer(hr_inference *inference) {
    const pixel_state *state = inference->state;
    if (state->has_value && hr_dtype_is_float(inference->inputs[0].dtype)) {
        return hr_fail(HR_INVALID, "`value` needs a mask of integers; use `threshold`");
    }
    inference->outputs[0] = hr_spec_of(HR_INT64, 1, "");
    return HR_OK;
}

static hr_status plan(hr_sample *sample) {
    if (hr_tensor_elements(sample->inputs[0]) == 0) {
        return hr_fail(HR_BAD_SAMPLE, "the mask has no pixels");
    }
    sample->outputs[0]->shape[0] = sample->inputs[0]->spec.ndim;
    return HR_OK;
}

static bool is_foreground(const hr_tensor *mask, band limits, int64_t index) {
    double value = hr_load_double(mask->data, mask->spec.dtype, index);
    return value > limits.above && value <= limits.up_to;
}

/* Inlined with a constant type that a float holds exactly, this is vectorised. */
HR_INLINE int32_t count_narrow(const void *data, hr_dtype dtype, band limits, int64_t begin,
                               int64_t end) {
    float above = (float)limits.above;
    float up_to = (float)limits.up_to;
    int32_t count = 0;
    for (int64_t i = begin; i < end; i++) {
        float value = hr_load_float(data, dtype, i);
        count += (value > above) & (value <= up_to);
    }
    return count;
}

static int32_t count_foreground(const hr_tensor *mask, band limits, int64_t begin, int64_t end) {
    if (mask->spec.dtype == HR_UINT8) {
        return count_narrow(mask->data, HR_UINT8, limits, begin, end);
    }
    if (mask->spec.dtype == HR_FLOAT32) {
        return count_narrow(mask->data, HR_FLOAT32, limits, begin, end);
    }
    int32_t count = 0;
    for (int64_t i = begin; i < end; i++) {
        count += is_foreground(mask, limits, i);
    }
    return count;
}

/* Leaves `index` as it is if there is no foreground. */
static hr_status draw_foreground(hr_sample *sample, band limits, int64_t *index) {
    const hr_tensor *mask = sample->inputs[0];
    int64_t size = hr_tensor_elements(mask);
    int32_t *counts =
        hr_arena_allocate(sample->scratch, HR_DIVIDE_UP(size, CHUNK) * sizeof *counts);
    if (!counts) {
        return HR_NO_MEMORY;
    }
    int64_t total = 0;
    for (int64_t begin = 0; begin < size; begin += CHUNK) {
        counts[begin / CHUNK] = count_foreground(mask, limits, begin, HR_MIN(begin + CHUNK, size));
        total += counts[begin / CHUNK];
    }
    if (total == 0) {
        return HR_OK;
    }
    int64_t to_pass = (int64_t)hr_rng_below(&sample->rng, total);
    for (*index = 0; to_pass >= counts[*index / CHUNK]; *index += CHUNK) {
        to_pass -= counts[*index / CHUNK];
    }
    for (; to_pass > 0 || !is_foreground(mask, limits, *index); ++*index) {
        to_pass -= is_foreground(mask, limits, *index);
    }
    return HR_OK;
}

static hr_status run(hr_sample *sample) {
    const pixel_args *args = sample->args;
    const pixel_state *state = sample->state;
    const hr_tensor *mask = sample->inputs[0];
    int64_t index = (int64_t)hr_rng_below(&sample->rng, hr_tensor_elements(mask));
    if (args->foreground) {
        band limits = state->has_value ? (band){(double)args->value - 1, (double)args->value}
                                       : (band){args->threshold, INFINITY};
        HR_TRY(draw_foreground(sample, limits, &index));
    }
    int64_t *coordinates = sample->outputs[0]->data;
    for (int axis = mask->spec.ndim - 1; axis >= 0; axis--) {
        coordinates[axis] = index % mask->shape[axis];
        index /= mask->shape[axis];
    }
    return HR_OK;
}

HR_OPERATOR(segmentation_random_mask_pixel) = {
    .info =
        {
            .name = "segmentation.random_mask_pixel",
            .help = "Draws a pixel of a mask, or of its foreground, and gives its coordinates.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
            .flags = HR_OP_RANDOM,
        },
    .arg_groups = {{pixel_rows, 0}},
    .args_size = sizeof(pixel_args),
    .state_size = sizeof(pixel_state),
    .setup = setup,
    .infer = infer,
    .plan = plan,
    .run = run,
};
