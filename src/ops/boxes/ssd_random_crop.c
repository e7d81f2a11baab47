#include <math.h>

#include "ops/boxes/crop_search.h"

enum {
    IMAGE,
    BOXES,
    LABELS,
    OPERAND_COUNT
};

typedef struct ssd_args {
    int64_t num_attempts;
} ssd_args;

static const hr_arg_info ssd_rows[] = {
    {HR_FIELD(ssd_args, num_attempts, HR_ARG_INT), HR_DEFAULT(1), HR_RANGE(1, INT32_MAX),
     .help = "How many windows to try before another threshold is drawn."},
    {0},
};

static hr_status infer(hr_inference *inference) {
    const hr_spec *image = &inference->inputs[IMAGE];
    if (image->ndim != 3 || (image->layout[0] && strcmp(image->layout, "HWC") != 0)) {
        return hr_fail(HR_INVALID, "needs an HWC image, not %s", hr_format_spec(image).text);
    }
    memcpy(inference->outputs, inference->inputs, OPERAND_COUNT * sizeof(hr_spec));
    return hr_boxes_check_specs(inference, BOXES);
}

static int64_t pixel_at(float share, int64_t extent) {
    return HR_MIN(llround((double)share * (double)extent), extent);
}

static hr_status crop_image(hr_sample *sample, const hr_box *window) {
    const hr_tensor *in = sample->inputs[IMAGE];
    hr_tensor *out = sample->outputs[IMAGE];
    int64_t left = pixel_at(window->low[0], in->shape[1]);
    int64_t top = pixel_at(window->low[1], in->shape[0]);
    int64_t width = pixel_at(window->high[0], in->shape[1]) - left;
    int64_t height = pixel_at(window->high[1], in->shape[0]) - top;
    out->shape[2] = in->shape[2];
    HR_TRY(hr_sample_allocate_rows(sample, IMAGE, height, width));
    size_t pixel_size = in->shape[2] * hr_dtype_size(in->spec.dtype);
    for (int64_t y = 0; y < height; y++) {
        memcpy((char *)out->data + y * width * pixel_size,
               (const char *)in->data + ((top + y) * in->shape[1] + left) * pixel_size,
               width * pixel_size);
    }
    return HR_OK;
}

static hr_status run(hr_sample *sample) {
    static const float scaling[] = {0.3F, 1};
    static const float aspect_ratio[] = {0.5F, 2};
    static const float thresholds[] = {0, 0.1F, 0.3F, 0.5F, 0.7F, 0.9F};
    const hr_crop_rules rules = {
        .axes = 2,
        .image = {1, 1, 1},
        .scaling = {scaling, HR_COUNT(scaling)},
        .aspect_ratio = {aspect_ratio, HR_COUNT(aspect_ratio)},
        .thresholds = {thresholds, HR_COUNT(thresholds)},
        .measure = HR_INTERSECTION_OVER_UNION,
        .needs_all_boxes = true,
        .allows_no_crop = true,
        .retries_empty_windows = true,
        .attempts = ((const ssd_args *)sample->args)->num_attempts,
        .total_attempts = -1,
        .least_share = -1,
    };
    hr_box_layout layout;
    hr_box_list list;
    hr_box_window window;
    HR_TRY(hr_box_layout_parse("xyXY", &layout));
    HR_TRY(hr_boxes_read(sample, BOXES, &layout, &list));
    HR_TRY(hr_crop_search(&rules, &sample->rng, &list, &window));
    HR_TRY(crop_image(sample, &window.box));
    return hr_boxes_write(sample, BOXES, BOXES, &layout, &list);
}

HR_OPERATOR(ssd_random_crop) = {
    .info =
        {
            .name = "ssd_random_crop",
            .help = "Crops an image with its boxes and labels, as in SSD's training.\n\n"
                    "Boxes are left, top, right and bottom, from 0 to 1. random_bbox_crop with "
                    "slice does the same, and has settings.",
            .min_inputs = OPERAND_COUNT,
            .max_inputs = OPERAND_COUNT,
            .outputs = OPERAND_COUNT,
            .flags = HR_OP_RANDOM,
        },
    .arg_groups = {{ssd_rows, 0}},
    .args_size = sizeof(ssd_args),
    .infer = infer,
    .run = run,
};
