#include "ops/resize/sizing.h"

/* In pixels. A narrower region is widened, so that scales stay finite. */
#define MIN_REGION 1e-3F

enum {
    MODE_DEFAULT,
    MODE_STRETCH,
    MODE_NOT_LARGER,
    MODE_NOT_SMALLER,
};

const hr_arg_info hr_sizing_rows[] = {
    {HR_FIELD(hr_sizing_args, size, HR_ARG_FLOATS), .flags = HR_ARG_PER_SAMPLE,
     .help = "The output's (depth,) height and width, or one number for all. A zero leaves that "
             "extent to `mode`, and a negative number flips its axis."},
    {HR_FIELD(hr_sizing_args, resize_x, HR_ARG_FLOAT), HR_DEFAULT(0), .flags = HR_ARG_PER_SAMPLE,
     .help = "The output's width, as in `size`."},
    {HR_FIELD(hr_sizing_args, resize_y, HR_ARG_FLOAT), HR_DEFAULT(0), .flags = HR_ARG_PER_SAMPLE,
     .help = "The output's height, as in `size`."},
    {HR_FIELD(hr_sizing_args, resize_z, HR_ARG_FLOAT), HR_DEFAULT(0), .flags = HR_ARG_PER_SAMPLE,
     .help = "The depth of an output volume, as in `size`."},
    {HR_FIELD(hr_sizing_args, resize_shorter, HR_ARG_FLOAT), HR_DEFAULT(0),
     .flags = HR_ARG_PER_SAMPLE, .help = "The output's shortest side. The aspect ratio is kept."},
    {HR_FIELD(hr_sizing_args, resize_longer, HR_ARG_FLOAT), HR_DEFAULT(0),
     .flags = HR_ARG_PER_SAMPLE, .help = "The output's longest side. The aspect ratio is kept."},
    {HR_FIELD(hr_sizing_args, mode, HR_ARG_CHOICE),
     HR_CHOICES("default", "stretch", "not_larger", "not_smaller"),
     .help = "How the size is read. With \"default\", an extent that is not given takes the mean "
             "scale of the others; with \"stretch\", it stays as it is. \"not_larger\" and "
             "\"not_smaller\" keep the aspect ratio, and take the size as a bound."},
    {HR_FIELD(hr_sizing_args, max_size, HR_ARG_FLOATS),
     .help = "An upper bound on each extent, or one for all. Where the mode keeps the aspect "
             "ratio, the other extents shrink too."},
    {HR_FIELD(hr_sizing_args, roi_start, HR_ARG_FLOATS), .flags = HR_ARG_PER_SAMPLE,
     .help = "The first corner of the region to resize, in the order of `size`. Outside the "
             "input, its edge pixels repeat."},
    {HR_FIELD(hr_sizing_args, roi_end, HR_ARG_FLOATS), .flags = HR_ARG_PER_SAMPLE,
     .help = "The opposite corner of the region. An end before its start flips that axis."},
    {HR_FIELD(hr_sizing_args, roi_relative, HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "Reads the region's corners as fractions of the input, not as pixels."},
    {HR_FIELD(hr_sizing_args, subpixel_scale, HR_ARG_BOOL), HR_DEFAULT(true),
     .help = "Keeps the exact scale where an extent is rounded, by growing or trimming the region "
             "to match."},
    {0},
};

hr_status hr_sizing_setup(const hr_setup *setup, hr_sizing *sizing) {
    *sizing = (hr_sizing){
        .has_size = hr_setup_given(setup, "size"),
        .has_shorter = hr_setup_given(setup, "resize_shorter"),
        .has_longer = hr_setup_given(setup, "resize_longer"),
    };
    bool has_extents = hr_setup_given(setup, "resize_x") || hr_setup_given(setup, "resize_y") ||
                       hr_setup_given(setup, "resize_z");
    if (sizing->has_size + sizing->has_shorter + sizing->has_longer + has_extents != 1) {
        return hr_fail(HR_INVALID,
                       "give the size in exactly one way: `size`, `resize_shorter`, "
                       "`resize_longer`, or any of `resize_x`, `resize_y` and `resize_z`");
    }
    if ((sizing->has_shorter || sizing->has_longer) && hr_setup_given(setup, "mode")) {
        return hr_fail(HR_INVALID, "`mode` cannot go with `resize_shorter` or `resize_longer`");
    }
    return hr_sizing_setup_region(setup, sizing);
}

hr_status hr_sizing_setup_region(const hr_setup *setup, hr_sizing *sizing) {
    sizing->has_roi = hr_setup_given(setup, "roi_start");
    if (sizing->has_roi != hr_setup_given(setup, "roi_end")) {
        return hr_fail(HR_INVALID, "`roi_start` and `roi_end` must be given together");
    }
    return HR_OK;
}

bool hr_sizing_is_bound(const hr_sizing_args *args) {
    return args->mode == MODE_NOT_LARGER || args->mode == MODE_NOT_SMALLER;
}

/* One axis on its way to a mapping. */
typedef struct axis_request {
    float start, end; /* start <= end */
    float size;       /* zero if open, and negative to flip */
    float limit;      /* none, unless positive */
    float alignment;
} axis_request;

static hr_status check_length(const char *name, hr_floats list, int axes) {
    if (list.count != 1 && list.count != axes) {
        return hr_fail(HR_INVALID, "`%s` needs 1 or %d numbers for this input, but has %lld", name,
                       axes, (long long)list.count);
    }
    return HR_OK;
}

static hr_status check_constant(const char *name, hr_floats list, int axes) {
    return list.count == 0 ? HR_OK : check_length(name, list, axes);
}

hr_status hr_sizing_check(const hr_sizing_args *args, int axes) {
    HR_TRY(check_constant("size", args->size, axes));
    HR_TRY(check_constant("max_size", args->max_size, axes));
    HR_TRY(check_constant("roi_start", args->roi_start, axes));
    return check_constant("roi_end", args->roi_end, axes);
}

static hr_status read_list(const char *name, hr_floats list, int axes, float *values) {
    HR_TRY(check_length(name, list, axes));
    for (int axis = 0; axis < axes; axis++) {
        values[axis] = list.values[list.count == 1 ? 0 : axis];
    }
    return HR_OK;
}

static hr_status read_sizes(const hr_sizing *sizing, const hr_sizing_args *args, int axes,
                            float *sizes) {
    const float separate[HR_RESAMPLED_AXES] = {args->resize_z, args->resize_y, args->resize_x};
    hr_floats list = args->size;
    if (sizing->has_shorter) {
        list = (hr_floats){&args->resize_shorter, 1};
    } else if (sizing->has_longer) {
        list = (hr_floats){&args->resize_longer, 1};
    } else if (!sizing->has_size) {
        list = (hr_floats){separate + HR_RESAMPLED_AXES - axes, axes};
    }
    return read_list("size", list, axes, sizes);
}

static void set_region(axis_request *request, double start, double end) {
    if (fabs(end - start) < MIN_REGION) {
        double margin = copysign(MIN_REGION / 2, end - start);
        start -= margin;
        end += margin;
    }
    request->start = (float)HR_MIN(start, end);
    request->end = (float)HR_MAX(start, end);
    if (end < start) {
        request->size = -request->size;
    }
}

static hr_status read_regions(const hr_sizing_args *args, int axes, const int32_t *extents,
                              axis_request *requests) {
    float starts[HR_MAX_DIMS];
    float ends[HR_MAX_DIMS];
    HR_TRY(read_list("roi_start", args->roi_start, axes, starts));
    HR_TRY(read_list("roi_end", args->roi_end, axes, ends));
    for (int axis = 0; axis < axes; axis++) {
        if (!isfinite(starts[axis]) || !isfinite(ends[axis])) {
            return hr_fail(HR_INVALID, "`roi_start` and `roi_end` must be finite");
        }
        double unit = args->roi_relative ? extents[axis] : 1;
        if (extents[axis] > 0) {
            set_region(&requests[axis], starts[axis] * unit, ends[axis] * unit);
        }
    }
    return HR_OK;
}

static float length_of(const axis_request *request) {
    return request->end - request->start;
}

static bool is_given(const axis_request *request) {
    return request->size != 0 && length_of(request) != 0;
}

static double scale_of(const axis_request *request) {
    return fabsf(request->size / length_of(request));
}

/* For the modes that take given extents as they are. */
static void fill_open_sizes(axis_request *requests, int axes, int mode) {
    double product = 1;
    int given = 0;
    for (int axis = 0; axis < axes; axis++) {
        if (is_given(&requests[axis])) {
            product *= scale_of(&requests[axis]);
            given++;
        }
    }
    double mean = given > 1 ? pow(product, 1.0 / given) : product;
    for (int axis = 0; axis < axes; axis++) {
        axis_request *request = &requests[axis];
        if (!is_given(request)) {
            request->size = (float)(length_of(request) * (mode == MODE_STRETCH ? 1 : mean));
        }
        if (request->limit > 0 && fabsf(request->size) > request->limit) {
            request->size = copysignf(request->limit, request->size);
        }
    }
}

/* For the modes that keep the aspect ratio. */
static void share_one_scale(axis_request *requests, int axes, int mode) {
    double scale = mode == MODE_NOT_SMALLER ? 0 : INFINITY;
    for (int axis = 0; axis < axes; axis++) {
        if (is_given(&requests[axis])) {
            double own = scale_of(&requests[axis]);
            scale = mode == MODE_NOT_SMALLER ? HR_MAX(scale, own) : HR_MIN(scale, own);
        }
    }
    for (int axis = 0; axis < axes; axis++) {
        if (requests[axis].limit > 0) {
            scale = fmin(scale, (double)requests[axis].limit / length_of(&requests[axis]));
        }
    }
    for (int axis = 0; axis < axes; axis++) {
        axis_request *request = &requests[axis];
        if (!is_given(request) || scale_of(request) != scale) {
            request->size = (float)copysign(length_of(request) * scale, request->size);
        }
    }
}

static void settle_sizes(axis_request *requests, int axes, int mode) {
    bool any_given = false;
    for (int axis = 0; axis < axes; axis++) {
        any_given = any_given || is_given(&requests[axis]);
    }
    if (!any_given) {
        for (int axis = 0; axis < axes; axis++) {
            requests[axis].size = length_of(&requests[axis]);
        }
    } else if (mode == MODE_DEFAULT || mode == MODE_STRETCH) {
        fill_open_sizes(requests, axes, mode);
    } else {
        share_one_scale(requests, axes, mode);
    }
}

/* Scales both sides so that one of them has this size, and drops the other's fraction. */
static void fix_side(double sides[2], int fixed, double size) {
    sides[!fixed] = floor(size * sides[!fixed] / sides[fixed]);
    sides[fixed] = size;
}

/* A bound is applied to sides that have already been truncated. */
static void settle_as_torchvision(axis_request requests[2], bool has_shorter) {
    double sides[2] = {length_of(&requests[0]), length_of(&requests[1])};
    int longer = sides[1] > sides[0];
    fix_side(sides, has_shorter ? !longer : longer, roundf(fabsf(requests[0].size)));
    for (int turn = 0; turn < 2; turn++) {
        int axis = turn == 0 ? longer : !longer;
        if (requests[axis].limit > 0 && sides[axis] > requests[axis].limit) {
            fix_side(sides, axis, floorf(requests[axis].limit));
        }
    }
    for (int axis = 0; axis < 2; axis++) {
        requests[axis].size = copysignf((float)sides[axis], requests[axis].size);
    }
}

static int32_t whole_size(float size, hr_size_rounding rounding) {
    if (rounding == HR_SIZE_ROUND) {
        return (int32_t)roundf(size);
    }
    return (int32_t)(rounding == HR_SIZE_CEIL ? ceilf(size) : size);
}

static hr_status map_axis(const axis_request *request, int32_t extent, hr_size_rounding rounding,
                          bool subpixel_scale, hr_mapping *mapping) {
    float exact = fabsf(request->size);
    if (!(exact <= HR_FILTER_MAX_EXTENT)) {
        return hr_fail(HR_INVALID, "an output extent of %g is too large: the limit is %d", exact,
                       HR_FILTER_MAX_EXTENT);
    }
    bool flip = request->size < 0;
    *mapping = (hr_mapping){
        .input_size = extent,
        .output_size = extent == 0 ? 0 : HR_MAX(1, whole_size(exact, rounding)),
        .start = flip ? request->end : request->start,
        .end = flip ? request->start : request->end,
    };
    if (subpixel_scale && exact != 0 && (float)mapping->output_size != exact) {
        double growth = (double)mapping->output_size / exact;
        double share = request->alignment;
        double pivot = (1 - share) * mapping->start + share * mapping->end;
        mapping->start = (float)(pivot + (mapping->start - pivot) * growth);
        mapping->end = (float)(pivot + (mapping->end - pivot) * growth);
    }
    return HR_OK;
}

static int mode_of(const hr_sizing *sizing, const hr_sizing_args *args) {
    if (sizing->has_shorter) {
        return MODE_NOT_SMALLER;
    }
    return sizing->has_longer ? MODE_NOT_LARGER : args->mode;
}

hr_status hr_sizing_plan(const hr_sizing *sizing, const hr_sizing_args *args, int axes,
                         const int32_t *extents, hr_mapping *mappings) {
    static const float centre = 0.5F;
    float sizes[HR_MAX_DIMS];
    float limits[HR_MAX_DIMS] = {0};
    float alignments[HR_MAX_DIMS];
    HR_TRY(read_sizes(sizing, args, axes, sizes));
    if (args->max_size.count > 0) {
        HR_TRY(read_list("max_size", args->max_size, axes, limits));
    }
    hr_floats alignment = args->alignment.count > 0 ? args->alignment : (hr_floats){&centre, 1};
    HR_TRY(read_list("alignment", alignment, axes, alignments));
    axis_request requests[HR_MAX_DIMS] = {0};
    for (int axis = 0; axis < axes; axis++) {
        requests[axis] =
            (axis_request){0, (float)extents[axis], sizes[axis], limits[axis], alignments[axis]};
    }
    if (sizing->has_roi) {
        HR_TRY(read_regions(args, axes, extents, requests));
    }
    bool by_one_side = sizing->has_shorter || sizing->has_longer;
    if (sizing->as_torchvision && by_one_side && is_given(&requests[0]) && is_given(&requests[1])) {
        settle_as_torchvision(requests, sizing->has_shorter);
    } else {
        settle_sizes(requests, axes, mode_of(sizing, args));
    }
    bool subpixel_scale = args->subpixel_scale && !sizing->as_torchvision;
    for (int axis = 0; axis < axes; axis++) {
        HR_TRY(map_axis(&requests[axis], extents[axis], args->rounding, subpixel_scale,
                        &mappings[axis]));
    }
    return HR_OK;
}
