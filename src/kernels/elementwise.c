/* The host works in chunks of 32-bit values: it gathers the operands, applies the function, and
 * stores. With the function and the common types as constants, the compiler vectorises all three
 * loops. */
#include "kernels/elementwise.h"

enum {
    CHUNK = 512,
    LEAST_FOR_CHUNKS = 16,
};

typedef union chunk {
    int32_t integers[CHUNK];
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
        values->integers[slot] = (int32_t)hr_load_integer(in->data, dtype, offset);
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

HR_INLINE void apply_as(hr_math_function function, hr_domain domain, int count, const chunk *in,
                        chunk *restrict out) {
    for (int i = 0; i < count; i++) {
        if (domain == HR_DOMAIN_FLOAT) {
            out->floats[i] =
                hr_math_float(function, in[0].floats[i], in[1].floats[i], in[2].floats[i]);
        } else {
            hr_integer a = hr_integer_of(in[0].integers[i], true);
            hr_integer b = hr_integer_of(in[1].integers[i], true);
            hr_integer c = hr_integer_of(in[2].integers[i], true);
            out->integers[i] = (int32_t)hr_math_integer(function, a, b, c);
        }
    }
}

#define APPLY_CASE(id, name, operands, rule)                                                       \
    case HR_MATH_##id:                                                                             \
        apply_as(HR_MATH_##id, domain, count, in, out);                                            \
        break;

HR_INLINE void apply(hr_math_function function, hr_domain domain, int count, const chunk *in,
                     chunk *out) {
    switch (function) { HR_MATH_FUNCTIONS(APPLY_CASE) }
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

static bool is_scalar(const hr_operand *operand) {
    return operand->axis_count == 1 && operand->strides[0] == 0;
}

HR_INLINE void run_in_chunks(const hr_expression *expression, hr_domain domain,
                             const hr_elementwise_job *job) {
    chunk in[HR_MAX_OPERANDS] = {0};
    chunk out;
    for (int64_t begin = 0; begin < job->count; begin += CHUNK) {
        int count = (int)HR_MIN(CHUNK, job->count - begin);
        for (int k = 0; k < expression->operand_count; k++) {
            if (begin == 0 || !is_scalar(&job->operands[k])) {
                gather(&job->operands[k], expression->types[k], domain, begin, count, &in[k]);
            }
        }
        apply(expression->function, domain, count, in, &out);
        store(job->out, expression->result, domain, begin, count, &out);
    }
}

static bool suits_chunks(const hr_expression *expression) {
    if (expression->domain != HR_DOMAIN_INTEGER) {
        return expression->domain == HR_DOMAIN_FLOAT;
    }
    for (int k = 0; k < expression->operand_count; k++) {
        hr_dtype dtype = expression->types[k];
        if (dtype == HR_UINT32 || dtype == HR_UINT64 || dtype == HR_INT64) {
            return false;
        }
    }
    return true;
}

void hr_elementwise_run(const hr_expression *expression, const hr_elementwise_job *job) {
    if (job->count < LEAST_FOR_CHUNKS || !suits_chunks(expression)) {
        for (int64_t index = 0; index < job->count; index++) {
            hr_elementwise_at(expression, expression->domain, job, index);
        }
    } else if (expression->domain == HR_DOMAIN_FLOAT) {
        run_in_chunks(expression, HR_DOMAIN_FLOAT, job);
    } else {
        run_in_chunks(expression, HR_DOMAIN_INTEGER, job);
    }
}
