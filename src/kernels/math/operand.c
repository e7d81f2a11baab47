#include "kernels/math/operand.h"

hr_operand hr_operand_of(const void *data, const int64_t *shape, int ndim, const int64_t *out_shape,
                         int out_ndim) {
    hr_operand operand = {.data = data};
    int64_t volume = 1;
    for (int from_end = 1; from_end <= out_ndim; from_end++) {
        int64_t extent = out_shape[out_ndim - from_end];
        if (extent == 1) {
            continue;
        }
        bool repeated = from_end > ndim || shape[ndim - from_end] == 1;
        int last = operand.axis_count - 1;
        if (last >= 0 && repeated == (operand.strides[last] == 0)) {
            operand.extents[last] *= extent;
        } else {
            operand.extents[last + 1] = extent;
            operand.strides[last + 1] = repeated ? 0 : volume;
            operand.axis_count++;
        }
        volume *= repeated ? 1 : extent;
    }
    if (operand.axis_count == 0) {
        operand.axis_count = 1;
        operand.extents[0] = 1;
    }
    return operand;
}

HR_INLINE void repeat_each(const char *restrict in, size_t size, int64_t count, int64_t times,
                           char *restrict out) {
    for (int64_t i = 0; i < count; i++) {
        for (int64_t copy = 0; copy < times; copy++) {
            memcpy(out + (i * times + copy) * size, in + i * size, size);
        }
    }
}

/* Along its innermost axis, an operand either stands still or moves one element at a time. If it
 * stands still, it moves so along the next. */
HR_INLINE void gather(const hr_operand *operand, size_t size, int64_t begin, int count, char *out) {
    const int64_t row = operand->extents[0];
    for (int64_t index = begin, end = begin + count; index < end;) {
        const char *from = (const char *)operand->data + hr_operand_offset(operand, index) * size;
        char *to = out + (index - begin) * size;
        int64_t length = HR_MIN(row - index % row, end - index);
        int64_t rows = 1;
        if (operand->strides[0] != 0) {
            memcpy(to, from, length * size);
        } else if (length < row || operand->axis_count == 1) {
            repeat_each(from, size, 1, length, to);
        } else {
            rows = operand->extents[1] - index / row % operand->extents[1];
            rows = HR_MIN(rows, (end - index) / row);
            if (row == 3) { /* a mask over RGB */
                repeat_each(from, size, rows, 3, to);
            } else {
                repeat_each(from, size, rows, row, to);
            }
        }
        index += rows * length;
    }
}

void hr_operand_gather(const hr_operand *operand, size_t element_size, int64_t begin, int count,
                       void *out) {
    switch (element_size) {
    case sizeof(uint8_t):
        gather(operand, sizeof(uint8_t), begin, count, out);
        break;
    case sizeof(uint16_t):
        gather(operand, sizeof(uint16_t), begin, count, out);
        break;
    case sizeof(uint32_t):
        gather(operand, sizeof(uint32_t), begin, count, out);
        break;
    default:
        gather(operand, sizeof(uint64_t), begin, count, out);
    }
}
