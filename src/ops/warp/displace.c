/* sphere, water and jitter, which move an image's pixels by a rule of their own. */
#include "ops/warp/warper.h"

typedef struct displace_args {
    hr_interp interp_type;
    float fill_value;
    int64_t mask;
    /* Of water. */
    float ampl_x, ampl_y, freq_x, freq_y, phase_x, phase_y;
    /* Of jitter. */
    int64_t nDegree;
} displace_args;

static const hr_arg_info mask_rows[] = {
    {HR_FIELD(displace_args, mask, HR_ARG_INT), HR_DEFAULT(1), .flags = HR_ARG_PER_SAMPLE,
     .help = "If 0, the image stays as it is."},
    {0},
};

static const hr_arg_info sampling_rows[] = {
    {HR_FIELD(displace_args, interp_type, HR_ARG_INTERP), HR_DEFAULT(HR_INTERP_NN),
     .help = "INTERP_NN, INTERP_LINEAR, INTERP_CUBIC or INTERP_LANCZOS3."},
    {HR_FIELD(displace_args, fill_value, HR_ARG_FLOAT), HR_DEFAULT(0),
     .help = "What lies outside the input."},
    {0},
};

static const hr_arg_info water_rows[] = {
    {HR_FIELD(displace_args, ampl_x, HR_ARG_FLOAT), HR_DEFAULT(10),
     .help = "How far rows sway sideways, in pixels."},
    {HR_FIELD(displace_args, ampl_y, HR_ARG_FLOAT), HR_DEFAULT(10),
     .help = "How far columns sway up and down, in pixels."},
    {HR_FIELD(displace_args, freq_x, HR_ARG_FLOAT), HR_DEFAULT(2 * M_PI / 128),
     .help = "The sideways wave's radians for each row."},
    {HR_FIELD(displace_args, freq_y, HR_ARG_FLOAT), HR_DEFAULT(2 * M_PI / 128),
     .help = "The vertical wave's radians for each column."},
    {HR_FIELD(displace_args, phase_x, HR_ARG_FLOAT), HR_DEFAULT(0),
     .help = "The sideways wave's phase at the first row, in radians."},
    {HR_FIELD(displace_args, phase_y, HR_ARG_FLOAT), HR_DEFAULT(0),
     .help = "The vertical wave's phase at the first column, in radians."},
    {0},
};

static const hr_arg_info jitter_rows[] = {
    {HR_FIELD(displace_args, nDegree, HR_ARG_INT), HR_DEFAULT(2), HR_RANGE(0, HR_WARP_MAX_EXTENT),
     .help = "How many steps there are to draw from along each axis. They start at "
             "-(nDegree // 2), so 2 gives -1 and 0, and 3 gives -1, 0 and 1."},
    {HR_HINT("interp_type", HR_ARG_INTERP), .help = "Has no effect: steps are whole pixels."},
    {HR_HINT("fill_value", HR_ARG_FLOAT), .help = "Has no effect: steps stop at the edge."},
    {0},
};

static hr_status infer(hr_inference *inference) {
    const displace_args *args = inference->args;
    return hr_warper_infer(inference, HR_NO_TYPE, args->interp_type, false);
}

typedef hr_map (*map_maker)(hr_sample *sample, hr_extents image);

static hr_status plan_with(hr_sample *sample, map_maker make_map, bool fills) {
    const displace_args *args = sample->args;
    hr_interp interp = args->mask ? args->interp_type : HR_INTERP_NN;
    HR_TRY(hr_warper_start(sample, (hr_warp_sampling){interp, fills, args->fill_value}));
    hr_warp_plan *plan = sample->plan;
    if (args->mask) {
        plan->warp.map = make_map(sample, plan->warp.input);
    }
    return hr_warper_finish(sample);
}

static hr_map sphere_map(hr_sample *sample, hr_extents image) {
    (void)sample;
    int32_t radius = HR_MAX(HR_MAX(image.x, image.y) / 2, 1);
    hr_map_sphere sphere = {0.5F * (float)image.x, 0.5F * (float)image.y, (float)radius};
    return (hr_map){.kind = HR_MAP_SPHERE, .sphere = sphere};
}

static hr_status plan_sphere(hr_sample *sample) {
    return plan_with(sample, sphere_map, true);
}

static hr_map jitter_map(hr_sample *sample, hr_extents image) {
    (void)image;
    const displace_args *args = sample->args;
    hr_map_jitter jitter = {hr_rng_u64(&sample->rng), (uint32_t)args->nDegree};
    return (hr_map){.kind = HR_MAP_JITTER, .jitter = jitter};
}

static hr_status plan_jitter(hr_sample *sample) {
    return plan_with(sample, jitter_map, false);
}

static hr_map water_map(hr_sample *sample, hr_extents image) {
    (void)sample;
    (void)image;
    return (hr_map){.kind = HR_MAP_WAVES};
}

static hr_status plan_water(hr_sample *sample) {
    return plan_with(sample, water_map, true);
}

/* The waves of images up to some size: the rows' displacements, and then the columns'. The host
 * computes them for both devices, whose sines would differ. */
static size_t waves_size(hr_extents largest) {
    return (largest.y + largest.x) * sizeof(float);
}

static void fill_waves(const displace_args *args, hr_extents largest, float *waves) {
    for (int32_t y = 0; y < largest.y; y++) {
        waves[y] = args->ampl_x * sinf(args->freq_x * (float)y + args->phase_x);
    }
    for (int32_t x = 0; x < largest.x; x++) {
        waves[largest.y + x] = args->ampl_y * cosf(args->freq_y * (float)x + args->phase_y);
    }
}

static void attach_waves(hr_warp_plan *plan, hr_extents largest, const float *waves) {
    if (plan->warp.map.kind == HR_MAP_WAVES) {
        plan->warp.map.tables = (hr_map_tables){.x = waves, .y = waves + largest.y};
    }
}

static hr_status run_water(hr_sample *sample) {
    hr_warp_plan *plan = sample->plan;
    float *waves = hr_arena_allocate(sample->scratch, waves_size(plan->warp.input));
    if (!waves) {
        return HR_NO_MEMORY;
    }
    fill_waves(sample->args, plan->warp.input, waves);
    attach_waves(plan, plan->warp.input, waves);
    return hr_warper_run(sample);
}

static hr_status launch_water(hr_launch *batch) {
    hr_warp_plan *plans = batch->plans;
    hr_extents largest = {1, 1, 1};
    for (int i = 0; i < batch->count; i++) {
        largest.x = HR_MAX(largest.x, plans[i].warp.input.x);
        largest.y = HR_MAX(largest.y, plans[i].warp.input.y);
    }
    hr_table waves = hr_queue_table(batch->queue, waves_size(largest));
    if (!waves.host) {
        return HR_NO_MEMORY;
    }
    fill_waves(batch->args, largest, waves.host);
    for (int i = 0; i < batch->count; i++) {
        attach_waves(&plans[i], largest, waves.device);
    }
    return hr_warper_launch(batch);
}

#define DISPLACEMENT                                                                               \
    .args_size = sizeof(displace_args), .plan_size = sizeof(hr_warp_plan), .infer = infer

HR_OPERATOR(sphere) = {
    .info =
        {
            .name = "sphere",
            .help = "Makes an image bulge, as if it lay on a ball.\n\n"
                    "A pixel at distance r from the centre comes from distance r * r / R, where R "
                    "is half of the longer side.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
        },
    .arg_groups = {{sampling_rows, 0}, {mask_rows, 0}},
    DISPLACEMENT,
    .plan = plan_sphere,
    .run = hr_warper_run,
    .launch = hr_warper_launch,
};

HR_OPERATOR(water) = {
    .info =
        {
            .name = "water",
            .help = "Ripples an image: a sine wave shifts its rows, and a cosine wave its columns.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
        },
    .arg_groups = {{water_rows, 0}, {sampling_rows, 0}, {mask_rows, 0}},
    DISPLACEMENT,
    .plan = plan_water,
    .run = run_water,
    .launch = launch_water,
};

HR_OPERATOR(jitter) = {
    .info =
        {
            .name = "jitter",
            .help = "Replaces each pixel of an image with one nearby, chosen at random.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
            .flags = HR_OP_RANDOM,
        },
    .arg_groups = {{jitter_rows, 0}, {mask_rows, 0}},
    DISPLACEMENT,
    .plan = plan_jitter,
    .run = hr_warper_run,
    .launch = hr_warper_launch,
};
