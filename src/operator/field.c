#include "operator/field.h"

#include <inttypes.h>
#include <stdio.h>

#include "kernels/convert.h"

static hr_status check_range(const hr_arg_info *row, double value) {
    if (isnan(value)) {
        return hr_fail(HR_INVALID, "must be a number, but is NaN");
    }
    if (row->bounded && value < row->min) {
        return hr_fail(HR_INVALID, "must be at least %.10g, but is %.10g", row->min, value);
    }
    if (row->bounded && value > row->max) {
        return hr_fail(HR_INVALID, "must be at most %.10g, but is %.10g", row->max, value);
    }
    return HR_OK;
}

static hr_status read_float(const hr_arg_info *row, hr_numbers numbers, int64_t index,
                            float *result) {
    double value = hr_load_double(numbers.data, numbers.dtype, index);
    HR_TRY(check_range(row, value));
    *result = (float)value;
    return HR_OK;
}

static hr_status read_int(const hr_arg_info *row, hr_numbers numbers, int64_t index,
                          int64_t *result) {
    double value = hr_load_double(numbers.data, numbers.dtype, index);
    HR_TRY(check_range(row, value));
    if (numbers.dtype == HR_INT64) {
        *result = ((const int64_t *)numbers.data)[index];
        return HR_OK;
    }
    if (value != floor(value) || fabs(value) >= (double)INT64_MAX) {
        return hr_fail(HR_INVALID, "must be a 64-bit integer, but is %.10g", value);
    }
    *result = (int64_t)value;
    return HR_OK;
}

static hr_status set_ints(const hr_arg_info *row, hr_numbers numbers, hr_arena *storage,
                          hr_ints *field) {
    int64_t *values = hr_arena_allocate(storage, numbers.count * sizeof *values);
    if (!values) {
        return HR_NO_MEMORY;
    }
    for (int64_t i = 0; i < numbers.count; i++) {
        HR_TRY(read_int(row, numbers, i, &values[i]));
    }
    *field = (hr_ints){values, numbers.count};
    return HR_OK;
}

static hr_status set_floats(const hr_arg_info *row, hr_numbers numbers, hr_arena *storage,
                            hr_floats *field) {
    float *values = hr_arena_allocate(storage, numbers.count * sizeof *values);
    if (!values) {
        return HR_NO_MEMORY;
    }
    for (int64_t i = 0; i < numbers.count; i++) {
        HR_TRY(read_float(row, numbers, i, &values[i]));
    }
    *field = (hr_floats){values, numbers.count};
    return HR_OK;
}

static hr_status set_enumeration(hr_arg_type type, int64_t value, void *field) {
    bool is_dtype = value == HR_NO_TYPE ||
                    (value >= 0 && value <= HR_BFLOAT16 && hr_dtype_size((hr_dtype)value) > 0);
    if (type == HR_ARG_DTYPE && is_dtype) {
        *(hr_dtype *)field = (hr_dtype)value;
    } else if (type == HR_ARG_INTERP && value >= 0 && value <= HR_INTERP_GAUSSIAN) {
        *(hr_interp *)field = (hr_interp)value;
    } else if (type == HR_ARG_COLOR && value >= 0 && value <= HR_COLOR_ANY) {
        *(hr_color *)field = (hr_color)value;
    } else {
        return hr_fail(HR_INVALID, "%" PRId64 " is not one of its values", value);
    }
    return HR_OK;
}

static hr_status set_number(const hr_arg_info *row, hr_numbers numbers, void *field) {
    if (numbers.count != 1) {
        return hr_fail(HR_INVALID, "takes one value, but got %" PRId64, numbers.count);
    }
    if (row->type == HR_ARG_FLOAT) {
        return read_float(row, numbers, 0, field);
    }
    int64_t value = 0;
    HR_TRY(read_int(row, numbers, 0, &value));
    if (row->type == HR_ARG_BOOL) {
        *(bool *)field = value != 0;
    } else if (row->type == HR_ARG_INT) {
        *(int64_t *)field = value;
    } else {
        return set_enumeration(row->type, value, field);
    }
    return HR_OK;
}

hr_status hr_field_set_numbers(const hr_arg_info *row, hr_numbers numbers, hr_arena *storage,
                               void *field) {
    if (row->choices && numbers.count == 1 && strcmp(row->choices[0], "none") == 0) {
        /* A switch, which a later DALI gave more settings. */
        *(int *)field = hr_load_double(numbers.data, numbers.dtype, 0) != 0;
        return HR_OK;
    }
    switch (row->type) {
    case HR_ARG_INTS:
        return set_ints(row, numbers, storage, field);
    case HR_ARG_FLOATS:
        return set_floats(row, numbers, storage, field);
    case HR_ARG_STRING:
    case HR_ARG_STRINGS:
    case HR_ARG_CHOICE:
        /* An empty list has no type. */
        return numbers.count == 0 ? hr_field_set_strings(row, (hr_strings){0}, storage, field)
                                  : hr_fail(HR_INVALID, "takes text, but got a number");
    default:
        return set_number(row, numbers, field);
    }
}

static hr_status set_string(const char *text, hr_arena *storage, const char **field) {
    size_t size = strlen(text) + 1;
    char *copy = hr_arena_allocate(storage, size);
    if (!copy) {
        return HR_NO_MEMORY;
    }
    *field = memcpy(copy, text, size);
    return HR_OK;
}

/* One allocation, as a list may name millions of files. */
static hr_status set_string_list(hr_strings strings, hr_arena *storage, hr_strings *field) {
    size_t size = strings.count * sizeof(char *);
    for (int64_t i = 0; i < strings.count; i++) {
        size += strlen(strings.values[i]) + 1;
    }
    const char **values = (const char **)hr_arena_allocate(storage, size);
    if (!values) {
        return HR_NO_MEMORY;
    }
    char *text = (char *)&values[strings.count];
    for (int64_t i = 0; i < strings.count; i++) {
        values[i] = text;
        text = stpcpy(text, strings.values[i]) + 1;
    }
    *field = (hr_strings){values, strings.count};
    return HR_OK;
}

static hr_status set_choice(const hr_arg_info *row, const char *text, int *field) {
    for (int i = 0; row->choices[i]; i++) {
        if (strcmp(row->choices[i], text) == 0) {
            *field = i;
            return HR_OK;
        }
    }
    hr_set_message("\"%.100s\" is not one of \"%s\"", text, row->choices[0]);
    for (int i = 1; row->choices[i]; i++) {
        hr_set_message("%s, \"%s\"", hr_last_error(), row->choices[i]);
    }
    return HR_INVALID;
}

hr_status hr_field_set_strings(const hr_arg_info *row, hr_strings strings, hr_arena *storage,
                               void *field) {
    if (row->type == HR_ARG_STRINGS) {
        return set_string_list(strings, storage, field);
    }
    if (row->type != HR_ARG_STRING && row->type != HR_ARG_CHOICE) {
        return hr_fail(HR_INVALID, "takes numbers, but got text");
    }
    if (strings.count != 1) {
        return hr_fail(HR_INVALID, "takes one string, but got %" PRId64, strings.count);
    }
    return row->type == HR_ARG_CHOICE
               ? set_choice(row, strings.values[0], field)
               : set_string(strings.values[0], storage, (const char **)field);
}

hr_status hr_field_set_default(const hr_arg_info *row, hr_arena *storage, void *field) {
    if (row->default_text) {
        return hr_field_set_strings(row, (hr_strings){&row->default_text, 1}, storage, field);
    }
    if (row->default_count > 0) {
        /* A default may lie outside the range, to mark that the argument is absent. */
        hr_arg_info unbounded = {.type = row->type};
        hr_numbers numbers = {row->default_values, HR_FLOAT64, row->default_count};
        return hr_field_set_numbers(&unbounded, numbers, storage, field);
    }
    if (row->type == HR_ARG_DTYPE) {
        *(hr_dtype *)field = HR_NO_TYPE;
    }
    return HR_OK;
}

hr_status hr_field_check_spec(const hr_arg_info *row, const hr_spec *spec) {
    bool takes_floats = row->type == HR_ARG_FLOAT || row->type == HR_ARG_FLOATS;
    if (!takes_floats && hr_dtype_is_float(spec->dtype)) {
        return hr_fail(HR_INVALID,
                       "takes integers, but got %s; cast it, or give its operator a dtype",
                       hr_dtype_name(spec->dtype));
    }
    return HR_OK;
}
