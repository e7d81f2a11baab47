#include <float.h>

#include "ops/warp/warper.h"

/* In pixels. With it, a position on the grid fits an integer. */
#define MAX_SHIFT (1 << 30)

typedef struct grid_args {
    int64_t tile;
    float ratio, angle, shift_x, shift_y;
} grid_args;

static const hr_arg_info grid_rows[] = {
    {HR_FIELD(grid_args, tile, HR_ARG_INT), HR_DEFAULT(100), HR_RANGE(1, INT32_MAX),
     .flags = HR_ARG_PER_SAMPLE, .help = "The grid's period in pixels: a square and a gap."},
    {HR_FIELD(grid_args, ratio, HR_ARG_FLOAT), HR_DEFAULT(0.5), .flags = HR_ARG_PER_SAMPLE,
     .help = "A square's side, as a fraction of `tile`."},
    {HR_FIELD(grid_args, angle, HR_ARG_FLOAT), HR_DEFAULT(0), HR_RANGE(-FLT_MAX, FLT_MAX),
     .flags = HR_ARG_PER_SAMPLE,
     .help = "How far the grid is turned about the first pixel, in radians."},
    {HR_FIELD(grid_args, shift_x, HR_ARG_FLOAT), HR_DEFAULT(0), HR_RANGE(-MAX_SHIFT, MAX_SHIFT),
     .flags = HR_ARG_PER_SAMPLE, .help = "How far the grid is moved along its rows, in pixels."},
    {HR_FIELD(grid_args, shift_y, HR_ARG_FLOAT), HR_DEFAULT(0), HR_RANGE(-MAX_SHIFT, MAX_SHIFT),
     .flags = HR_ARG_PER_SAMPLE, .help = "How far the grid is moved along its columns, in pixels."},
    {0},
};

static hr_status infer(hr_inference *inference) {
    HR_TRY(hr_warper_infer(inference, HR_NO_TYPE, HR_INTERP_NN, false));
    inference->outputs[0] = inference->inputs[0]; /* as in DALI, no layout is made up */
    return HR_OK;
}

static hr_status plan(hr_sample *sample) {
    const grid_args *args = sample->args;
    HR_TRY(hr_warper_start(sample, (hr_warp_sampling){.interp = HR_INTERP_NN, .fills = true}));
    hr_map_grid grid = {
        .cosine = (float)(cos((double)args->angle) / (double)args->tile),
        .sine = (float)(sin((double)args->angle) / (double)args->tile),
        .shift_x = args->shift_x / (float)args->tile,
        .shift_y = args->shift_y / (float)args->tile,
        .side = args->ratio,
    };
    ((hr_warp_plan *)sample->plan)->warp.map = (hr_map){.kind = HR_MAP_GRID, .grid = grid};
    return hr_warper_finish(sample);
}

HR_OPERATOR(grid_mask) = {
    .info =
        {
            .name = "grid_mask",
            .help = "Sets a regular grid of squares in an image to zero.\n\n"
                    "This is the GridMask augmentation of arXiv:2001.04086.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
        },
    .arg_groups = {{grid_rows, 0}},
    .args_size = sizeof(grid_args),
    .plan_size = sizeof(hr_warp_plan),
    .infer = infer,
    .plan = plan,
    .run = hr_warper_run,
    .launch = hr_warper_launch,
};
