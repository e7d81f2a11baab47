/* Evaluates an expression over broadcast operands, in one pass. Each step keeps its own type,
 * wrapping and rounding, so the result is that of a pass for each step. */
#ifndef HR_KERNELS_MATH_ELEMENTWISE_H
#define HR_KERNELS_MATH_ELEMENTWISE_H

#include "kernels/math/cast.h"
#include "kernels/math/math_element.h"
#include "kernels/math/operand.h"

#define HR_MAX_OPERANDS 3
#define HR_MAX_INSTRUCTIONS 72
#define HR_ELEMENTWISE_THREADS 256
#define HR_ELEMENTWISE_TILE 8192

/* Holds one element of any type. */
typedef union hr_cell {
    uint64_t bits64;
    uint32_t bits32;
    uint16_t bits16;
    uint8_t bits8;
    float real32;
    double real64;
} hr_cell;

typedef enum hr_action {
    HR_ACTION_LOAD,
    HR_ACTION_CONSTANT,
    HR_ACTION_CAST,
    HR_ACTION_CALL,
} hr_action;

typedef struct hr_instruction {
    uint8_t action;   /* an hr_action */
    uint8_t function; /* of a call: an hr_math_function */
    uint8_t input;    /* of a load */
    uint8_t operand_count;
    uint8_t operands[HR_MAX_OPERANDS]; /* earlier instructions */
    uint8_t signed_operands;           /* bit k: operand k, if an integer, has a sign */
    hr_dtype from, to;                 /* of all its operands, and of its result */
    hr_cell constant;
} hr_instruction;

/* A tree, with each instruction straight after its operands: a stack machine can run it. */
typedef struct hr_expression {
    int count;
    int input_count;
    hr_instruction instructions[HR_MAX_INSTRUCTIONS];
} hr_expression;

typedef struct hr_elementwise_job {
    const hr_operand *inputs;
    void *out;
    int64_t count;
} hr_elementwise_job;

typedef struct hr_elementwise_params {
    const hr_elementwise_job *jobs;
    hr_tiles tiles;
    hr_expression expression;
} hr_elementwise_params;

/* The definition of a call, for one element of arrays. Operands that it lacks repeat the first. */
HR_INLINE void hr_call_element(const hr_instruction *call, const void *const *in, void *out,
                               int64_t index) {
    hr_math_function function = (hr_math_function)call->function;
    hr_dtype from = call->from;
    if (from == HR_FLOAT32 || from == HR_FLOAT64) {
        double a = hr_load_double(in[0], from, index);
        double b = hr_load_double(in[1], from, index);
        double c = hr_load_double(in[2], from, index);
        double result = from == HR_FLOAT32 ? hr_math_float(function, (float)a, (float)b, (float)c)
                                           : hr_math_double(function, a, b, c);
        hr_store_double(out, call->to, index, result);
        return;
    }
    hr_integer values[HR_MAX_OPERANDS];
    for (int k = 0; k < HR_MAX_OPERANDS; k++) {
        values[k] =
            hr_integer_of(hr_load_integer(in[k], from, index), call->signed_operands >> k & 1);
    }
    uint64_t result = hr_math_integer(function, values[0], values[1], values[2]);
    hr_store_integer(out, call->to, index, result);
}

HR_INLINE void hr_copy_element(const void *in, int64_t in_index, hr_dtype dtype, void *out,
                               int64_t out_index) {
    if (dtype == HR_FLOAT32) {
        ((float *)out)[out_index] = ((const float *)in)[in_index];
    } else if (dtype == HR_FLOAT64) {
        ((double *)out)[out_index] = ((const double *)in)[in_index];
    } else {
        hr_dtype bits = dtype == HR_FLOAT16 || dtype == HR_BFLOAT16 ? HR_UINT16 : dtype;
        bits = bits == HR_BOOL ? HR_UINT8 : bits;
        hr_store_integer(out, bits, out_index, hr_load_integer(in, bits, in_index));
    }
}

/* The definition of an expression, for one element of the output. */
HR_INLINE void hr_elementwise_at(const hr_expression *expression, const hr_elementwise_job *job,
                                 int64_t index) {
    hr_cell cells[HR_MAX_INSTRUCTIONS];
    for (int i = 0; i < expression->count; i++) {
        const hr_instruction *step = &expression->instructions[i];
        const void *in[] = {&cells[step->operands[0]], &cells[step->operands[1]],
                            &cells[step->operands[2]]};
        if (step->action == HR_ACTION_LOAD) {
            const hr_operand *input = &job->inputs[step->input];
            hr_copy_element(input->data, hr_operand_offset(input, index), step->to, &cells[i], 0);
        } else if (step->action == HR_ACTION_CONSTANT) {
            cells[i] = step->constant;
        } else if (step->action == HR_ACTION_CAST) {
            hr_cast_value(in[0], step->from, 0, &cells[i], step->to, 0);
        } else {
            hr_call_element(step, in, &cells[i], 0);
        }
        if (i == expression->count - 1) {
            hr_copy_element(&cells[i], 0, step->to, job->out, index);
        }
    }
}

#endif
