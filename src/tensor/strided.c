#include "tensor/strided.h"

hr_strided hr_strided_of(const hr_tensor *tensor) {
    hr_strided array = {
        .data = tensor->data,
        .dtype = tensor->spec.dtype,
        .ndim = tensor->spec.ndim,
    };
    int64_t stride = (int64_t)hr_dtype_size(array.dtype);
    for (int axis = array.ndim - 1; axis >= 0; axis--) {
        array.shape[axis] = tensor->shape[axis];
        array.strides[axis] = stride;
        stride *= tensor->shape[axis];
    }
    return array;
}

void hr_strided_narrow(hr_strided *array, int axis, int64_t start, int64_t extent) {
    /* An empty stretch may start anywhere. */
    array->data += extent > 0 ? start * array->strides[axis] : 0;
    array->shape[axis] = extent;
}

void hr_strided_pick(hr_strided *array, int axis, int64_t index) {
    array->data += index * array->strides[axis];
    array->ndim--;
    for (int later = axis; later < array->ndim; later++) {
        array->shape[later] = array->shape[later + 1];
        array->strides[later] = array->strides[later + 1];
    }
}
