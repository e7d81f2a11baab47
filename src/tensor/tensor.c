#include "tensor/tensor.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

typedef struct dtype_facts {
    const char *name;
    uint8_t size;
    bool is_signed, is_float;
} dtype_facts;

static dtype_facts facts_of(hr_dtype dtype) {
    static const dtype_facts table[] = {
        [HR_UINT8] = {"uint8", 1, false, false},     [HR_UINT16] = {"uint16", 2, false, false},
        [HR_UINT32] = {"uint32", 4, false, false},   [HR_UINT64] = {"uint64", 8, false, false},
        [HR_INT8] = {"int8", 1, true, false},        [HR_INT16] = {"int16", 2, true, false},
        [HR_INT32] = {"int32", 4, true, false},      [HR_INT64] = {"int64", 8, true, false},
        [HR_FLOAT16] = {"float16", 2, true, true},   [HR_FLOAT32] = {"float32", 4, true, true},
        [HR_FLOAT64] = {"float64", 8, true, true},   [HR_BOOL] = {"bool", 1, false, false},
        [HR_BFLOAT16] = {"bfloat16", 2, true, true},
    };
    bool known = dtype >= 0 && dtype < HR_COUNT(table) && table[dtype].name;
    return known ? table[dtype] : (dtype_facts){.name = "no type"};
}

size_t hr_dtype_size(hr_dtype dtype) {
    return facts_of(dtype).size;
}

const char *hr_dtype_name(hr_dtype dtype) {
    return facts_of(dtype).name;
}

bool hr_dtype_is_float(hr_dtype dtype) {
    return facts_of(dtype).is_float;
}

bool hr_dtype_is_signed(hr_dtype dtype) {
    return facts_of(dtype).is_signed;
}

hr_spec hr_spec_of(hr_dtype dtype, int ndim, const char *layout) {
    hr_spec spec = {.dtype = dtype, .ndim = ndim};
    memcpy(spec.layout, layout, strnlen(layout, HR_MAX_DIMS));
    return spec;
}

hr_status hr_spec_check(const hr_spec *spec) {
    if (hr_dtype_size(spec->dtype) == 0) {
        return hr_fail(HR_INVALID, "%d is not an element type", spec->dtype);
    }
    if (spec->ndim < 0 || spec->ndim > HR_MAX_DIMS) {
        return hr_fail(HR_INVALID, "a sample has 0 to %d axes, not %d", HR_MAX_DIMS, spec->ndim);
    }
    int letters = (int)strnlen(spec->layout, sizeof spec->layout);
    if (letters != 0 && letters != spec->ndim) {
        return hr_fail(HR_INVALID, "the layout \"%.*s\" does not suit samples of %d axes", letters,
                       spec->layout, spec->ndim);
    }
    return HR_OK;
}

bool hr_spec_equal(const hr_spec *first, const hr_spec *second) {
    return first->dtype == second->dtype && first->ndim == second->ndim &&
           strcmp(first->layout, second->layout) == 0;
}

int hr_spec_axis(const hr_spec *spec, char letter) {
    const char *found = strchr(spec->layout, letter);
    return found ? (int)(found - spec->layout) : -1;
}

int64_t hr_shape_volume(const int64_t *shape, int begin, int end) {
    int64_t volume = 1;
    for (int axis = begin; axis < end; axis++) {
        volume *= shape[axis];
    }
    return volume;
}

int64_t hr_tensor_elements(const hr_tensor *tensor) {
    return hr_shape_volume(tensor->shape, 0, tensor->spec.ndim);
}

size_t hr_tensor_bytes(const hr_tensor *tensor) {
    return hr_tensor_elements(tensor) * hr_dtype_size(tensor->spec.dtype);
}

hr_status hr_tensor_check_shape(const hr_tensor *tensor) {
    int ndim = tensor->spec.ndim;
    int64_t bytes = (int64_t)hr_dtype_size(tensor->spec.dtype);
    int64_t limit = hr_limit(HR_LIMIT_SAMPLE_BYTES);
    for (int axis = 0; axis < ndim; axis++) {
        int64_t extent = tensor->shape[axis];
        if (extent < 0) {
            return hr_fail(HR_INVALID, "the shape %s has a negative extent",
                           hr_format_shape(tensor->shape, ndim).text);
        }
        /* An empty axis does not excuse the others: their product is computed too. */
        if (__builtin_mul_overflow(bytes, HR_MAX(extent, 1), &bytes) || bytes > limit) {
            return hr_fail_limit(
                HR_INVALID, HR_LIMIT_SAMPLE_BYTES, "a sample of %s has the shape %s",
                hr_dtype_name(tensor->spec.dtype), hr_format_shape(tensor->shape, ndim).text);
        }
    }
    return HR_OK;
}

hr_shape_text hr_format_shape(const int64_t *shape, int ndim) {
    hr_shape_text result = {"("};
    size_t length = 1;
    for (int axis = 0; axis < ndim; axis++) {
        length += snprintf(result.text + length, sizeof result.text - length, "%s%" PRId64,
                           axis == 0 ? "" : ", ", shape[axis]);
    }
    result.text[length] = ')';
    return result;
}

hr_shape_text hr_format_spec(const hr_spec *spec) {
    hr_shape_text result;
    int length = snprintf(result.text, sizeof result.text, "%s with %d ax%s",
                          hr_dtype_name(spec->dtype), spec->ndim, spec->ndim == 1 ? "is" : "es");
    if (spec->layout[0]) {
        snprintf(result.text + length, sizeof result.text - length, " (\"%s\")", spec->layout);
    }
    return result;
}
