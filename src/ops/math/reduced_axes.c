#include "ops/math/reduced_axes.h"

const hr_arg_info hr_reduced_axes_rows[] = {
    {HR_FIELD(hr_reduced_axes_args, axes, HR_ARG_INTS),
     .help = "The axes to reduce; negative numbers count from the last. By default, all."},
    {HR_FIELD(hr_reduced_axes_args, axis_names, HR_ARG_STRING),
     .help = "Those axes as letters of the layout, such as \"HW\", in place of axes."},
    {0},
};

bool hr_reduced_axes_given(const hr_reduced_axes_args *args) {
    return HR_LIST_GIVEN(args->axes) || args->axis_names;
}

hr_status hr_reduced_axes(const hr_reduced_axes_args *args, const hr_spec *spec, unsigned *mask) {
    hr_axis_list list = hr_axes_all(spec->ndim);
    if (hr_reduced_axes_given(args)) {
        HR_TRY(hr_axes_choose(args->axes, args->axis_names, spec, &list));
    }
    *mask = 0;
    for (int i = 0; i < list.count; i++) {
        *mask |= 1U << list.numbers[i];
    }
    return HR_OK;
}

hr_tensor hr_reduced_tensor(const hr_tensor *tensor, unsigned mask) {
    hr_tensor reduced = *tensor;
    for (int axis = 0; axis < tensor->spec.ndim; axis++) {
        reduced.shape[axis] = mask >> axis & 1 ? 1 : tensor->shape[axis];
    }
    return reduced;
}

bool hr_broadcasts_to(const int64_t *shape, int ndim, const hr_tensor *tensor) {
    for (int from_end = 1; from_end <= ndim; from_end++) {
        int64_t extent = shape[ndim - from_end];
        int axis = tensor->spec.ndim - from_end;
        if (extent != 1 && (axis < 0 || extent != tensor->shape[axis])) {
            return false;
        }
    }
    return true;
}
