/* Works on a strip of neighbouring lines at a time. With its border added, a strip is one flat
 * array in which each tap is a fixed offset, so the loops vectorise whatever the shape. */
#include "kernels/filters/convolve.h"

#include "base/cpu.h"

#define MAX_STRIP_WIDTH 64
/* So many sums stay in the first-level cache while all taps are added. */
#define SUMS_AT_ONCE 512

typedef struct strip {
    int64_t start; /* its first element, in both arrays */
    int64_t width;
    float *padded, *sums;
} strip;

void hr_load_floats(const void *data, hr_dtype dtype, int64_t start, int64_t count, float *values) {
    if (dtype == HR_FLOAT32) {
        memcpy(values, (const float *)data + start, count * sizeof(float));
    } else if (dtype == HR_UINT8) {
        for (int64_t i = 0; i < count; i++) {
            values[i] = hr_load_float(data, HR_UINT8, start + i);
        }
    } else {
        for (int64_t i = 0; i < count; i++) {
            values[i] = hr_load_float(data, dtype, start + i);
        }
    }
}

void hr_store_floats(void *data, hr_dtype dtype, int64_t start, int64_t count,
                     const float *values) {
    if (dtype == HR_FLOAT32) {
        memcpy((float *)data + start, values, count * sizeof(float));
    } else if (dtype == HR_UINT8) {
        for (int64_t i = 0; i < count; i++) {
            hr_store_float(data, HR_UINT8, start + i, values[i]);
        }
    } else {
        for (int64_t i = 0; i < count; i++) {
            hr_store_float(data, dtype, start + i, values[i]);
        }
    }
}

static void store_sums(const hr_convolve_job *job, int64_t start, int64_t count, float *sums) {
    if (job->addend) {
        for (int64_t i = 0; i < count; i++) {
            sums[i] += job->addend[start + i];
        }
    }
    hr_store_floats(job->out, job->to, start, count, sums);
}

static void add_taps(const hr_convolve_job *job, const float *centre, int64_t tap_stride,
                     float *sums, int64_t count) {
#if defined(__x86_64__)
    if (hr_cpu_features() & HR_CPU_AVX2) {
        hr_convolve_line_avx2(job, centre, tap_stride, sums, count);
        return;
    }
#endif
    hr_convolve_line(job, centre, tap_stride, sums, count);
}

static void add_border(const hr_convolve_job *job, float *centre, int64_t width) {
    for (int64_t distance = 1; distance <= job->radius; distance++) {
        int64_t ends[] = {-distance, job->length - 1 + distance};
        for (int end = 0; end < HR_COUNT(ends); end++) {
            const float *source = centre + hr_reflect(ends[end], job->length) * width;
            memcpy(centre + ends[end] * width, source, width * sizeof(float));
        }
    }
}

static void convolve_strip(const hr_convolve_job *job, strip part) {
    float *centre = part.padded + job->radius * part.width;
    int64_t count = job->length * part.width;
    /* A strip of all the lines lies in one piece. */
    int64_t piece = part.width == job->inner ? count : part.width;
    for (int64_t number = 0; number < count / piece; number++) {
        hr_load_floats(job->in, job->from, part.start + number * job->inner, piece,
                       centre + number * piece);
    }
    add_border(job, centre, part.width);
    for (int64_t done = 0; done < count; done += SUMS_AT_ONCE) {
        add_taps(job, centre + done, part.width, part.sums + done,
                 HR_MIN(SUMS_AT_ONCE, count - done));
    }
    for (int64_t number = 0; number < count / piece; number++) {
        store_sums(job, part.start + number * job->inner, piece, part.sums + number * piece);
    }
}

size_t hr_convolve_scratch_size(const hr_convolve_job *job) {
    int64_t padded_length = job->length + 2 * job->radius;
    return (job->length + padded_length) * HR_MIN(job->inner, MAX_STRIP_WIDTH) * sizeof(float);
}

void hr_convolve_run(const hr_convolve_job *job, void *scratch) {
    strip part = {.sums = scratch};
    part.padded = part.sums + job->length * HR_MIN(job->inner, MAX_STRIP_WIDTH);
    for (int64_t outer = 0; outer < job->outer; outer++) {
        for (int64_t inner = 0; inner < job->inner; inner += MAX_STRIP_WIDTH) {
            part.start = outer * job->length * job->inner + inner;
            part.width = HR_MIN(job->inner - inner, MAX_STRIP_WIDTH);
            convolve_strip(job, part);
        }
    }
}
