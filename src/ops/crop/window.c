#include "ops/crop/window.h"

#include <math.h>

enum {
    ROUNDING_ROUND,
    ROUNDING_TRUNCATE,
    ROUNDING_HALF_EVEN,
};

const hr_arg_info hr_crop_rows[] = {
    {HR_FIELD(hr_crop_args, crop, HR_ARG_FLOATS), .flags = HR_ARG_PER_SAMPLE,
     .help = "The window's size in pixels, as (height, width) or (depth, height, width). "
             "Fractions are dropped, and an extent of 0 keeps the whole axis."},
    {HR_FIELD(hr_crop_args, crop_d, HR_ARG_FLOAT), HR_DEFAULT(0), .flags = HR_ARG_PER_SAMPLE,
     .help = "The window's depth, for volumes. Needs `crop_h` and `crop_w`."},
    {HR_FIELD(hr_crop_args, crop_h, HR_ARG_FLOAT), HR_DEFAULT(0), .flags = HR_ARG_PER_SAMPLE,
     .help = "The window's height. With `crop_w`, it takes the place of `crop`."},
    {HR_FIELD(hr_crop_args, crop_w, HR_ARG_FLOAT), HR_DEFAULT(0), .flags = HR_ARG_PER_SAMPLE,
     .help = "The window's width. With `crop_h`, it takes the place of `crop`."},
    {HR_FIELD(hr_crop_args, crop_pos_x, HR_ARG_FLOAT), HR_DEFAULT(0.5), HR_RANGE(0, 1),
     .flags = HR_ARG_PER_SAMPLE,
     .help = "Where the window lies, from 0 at the left edge to 1 at the right."},
    {HR_FIELD(hr_crop_args, crop_pos_y, HR_ARG_FLOAT), HR_DEFAULT(0.5), HR_RANGE(0, 1),
     .flags = HR_ARG_PER_SAMPLE,
     .help = "Where the window lies, from 0 at the top edge to 1 at the bottom."},
    {HR_FIELD(hr_crop_args, crop_pos_z, HR_ARG_FLOAT), HR_DEFAULT(0.5), HR_RANGE(0, 1),
     .flags = HR_ARG_PER_SAMPLE,
     .help = "Where the window lies in a volume, from 0 at the first plane to 1 at the last."},
    {HR_FIELD(hr_crop_args, rounding, HR_ARG_CHOICE), HR_CHOICES("round", "truncate", "half_even"),
     .help = "How the window's start becomes a whole pixel: half away from zero, toward zero, or "
             "half to even as in torchvision's CenterCrop."},
    {0},
};

static hr_status check_crop_length(hr_floats crop) {
    if (crop.count != 0 && crop.count != 2 && crop.count != 3) {
        return hr_fail(HR_INVALID, "`crop` needs 2 or 3 numbers, but has %lld",
                       (long long)crop.count);
    }
    return HR_OK;
}

hr_status hr_crop_check(const hr_setup *setup, const hr_crop_args *args) {
    bool has_depth = hr_setup_given(setup, "crop_d");
    bool has_height = hr_setup_given(setup, "crop_h");
    bool has_width = hr_setup_given(setup, "crop_w");
    if (hr_setup_given(setup, "crop") && (has_depth || has_height || has_width)) {
        return hr_fail(HR_INVALID, "give either `crop` or `crop_h` and `crop_w`, not both");
    }
    if (has_height != has_width) {
        return hr_fail(HR_INVALID, "`crop_h` and `crop_w` must be given together");
    }
    if (has_depth && !has_height) {
        return hr_fail(HR_INVALID, "`crop_d` needs `crop_h` and `crop_w` too");
    }
    return check_crop_length(args->crop);
}

static hr_status place_span(float size, float position, int rounding, int64_t input_extent,
                            hr_crop_span *span) {
    if (size > (float)HR_MAX_SAMPLE_BYTES) {
        return hr_fail(HR_INVALID, "a crop extent of %g is too large", size);
    }
    if (size < 1) {
        *span = (hr_crop_span){0, input_extent};
        return HR_OK;
    }
    span->extent = (int64_t)size;
    double start = position * (double)(input_extent - span->extent);
    if (rounding != ROUNDING_TRUNCATE) {
        start = rounding == ROUNDING_HALF_EVEN ? nearbyint(start) : round(start);
    }
    span->start = (int64_t)start;
    return HR_OK;
}

hr_status hr_crop_place(const hr_crop_args *args, int64_t depth, int64_t height, int64_t width,
                        hr_crop_window *window) {
    HR_TRY(check_crop_length(args->crop));
    const float *sizes = args->crop.values;
    int64_t count = args->crop.count;
    float crop_d = count == 3 ? sizes[0] : args->crop_d;
    float crop_h = count > 0 ? sizes[count - 2] : args->crop_h;
    float crop_w = count > 0 ? sizes[count - 1] : args->crop_w;
    HR_TRY(place_span(crop_d, args->crop_pos_z, args->rounding, depth, &window->depth));
    HR_TRY(place_span(crop_h, args->crop_pos_y, args->rounding, height, &window->height));
    return place_span(crop_w, args->crop_pos_x, args->rounding, width, &window->width);
}

hr_status hr_crop_region(const hr_crop_args *args, int32_t height, int32_t width,
                         hr_region *region) {
    hr_crop_window window;
    HR_TRY(hr_crop_place(args, 1, height, width, &window));
    if (window.height.extent > height || window.width.extent > width) {
        return hr_fail(HR_INVALID,
                       "a crop of %lld x %lld does not fit in an image of %d x %d (height x width)",
                       (long long)window.height.extent, (long long)window.width.extent, height,
                       width);
    }
    *region = (hr_region){(int32_t)window.height.start, (int32_t)window.width.start,
                          (int32_t)window.height.extent, (int32_t)window.width.extent};
    return HR_OK;
}

static bool overlap_axis(hr_crop_span span, int64_t limit, int32_t *start, int32_t *extent) {
    int64_t begin = HR_MAX(span.start, 0);
    int64_t end = HR_MIN(span.start + span.extent, limit);
    *start = (int32_t)begin;
    *extent = (int32_t)(end - begin);
    return begin < end && end <= INT32_MAX;
}

bool hr_crop_overlap(hr_crop_span rows, hr_crop_span columns, const int64_t *shape,
                     hr_region *region) {
    return overlap_axis(rows, shape[0], &region->y, &region->height) &&
           overlap_axis(columns, shape[1], &region->x, &region->width);
}
