/* One sample: a dense row-major array, and where it came from. */
#ifndef HR_TENSOR_TENSOR_H
#define HR_TENSOR_TENSOR_H

#include "base/common.h"
#include "base/limits.h"
#include "headrace/batch.h"

/* Follows a sample from each operator's first input to its outputs. */
typedef struct hr_origin {
    const char *folder; /* what `name` is relative to, or NULL */
    const char *name;   /* NULL for data that came from no file */
    int64_t ordinal;    /* one more than the sample's index in its data set; 0 where it has none */
    int64_t bucket;     /* the interval of bucket_boundaries that its batch was drawn from */
} hr_origin;

/* `data` is aligned to its element size, and no further. See HR_MEMORY_SLACK for vector loads. */
typedef struct hr_tensor {
    void *data;
    hr_spec spec;
    int64_t shape[HR_MAX_DIMS];
    hr_origin origin;
} hr_tensor;

bool hr_dtype_is_float(hr_dtype dtype);
bool hr_dtype_is_signed(hr_dtype dtype);

/* `layout` may be empty; otherwise it has `ndim` letters. */
hr_spec hr_spec_of(hr_dtype dtype, int ndim, const char *layout);
hr_status hr_spec_check(const hr_spec *spec);
bool hr_spec_equal(const hr_spec *first, const hr_spec *second);

/* The index of the axis with that letter, or -1. */
int hr_spec_axis(const hr_spec *spec, char letter);

/* A sequence's first axis, F, counts its frames. */
static inline bool hr_spec_is_sequence(const hr_spec *spec) {
    return spec->layout[0] == 'F';
}

/* A sample that took the other branch of a conditional has no type, and so no bytes. */
#define HR_ABSENT ((hr_tensor){.spec.dtype = HR_NO_TYPE})

static inline bool hr_tensor_is_absent(const hr_tensor *tensor) {
    return tensor->spec.dtype == HR_NO_TYPE;
}

/* Only a view that widens the element type can be. */
static inline bool hr_tensor_is_misaligned(const hr_tensor *tensor) {
    return (uintptr_t)tensor->data % hr_dtype_size(tensor->spec.dtype) != 0;
}

/* The product of the extents from axis `begin` up to `end`. */
int64_t hr_shape_volume(const int64_t *shape, int begin, int end);

int64_t hr_tensor_elements(const hr_tensor *tensor);
size_t hr_tensor_bytes(const hr_tensor *tensor);

/* Refuses negative extents, and sizes past the limit sample_bytes. */
hr_status hr_tensor_check_shape(const hr_tensor *tensor);

/* A shape as "(3, 224, 224)", for messages. */
typedef struct hr_shape_text {
    char text[HR_MAX_DIMS * 22 + 4];
} hr_shape_text;
hr_shape_text hr_format_shape(const int64_t *shape, int ndim);

/* A spec as `uint8 with 3 axes ("HWC")`, for messages. */
hr_shape_text hr_format_spec(const hr_spec *spec);

#endif
