/* The window of a slice: from named arguments, or from an anchor and a shape in inputs 1 and 2. */
#ifndef HR_OPS_CROP_SLICE_WINDOW_H
#define HR_OPS_CROP_SLICE_WINDOW_H

#include "ops/crop/window.h"

/* The descriptor's parameter_inputs. It takes 1 to 3 inputs. */
#define HR_SLICE_PARAMETER_INPUTS (1U << 1 | 1U << 2)

typedef struct hr_slice_args {
    hr_ints axes;
    const char *axis_names;
    hr_ints start, end, shape;
    hr_floats rel_start, rel_end, rel_shape;
    bool normalized_anchor, normalized_shape;
} hr_slice_args;

extern const hr_arg_info hr_slice_rows[];

/* For setup. */
hr_status hr_slice_check(const hr_setup *setup);

/* For infer: whatever is wrong with the constant arguments, for an input of this spec. */
hr_status hr_slice_check_axes(const hr_slice_args *args, const hr_spec *spec);

/* Gives a span for each axis of an array of this spec and shape. They may reach outside it. */
hr_status hr_slice_place(const hr_sample *sample, const hr_slice_args *args, const hr_spec *spec,
                         const int64_t *shape, hr_crop_span *spans);

/* The window for an image, whose axes are "HW". One that is empty or leaves it is refused. */
hr_status hr_slice_region(const hr_sample *sample, const hr_slice_args *args, int32_t height,
                          int32_t width, hr_region *region);

#endif
