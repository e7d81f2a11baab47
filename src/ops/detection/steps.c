/* The geometric steps of headrace.detection. Each takes the sizes of pictures, and gives the size
 * of the next one and a matrix for each of them. They touch neither pixels nor annotations. */
#include "ops/detection/plane.h"

#define MOSAIC_TILES 4
#define MAX_SHEAR 45

typedef struct step_args {
    hr_floats size;
    /* Of letterbox. */
    bool enlarge, center;
    /* Of flip. */
    bool horizontal, vertical;
    /* Of random_affine. */
    float degrees, translate, shear;
    hr_floats scale;
    /* Of mosaic. */
    float probability;
} step_args;

#define SETTING(name, type)                                                                        \
    HR_FIELD(step_args, name, type), .flags = HR_ARG_REQUIRED | HR_ARG_PER_SAMPLE

static const hr_arg_info size_rows[] = {
    {SETTING(size, HR_ARG_FLOATS), .help = "A height and a width, or one number for both."},
    {0},
};

static hr_status infer(hr_inference *inference) {
    inference->outputs[0] = HR_FLOATS_SPEC;
    for (int i = 0; i < inference->input_count; i++) {
        inference->outputs[1 + i] = HR_MOTION_SPEC;
    }
    return HR_OK;
}

static hr_status give_step(hr_sample *sample, hr_size size, hr_motion motion) {
    HR_TRY(hr_give_floats(sample, 0, &size, sizeof size));
    return hr_give_motion(sample, 1, motion);
}

static float draw_between(hr_sample *sample, float low, float high) {
    return low + (high - low) * (float)hr_rng_unit(&sample->rng);
}

/* The largest size in whole pixels that keeps the proportions and lies within `room`. */
static hr_size fit(hr_size from, hr_size room, bool enlarge) {
    float scale = fminf(room.height / from.height, room.width / from.width);
    scale = enlarge ? scale : fminf(scale, 1);
    return (hr_size){fmaxf(rintf(from.height * scale), 1), fmaxf(rintf(from.width * scale), 1)};
}

static hr_motion stretch(hr_size from, hr_size to, hr_spot corner) {
    return (hr_motion){to.width / from.width, 0, corner.x, 0, to.height / from.height, corner.y};
}

static hr_spot centred(hr_size inner, hr_size outer) {
    return (hr_spot){floorf((outer.width - inner.width) / 2),
                     floorf((outer.height - inner.height) / 2)};
}

static const hr_arg_info letterbox_rows[] = {
    {SETTING(enlarge, HR_ARG_BOOL), .help = "Whether a small picture grows."},
    {SETTING(center, HR_ARG_BOOL), .help = "If false, the picture lies at the top left."},
    {0},
};

static hr_status run_letterbox(hr_sample *sample) {
    const step_args *args = sample->args;
    hr_size from;
    hr_size to;
    HR_TRY(hr_take_size(sample->inputs[0], &from));
    HR_TRY(hr_size_of(args->size, &to));
    hr_size fitted = fit(from, to, args->enlarge);
    hr_spot corner = args->center ? centred(fitted, to) : (hr_spot){0, 0};
    return give_step(sample, to, stretch(from, fitted, corner));
}

static const hr_arg_info flip_rows[] = {
    {SETTING(horizontal, HR_ARG_BOOL), .help = "Whether left and right change places."},
    {SETTING(vertical, HR_ARG_BOOL), .help = "Whether top and bottom change places."},
    {0},
};

static hr_status run_flip(hr_sample *sample) {
    const step_args *args = sample->args;
    hr_size size;
    HR_TRY(hr_take_size(sample->inputs[0], &size));
    hr_motion motion = {
        .xx = args->horizontal ? -1 : 1,
        .x_shift = args->horizontal ? size.width : 0,
        .yy = args->vertical ? -1 : 1,
        .y_shift = args->vertical ? size.height : 0,
    };
    return give_step(sample, size, motion);
}

static const hr_arg_info affine_rows[] = {
    {SETTING(degrees, HR_ARG_FLOAT), HR_RANGE(0, 360), .help = "The most to turn, either way."},
    {SETTING(translate, HR_ARG_FLOAT), HR_RANGE(0, 1),
     .help = "The most to shift, as a share of `size`."},
    {SETTING(scale, HR_ARG_FLOATS), .help = "The least and the greatest factor."},
    {SETTING(shear, HR_ARG_FLOAT), HR_RANGE(0, MAX_SHEAR), .help = "The most, in degrees."},
    {0},
};

static float draw_radians(hr_sample *sample, float degrees) {
    return draw_between(sample, -degrees, degrees) * (float)(M_PI / 180);
}

/* It draws as often whatever the settings are, so that a change of one leaves the others alone. */
static hr_motion draw_distortion(hr_sample *sample, const step_args *args) {
    float scale = draw_between(sample, args->scale.values[0], args->scale.values[1]);
    float angle = draw_radians(sample, args->degrees);
    float cosine = scale * cosf(angle);
    float sine = scale * sinf(angle);
    hr_motion turn = {cosine, sine, 0, -sine, cosine, 0};
    hr_motion shear = {.xx = 1, .yy = 1};
    shear.xy = tanf(draw_radians(sample, args->shear));
    shear.yx = tanf(draw_radians(sample, args->shear));
    return hr_motion_chain(&turn, &shear);
}

static hr_status run_affine(hr_sample *sample) {
    const step_args *args = sample->args;
    const float *scale = args->scale.values;
    if (args->scale.count != 2 || !(scale[0] > 0 && scale[0] <= scale[1] && isfinite(scale[1]))) {
        return hr_fail(HR_INVALID, "`scale` needs two factors above 0, the smaller first");
    }
    hr_size from;
    hr_size to;
    HR_TRY(hr_take_size(sample->inputs[0], &from));
    HR_TRY(hr_size_of(args->size, &to));
    hr_motion motion = draw_distortion(sample, args);
    hr_spot centre = hr_motion_apply(&motion, (hr_spot){from.width / 2, from.height / 2});
    float most = args->translate;
    motion.x_shift = to.width * (0.5F + draw_between(sample, -most, most)) - centre.x;
    motion.y_shift = to.height * (0.5F + draw_between(sample, -most, most)) - centre.y;
    return give_step(sample, to, motion);
}

static const hr_arg_info mosaic_rows[] = {
    {SETTING(probability, HR_ARG_FLOAT), HR_RANGE(0, 1),
     .help = "Otherwise, the first picture lies alone in the middle."},
    {0},
};

/* The tiles go in reading order around the point where they meet. */
static hr_spot corner_of_tile(int tile, hr_size size, hr_spot meeting) {
    return (hr_spot){meeting.x - (tile % 2 == 0 ? size.width : 0),
                     meeting.y - (tile / 2 == 0 ? size.height : 0)};
}

static hr_status run_mosaic(hr_sample *sample) {
    const step_args *args = sample->args;
    hr_size room;
    HR_TRY(hr_size_of(args->size, &room));
    hr_size whole = {2 * room.height, 2 * room.width};
    bool is_mosaic = hr_rng_unit(&sample->rng) < args->probability;
    hr_spot meeting;
    meeting.x = floorf(room.width * draw_between(sample, 0.5F, 1.5F));
    meeting.y = floorf(room.height * draw_between(sample, 0.5F, 1.5F));
    hr_spot out_of_sight = {2 * whole.width, 2 * whole.height};
    for (int tile = 0; tile < MOSAIC_TILES; tile++) {
        hr_size from;
        HR_TRY(hr_take_size(sample->inputs[tile], &from));
        hr_size fitted = fit(from, room, true);
        hr_spot alone = tile == 0 ? centred(fitted, whole) : out_of_sight;
        hr_spot corner = is_mosaic ? corner_of_tile(tile, fitted, meeting) : alone;
        HR_TRY(hr_give_motion(sample, 1 + tile, stretch(from, fitted, corner)));
    }
    return hr_give_floats(sample, 0, &whole, sizeof whole);
}

#define STEP_INFO(pictures, more_flags)                                                            \
    .min_inputs = (pictures), .max_inputs = (pictures), .outputs = 1 + (pictures),                 \
    .flags = HR_OP_INTERNAL | (more_flags)
#define STEP_MEMBERS(function) .args_size = sizeof(step_args), .infer = infer, .run = (function)

HR_OPERATOR(detection_letterbox) = {
    .info =
        {
            .name = "detection.letterbox",
            .help = "Fits a picture into `size`, keeping its proportions.",
            STEP_INFO(1, 0),
        },
    .arg_groups = {{size_rows, 0}, {letterbox_rows, 0}},
    STEP_MEMBERS(run_letterbox),
};

HR_OPERATOR(detection_flip) = {
    .info =
        {
            .name = "detection.flip",
            .help = "Mirrors a picture.",
            STEP_INFO(1, 0),
        },
    .arg_groups = {{flip_rows, 0}},
    STEP_MEMBERS(run_flip),
};

HR_OPERATOR(detection_random_affine) = {
    .info =
        {
            .name = "detection.random_affine",
            .help = "Scales, turns and shears a picture about its middle, and shifts that.",
            STEP_INFO(1, HR_OP_RANDOM),
        },
    .arg_groups = {{size_rows, 0}, {affine_rows, 0}},
    STEP_MEMBERS(run_affine),
};

HR_OPERATOR(detection_mosaic) = {
    .info =
        {
            .name = "detection.mosaic",
            .help = "Fits four pictures into `size` each, and lays them around a random point of "
                    "a picture twice as high and wide.",
            STEP_INFO(MOSAIC_TILES, HR_OP_RANDOM),
        },
    .arg_groups = {{size_rows, 0}, {mosaic_rows, 0}},
    STEP_MEMBERS(run_mosaic),
};
