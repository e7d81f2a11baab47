#include "ops/audio/resampling.h"

#include <limits.h>

const hr_arg_info hr_quality_rows[] = {
    {.name = "quality",
     .type = HR_ARG_FLOAT,
     HR_DEFAULT(50),
     HR_RANGE(0, 100),
     .help = "The width of the resampling filter: 3 lobes on each side at 0, 16 at 50 and 64 at "
             "100."},
    {0},
};

hr_status hr_sinc_set_rates(hr_sinc_job *job, double in_rate, double out_rate) {
    if (!(in_rate > 0 && out_rate >= 0) || isinf(in_rate)) {
        return hr_fail(HR_INVALID, "cannot resample from a rate of %g to one of %g", in_rate,
                       out_rate);
    }
    double length = ceil((double)job->in_length * out_rate / in_rate);
    if (!(length <= (double)HR_MAX_SAMPLE_BYTES)) {
        return hr_fail(HR_INVALID, "resampling from a rate of %g to one of %g gives too much",
                       in_rate, out_rate);
    }
    job->out_length = (int64_t)length;
    job->step = length > 1 ? in_rate / out_rate : 1;
    return HR_OK;
}

static bool is_unsigned(hr_dtype dtype) {
    return !hr_dtype_is_float(dtype) && !hr_dtype_is_signed(dtype);
}

static float full_scale(hr_dtype dtype) {
    int bits = (int)hr_dtype_size(dtype) * CHAR_BIT - !is_unsigned(dtype);
    return hr_dtype_is_float(dtype) ? 1 : (float)(ldexp(1, bits) - 1);
}

/* As in DALI, the filter sees values from 0 to 1 if the output is unsigned, and otherwise from -1
 * to 1. That decides what the zeros outside the signal stand for. */
void hr_sinc_set_levels(hr_sinc_job *job) {
    float unit = 1 / full_scale(job->from);
    job->before = (hr_level_map){unit, 0};
    if (is_unsigned(job->from) && !is_unsigned(job->to)) {
        job->before = (hr_level_map){2 * unit, -1};
    } else if (!is_unsigned(job->from) && is_unsigned(job->to)) {
        job->before = (hr_level_map){unit / 2, 0.5F};
    }
    job->after = (hr_level_map){full_scale(job->to), 0};
}

hr_status hr_sinc_run(const hr_sinc_job *job, hr_arena *scratch) {
    size_t count = job->in_length + 2 * (size_t)job->filter.taps;
    float *signal = hr_arena_allocate(scratch, count * sizeof *signal);
    if (!signal) {
        return HR_NO_MEMORY;
    }
    hr_audio_fastest()->resample(job, signal);
    return HR_OK;
}
