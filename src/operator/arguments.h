/* Argument tables. The framework parses and checks; an operator only reads struct fields.
 *
 *   row type        field type      when absent, with no default
 *   HR_ARG_BOOL     bool            false
 *   HR_ARG_INT      int64_t         0
 *   HR_ARG_FLOAT    float           0
 *   HR_ARG_STRING   const char *    NULL
 *   HR_ARG_INTS     hr_ints         count 0; likewise hr_floats and hr_strings
 *   HR_ARG_CHOICE   int             0: the index into `choices`
 *   HR_ARG_DTYPE    hr_dtype        HR_NO_TYPE
 *   HR_ARG_INTERP   hr_interp       0; likewise hr_color
 *
 * A row with HR_ARG_HINT has no field. One value is accepted for a list. NaN is refused. */
#ifndef HR_OPERATOR_ARGUMENTS_H
#define HR_OPERATOR_ARGUMENTS_H

#include "base/common.h"
#include "headrace/operators.h"

typedef struct hr_ints {
    const int64_t *values;
    int64_t count;
} hr_ints;

typedef struct hr_floats {
    const float *values;
    int64_t count;
} hr_floats;

/* The field of an HR_ARG_FLOATS row with HR_ARG_SHAPED. A constant has no axes. */
typedef struct hr_shaped_floats {
    hr_floats floats;
    const int64_t *shape;
    int ndim;
} hr_shaped_floats;

/* Whether a tensor of this shape is too small to be worth a kernel. */
static inline bool hr_shape_is_small(hr_ints shape) {
    const double most_elements = 16;
    double elements = 1;
    for (int64_t axis = 0; axis < shape.count; axis++) {
        elements *= (double)shape.values[axis];
    }
    return elements <= most_elements;
}

typedef struct hr_strings {
    const char *const *values;
    int64_t count;
} hr_strings;

/* Parts of a row:
 *   {HR_FIELD(flip_args, vertical, HR_ARG_INT), HR_DEFAULT(0), .flags = ..., .help = "..."} */
#define HR_FIELD(owner, field, arg_type)                                                           \
    .name = #field, .type = (arg_type), .offset = offsetof(owner, field)
#define HR_DEFAULT(...)                                                                            \
    .default_values = {__VA_ARGS__}, .default_count = HR_COUNT(((double[]){__VA_ARGS__}))
#define HR_RANGE(low, high) .bounded = true, .min = (low), .max = (high)
#define HR_CHOICES(...) .choices = ((const char *const[]){__VA_ARGS__, NULL})
#define HR_HINT(hint_name, arg_type) .name = (hint_name), .type = (arg_type), .flags = HR_ARG_HINT

/* A table that ends with {0}. Operators share one by embedding its struct at `offset`. */
typedef struct hr_arg_group {
    const hr_arg_info *rows;
    size_t offset;
} hr_arg_group;

#endif
