/* The types of an expression, by DALI's rules. */
#ifndef HR_OPS_MATH_PROMOTION_H
#define HR_OPS_MATH_PROMOTION_H

#include "kernels/elementwise.h"
#include "tensor/tensor.h"

/* In the order of hr_math_function, and ending with NULL. */
extern const char *const hr_math_names[];

/* Refuses operands whose number or types the function does not take. */
hr_status hr_expression_of(hr_math_function function, const hr_dtype *types, int count,
                           hr_expression *expression);

#endif
