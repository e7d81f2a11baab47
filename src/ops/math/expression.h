/* Gives a formula its types, by DALI's rules, and turns it into instructions. */
#ifndef HR_OPS_MATH_EXPRESSION_H
#define HR_OPS_MATH_EXPRESSION_H

#include "operator/formula.h"
#include "tensor/tensor.h"

hr_status hr_formula_infer(const hr_formula *formula, const hr_spec *inputs, hr_spec *result);
hr_status hr_formula_compile(const hr_formula *formula, const hr_spec *inputs, int input_count,
                             hr_expression *expression);

#endif
