/* The host works in chunks: it gathers each operand, applies the function, and stores the result.
 * With the common types and functions as constants, the compiler vectorises all three loops. */
#include "kernels/elementwise.h"

enum {
    CHUNK = 512,
};

typedef union chunk {
    uint64_t integers[CHUNK];
    float floats[CHUNK];
} chunk;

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

HR_INLINE void load(const hr_operand *in, hr_dtype dtype, hr_domain domain, int64_t offset,
                    chunk *restrict values, int slot) {
    if (domain == HR_DOMAIN_FLOAT) {
        values->floats[slot] = hr_load_float(in->data, dtype, offset);
    } else {
        values->integers[slot] = hr_load_integer(in->data, dtype, offset);
    }
}

/* Along its innermost axis, an operand either stands still or moves one element at a time. */
HR_INLINE void gather_as(const hr_operand *in, hr_dtype dtype, hr_domain domain, int64_t begin,
                         int count, chunk *restrict values) {
    int64_t left_in_row = in->extents[0] - begin % in->extents[0];
    for (int done = 0; done < count; left_in_row = in->extents[0]) {
        int length = (int)HR_MIN(left_in_row, count - done);
        int64_t offset = hr_operand_offset(in, begin + done);
        if (in->strides[0] == 0) {
            for (int i = 0; i < length; i++) {
                load(in, dtype, domain, offset, values, done + i);
            }
        } else {
            for (int i = 0; i < length; i++) {
                load(in, dtype, domain, offset + i, values, done + i);
            }
        }
        done += length;
    }
}

HR_INLINE void gather(const hr_operand *in, hr_dtype dtype, hr_domain domain, int64_t begin,
                      int count, chunk *values) {
    if (dtype == HR_UINT8 || dtype == HR_BOOL) {
        gather_as(in, HR_UINT8, domain, begin, count, values);
    } else if (dtype == HR_INT32) {
        gather_as(in, HR_INT32, domain, begin, count, values);
    } else if (dtype == HR_FLOAT32 && domain == HR_DOMAIN_FLOAT) {
        gather_as(in, HR_FLOAT32, domain, begin, count, values);
    } else {
        gather_as(in, dtype, domain, begin, count, values);
    }
}

/* The result replaces the first operand. */
HR_INLINE void apply_as(const hr_expression *expression, hr_math_function function,
                        hr_domain domain, int count, chunk *restrict values) {
    for (int i = 0; i < count; i++) {
        if (domain == HR_DOMAIN_FLOAT) {
            values[0].floats[i] = hr_math_float(function, values[0].floats[i], values[1].floats[i],
                                                values[2].floats[i]);
        } else {
            hr_integer a = hr_integer_of(values[0].integers[i], expression->is_signed[0]);
            hr_integer b = hr_integer_of(values[1].integers[i], expression->is_signed[1]);
            hr_integer c = hr_integer_of(values[2].integers[i], expression->is_signed[2]);
            values[0].integers[i] = hr_math_integer(function, a, b, c);
        }
    }
}

HR_INLINE void apply(const hr_expression *expression, hr_domain domain, int count, chunk *values) {
    hr_math_function function = expression->function;
    if (function == HR_MATH_ADD) {
        apply_as(expression, HR_MATH_ADD, domain, count, values);
    } else if (function == HR_MATH_SUBTRACT) {
        apply_as(expression, HR_MATH_SUBTRACT, domain, count, values);
    } else if (function == HR_MATH_MULTIPLY) {
        apply_as(expression, HR_MATH_MULTIPLY, domain, count, values);
    } else if (function == HR_MATH_DIVIDE) {
        apply_as(expression, HR_MATH_DIVIDE, domain, count, values);
    } else if (function == HR_MATH_CLAMP) {
        apply_as(expression, HR_MATH_CLAMP, domain, count, values);
    } else {
        apply_as(expression, function, domain, count, values);
    }
}

HR_INLINE void store_as(void *out, hr_dtype dtype, hr_domain domain, int64_t begin, int count,
                        const chunk *restrict values) {
    for (int i = 0; i < count; i++) {
        if (domain == HR_DOMAIN_FLOAT) {
            hr_store_float(out, dtype, begin + i, values->floats[i]);
        } else {
            hr_store_integer(out, dtype, begin + i, values->integers[i]);
        }
    }
}

HR_INLINE void store(void *out, hr_dtype dtype, hr_domain domain, int64_t begin, int count,
                     const chunk *values) {
    if (dtype == HR_FLOAT32 && domain == HR_DOMAIN_FLOAT) {
        store_as(out, HR_FLOAT32, domain, begin, count, values);
    } else if (dtype == HR_UINT8 && domain == HR_DOMAIN_INTEGER) {
        store_as(out, HR_UINT8, domain, begin, count, values);
    } else if (dtype == HR_INT32 && domain == HR_DOMAIN_INTEGER) {
        store_as(out, HR_INT32, domain, begin, count, values);
    } else if (dtype == HR_BOOL) {
        store_as(out, HR_BOOL, domain, begin, count, values);
    } else {
        store_as(out, dtype, domain, begin, count, values);
    }
}

HR_INLINE void run_in_chunks(const hr_expression *expression, hr_domain domain,
                             const hr_elementwise_job *job) {
    chunk values[HR_MAX_OPERANDS] = {0};
    for (int64_t begin = 0; begin < job->count; begin += CHUNK) {
        int count = (int)HR_MIN(CHUNK, job->count - begin);
        for (int k = 0; k < expression->operand_count; k++) {
            gather(&job->operands[k], expression->types[k], domain, begin, count, &values[k]);
        }
        apply(expression, domain, count, values);
        store(job->out, expression->result, domain, begin, count, &values[0]);
    }
}

void hr_elementwise_run(const hr_expression *expression, const hr_elementwise_job *job) {
    const int64_t least_for_chunks = 16;
    if (job->count < least_for_chunks || expression->domain == HR_DOMAIN_DOUBLE) {
        for (int64_t index = 0; index < job->count; index++) {
            hr_elementwise_at(expression, expression->domain, job, index);
        }
    } else if (expression->domain == HR_DOMAIN_FLOAT) {
        run_in_chunks(expression, HR_DOMAIN_FLOAT, job);
    } else {
        run_in_chunks(expression, HR_DOMAIN_INTEGER, job);
    }
}
