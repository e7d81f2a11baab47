#include <inttypes.h>

#include "ops/audio/projector.h"
#include "ops/tensor/axes.h"

#define MOST_WEIGHTS (1 << 26)

typedef struct mfcc_args {
    int64_t n_mfcc, dct_type, axis;
    bool normalize;
    float lifter;
} mfcc_args;

static const hr_arg_info mfcc_rows[] = {
    {HR_FIELD(mfcc_args, n_mfcc, HR_ARG_INT), HR_DEFAULT(20), HR_RANGE(1, INT32_MAX),
     .help = "The number of coefficients to keep, if the axis has that many values."},
    {HR_FIELD(mfcc_args, dct_type, HR_ARG_INT), HR_DEFAULT(2), HR_RANGE(1, 4),
     .help = "The type of cosine transform. Unnormalised, each gives half of what SciPy's does."},
    {HR_FIELD(mfcc_args, axis, HR_ARG_INT), HR_DEFAULT(0), .help = "The axis to transform."},
    {HR_FIELD(mfcc_args, normalize, HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "Whether the basis is orthonormal. Not for type 1."},
    {HR_FIELD(mfcc_args, lifter, HR_ARG_FLOAT), HR_DEFAULT(0),
     .help = "Unless it is 0, coefficient k is multiplied by "
             "1 + lifter / 2 * sin(pi * (k + 1) / lifter)."},
    {0},
};

static hr_status setup(const hr_setup *context) {
    const mfcc_args *args = context->args;
    if (args->normalize && args->dct_type == 1) {
        return hr_fail(HR_INVALID, "dct_type 1 cannot be normalized");
    }
    return hr_projector_setup(context);
}

/* The weight of value n, of `count`, in coefficient k. */
static double cosine_weight(const mfcc_args *args, double count, int64_t k, int64_t n) {
    double scale = args->normalize ? sqrt(2 / count) : 1;
    double first_scale = args->normalize ? sqrt(1 / count) : 1;
    double angle = M_PI / count;
    switch (args->dct_type) {
    case 1:
        return cos(M_PI / (count - 1) * (double)(k * n)) * (n == 0 || n == count - 1 ? 0.5 : 1);
    case 2:
        return k == 0 ? first_scale : scale * cos(angle * ((double)n + 0.5) * (double)k);
    case 3:
        if (n == 0) {
            return args->normalize ? first_scale : 0.5;
        }
        return scale * cos(angle * (double)n * ((double)k + 0.5));
    default:
        return scale * cos(angle * ((double)n + 0.5) * ((double)k + 0.5));
    }
}

static int64_t coefficient_count(const hr_sample *sample, int64_t count) {
    return HR_MIN(((const mfcc_args *)sample->args)->n_mfcc, count);
}

static size_t measure_basis(const hr_sample *sample, int64_t count) {
    return coefficient_count(sample, count) * (sizeof(hr_band) + count * sizeof(float));
}

static hr_status make_basis(const hr_sample *sample, int64_t count, void *data) {
    const mfcc_args *args = sample->args;
    int64_t rows = coefficient_count(sample, count);
    hr_band *bands = data;
    float *weights = (float *)(bands + rows);
    double lifter = args->lifter;
    for (int64_t k = 0; k < rows; k++) {
        double lift = lifter == 0 ? 1 : 1 + lifter / 2 * sin(M_PI * (double)(k + 1) / lifter);
        bands[k] = (hr_band){0, (int32_t)count, (int32_t)(k * count)};
        for (int64_t n = 0; n < count; n++) {
            *weights++ = (float)(lift * cosine_weight(args, (double)count, k, n));
        }
    }
    return HR_OK;
}

static hr_status plan(hr_sample *sample) {
    static const hr_table_recipe recipe = {measure_basis, make_basis};
    const mfcc_args *args = sample->args;
    int axis;
    HR_TRY(hr_axis_by_number("axis", args->axis, sample->inputs[0]->spec.ndim, &axis));
    int64_t count = sample->inputs[0]->shape[axis];
    int64_t rows = coefficient_count(sample, count);
    if (args->dct_type == 1 && count < 2) {
        return hr_fail(HR_INVALID, "dct_type 1 needs two values or more, but got %" PRId64, count);
    }
    if (rows > 0 && count > MOST_WEIGHTS / rows) {
        return hr_fail(HR_INVALID,
                       "%" PRId64 " coefficients of %" PRId64 " values need more than %d weights",
                       rows, count, MOST_WEIGHTS);
    }
    return hr_projector_plan_axis(sample, &recipe, axis, rows);
}

HR_OPERATOR(mfcc) = {
    .info =
        {
            .name = "mfcc",
            .help = "Gives the cepstral coefficients of a float32 mel spectrogram: the first terms "
                    "of a cosine transform along one axis.\n\n"
                    "It takes no logarithm, so it usually follows `to_decibels`.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
        },
    .arg_groups = {{mfcc_rows, 0}},
    .args_size = sizeof(mfcc_args),
    .setup = setup,
    .infer = hr_infer_features,
    .plan = plan,
    HR_PROJECTOR_MEMBERS,
};
