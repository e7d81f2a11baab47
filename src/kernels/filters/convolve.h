/* One pass of a symmetric filter along one axis, for any types, in single precision. */
#ifndef HR_KERNELS_FILTERS_CONVOLVE_H
#define HR_KERNELS_FILTERS_CONVOLVE_H

#include "device/tiles.h"
#include "kernels/convert.h"

#define HR_CONVOLVE_THREADS 256
#define HR_CONVOLVE_TILE 1024

/* Both arrays have the shape (outer, length, inner), and are not empty. */
typedef struct hr_convolve_job {
    const void *in;
    void *out;
    hr_dtype from, to;
    int64_t outer, length, inner;
    const float *weights; /* by distance from the centre, up to the radius */
    int32_t radius;
    const float *addend; /* an array to add to the result, which may be `out`; or NULL */
} hr_convolve_job;

typedef struct hr_convolve_params {
    const hr_convolve_job *jobs;
    hr_tiles tiles;
} hr_convolve_params;

/* Mirrors an index about the first and last elements, as often as it takes to land inside. */
HR_INLINE int64_t hr_reflect(int64_t index, int64_t length) {
    int64_t period = 2 * (length - 1);
    index = index < 0 ? -index : index;
    if (index > period) {
        index = period > 0 ? index % period : 0;
    }
    return index < length ? index : period - index;
}

HR_INLINE int64_t hr_convolve_elements(const hr_convolve_job *job) {
    return job->outer * job->length * job->inner;
}

HR_INLINE void hr_convolve_store(const hr_convolve_job *job, int64_t index, float sum) {
    hr_store_float(job->out, job->to, index, job->addend ? sum + job->addend[index] : sum);
}

/* The definition of a pass, for one element. Every device adds in this order. */
HR_INLINE void hr_convolve_element(const hr_convolve_job *job, hr_dtype from, int64_t index) {
    int64_t position = index / job->inner % job->length;
    int64_t line = index - position * job->inner;
    float sum = job->weights[0] * hr_load_float(job->in, from, index);
    for (int32_t distance = 1; distance <= job->radius; distance++) {
        int64_t before = line + hr_reflect(position - distance, job->length) * job->inner;
        int64_t after = line + hr_reflect(position + distance, job->length) * job->inner;
        sum += job->weights[distance] * hr_load_float(job->in, from, before);
        sum += job->weights[distance] * hr_load_float(job->in, from, after);
    }
    hr_convolve_store(job, index, sum);
}

/* The same for elements that follow each other, and whose border is in place. */
HR_INLINE void hr_convolve_line(const hr_convolve_job *job, const float *__restrict centre,
                                int64_t tap_stride, float *__restrict sums, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        sums[i] = job->weights[0] * centre[i];
    }
    for (int32_t distance = 1; distance <= job->radius; distance++) {
        float weight = job->weights[distance];
        int64_t offset = distance * tap_stride;
        for (int64_t i = 0; i < count; i++) {
            sums[i] = sums[i] + weight * centre[i - offset] + weight * centre[i + offset];
        }
    }
}

void hr_convolve_line_avx2(const hr_convolve_job *job, const float *centre, int64_t tap_stride,
                           float *sums, int64_t count);

/* hr_load_float() and hr_store_float() for a run of elements, on the host. */
void hr_load_floats(const void *data, hr_dtype dtype, int64_t start, int64_t count, float *values);
void hr_store_floats(void *data, hr_dtype dtype, int64_t start, int64_t count, const float *values);

/* On the host, with that many bytes of scratch memory. */
size_t hr_convolve_scratch_size(const hr_convolve_job *job);
void hr_convolve_run(const hr_convolve_job *job, void *scratch);

#endif
