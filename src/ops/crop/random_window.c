#include "ops/crop/random_window.h"

#include <math.h>

#define MAX_ATTEMPTS 100000

const hr_arg_info hr_random_window_rows[] = {
    {HR_FIELD(hr_random_window_args, random_area, HR_ARG_FLOATS), HR_DEFAULT(0.08, 1.0),
     .help = "The least and greatest share of the image that the window covers. "
             "The share is drawn uniformly."},
    {HR_FIELD(hr_random_window_args, random_aspect_ratio, HR_ARG_FLOATS),
     HR_DEFAULT(3.0 / 4, 4.0 / 3),
     .help = "The least and greatest ratio of the window's width to its height. "
             "Its logarithm is drawn uniformly."},
    {HR_FIELD(hr_random_window_args, num_attempts, HR_ARG_INT), HR_DEFAULT(10),
     HR_RANGE(0, MAX_ATTEMPTS),
     .help = "How many windows to draw in search of one that fits. If none does, the largest "
             "allowed window is placed at random."},
    {0},
};

typedef struct range {
    float low, high;
} range;

/* In whole pixels, but wide enough for a draw that is far too large. */
typedef struct window_size {
    double height, width;
} window_size;

/* One number stands for both ends. */
static range range_of(hr_floats list) {
    return (range){list.values[0], list.values[list.count - 1]};
}

static hr_status check_range(const char *name, hr_floats list) {
    if (list.count < 1 || list.count > 2) {
        return hr_fail(HR_INVALID, "`%s` needs one or two numbers, but has %lld", name,
                       (long long)list.count);
    }
    range ends = range_of(list);
    if (ends.low < 0 || ends.low > ends.high || isinf(ends.high)) {
        return hr_fail(HR_INVALID, "`%s` needs finite ends with 0 <= low <= high, but is [%g, %g]",
                       name, ends.low, ends.high);
    }
    return HR_OK;
}

hr_status hr_random_window_check(const hr_random_window_args *args) {
    HR_TRY(check_range("random_area", args->random_area));
    HR_TRY(check_range("random_aspect_ratio", args->random_aspect_ratio));
    if (range_of(args->random_aspect_ratio).low == 0) {
        return hr_fail(HR_INVALID, "`random_aspect_ratio` must be above zero");
    }
    return HR_OK;
}

static double area_of(window_size size) {
    return size.height * size.width;
}

/* In single precision, as the limits are, so that a 4:3 window is within a limit of 4/3. */
static float ratio_of(window_size size) {
    return (float)size.width / (float)size.height;
}

static double draw_between(hr_rng *rng, double low, double high) {
    return low + hr_rng_unit(rng) * (high - low);
}

static window_size draw_size(hr_rng *rng, window_size image, range shares, range ratios) {
    double area = area_of(image) * draw_between(rng, shares.low, shares.high);
    double ratio = exp(draw_between(rng, log((double)ratios.low), log((double)ratios.high)));
    return (window_size){fmax(1, round(sqrt(area / ratio))), fmax(1, round(sqrt(area * ratio)))};
}

static bool fits(window_size size, window_size image, range ratios) {
    return size.height <= image.height && size.width <= image.width &&
           ratio_of(size) >= ratios.low && ratio_of(size) <= ratios.high;
}

static window_size largest_size(window_size image, range ratios) {
    window_size size = image;
    if (ratio_of(image) > ratios.high) {
        size.width = HR_CLAMP(floorf((float)image.height * ratios.high), 1, image.width);
    } else if (ratio_of(image) < ratios.low) {
        size.height = HR_CLAMP(floorf((float)image.width / ratios.low), 1, image.height);
    }
    return size;
}

static window_size choose_size(const hr_random_window_args *args, hr_rng *rng, window_size image) {
    range shares = range_of(args->random_area);
    range ratios = range_of(args->random_aspect_ratio);
    window_size largest = largest_size(image, ratios);
    if (area_of(largest) < shares.low * area_of(image)) {
        return largest;
    }
    for (int64_t attempt = 0; attempt < args->num_attempts; attempt++) {
        window_size size = draw_size(rng, image, shares, ratios);
        if (fits(size, image, ratios)) {
            return size;
        }
    }
    double shrink = sqrt(fmin(1, shares.high * area_of(image) / area_of(largest)));
    return (window_size){fmax(1, floor(largest.height * shrink)),
                         fmax(1, floor(largest.width * shrink))};
}

hr_region hr_random_window(const hr_random_window_args *args, hr_rng *rng, int32_t height,
                           int32_t width) {
    hr_region window = {0};
    if (height <= 0 || width <= 0) {
        return window;
    }
    window_size size = choose_size(args, rng, (window_size){height, width});
    window.height = (int32_t)size.height;
    window.width = (int32_t)size.width;
    window.y = (int32_t)hr_rng_below(rng, (uint64_t)(height - window.height) + 1);
    window.x = (int32_t)hr_rng_below(rng, (uint64_t)(width - window.width) + 1);
    return window;
}
