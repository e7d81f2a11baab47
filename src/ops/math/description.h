/* DALI's text form of an expression, such as "add(&0 mul(&1 $0:int8))". */
#ifndef HR_OPS_MATH_DESCRIPTION_H
#define HR_OPS_MATH_DESCRIPTION_H

#include "operator/formula.h"
#include "operator/operator.h"

typedef struct hr_description {
    const char *expression_desc;
    hr_ints integer_constants;
    hr_floats real_constants;
} hr_description;

extern const hr_arg_info hr_description_rows[];

hr_status hr_description_parse(const hr_description *description, int input_count,
                               hr_formula *formula);

#endif
