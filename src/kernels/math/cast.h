/* Element-wise conversion between any two types. */
#ifndef HR_KERNELS_MATH_CAST_H
#define HR_KERNELS_MATH_CAST_H

#include "device/tiles.h"
#include "kernels/convert.h"

#define HR_CAST_THREADS 256
#define HR_CAST_TILE 8192

typedef struct hr_cast_job {
    const void *in;
    void *out;
    int64_t count;
} hr_cast_job;

typedef struct hr_cast_params {
    const hr_cast_job *jobs;
    hr_tiles tiles;
    hr_dtype from, to;
} hr_cast_params;

HR_INLINE bool hr_is_wide_integer(hr_dtype dtype) {
    return dtype == HR_INT64 || dtype == HR_UINT64;
}

HR_INLINE void hr_cast_value(const void *in, hr_dtype from, int64_t in_index, void *out,
                             hr_dtype to, int64_t out_index) {
    if (hr_is_wide_integer(from) && hr_is_wide_integer(to)) {
        /* A double would lose the low bits. With the top bit set, one type cannot hold the other.
         */
        uint64_t bits = ((const uint64_t *)in)[in_index];
        uint64_t nearest = to == HR_INT64 ? INT64_MAX : 0;
        ((uint64_t *)out)[out_index] = from != to && bits >> 63 ? nearest : bits;
    } else if (from == HR_UINT8 || from == HR_FLOAT32) {
        hr_store_float(out, to, out_index, hr_load_float(in, from, in_index));
    } else {
        hr_store_double(out, to, out_index, hr_load_double(in, from, in_index));
    }
}

HR_INLINE void hr_cast_element(const hr_cast_job *job, hr_dtype from, hr_dtype to, int64_t index) {
    hr_cast_value(job->in, from, index, job->out, to, index);
}

#endif
