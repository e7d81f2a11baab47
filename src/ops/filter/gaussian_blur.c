#include "kernels/filters/blur.h"
#include "ops/filter/separable.h"

#define MAX_RADIUS 4095
#define SIGMAS_IN_RADIUS 3

typedef struct blur_args {
    hr_floats sigma;
    hr_ints window_size;
    hr_dtype dtype;
} blur_args;

typedef struct gaussian {
    float sigma;
    int32_t radius;
} gaussian;

typedef struct blur_plan {
    hr_separable filter;
    bool is_fixed; /* if so, the rest holds, and the filter has only its axes */
    hr_blur_taps vertical, horizontal;
    hr_store store;
} blur_plan;

static const hr_arg_info blur_rows[] = {
    {HR_FIELD(blur_args, sigma, HR_ARG_FLOATS), HR_DEFAULT(0),
     .flags = HR_ARG_PER_SAMPLE | HR_ARG_PER_FRAME,
     .help = "The standard deviation in pixels: one number, or one for each blurred axis, "
             "outermost first. 0 stands for `0.3 * (radius - 1) + 0.8`."},
    {HR_FIELD(blur_args, window_size, HR_ARG_INTS), HR_DEFAULT(0),
     .flags = HR_ARG_PER_SAMPLE | HR_ARG_PER_FRAME,
     .help = "The window's width, odd and at most 8191: one number, or one for each blurred axis. "
             "0 stands for `2 * ceil(3 * sigma) + 1`."},
    {HR_FIELD(blur_args, dtype, HR_ARG_DTYPE),
     .help = "The output's type, if not the input's. Values are not rescaled."},
    {0},
};

static hr_status setup(const hr_setup *context) {
    if (!hr_setup_given(context, "sigma") && !hr_setup_given(context, "window_size")) {
        return hr_fail(HR_INVALID, "`sigma` or `window_size` must be given");
    }
    return HR_OK;
}

static hr_status check_args(const blur_args *args, hr_filtered_axes axes) {
    HR_TRY(hr_check_per_axis("sigma", args->sigma.count, axes));
    HR_TRY(hr_check_per_axis("window_size", args->window_size.count, axes));
    for (int axis = 0; axis < axes.count; axis++) {
        float sigma = HR_FOR_AXIS(args->sigma, axis);
        int64_t window_size = HR_FOR_AXIS(args->window_size, axis);
        if (sigma < 0) {
            return hr_fail(HR_INVALID, "`sigma` may not be negative, but is %g", sigma);
        }
        if (window_size != 0 && window_size % 2 != 1) {
            return hr_fail(HR_INVALID, "`window_size` must be odd and positive, but is %lld",
                           (long long)window_size);
        }
    }
    return HR_OK;
}

static hr_status infer(hr_inference *inference) {
    const blur_args *args = inference->args;
    HR_TRY(hr_infer_filtered(inference, args->dtype));
    return check_args(args, hr_find_filtered_axes(&inference->inputs[0]));
}

static hr_status find_gaussian(float sigma, int64_t window_size, gaussian *found) {
    if (sigma == 0 && window_size == 0) {
        return hr_fail(HR_INVALID, "`sigma` or `window_size` must be above 0");
    }
    int64_t given_radius = window_size / 2;
    float radius = window_size > 0 ? (float)given_radius : ceilf(SIGMAS_IN_RADIUS * sigma);
    if (radius > MAX_RADIUS) {
        return hr_fail(HR_INVALID, "a window of %g is past the limit of %d", 2 * radius + 1,
                       2 * MAX_RADIUS + 1);
    }
    found->radius = (int32_t)radius;
    found->sigma = sigma > 0 ? sigma : 0.3F * (radius - 1) + 0.8F;
    return HR_OK;
}

/* By distance from the centre. The whole window sums to 1. */
static void fill_weights(gaussian shape, float *weights) {
    double sum = 1;
    weights[0] = 1;
    for (int32_t distance = 1; distance <= shape.radius; distance++) {
        float sigmas = (float)distance / shape.sigma;
        weights[distance] = expf(-sigmas * sigmas / 2);
        sum += 2 * weights[distance];
    }
    for (int32_t distance = 0; distance <= shape.radius; distance++) {
        weights[distance] = (float)(weights[distance] / sum);
    }
}

static hr_blur_taps taps_of(gaussian shape) {
    float weights[HR_BLUR_MAX_RADIUS + 1];
    fill_weights(shape, weights);
    return hr_blur_taps_of(weights, shape.radius);
}

/* 8-bit images take a faster way, unless the window is very large. */
static void plan_fixed(blur_plan *planned, const gaussian *gaussians, const hr_tensor *in,
                       const hr_tensor *out) {
    if (in->spec.dtype != HR_UINT8 || out->spec.dtype != HR_UINT8 ||
        planned->filter.axes.count != 2) {
        return;
    }
    int first = planned->filter.axes.first;
    int64_t height = in->shape[first];
    int64_t width = in->shape[first + 1];
    int64_t channels = hr_shape_volume(in->shape, first + 2, in->spec.ndim);
    int32_t radius = HR_MAX(gaussians[0].radius, gaussians[1].radius);
    if (radius > HR_BLUR_MAX_RADIUS || !hr_store_fits(height, width, channels)) {
        return;
    }
    planned->is_fixed = true;
    planned->vertical = taps_of(gaussians[0]);
    planned->horizontal = taps_of(gaussians[1]);
    planned->store = hr_store_copy((int32_t)height, (int32_t)width, (int32_t)channels);
}

static hr_status plan(hr_sample *sample) {
    const blur_args *args = sample->args;
    blur_plan *planned = sample->plan;
    const hr_tensor *in = sample->inputs[0];
    hr_filtered_axes axes = hr_find_filtered_axes(&in->spec);
    HR_TRY(check_args(args, axes));
    gaussian gaussians[HR_MAX_FILTERED_AXES] = {0};
    for (int axis = 0; axis < axes.count; axis++) {
        HR_TRY(find_gaussian(HR_FOR_AXIS(args->sigma, axis), HR_FOR_AXIS(args->window_size, axis),
                             &gaussians[axis]));
    }
    memcpy(sample->outputs[0]->shape, in->shape, sizeof in->shape);
    planned->filter = (hr_separable){.axes = axes, .terms = 1};
    plan_fixed(planned, gaussians, in, sample->outputs[0]);
    for (int axis = 0; axis < axes.count && !planned->is_fixed; axis++) {
        hr_symmetric_window *window = &planned->filter.windows[0][axis];
        HR_TRY(hr_keep_window(sample, gaussians[axis].radius, window));
        fill_weights(gaussians[axis], window->weights);
    }
    return HR_OK;
}

static hr_blur_job fixed_job_for(const blur_plan *planned, const hr_tensor *in,
                                 const hr_tensor *out) {
    int first = planned->filter.axes.first;
    int64_t images = hr_shape_volume(in->shape, 0, first);
    int32_t height = (int32_t)in->shape[first];
    int32_t width = (int32_t)in->shape[first + 1];
    return (hr_blur_job){
        .images = hr_store_job_for(&planned->store, in->data, images, height, width, out->data),
        .height = height,
        .width = width,
        .horizontal = planned->horizontal,
        .vertical = planned->vertical,
    };
}

static hr_status run_fixed(hr_sample *sample) {
    hr_blur_job job = fixed_job_for(sample->plan, sample->inputs[0], sample->outputs[0]);
    void *scratch = hr_arena_allocate(sample->scratch, hr_blur_scratch_size(&job));
    if (!scratch) {
        return HR_NO_MEMORY;
    }
    hr_blur_run(&job, scratch);
    return HR_OK;
}

static hr_status run(hr_sample *sample) {
    const blur_plan *planned = sample->plan;
    if (hr_tensor_elements(sample->inputs[0]) == 0) {
        return HR_OK;
    }
    return planned->is_fixed ? run_fixed(sample) : hr_separable_run(&planned->filter, sample);
}

static hr_status launch(hr_launch *batch) {
    static const hr_kernel fixed_kernel = {"blur", "blur", HR_BLUR_THREADS};
    hr_job_list fixed_jobs = hr_job_list_of(batch->queue, sizeof(hr_blur_job), batch->count);
    hr_separable_passes passes = hr_separable_passes_of(batch);
    const blur_plan *plans = batch->plans;
    for (int i = 0; i < batch->count; i++) {
        const hr_tensor *in = &batch->inputs[0][i];
        const hr_tensor *out = &batch->outputs[0][i];
        if (plans[i].is_fixed) {
            hr_blur_job job = fixed_job_for(&plans[i], in, out);
            int64_t tiles = hr_blur_choose_tiles(&job);
            HR_TRY(hr_job_list_add(&fixed_jobs, &job, tiles));
        } else {
            HR_TRY(hr_separable_add(&passes, &plans[i].filter, in, out));
        }
    }
    hr_job_list_launch(&fixed_jobs, &fixed_kernel);
    hr_separable_launch(&passes);
    return HR_OK;
}

static bool is_fixed_image(const blur_plan *planned) {
    return planned->is_fixed && planned->filter.axes.first == 0;
}

static bool input_region(const hr_sample *sample, hr_region *region) {
    const blur_plan *planned = sample->plan;
    if (!is_fixed_image(planned)) {
        return false;
    }
    const int64_t *shape = sample->inputs[0]->shape;
    hr_region window = planned->store.window;
    int64_t bottom = window.y + window.height + planned->vertical.radius;
    int64_t right = window.x + window.width + planned->horizontal.radius;
    region->y = HR_MAX(window.y - planned->vertical.radius, 0);
    region->x = HR_MAX(window.x - planned->horizontal.radius, 0);
    region->height = (int32_t)HR_MIN(bottom, shape[0]) - region->y;
    region->width = (int32_t)HR_MIN(right, shape[1]) - region->x;
    return true;
}

static bool fold_store(hr_sample *sample, const hr_store *store) {
    blur_plan *planned = sample->plan;
    if (!is_fixed_image(planned)) {
        return false;
    }
    planned->store = *store;
    return true;
}

HR_OPERATOR(gaussian_blur) = {
    .info =
        {
            .name = "gaussian_blur",
            .help = "Blurs along every axis but frames (F) and channels (C).\n\n"
                    "Give `sigma`, `window_size` or both. The border is mirrored about the "
                    "outermost pixels. Input with no layout is blurred along all its axes.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
            .flags = HR_OP_FRAMES,
        },
    .arg_groups = {{blur_rows, 0}},
    .args_size = sizeof(blur_args),
    .plan_size = sizeof(blur_plan),
    .setup = setup,
    .infer = infer,
    .plan = plan,
    .run = run,
    .launch = launch,
    .input_region = input_region,
    .fold_store = fold_store,
};
