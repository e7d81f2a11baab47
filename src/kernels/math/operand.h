/* Reading a tensor that is broadcast to a larger shape. */
#ifndef HR_KERNELS_MATH_OPERAND_H
#define HR_KERNELS_MATH_OPERAND_H

#include "kernels/convert.h"

/* The output's axes as one operand sees them, innermost first. Neighbours are merged where they
 * can be, so a scalar, or an operand of the output's shape, has one axis. */
typedef struct hr_operand {
    const void *data;
    int axis_count;
    int64_t extents[HR_MAX_DIMS];
    int64_t strides[HR_MAX_DIMS]; /* in elements; 0 where it is repeated */
} hr_operand;

/* `shape` must broadcast to `out_shape`. */
hr_operand hr_operand_of(const void *data, const int64_t *shape, int ndim, const int64_t *out_shape,
                         int out_ndim);

/* Copies the elements that go with `count` of the output's, from `begin` on. */
void hr_operand_gather(const hr_operand *operand, size_t element_size, int64_t begin, int count,
                       void *out);

/* Which of the operand's elements goes with this element of the output. */
HR_INLINE int64_t hr_operand_offset(const hr_operand *operand, int64_t index) {
    int outermost = operand->axis_count - 1;
    int64_t offset = 0;
    for (int axis = 0; axis < outermost; axis++) {
        offset += index % operand->extents[axis] * operand->strides[axis];
        index /= operand->extents[axis];
    }
    return offset + index * operand->strides[outermost];
}

/* Signed types are extended with their sign. */
HR_INLINE uint64_t hr_load_integer(const void *data, hr_dtype dtype, int64_t index) {
    switch (dtype) {
    case HR_BOOL:
    case HR_UINT8:
        return ((const uint8_t *)data)[index];
    case HR_UINT16:
        return ((const uint16_t *)data)[index];
    case HR_UINT32:
        return ((const uint32_t *)data)[index];
    case HR_INT8:
        return (uint64_t)((const int8_t *)data)[index];
    case HR_INT16:
        return (uint64_t)((const int16_t *)data)[index];
    case HR_INT32:
        return (uint64_t)((const int32_t *)data)[index];
    default:
        return ((const uint64_t *)data)[index];
    }
}

/* Keeps the low bits; a bool has one. */
HR_INLINE void hr_store_integer(void *data, hr_dtype dtype, int64_t index, uint64_t bits) {
    switch (dtype) {
    case HR_BOOL:
        ((uint8_t *)data)[index] = bits & 1;
        break;
    case HR_UINT8:
    case HR_INT8:
        ((uint8_t *)data)[index] = (uint8_t)bits;
        break;
    case HR_UINT16:
    case HR_INT16:
        ((uint16_t *)data)[index] = (uint16_t)bits;
        break;
    case HR_UINT32:
    case HR_INT32:
        ((uint32_t *)data)[index] = (uint32_t)bits;
        break;
    default:
        ((uint64_t *)data)[index] = bits;
    }
}

#endif
