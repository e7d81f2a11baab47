#include "device/jobs.h"
#include "kernels/twist.h"
#include "operator/operator.h"

#define INTEGER_GRAY 128.0
#define FLOAT_GRAY 0.5

typedef struct twist_args {
    float hue, saturation, contrast, brightness;
    hr_dtype dtype;
} twist_args;

typedef struct twist_plan {
    hr_twist twist;
    bool is_fixed; /* if so, the next two hold */
    hr_fixed_twist fixed;
    hr_store store;
} twist_plan;

typedef struct matrix {
    double at[HR_TWIST_CHANNELS][HR_TWIST_CHANNELS];
} matrix;

/* NTSC's luma, and its two axes of colour. */
static const matrix rgb_to_yiq = {{
    {0.299, 0.587, 0.114},
    {0.596, -0.274, -0.321},
    {0.211, -0.523, 0.311},
}};

static const hr_arg_info twist_rows[] = {
    {HR_FIELD(twist_args, hue, HR_ARG_FLOAT), HR_DEFAULT(0), .flags = HR_ARG_PER_SAMPLE,
     .help = "The angle to turn the colours by, in degrees."},
    {HR_FIELD(twist_args, saturation, HR_ARG_FLOAT), HR_DEFAULT(1), .flags = HR_ARG_PER_SAMPLE,
     .help = "A factor for the strength of the colours. 0 gives shades of grey."},
    {HR_FIELD(twist_args, contrast, HR_ARG_FLOAT), HR_DEFAULT(1), .flags = HR_ARG_PER_SAMPLE,
     .help = "A factor for the distance from middle grey, which is 128 for integer input and 0.5 "
             "for floats."},
    {HR_FIELD(twist_args, brightness, HR_ARG_FLOAT), HR_DEFAULT(1), .flags = HR_ARG_PER_SAMPLE,
     .help = "A factor for the result. 0 gives black."},
    {HR_FIELD(twist_args, dtype, HR_ARG_DTYPE),
     .help = "The output's type, if not the input's. Values are not rescaled."},
    {HR_HINT("image_type", HR_ARG_COLOR), .help = "Has no effect: the channels are taken as RGB."},
    {0},
};

static matrix multiply(const matrix *left, const matrix *right) {
    matrix product = {0};
    for (int row = 0; row < HR_TWIST_CHANNELS; row++) {
        for (int column = 0; column < HR_TWIST_CHANNELS; column++) {
            for (int k = 0; k < HR_TWIST_CHANNELS; k++) {
                product.at[row][column] += left->at[row][k] * right->at[k][column];
            }
        }
    }
    return product;
}

static double cofactor(const matrix *of, int row, int column) {
    const double *next = of->at[(row + 1) % HR_TWIST_CHANNELS];
    const double *last = of->at[(row + 2) % HR_TWIST_CHANNELS];
    int left = (column + 1) % HR_TWIST_CHANNELS;
    int right = (column + 2) % HR_TWIST_CHANNELS;
    return next[left] * last[right] - next[right] * last[left];
}

static matrix invert(const matrix *of) {
    double determinant = 0;
    for (int column = 0; column < HR_TWIST_CHANNELS; column++) {
        determinant += of->at[0][column] * cofactor(of, 0, column);
    }
    matrix inverse;
    for (int row = 0; row < HR_TWIST_CHANNELS; row++) {
        for (int column = 0; column < HR_TWIST_CHANNELS; column++) {
            inverse.at[column][row] = cofactor(of, row, column) / determinant;
        }
    }
    return inverse;
}

/* Built as the identity plus a change, so that default arguments change no bit. */
static hr_status find_twist(const twist_args *args, double gray, hr_twist *twist) {
    double angle = args->hue * M_PI / 180;
    double along = args->saturation * cos(angle) - 1;
    double across = args->saturation * sin(angle);
    matrix yiq_change = {{{0, 0, 0}, {0, along, across}, {0, -across, along}}};
    matrix yiq_to_rgb = invert(&rgb_to_yiq);
    matrix change = multiply(&yiq_change, &rgb_to_yiq);
    change = multiply(&yiq_to_rgb, &change);

    double gain = (double)args->brightness * args->contrast;
    twist->offset = (float)(gray * (args->brightness - gain));
    bool finite = isfinite(twist->offset);
    for (int row = 0; row < HR_TWIST_CHANNELS; row++) {
        for (int column = 0; column < HR_TWIST_CHANNELS; column++) {
            twist->matrix[row][column] = (float)(gain * ((row == column) + change.at[row][column]));
            finite = finite && isfinite(twist->matrix[row][column]);
        }
    }
    if (!finite) {
        return hr_fail(HR_INVALID,
                       "a `hue` of %g, `saturation` of %g, `contrast` of %g and `brightness` of %g "
                       "give no finite result",
                       args->hue, args->saturation, args->contrast, args->brightness);
    }
    return HR_OK;
}

static hr_status infer(hr_inference *inference) {
    static const char *const assumed_layouts[] = {"HWC", "FHWC", "FDHWC"};
    const twist_args *args = inference->args;
    const hr_spec *in = &inference->inputs[0];
    int outer_axes = in->ndim - 3;
    if (outer_axes < 0 || outer_axes >= HR_COUNT(assumed_layouts)) {
        return hr_fail(HR_INVALID, "the input needs 3 to 5 axes, but has %d", in->ndim);
    }
    const char *layout = in->layout[0] != '\0' ? in->layout : assumed_layouts[outer_axes];
    if (layout[in->ndim - 1] != 'C') {
        return hr_fail(HR_INVALID, "the channels must come last, but the layout is \"%s\"", layout);
    }
    hr_dtype dtype = args->dtype == HR_NO_TYPE ? in->dtype : args->dtype;
    inference->outputs[0] = hr_spec_of(dtype, in->ndim, layout);
    return HR_OK;
}

/* All frames and planes are treated as one tall image. */
static int64_t height_of(const hr_tensor *tensor) {
    return hr_shape_volume(tensor->shape, 0, tensor->spec.ndim - 2);
}

static int64_t width_of(const hr_tensor *tensor) {
    return tensor->shape[tensor->spec.ndim - 2];
}

static hr_status plan(hr_sample *sample) {
    twist_plan *planned = sample->plan;
    const hr_tensor *in = sample->inputs[0];
    hr_tensor *out = sample->outputs[0];
    int64_t channels = in->shape[in->spec.ndim - 1];
    if (channels != HR_TWIST_CHANNELS) {
        return hr_fail(HR_INVALID, "the input needs 3 channels, but has %lld", (long long)channels);
    }
    memcpy(out->shape, in->shape, sizeof in->shape);
    double gray = hr_dtype_is_float(in->spec.dtype) ? FLOAT_GRAY : INTEGER_GRAY;
    HR_TRY(find_twist(sample->args, gray, &planned->twist));
    planned->is_fixed = in->spec.dtype == HR_UINT8 && out->spec.dtype == HR_UINT8 &&
                        hr_store_fits(height_of(in), width_of(in), channels) &&
                        hr_fix_twist(&planned->twist, &planned->fixed);
    if (planned->is_fixed) {
        planned->store =
            hr_store_copy((int32_t)height_of(in), (int32_t)width_of(in), HR_TWIST_CHANNELS);
    }
    return HR_OK;
}

static hr_twist_job job_for(const twist_plan *planned, const hr_tensor *in, const hr_tensor *out) {
    return (hr_twist_job){
        .in = in->data,
        .out = out->data,
        .pixels = height_of(in) * width_of(in),
        .from = in->spec.dtype,
        .to = out->spec.dtype,
        .twist = planned->twist,
    };
}

static hr_fixed_twist_job fixed_job_for(const twist_plan *planned, const hr_tensor *in,
                                        const hr_tensor *out) {
    return (hr_fixed_twist_job){
        hr_store_job_for(&planned->store, in->data, 1, height_of(in), width_of(in), out->data),
        planned->fixed,
    };
}

static hr_status run(hr_sample *sample) {
    const twist_plan *planned = sample->plan;
    if (!planned->is_fixed) {
        hr_twist_job job = job_for(planned, sample->inputs[0], sample->outputs[0]);
        hr_twist_run(&job);
        return HR_OK;
    }
    size_t row_size = (size_t)planned->store.window.width * HR_TWIST_CHANNELS;
    uint8_t *row = hr_arena_allocate(sample->scratch, row_size);
    if (!row) {
        return HR_NO_MEMORY;
    }
    hr_fixed_twist_job job = fixed_job_for(planned, sample->inputs[0], sample->outputs[0]);
    hr_fixed_twist_run(&job, row);
    return HR_OK;
}

static hr_status launch(hr_launch *batch) {
    static const hr_kernel float_kernel = {"twist", "twist", HR_TWIST_THREADS};
    static const hr_kernel fixed_kernel = {"twist", "fixed_twist", HR_STORE_THREADS};
    hr_job_list float_jobs = hr_job_list_of(batch->queue, sizeof(hr_twist_job), batch->count);
    hr_job_list fixed_jobs = hr_job_list_of(batch->queue, sizeof(hr_fixed_twist_job), batch->count);
    const twist_plan *plans = batch->plans;
    for (int i = 0; i < batch->count; i++) {
        const hr_tensor *in = &batch->inputs[0][i];
        const hr_tensor *out = &batch->outputs[0][i];
        if (plans[i].is_fixed) {
            hr_fixed_twist_job job = fixed_job_for(&plans[i], in, out);
            HR_TRY(hr_job_list_add(&fixed_jobs, &job, hr_store_image_tiles(&plans[i].store)));
        } else {
            hr_twist_job job = job_for(&plans[i], in, out);
            HR_TRY(hr_job_list_add(&float_jobs, &job, HR_DIVIDE_UP(job.pixels, HR_TWIST_TILE)));
        }
    }
    hr_job_list_launch(&fixed_jobs, &fixed_kernel);
    hr_job_list_launch(&float_jobs, &float_kernel);
    return HR_OK;
}

static bool input_region(const hr_sample *sample, hr_region *region) {
    const twist_plan *planned = sample->plan;
    *region = planned->store.window;
    return planned->is_fixed;
}

static bool fold_store(hr_sample *sample, const hr_store *store) {
    twist_plan *planned = sample->plan;
    if (!planned->is_fixed || sample->inputs[0]->spec.ndim != 3) {
        return false;
    }
    planned->store = *store;
    return true;
}

HR_OPERATOR(color_twist) = {
    .info =
        {
            .name = "color_twist",
            .help = "Changes the hue, saturation, contrast and brightness of RGB pixels.\n\n"
                    "Hue and saturation turn and scale the colour axes of YIQ, a linear stand-in "
                    "for HSV. Contrast follows, and then brightness. Nothing is rounded or clamped "
                    "between these steps.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
        },
    .arg_groups = {{twist_rows, 0}},
    .args_size = sizeof(twist_args),
    .plan_size = sizeof(twist_plan),
    .infer = infer,
    .plan = plan,
    .run = run,
    .launch = launch,
    .input_region = input_region,
    .fold_store = fold_store,
};
