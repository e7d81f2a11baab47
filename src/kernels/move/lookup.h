/* Outputs that depend on an integer key: entries of a table, and one-hot codes. */
#ifndef HR_KERNELS_MOVE_LOOKUP_H
#define HR_KERNELS_MOVE_LOOKUP_H

#include "kernels/math/operand.h"
#include "kernels/move/gather.h"

#define HR_LOOKUP_THREADS 256
#define HR_LOOKUP_TILE 4096 /* elements of the output */
#define HR_ONE_HOT_TILE 16384

/* Floats lose their fractions. A key that is negative, or NaN, becomes larger than any table. */
HR_INLINE uint64_t hr_load_key(const void *data, hr_dtype dtype, int64_t index) {
    if (dtype != HR_FLOAT16 && dtype != HR_BFLOAT16 && dtype != HR_FLOAT32 && dtype != HR_FLOAT64) {
        return hr_load_integer(data, dtype, index);
    }
    double value = hr_load_double(data, dtype, index);
    return value > -1 && value < (double)INT64_MAX ? (uint64_t)(int64_t)value : UINT64_MAX;
}

/* `bits` is an element of that size, repeated. */
HR_INLINE void hr_store_bits(void *out, int64_t index, uint64_t bits, int size) {
    switch (size) {
    case sizeof(uint8_t):
        ((uint8_t *)out)[index] = (uint8_t)bits;
        break;
    case sizeof(uint16_t):
        ((uint16_t *)out)[index] = (uint16_t)bits;
        break;
    case sizeof(uint32_t):
        ((uint32_t *)out)[index] = (uint32_t)bits;
        break;
    default:
        ((uint64_t *)out)[index] = bits;
    }
}

typedef struct hr_lookup_job {
    const void *in;
    void *out;
    int64_t count;
    const void *table;
    uint32_t last; /* the entry that also serves all larger keys */
    hr_dtype from;
    int32_t element_size; /* of the table and the output */
} hr_lookup_job;

HR_INLINE void hr_lookup_element(const hr_lookup_job *job, hr_dtype from, int element_size,
                                 int64_t index) {
    uint64_t key = hr_load_key(job->in, from, index);
    hr_copy_value(job->table, (int64_t)HR_MIN(key, job->last), job->out, index, element_size);
}

/* The input has the shape (outer, inner), and the output (outer, classes, inner). */
typedef struct hr_one_hot_job {
    const void *in;
    void *out;
    int64_t outer, classes, inner;
    uint64_t on, off; /* each is an element of the output, repeated */
    hr_dtype from;
    int32_t element_size;
} hr_one_hot_job;

typedef struct hr_lookup_params {
    const hr_lookup_job *jobs;
    hr_tiles tiles;
} hr_lookup_params;

typedef struct hr_one_hot_params {
    const hr_one_hot_job *jobs;
    hr_tiles tiles;
} hr_one_hot_params;

#endif
