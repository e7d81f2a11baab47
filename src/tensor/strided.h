/* Part of a tensor's elements, in any order: what NumPy calls a view. */
#ifndef HR_TENSOR_STRIDED_H
#define HR_TENSOR_STRIDED_H

#include "tensor/tensor.h"

typedef struct hr_strided {
    char *data;
    hr_dtype dtype;
    int ndim;
    int64_t shape[HR_MAX_DIMS];
    int64_t strides[HR_MAX_DIMS]; /* in bytes */
} hr_strided;

hr_strided hr_strided_of(const hr_tensor *tensor);

/* Keeps `extent` indices of an axis, from `start` on. */
void hr_strided_narrow(hr_strided *array, int axis, int64_t start, int64_t extent);

/* Keeps one index of an axis, and removes the axis. */
void hr_strided_pick(hr_strided *array, int axis, int64_t index);

#endif
