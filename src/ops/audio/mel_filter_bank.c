#include "ops/audio/projector.h"

enum {
    SLANEY,
    HTK,
};

/* Slaney's scale is linear up to a knee, and logarithmic from there. */
#define SLANEY_HERTZ_PER_MEL (200.0 / 3)
#define SLANEY_KNEE_HERTZ 1000.0
#define SLANEY_KNEE_MEL (SLANEY_KNEE_HERTZ / SLANEY_HERTZ_PER_MEL)
#define SLANEY_LOG_STEP (log(6.4) / 27)

/* HTK's factor is left out: points that are evenly spaced do not depend on it. */
#define HTK_CORNER_HERTZ 700.0

typedef struct mel_args {
    int64_t nfilter;
    float sample_rate, freq_low, freq_high;
    bool normalize;
    int mel_formula;
} mel_args;

static const hr_arg_info mel_rows[] = {
    {HR_FIELD(mel_args, nfilter, HR_ARG_INT), HR_DEFAULT(128), HR_RANGE(1, HR_MAX_PROJECTED),
     .help = "The number of filters."},
    {HR_FIELD(mel_args, sample_rate, HR_ARG_FLOAT), HR_DEFAULT(44100),
     .help = "The signal's rate, in hertz. The last bin is taken to lie at half of it."},
    {HR_FIELD(mel_args, freq_low, HR_ARG_FLOAT), HR_DEFAULT(0),
     .help = "Where the first filter starts, in hertz."},
    {HR_FIELD(mel_args, freq_high, HR_ARG_FLOAT), HR_DEFAULT(0),
     .help = "Where the last filter ends, in hertz. 0 stands for half of sample_rate."},
    {HR_FIELD(mel_args, normalize, HR_ARG_BOOL), HR_DEFAULT(true),
     .help = "Whether each filter has an area of 1. Otherwise it has a height of 1."},
    {HR_FIELD(mel_args, mel_formula, HR_ARG_CHOICE), HR_CHOICES("slaney", "htk"),
     .help = "The mel scale: Slaney's, which is librosa's default, or that of HTK."},
    {0},
};

static double highest_hertz(const mel_args *args) {
    return args->freq_high > 0 ? args->freq_high : args->sample_rate / 2;
}

static hr_status setup(const hr_setup *context) {
    const mel_args *args = context->args;
    if (args->sample_rate <= 0 || isinf(args->sample_rate)) {
        return hr_fail(HR_INVALID, "sample_rate must be positive, but is %g", args->sample_rate);
    }
    double high = highest_hertz(args);
    if (args->freq_low < 0 || high <= args->freq_low || high > args->sample_rate) {
        return hr_fail(HR_INVALID,
                       "needs 0 <= freq_low < freq_high <= sample_rate, but they are %g, %g and %g",
                       args->freq_low, high, args->sample_rate);
    }
    return hr_projector_setup(context);
}

static int frequency_axis(const hr_spec *spec) {
    if (spec->layout[0]) {
        return hr_spec_axis(spec, 'f');
    }
    return spec->ndim == 1 ? 0 : spec->ndim - 2;
}

static hr_status infer(hr_inference *inference) {
    if (frequency_axis(&inference->inputs[0]) < 0) {
        return hr_fail(HR_INVALID, "takes an axis of frequencies, \"f\", but got %s",
                       hr_format_spec(&inference->inputs[0]).text);
    }
    return hr_infer_features(inference);
}

static double to_mel(int formula, double hertz) {
    if (formula == HTK) {
        return log1p(hertz / HTK_CORNER_HERTZ);
    }
    if (hertz < SLANEY_KNEE_HERTZ) {
        return hertz / SLANEY_HERTZ_PER_MEL;
    }
    return SLANEY_KNEE_MEL + log(hertz / SLANEY_KNEE_HERTZ) / SLANEY_LOG_STEP;
}

static double to_hertz(int formula, double mel) {
    if (formula == HTK) {
        return HTK_CORNER_HERTZ * expm1(mel);
    }
    if (mel < SLANEY_KNEE_MEL) {
        return mel * SLANEY_HERTZ_PER_MEL;
    }
    return SLANEY_KNEE_HERTZ * exp((mel - SLANEY_KNEE_MEL) * SLANEY_LOG_STEP);
}

/* Filter k rises from corner k to corner k + 1, and falls to corner k + 2. */
static double corner_hertz(const mel_args *args, int64_t corner) {
    double low = to_mel(args->mel_formula, args->freq_low);
    double high = to_mel(args->mel_formula, highest_hertz(args));
    double share = (double)corner / (double)(args->nfilter + 1);
    return to_hertz(args->mel_formula, low + (high - low) * share);
}

/* A bin lies under two filters at most. */
static size_t measure_filters(const hr_sample *sample, int64_t bins) {
    const mel_args *args = sample->args;
    return args->nfilter * sizeof(hr_band) + 2 * bins * sizeof(float);
}

static hr_status make_filters(const hr_sample *sample, int64_t bins, void *data) {
    const mel_args *args = sample->args;
    memset(data, 0, measure_filters(sample, bins));
    hr_band *bands = data;
    float *weights = (float *)(bands + args->nfilter);
    double bin_hertz = args->sample_rate / 2.0 / (double)HR_MAX(bins - 1, 1);
    int32_t used = 0;
    for (int64_t filter = 0; filter < args->nfilter; filter++) {
        double low = corner_hertz(args, filter);
        double peak = corner_hertz(args, filter + 1);
        double high = corner_hertz(args, filter + 2);
        double height = args->normalize ? 2 / (high - low) : 1;
        int32_t first = (int32_t)HR_MIN(floor(low / bin_hertz) + 1, (double)bins);
        int32_t end = (int32_t)HR_CLAMP(ceil(high / bin_hertz), first, (double)bins);
        bands[filter] = (hr_band){first, end - first, used};
        for (int32_t bin = first; bin < end; bin++) {
            double hertz = bin * bin_hertz;
            double level = fmin((hertz - low) / (peak - low), (high - hertz) / (high - peak));
            weights[used++] = (float)(height * fmax(level, 0));
        }
    }
    return HR_OK;
}

static hr_status plan(hr_sample *sample) {
    static const hr_table_recipe recipe = {measure_filters, make_filters};
    const mel_args *args = sample->args;
    int axis = frequency_axis(&sample->inputs[0]->spec);
    return hr_projector_plan_axis(sample, &recipe, axis, args->nfilter);
}

HR_OPERATOR(mel_filter_bank) = {
    .info =
        {
            .name = "mel_filter_bank",
            .help = "Sums the bins of a float32 spectrogram under triangular filters, which are "
                    "evenly spaced on the mel scale.\n\n"
                    "The bins lie along the layout's axis \"f\". Without a layout that is the last "
                    "axis but one, or the only one.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
        },
    .arg_groups = {{mel_rows, 0}},
    .args_size = sizeof(mel_args),
    .setup = setup,
    .infer = infer,
    .plan = plan,
    HR_PROJECTOR_MEMBERS,
};
