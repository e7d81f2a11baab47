/* The types of an expression, by DALI's rules. */
#ifndef HR_OPS_MATH_PROMOTION_H
#define HR_OPS_MATH_PROMOTION_H

#include "kernels/math/elementwise.h"
#include "tensor/tensor.h"

/* In the order of hr_math_function, and ending with NULL. */
extern const char *const hr_math_names[];

typedef struct hr_promotion {
    hr_dtype operands; /* what they are converted to; no float narrower than float32 */
    hr_dtype result;
} hr_promotion;

/* Refuses operands whose number or types the function does not take. */
hr_status hr_promote(hr_math_function function, const hr_dtype *types, int count,
                     hr_promotion *promotion);

#endif
