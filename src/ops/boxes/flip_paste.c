/* Flipping and pasting are affine maps of a box's four numbers. */
#include <float.h>

#include "ops/coordinates/mapper.h"

#define BOX_NUMBERS 4
#define FAR_SIDE 2 /* from an axis's first number to its second */

typedef struct box_args {
    bool ltrb;
    int64_t horizontal, vertical;
    float ratio, paste_x, paste_y;
} box_args;

#define LTRB_ROW                                                                                   \
    HR_FIELD(box_args, ltrb, HR_ARG_BOOL), HR_DEFAULT(false),                                      \
        .help = "Boxes are left, top, right and bottom, rather than x, y, width and height."

static const hr_arg_info flip_rows[] = {
    {LTRB_ROW},
    {HR_FIELD(box_args, horizontal, HR_ARG_INT), HR_DEFAULT(1), .flags = HR_ARG_PER_SAMPLE,
     .help = "Swap left and right, unless this is 0."},
    {HR_FIELD(box_args, vertical, HR_ARG_INT), HR_DEFAULT(0), .flags = HR_ARG_PER_SAMPLE,
     .help = "Swap top and bottom, unless this is 0."},
    {0},
};

static const hr_arg_info paste_rows[] = {
    {LTRB_ROW},
    {HR_FIELD(box_args, ratio, HR_ARG_FLOAT), HR_RANGE(1, FLT_MAX),
     .flags = HR_ARG_REQUIRED | HR_ARG_PER_SAMPLE,
     .help = "How many times wider and higher the canvas is than the image."},
    {HR_FIELD(box_args, paste_x, HR_ARG_FLOAT), HR_DEFAULT(0.5), HR_RANGE(0, 1),
     .flags = HR_ARG_PER_SAMPLE,
     .help = "The image's place, from 0 at the left to 1 at the right."},
    {HR_FIELD(box_args, paste_y, HR_ARG_FLOAT), HR_DEFAULT(0.5), HR_RANGE(0, 1),
     .flags = HR_ARG_PER_SAMPLE,
     .help = "The image's place, from 0 at the top to 1 at the bottom."},
    {0},
};

static hr_status check_shape(const hr_tensor *in) {
    int64_t last = in->shape[in->spec.ndim - 1];
    if (in->spec.ndim == 1 ? last % BOX_NUMBERS != 0 : last != BOX_NUMBERS) {
        return hr_fail(HR_INVALID, "a box needs %d numbers, but the input's shape is %s",
                       BOX_NUMBERS, hr_format_shape(in->shape, in->spec.ndim).text);
    }
    return HR_OK;
}

static void flip_axis(hr_point_map *map, int near, bool ltrb) {
    int far = near + FAR_SIDE;
    map->matrix[near][near] = ltrb ? 0 : -1;
    map->matrix[near][far] = -1;
    map->offset[near] = 1;
    if (ltrb) {
        map->matrix[far][near] = -1;
        map->matrix[far][far] = 0;
        map->offset[far] = 1;
    }
}

static hr_status plan_flip(hr_sample *sample) {
    const box_args *args = sample->args;
    HR_TRY(check_shape(sample->inputs[0]));
    hr_point_map *map = hr_mapper_start(sample, BOX_NUMBERS);
    if (args->horizontal) {
        flip_axis(map, 0, args->ltrb);
    }
    if (args->vertical) {
        flip_axis(map, 1, args->ltrb);
    }
    return HR_OK;
}

static hr_status plan_paste(hr_sample *sample) {
    const box_args *args = sample->args;
    HR_TRY(check_shape(sample->inputs[0]));
    hr_point_map *map = hr_mapper_start(sample, BOX_NUMBERS);
    const float places[] = {args->paste_x, args->paste_y};
    float scale = 1 / args->ratio;
    for (int i = 0; i < BOX_NUMBERS; i++) {
        bool is_extent = i >= FAR_SIDE && !args->ltrb;
        map->matrix[i][i] = scale;
        map->offset[i] = is_extent ? 0 : places[i % FAR_SIDE] * (1 - scale);
    }
    return HR_OK;
}

HR_OPERATOR(bb_flip) = {
    .info =
        {
            .name = "bb_flip",
            .help = "Mirrors boxes as flip does their image. Coordinates run from 0 to 1.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
        },
    .arg_groups = {{flip_rows, 0}},
    .args_size = sizeof(box_args),
    .infer = hr_mapper_infer_floats,
    .plan = plan_flip,
    HR_MAPPER_METHODS,
};

HR_OPERATOR(bbox_paste) = {
    .info =
        {
            .name = "bbox_paste",
            .help = "Moves boxes as paste does their image. Coordinates run from 0 to 1.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
        },
    .arg_groups = {{paste_rows, 0}},
    .args_size = sizeof(box_args),
    .infer = hr_mapper_infer_floats,
    .plan = plan_paste,
    HR_MAPPER_METHODS,
};
