/* Pointwise work as a tree with no types yet, which lets the graph join several operators' work
 * into one pass. */
#ifndef HR_OPERATOR_FORMULA_H
#define HR_OPERATOR_FORMULA_H

#include "kernels/math/elementwise.h"

/* A term takes up to three instructions: its own, its rounding, and its promotion. */
#define HR_MAX_TERMS (HR_MAX_INSTRUCTIONS / 3)

/* The operator that evaluates the formula that is its state, and reads no argument to do so. */
#define HR_FORMULA_OPERATOR "_arithmetic"

typedef struct hr_term {
    hr_action action;
    int operand_count;
    int input;                 /* of a load */
    hr_math_function function; /* of a call */
    hr_dtype dtype;            /* of a constant or a cast */
    hr_cell constant;
} hr_term;

/* In postfix order: each term takes the latest results that no other has taken. */
typedef struct hr_formula {
    int count;
    hr_term terms[HR_MAX_TERMS];
} hr_formula;

HR_INLINE hr_term hr_term_load(int input) {
    return (hr_term){.action = HR_ACTION_LOAD, .input = input};
}

HR_INLINE hr_term hr_term_cast(hr_dtype dtype) {
    return (hr_term){.action = HR_ACTION_CAST, .operand_count = 1, .dtype = dtype};
}

HR_INLINE hr_term hr_term_call(hr_math_function function, int operand_count) {
    return (hr_term){
        .action = HR_ACTION_CALL, .operand_count = operand_count, .function = function};
}

/* False means that the formula is full. */
HR_INLINE bool hr_formula_add(hr_formula *formula, hr_term term) {
    if (formula->count == HR_MAX_TERMS) {
        return false;
    }
    formula->terms[formula->count++] = term;
    return true;
}

#endif
