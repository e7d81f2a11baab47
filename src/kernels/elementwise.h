/* Applies one function of math_element.h across broadcast operands of any types. */
#ifndef HR_KERNELS_ELEMENTWISE_H
#define HR_KERNELS_ELEMENTWISE_H

#include "device/tiles.h"
#include "kernels/convert.h"
#include "kernels/math_element.h"

#define HR_MAX_OPERANDS 3
#define HR_ELEMENTWISE_THREADS 256
#define HR_ELEMENTWISE_TILE 2048

/* What operands are converted to before the function is applied. */
typedef enum hr_domain {
    HR_DOMAIN_INTEGER,
    HR_DOMAIN_FLOAT,
    HR_DOMAIN_DOUBLE,
} hr_domain;

/* What all samples of a batch share. */
typedef struct hr_expression {
    hr_math_function function;
    hr_domain domain;
    int operand_count;
    hr_dtype types[HR_MAX_OPERANDS];
    bool is_signed[HR_MAX_OPERANDS]; /* whether an integer's top bit is to be read as a sign */
    hr_dtype result;
} hr_expression;

/* The output's axes as one operand sees them, innermost first. Neighbours are merged where they
 * can be, so a scalar, or an operand of the output's shape, has one axis. */
typedef struct hr_operand {
    const void *data;
    int axis_count;
    int64_t extents[HR_MAX_DIMS];
    int64_t strides[HR_MAX_DIMS]; /* in elements; 0 where it is repeated */
} hr_operand;

typedef struct hr_elementwise_job {
    hr_operand operands[HR_MAX_OPERANDS];
    void *out;
    int64_t count;
} hr_elementwise_job;

typedef struct hr_elementwise_params {
    const hr_elementwise_job *jobs;
    hr_tiles tiles;
    hr_expression expression;
} hr_elementwise_params;

/* `shape` must broadcast to `out_shape`. */
hr_operand hr_operand_of(const void *data, const int64_t *shape, int ndim, const int64_t *out_shape,
                         int out_ndim);

/* Gives what hr_elementwise_at() gives for each element in turn, but faster. */
void hr_elementwise_run(const hr_expression *expression, const hr_elementwise_job *job);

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

/* Each of these gives 0 for an operand that the function does not have. */

HR_INLINE hr_integer hr_integer_operand(const hr_expression *expression,
                                        const hr_elementwise_job *job, int k, int64_t index) {
    if (k >= expression->operand_count) {
        return hr_integer_of(0, false);
    }
    const hr_operand *in = &job->operands[k];
    uint64_t bits = hr_load_integer(in->data, expression->types[k], hr_operand_offset(in, index));
    return hr_integer_of(bits, expression->is_signed[k]);
}

HR_INLINE float hr_float_operand(const hr_expression *expression, const hr_elementwise_job *job,
                                 int k, int64_t index) {
    if (k >= expression->operand_count) {
        return 0;
    }
    const hr_operand *in = &job->operands[k];
    return hr_load_float(in->data, expression->types[k], hr_operand_offset(in, index));
}

HR_INLINE double hr_double_operand(const hr_expression *expression, const hr_elementwise_job *job,
                                   int k, int64_t index) {
    if (k >= expression->operand_count) {
        return 0;
    }
    const hr_operand *in = &job->operands[k];
    return hr_load_double(in->data, expression->types[k], hr_operand_offset(in, index));
}

/* Computes one element of the output. `domain` is the expression's, as a constant. */
HR_INLINE void hr_elementwise_at(const hr_expression *expression, hr_domain domain,
                                 const hr_elementwise_job *job, int64_t index) {
    hr_math_function function = expression->function;
    if (domain == HR_DOMAIN_INTEGER) {
        hr_integer a = hr_integer_operand(expression, job, 0, index);
        hr_integer b = hr_integer_operand(expression, job, 1, index);
        hr_integer c = hr_integer_operand(expression, job, 2, index);
        hr_store_integer(job->out, expression->result, index, hr_math_integer(function, a, b, c));
    } else if (domain == HR_DOMAIN_FLOAT) {
        float a = hr_float_operand(expression, job, 0, index);
        float b = hr_float_operand(expression, job, 1, index);
        float c = hr_float_operand(expression, job, 2, index);
        hr_store_float(job->out, expression->result, index, hr_math_float(function, a, b, c));
    } else {
        double a = hr_double_operand(expression, job, 0, index);
        double b = hr_double_operand(expression, job, 1, index);
        double c = hr_double_operand(expression, job, 2, index);
        hr_store_double(job->out, expression->result, index, hr_math_double(function, a, b, c));
    }
}

#endif
