/* RandomErasing, torchvision's and timm's. */
#include <float.h>

#include "ops/tensor/mover.h"
#include "ops/torchvision/draws.h"
#include "ops/torchvision/patches.h"

#define MAX_BOXES 64

typedef enum filling {
    FILL_VALUE,
    FILL_RANDOM_COLOR,
    FILL_NOISE,
} filling;

typedef struct erase_args {
    float probability;
    hr_floats scale, ratio, value;
    int64_t min_count, max_count;
    int filling;
} erase_args;

typedef struct erase_plan {
    hr_patch_job *patches;
    int count;
} erase_plan;

static const hr_arg_info erase_rows[] = {
    {HR_FIELD(erase_args, probability, HR_ARG_FLOAT), HR_DEFAULT(1), HR_RANGE(0, 1),
     .help = "How often an image has anything erased."},
    {HR_FIELD(erase_args, scale, HR_ARG_FLOATS), .flags = HR_ARG_REQUIRED, HR_RANGE(0, FLT_MAX),
     .help = "The least and greatest share of the image that the boxes cover together."},
    {HR_FIELD(erase_args, ratio, HR_ARG_FLOATS), .flags = HR_ARG_REQUIRED,
     HR_RANGE(FLT_MIN, FLT_MAX), .help = "The least and greatest height over width."},
    {HR_FIELD(erase_args, min_count, HR_ARG_INT), HR_DEFAULT(1), HR_RANGE(0, MAX_BOXES),
     .help = "The fewest boxes."},
    {HR_FIELD(erase_args, max_count, HR_ARG_INT), HR_DEFAULT(1), HR_RANGE(1, MAX_BOXES),
     .help = "The most boxes."},
    {HR_FIELD(erase_args, filling, HR_ARG_CHOICE), HR_CHOICES("value", "random_color", "noise"),
     .help = "What a box holds. Random values are standard normal."},
    {HR_FIELD(erase_args, value, HR_ARG_FLOATS), HR_DEFAULT(0),
     .help = "One number, or one for each channel."},
    {0},
};

static hr_status setup(const hr_setup *context) {
    const erase_args *args = context->args;
    if (args->min_count > args->max_count) {
        return hr_fail(HR_INVALID, "`min_count` exceeds `max_count`");
    }
    return hr_check_box_ranges(args->scale, args->ratio);
}

/* It is empty if none fits. */
static hr_region draw_box(const erase_args *args, hr_rng *rng, const hr_patch_job *image,
                          int count) {
    double area = (double)image->height * image->width / count;
    for (int attempt = 0; attempt < HR_BOX_ATTEMPTS; attempt++) {
        hr_box_sides sides = hr_draw_sides(rng, area, args->scale, args->ratio);
        if (sides.numerator < image->height && sides.denominator < image->width) {
            return hr_draw_place(rng, (int32_t)sides.numerator, (int32_t)sides.denominator,
                                 image->height, image->width);
        }
    }
    return (hr_region){0};
}

static void draw_filling(const erase_args *args, hr_rng *rng, hr_patch_job *patch) {
    patch->kind = args->filling == FILL_NOISE ? HR_PATCH_NOISE : HR_PATCH_COLOR;
    patch->noise_key = hr_rng_u64(rng);
    for (int channel = 0; channel < patch->channels; channel++) {
        patch->color[channel] = args->filling == FILL_RANDOM_COLOR
                                    ? (float)hr_rng_normal(rng)
                                    : args->value.values[args->value.count > 1 ? channel : 0];
    }
}

static hr_status plan(hr_sample *sample) {
    const erase_args *args = sample->args;
    erase_plan *planned = sample->plan;
    hr_patch_job blank;
    HR_TRY(hr_patches_start(sample, &blank));
    if (args->value.count != 1 && args->value.count != blank.channels) {
        return hr_fail(HR_INVALID, "`value` needs one number, or one for each of %d channels",
                       blank.channels);
    }
    if (hr_rng_unit(&sample->rng) >= args->probability) {
        return HR_OK;
    }
    planned->patches = hr_sample_keep(sample, args->max_count * sizeof blank);
    if (!planned->patches) {
        return HR_NO_MEMORY;
    }
    planned->count =
        (int)args->min_count + hr_draw_up_to(&sample->rng, args->max_count - args->min_count);
    for (int i = 0; i < planned->count; i++) {
        planned->patches[i] = blank;
        planned->patches[i].box = draw_box(args, &sample->rng, &blank, planned->count);
        draw_filling(args, &sample->rng, &planned->patches[i]);
    }
    return HR_OK;
}

static hr_status run(hr_sample *sample) {
    const erase_plan *planned = sample->plan;
    HR_TRY(hr_moves_run(sample, hr_move_whole_input));
    for (int i = 0; i < planned->count; i++) {
        hr_patches_paint(planned->patches[i], sample->outputs[0]);
    }
    return HR_OK;
}

/* An image's boxes may overlap, so each goes in a launch of its own. */
static hr_status launch(hr_launch *batch) {
    const erase_args *args = batch->args;
    const erase_plan *plans = batch->plans;
    HR_TRY(hr_moves_launch(batch, 0, hr_move_whole_input));
    for (int number = 0; number < args->max_count; number++) {
        hr_job_list jobs = hr_job_list_of(batch->queue, sizeof(hr_patch_job), batch->count);
        for (int i = 0; i < batch->count; i++) {
            if (number < plans[i].count) {
                HR_TRY(hr_patches_add(&jobs, plans[i].patches[number], &batch->outputs[0][i]));
            }
        }
        hr_patches_launch(&jobs);
    }
    return HR_OK;
}

HR_OPERATOR(torchvision_erase) = {
    .info =
        {
            .name = "_torchvision.erase",
            .help = "Overwrites random boxes of a CHW image.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
            .flags = HR_OP_RANDOM | HR_OP_INTERNAL,
        },
    .arg_groups = {{erase_rows, 0}},
    .args_size = sizeof(erase_args),
    .plan_size = sizeof(erase_plan),
    .setup = setup,
    .infer = hr_patches_infer,
    .plan = plan,
    .run = run,
    .launch = launch,
};
