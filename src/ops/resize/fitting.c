/* Internal operators that choose the size of an image: its bucket's, or whole patches. */
#include <inttypes.h>
#include <math.h>

#include "kernels/resize/filter.h"
#include "operator/operator.h"

#define AXES 2
#define MAX_ASPECT_RATIO 200

typedef struct bucket_args {
    hr_ints sizes;
    bool random_crop, random_flip;
} bucket_args;

enum {
    RESIZED_SIZE,
    CROP_SIZE,
    CROP_POS_Y,
    CROP_POS_X,
    ORIGINAL_SIZE,
    CROP_OFFSET,
    FLIP,
    BUCKET_OUTPUTS,
};

static const hr_arg_info bucket_rows[] = {
    {HR_FIELD(bucket_args, sizes, HR_ARG_INTS), .flags = HR_ARG_REQUIRED,
     HR_RANGE(1, HR_FILTER_MAX_EXTENT), .help = "The height and width of each bucket in turn."},
    {HR_FIELD(bucket_args, random_crop, HR_ARG_BOOL), .help = "Otherwise, it is in the centre."},
    {HR_FIELD(bucket_args, random_flip, HR_ARG_BOOL), .help = "Mirrors half the images."},
    {0},
};

static hr_status check_images(const hr_spec *spec) {
    if (hr_spec_axis(spec, 'H') < 0 || hr_spec_axis(spec, 'W') < 0) {
        return hr_fail(HR_INVALID, "takes images, but got %s", hr_format_spec(spec).text);
    }
    return HR_OK;
}

static hr_status read_size(const hr_tensor *image, int64_t *size) {
    size[0] = image->shape[hr_spec_axis(&image->spec, 'H')];
    size[1] = image->shape[hr_spec_axis(&image->spec, 'W')];
    if (HR_MAX(size[0], size[1]) > MAX_ASPECT_RATIO * HR_MIN(size[0], size[1]) || size[0] == 0) {
        return hr_fail(HR_BAD_SAMPLE,
                       "it has %" PRId64 " x %" PRId64 " pixels, but one side may be at most %d "
                       "times the other",
                       size[0], size[1], MAX_ASPECT_RATIO);
    }
    return HR_OK;
}

static hr_status infer_bucket(hr_inference *inference) {
    hr_spec *outputs = inference->outputs;
    outputs[RESIZED_SIZE] = outputs[CROP_SIZE] = hr_spec_of(HR_FLOAT32, 1, "");
    outputs[CROP_POS_Y] = outputs[CROP_POS_X] = hr_spec_of(HR_FLOAT32, 0, "");
    outputs[ORIGINAL_SIZE] = outputs[CROP_OFFSET] = hr_spec_of(HR_INT64, 1, "");
    outputs[FLIP] = hr_spec_of(HR_BOOL, 0, "");
    return check_images(&inference->inputs[0]);
}

static hr_status plan_pairs(hr_sample *sample) {
    for (int i = 0; i < sample->output_count; i++) {
        sample->outputs[i]->shape[0] = sample->outputs[i]->spec.ndim > 0 ? AXES : 0;
    }
    return HR_OK;
}

static hr_status cover_bucket(hr_sample *sample) {
    const bucket_args *args = sample->args;
    hr_tensor *const *outputs = sample->outputs;
    int64_t bucket = sample->inputs[0]->origin.bucket;
    if (bucket >= args->sizes.count / AXES) {
        return hr_fail(HR_INVALID, "bucket %" PRId64 " has no size", bucket);
    }
    const int64_t *crop = args->sizes.values + bucket * AXES;
    int64_t *original = outputs[ORIGINAL_SIZE]->data;
    HR_TRY(read_size(sample->inputs[0], original));
    double scale =
        fmax((double)crop[0] / (double)original[0], (double)crop[1] / (double)original[1]);
    bool flips = args->random_flip && hr_rng_below(&sample->rng, 2) == 1;
    *(bool *)outputs[FLIP]->data = flips;
    for (int axis = 0; axis < AXES; axis++) {
        int64_t resized = llrint((double)original[axis] * scale);
        int64_t spare = resized - crop[axis];
        int64_t offset =
            args->random_crop ? (int64_t)hr_rng_below(&sample->rng, spare + 1) : spare / 2;
        /* The offset is in the mirrored image, but the crop is cut out first. */
        int64_t cut = flips && axis == 1 ? spare - offset : offset;
        ((float *)outputs[RESIZED_SIZE]->data)[axis] = (float)resized;
        ((float *)outputs[CROP_SIZE]->data)[axis] = (float)crop[axis];
        ((int64_t *)outputs[CROP_OFFSET]->data)[axis] = offset;
        *(float *)outputs[CROP_POS_Y + axis]->data = (float)cut / (float)HR_MAX(spare, 1);
    }
    return HR_OK;
}

HR_OPERATOR(fit_bucket) = {
    .info =
        {
            .name = "_fit_bucket",
            .help = "Gives the arguments that resize an image to cover its bucket's size and crop "
                    "it to that; then its own size, the crop's offset and whether it is mirrored.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = BUCKET_OUTPUTS,
            .flags = HR_OP_INTERNAL | HR_OP_RANDOM | HR_OP_SHAPE_INPUT,
        },
    .arg_groups = {{bucket_rows, 0}},
    .args_size = sizeof(bucket_args),
    .infer = infer_bucket,
    .plan = plan_pairs,
    .run = cover_bucket,
};

typedef struct budget_args {
    int64_t multiple, min_pixels, max_pixels;
} budget_args;

#define BUDGET_ROW(field, text)                                                                    \
    {HR_FIELD(budget_args, field, HR_ARG_INT), .flags = HR_ARG_REQUIRED,                           \
     HR_RANGE(1, HR_STORE_MAX_PIXELS), .help = (text)}

static const hr_arg_info budget_rows[] = {
    BUDGET_ROW(multiple, "What divides both sides."),
    BUDGET_ROW(min_pixels, "A smaller image is enlarged."),
    BUDGET_ROW(max_pixels, "A larger one is reduced."),
    {0},
};

static hr_status infer_budget(hr_inference *inference) {
    inference->outputs[0] = hr_spec_of(HR_FLOAT32, 1, "");
    return check_images(&inference->inputs[0]);
}

/* The order of the operations decides the rounding, and is that of Qwen2-VL's processor. */
static hr_status meet_budget(hr_sample *sample) {
    const budget_args *args = sample->args;
    int64_t size[AXES];
    HR_TRY(read_size(sample->inputs[0], size));
    double step = (double)args->multiple;
    double pixels = (double)(size[0] * size[1]);
    double nearest = rint((double)size[0] / step) * rint((double)size[1] / step) * step * step;
    for (int axis = 0; axis < AXES; axis++) {
        double side = (double)size[axis];
        double steps = rint(side / step);
        if (nearest > (double)args->max_pixels) {
            steps = fmax(1, floor(side / sqrt(pixels / (double)args->max_pixels) / step));
        } else if (nearest < (double)args->min_pixels) {
            steps = ceil(side * sqrt((double)args->min_pixels / pixels) / step);
        }
        ((float *)sample->outputs[0]->data)[axis] = (float)(steps * step);
    }
    return HR_OK;
}

HR_OPERATOR(fit_budget) = {
    .info =
        {
            .name = "_fit_budget",
            .help = "Gives the height and width nearest to an image's own that are multiples of a "
                    "number, within a budget of pixels.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
            .flags = HR_OP_INTERNAL | HR_OP_SHAPE_INPUT,
        },
    .arg_groups = {{budget_rows, 0}},
    .args_size = sizeof(budget_args),
    .infer = infer_budget,
    .plan = plan_pairs,
    .run = meet_budget,
};
