#include "ops/tensor/axes.h"

hr_status hr_refuse_both(const hr_setup *setup, const char *first, const char *second) {
    if (hr_setup_given(setup, first) && hr_setup_given(setup, second)) {
        return hr_fail(HR_INVALID, "give either `%s` or `%s`, not both", first, second);
    }
    return HR_OK;
}

hr_status hr_axis_by_number(const char *name, int64_t number, int ndim, int *axis) {
    if (number < -ndim || number >= ndim) {
        return hr_fail(HR_INVALID, "`%s` names axis %lld, but there are %d axes", name,
                       (long long)number, ndim);
    }
    *axis = (int)(number < 0 ? number + ndim : number);
    return HR_OK;
}

static hr_status append(const char *name, int axis, hr_axis_list *list) {
    if (hr_axes_contain(list, axis)) {
        return hr_fail(HR_INVALID, "`%s` names axis %d twice", name, axis);
    }
    list->numbers[list->count++] = axis;
    return HR_OK;
}

hr_status hr_axes_by_number(const char *name, hr_ints numbers, int ndim, hr_axis_list *list) {
    *list = (hr_axis_list){0};
    for (int64_t i = 0; i < numbers.count; i++) {
        int axis = 0;
        HR_TRY(hr_axis_by_number(name, numbers.values[i], ndim, &axis));
        HR_TRY(append(name, axis, list));
    }
    return HR_OK;
}

hr_status hr_axes_by_letter(const char *name, const char *letters, const hr_spec *spec,
                            hr_axis_list *list) {
    *list = (hr_axis_list){0};
    for (const char *letter = letters; *letter != '\0'; letter++) {
        int axis = hr_spec_axis(spec, *letter);
        if (axis < 0) {
            return hr_fail(HR_INVALID, "`%s` is \"%s\", but the input's layout is \"%s\"", name,
                           letters, spec->layout);
        }
        HR_TRY(append(name, axis, list));
    }
    return HR_OK;
}

hr_status hr_axes_choose(hr_ints axes, const char *axis_names, const hr_spec *spec,
                         hr_axis_list *list) {
    return axis_names ? hr_axes_by_letter("axis_names", axis_names, spec, list)
                      : hr_axes_by_number("axes", axes, spec->ndim, list);
}

hr_axis_list hr_axes_all(int ndim) {
    hr_axis_list list = {.count = ndim};
    for (int axis = 0; axis < ndim; axis++) {
        list.numbers[axis] = axis;
    }
    return list;
}

bool hr_axes_contain(const hr_axis_list *list, int axis) {
    for (int i = 0; i < list->count; i++) {
        if (list->numbers[i] == axis) {
            return true;
        }
    }
    return false;
}

hr_status hr_axes_check_count(const hr_axis_list *list, const char *name, int64_t count) {
    if (count != 1 && count != list->count) {
        return hr_fail(HR_INVALID, "`%s` has %lld numbers for %d axes", name, (long long)count,
                       list->count);
    }
    return HR_OK;
}

hr_status hr_check_rank(int64_t ndim) {
    if (ndim > HR_MAX_DIMS) {
        return hr_fail(HR_INVALID, "the output would have %lld axes; the limit is %d",
                       (long long)ndim, HR_MAX_DIMS);
    }
    return HR_OK;
}

hr_status hr_spec_set_layout(hr_spec *spec, const char *name, const char *layout) {
    if (layout[0] != '\0' && strlen(layout) != (size_t)spec->ndim) {
        return hr_fail(HR_INVALID, "`%s` is \"%s\", but the output has %d axes", name, layout,
                       spec->ndim);
    }
    *spec = hr_spec_of(spec->dtype, spec->ndim, layout);
    return HR_OK;
}

hr_spec hr_spec_without(const hr_spec *spec, const hr_axis_list *removed) {
    hr_spec result = {.dtype = spec->dtype};
    for (int axis = 0; axis < spec->ndim; axis++) {
        if (!hr_axes_contain(removed, axis)) {
            result.layout[result.ndim++] = spec->layout[axis];
        }
    }
    return result;
}

hr_status hr_spec_with(const hr_spec *spec, const hr_axis_list *added, const char *letters,
                       hr_spec *result) {
    *result = (hr_spec){.dtype = spec->dtype, .ndim = spec->ndim + added->count};
    HR_TRY(hr_check_rank(result->ndim));
    size_t letter_count = strlen(letters);
    if (letter_count != 0 && letter_count != (size_t)added->count) {
        return hr_fail(HR_INVALID, "\"%s\" is not one letter for each of %d new axes", letters,
                       added->count);
    }
    if (letter_count + strlen(spec->layout) != (size_t)result->ndim) {
        return HR_OK;
    }
    for (int i = 0; i < added->count; i++) {
        result->layout[added->numbers[i]] = letters[i];
    }
    const char *old_letter = spec->layout;
    for (int axis = 0; axis < result->ndim; axis++) {
        if (!hr_axes_contain(added, axis)) {
            result->layout[axis] = *old_letter++;
        }
    }
    return HR_OK;
}
