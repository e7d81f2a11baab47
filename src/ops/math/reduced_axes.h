/* The axes that a reduction or a normalisation runs over, as a mask with a bit for each. */
#ifndef HR_OPS_MATH_REDUCED_AXES_H
#define HR_OPS_MATH_REDUCED_AXES_H

#include "ops/tensor/axes.h"

typedef struct hr_reduced_axes_args {
    hr_ints axes;
    const char *axis_names;
} hr_reduced_axes_args;

extern const hr_arg_info hr_reduced_axes_rows[];

bool hr_reduced_axes_given(const hr_reduced_axes_args *args);

/* All of them, unless some are given. */
hr_status hr_reduced_axes(const hr_reduced_axes_args *args, const hr_spec *spec, unsigned *mask);

/* The tensor, with an extent of 1 on those axes. */
hr_tensor hr_reduced_tensor(const hr_tensor *tensor, unsigned mask);

/* Whether NumPy's rules stretch `shape` to that of the tensor. */
bool hr_broadcasts_to(const int64_t *shape, int ndim, const hr_tensor *tensor);

#endif
