/* Axes that a user chooses by number or by letter, and lists with a value for each of them. */
#ifndef HR_OPS_TENSOR_AXES_H
#define HR_OPS_TENSOR_AXES_H

#include "operator/operator.h"

/* In the user's order, with none twice. */
typedef struct hr_axis_list {
    int count;
    int numbers[HR_MAX_DIMS];
} hr_axis_list;

/* An empty list that the user gave has an address, which one that is absent lacks. */
#define HR_LIST_GIVEN(list) ((list).values != NULL)

/* For setup: refuses both arguments at once. */
hr_status hr_refuse_both(const hr_setup *setup, const char *first, const char *second);

/* `name` is the argument's, for messages. Negative numbers count from the last axis. */
hr_status hr_axis_by_number(const char *name, int64_t number, int ndim, int *axis);
hr_status hr_axes_by_number(const char *name, hr_ints numbers, int ndim, hr_axis_list *list);
hr_status hr_axes_by_letter(const char *name, const char *letters, const hr_spec *spec,
                            hr_axis_list *list);

/* From `axis_names` unless that is NULL, and otherwise from `axes`. */
hr_status hr_axes_choose(hr_ints axes, const char *axis_names, const hr_spec *spec,
                         hr_axis_list *list);

hr_axis_list hr_axes_all(int ndim);
bool hr_axes_contain(const hr_axis_list *list, int axis);

/* A list has one number for each chosen axis, or one for all of them. */
hr_status hr_axes_check_count(const hr_axis_list *list, const char *name, int64_t count);
#define HR_FOR_AXIS(list, index) ((list).values[(list).count == 1 ? 0 : (index)])

/* Refuses a rank that no sample can have. */
hr_status hr_check_rank(int64_t ndim);

/* Replaces the layout with the one that the argument `name` gives, which may be empty. */
hr_status hr_spec_set_layout(hr_spec *spec, const char *name, const char *layout);

/* The spec with some axes taken out, and their letters with them. */
hr_spec hr_spec_without(const hr_spec *spec, const hr_axis_list *removed);

/* The spec with axes put in, at these places of the result. It has a layout if there is a letter
 * for each new axis and for each old one. */
hr_status hr_spec_with(const hr_spec *spec, const hr_axis_list *added, const char *letters,
                       hr_spec *result);

#endif
