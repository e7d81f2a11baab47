#include "ops/crop/slice_window.h"

#include "ops/tensor/axes.h"

enum {
    ANCHOR_INPUT = 1,
    SHAPE_INPUT = 2,
    ALL_INPUTS = 3,
};

const hr_arg_info hr_slice_rows[] = {
    {HR_FIELD(hr_slice_args, axes, HR_ARG_INTS), .flags = HR_ARG_PER_SAMPLE,
     .help = "The axes that the window's coordinates refer to, in their order; the others stay "
             "whole. Negative numbers count from the last axis, and an empty list means all."},
    {HR_FIELD(hr_slice_args, axis_names, HR_ARG_STRING),
     .help = "The same axes as letters of the layout, in place of `axes`. With neither, they are "
             "\"WH\", width first, or (1, 0) for an input with no layout."},
    {HR_FIELD(hr_slice_args, start, HR_ARG_INTS), .flags = HR_ARG_PER_SAMPLE,
     .help = "The window's first index along each axis. By default, 0."},
    {HR_FIELD(hr_slice_args, rel_start, HR_ARG_FLOATS), .flags = HR_ARG_PER_SAMPLE,
     .help = "`start`, as fractions of the input's extents."},
    {HR_FIELD(hr_slice_args, end, HR_ARG_INTS), .flags = HR_ARG_PER_SAMPLE,
     .help = "The index just past the window along each axis. By default, the input's extent."},
    {HR_FIELD(hr_slice_args, rel_end, HR_ARG_FLOATS), .flags = HR_ARG_PER_SAMPLE,
     .help = "`end`, as fractions of the input's extents."},
    {HR_FIELD(hr_slice_args, shape, HR_ARG_INTS), .flags = HR_ARG_PER_SAMPLE,
     .help = "The window's extent along each axis, in place of `end`."},
    {HR_FIELD(hr_slice_args, rel_shape, HR_ARG_FLOATS), .flags = HR_ARG_PER_SAMPLE,
     .help = "`shape`, as fractions of the input's extents."},
    {HR_FIELD(hr_slice_args, normalized_anchor, HR_ARG_BOOL), HR_DEFAULT(true),
     .help = "Whether floats in the second input are fractions of the extents. Integers never "
             "are."},
    {HR_FIELD(hr_slice_args, normalized_shape, HR_ARG_BOOL), HR_DEFAULT(true),
     .help = "Whether floats in the third input are fractions of the extents. Integers never are."},
    {0},
};

/* One of a window's two lists of coordinates, wherever it was given. */
typedef struct coordinates {
    const char *name; /* NULL if the list is absent */
    const void *data;
    int64_t count;
    hr_dtype dtype;
    bool relative;
} coordinates;

typedef struct corners {
    coordinates near, far;
    bool far_is_shape; /* rather than the end */
} corners;

static int count_given(const hr_setup *setup, const char *const *names, int count) {
    int given = 0;
    for (int i = 0; i < count; i++) {
        given += hr_setup_given(setup, names[i]);
    }
    return given;
}

hr_status hr_slice_check(const hr_setup *setup) {
    static const char *const near_names[] = {"start", "rel_start"};
    static const char *const far_names[] = {"end", "rel_end", "shape", "rel_shape"};
    HR_TRY(hr_refuse_both(setup, "axes", "axis_names"));
    HR_TRY(hr_refuse_both(setup, "start", "rel_start"));
    int far_count = count_given(setup, far_names, HR_COUNT(far_names));
    if (far_count > 1) {
        return hr_fail(HR_INVALID, "give only one of `end`, `rel_end`, `shape` and `rel_shape`");
    }
    bool named = far_count + count_given(setup, near_names, HR_COUNT(near_names)) > 0;
    if (setup->input_count != (named ? 1 : ALL_INPUTS)) {
        return hr_fail(HR_INVALID,
                       "give the window either by arguments such as `start` and `shape`, or by "
                       "two more inputs, an anchor and a shape");
    }
    return HR_OK;
}

static coordinates either_list(const char *name, hr_ints absolute, const char *relative_name,
                               hr_floats relative) {
    if (HR_LIST_GIVEN(absolute)) {
        return (coordinates){name, absolute.values, absolute.count, HR_INT64, false};
    }
    if (HR_LIST_GIVEN(relative)) {
        return (coordinates){relative_name, relative.values, relative.count, HR_FLOAT32, true};
    }
    return (coordinates){0};
}

static corners named_corners(const hr_slice_args *args) {
    coordinates shape = either_list("shape", args->shape, "rel_shape", args->rel_shape);
    return (corners){
        .near = either_list("start", args->start, "rel_start", args->rel_start),
        .far = shape.name ? shape : either_list("end", args->end, "rel_end", args->rel_end),
        .far_is_shape = shape.name != NULL,
    };
}

static coordinates input_list(const char *name, const hr_tensor *input, bool normalized) {
    hr_dtype dtype = input->spec.dtype;
    return (coordinates){name, input->data, hr_tensor_elements(input), dtype,
                         normalized && hr_dtype_is_float(dtype)};
}

static corners input_corners(const hr_sample *sample, const hr_slice_args *args) {
    return (corners){
        .near = input_list("anchor", sample->inputs[ANCHOR_INPUT], args->normalized_anchor),
        .far = input_list("shape", sample->inputs[SHAPE_INPUT], args->normalized_shape),
        .far_is_shape = true,
    };
}

static hr_status choose_axes(const hr_slice_args *args, const hr_spec *spec, const corners *window,
                             hr_axis_list *axes) {
    static const int64_t width_first[] = {1, 0};
    hr_ints numbers = args->axes;
    const char *letters = args->axis_names;
    if (!letters && !HR_LIST_GIVEN(numbers)) {
        numbers = (hr_ints){width_first, HR_COUNT(width_first)};
        letters = spec->layout[0] != '\0' ? "WH" : NULL;
    }
    HR_TRY(hr_axes_choose(numbers, letters, spec, axes));
    if (axes->count == 0) {
        *axes = hr_axes_all(spec->ndim);
    }
    if (window->near.name) {
        HR_TRY(hr_axes_check_count(axes, window->near.name, window->near.count));
    }
    return window->far.name ? hr_axes_check_count(axes, window->far.name, window->far.count)
                            : HR_OK;
}

hr_status hr_slice_check_axes(const hr_slice_args *args, const hr_spec *spec) {
    /* Axes that look absent may yet come with each sample. */
    if (!args->axis_names && !HR_LIST_GIVEN(args->axes)) {
        return HR_OK;
    }
    corners window = named_corners(args);
    hr_axis_list axes;
    return choose_axes(args, spec, &window, &axes);
}

static double coordinate(const coordinates *list, int index, int64_t extent, double otherwise) {
    if (!list->name) {
        return otherwise;
    }
    double value = hr_load_double(list->data, list->dtype, list->count == 1 ? 0 : index);
    return list->relative ? value * (double)extent : value;
}

static hr_status place_span(const corners *window, int index, int64_t extent, hr_crop_span *span) {
    double start = coordinate(&window->near, index, extent, 0);
    double end = coordinate(&window->far, index, extent, (double)extent);
    end += window->far_is_shape ? start : 0;
    bool is_finite = fabs(start) <= HR_MAX_SAMPLE_BYTES && fabs(end) <= HR_MAX_SAMPLE_BYTES;
    if (!is_finite || end < start) {
        return hr_fail(HR_INVALID, "a window cannot run from %.10g to %.10g", start, end);
    }
    span->start = llround(start);
    span->extent = llround(end) - span->start;
    return HR_OK;
}

hr_status hr_slice_place(const hr_sample *sample, const hr_slice_args *args, const hr_spec *spec,
                         const int64_t *shape, hr_crop_span *spans) {
    corners window =
        sample->input_count == ALL_INPUTS ? input_corners(sample, args) : named_corners(args);
    hr_axis_list axes;
    HR_TRY(choose_axes(args, spec, &window, &axes));
    for (int axis = 0; axis < spec->ndim; axis++) {
        spans[axis] = (hr_crop_span){0, shape[axis]};
    }
    for (int i = 0; i < axes.count; i++) {
        int axis = axes.numbers[i];
        HR_TRY(place_span(&window, i, shape[axis], &spans[axis]));
    }
    return HR_OK;
}

hr_status hr_slice_region(const hr_sample *sample, const hr_slice_args *args, int32_t height,
                          int32_t width, hr_region *region) {
    hr_spec spec = hr_spec_of(HR_UINT8, 2, "HW");
    int64_t shape[] = {height, width};
    hr_crop_span spans[HR_MAX_DIMS] = {0};
    HR_TRY(hr_slice_place(sample, args, &spec, shape, spans));
    for (int axis = 0; axis < HR_COUNT(shape); axis++) {
        int64_t end = spans[axis].start + spans[axis].extent;
        if (spans[axis].start < 0 || spans[axis].extent == 0 || end > shape[axis]) {
            return hr_fail(HR_INVALID,
                           "the window from %lld to %lld is empty, or leaves the image's %s of "
                           "%lld",
                           (long long)spans[axis].start, (long long)end,
                           axis == 0 ? "height" : "width", (long long)shape[axis]);
        }
    }
    *region = (hr_region){(int32_t)spans[0].start, (int32_t)spans[1].start,
                          (int32_t)spans[0].extent, (int32_t)spans[1].extent};
    return HR_OK;
}
