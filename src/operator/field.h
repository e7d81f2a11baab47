/* Checks values against one row of an argument table, and writes them to its field. */
#ifndef HR_OPERATOR_FIELD_H
#define HR_OPERATOR_FIELD_H

#include "device/arena.h"
#include "operator/arguments.h"
#include "tensor/tensor.h"

typedef struct hr_numbers {
    const void *data;
    hr_dtype dtype;
    int64_t count;
} hr_numbers;

/* Lists and strings are copied into `storage`. */
hr_status hr_field_set_numbers(const hr_arg_info *row, hr_numbers numbers, hr_arena *storage,
                               void *field);
hr_status hr_field_set_strings(const hr_arg_info *row, hr_strings strings, hr_arena *storage,
                               void *field);
hr_status hr_field_set_default(const hr_arg_info *row, hr_arena *storage, void *field);

/* Refuses a type that does not suit the row. Any rank may: (1, 1) is one value too. */
hr_status hr_field_check_spec(const hr_arg_info *row, const hr_spec *spec);

#endif
