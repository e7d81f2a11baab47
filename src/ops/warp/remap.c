#include "ops/warp/warper.h"

enum {
    ORIGIN_CORNER,
    ORIGIN_CENTER,
};

enum {
    INPUT_IMAGE,
    INPUT_X,
    INPUT_Y,
    INPUTS,
};

typedef struct remap_args {
    hr_interp interp;
    int pixel_origin;
} remap_args;

static const hr_arg_info remap_rows[] = {
    {HR_FIELD(remap_args, interp, HR_ARG_INTERP), HR_DEFAULT(HR_INTERP_LINEAR),
     .help = "INTERP_NN, INTERP_LINEAR, INTERP_CUBIC or INTERP_LANCZOS3."},
    {HR_FIELD(remap_args, pixel_origin, HR_ARG_CHOICE), HR_CHOICES("corner", "center"),
     .help = "The point of a pixel that has whole coordinates. OpenCV's is \"center\"."},
    {0},
};

static hr_status infer(hr_inference *inference) {
    const remap_args *args = inference->args;
    for (int input = INPUT_X; input <= INPUT_Y; input++) {
        const hr_spec *map = &inference->inputs[input];
        if (map->dtype != HR_FLOAT32 || map->ndim < 2 || map->ndim > 3) {
            return hr_fail(HR_INVALID, "a map must be float32 with 2 or 3 axes, but is %s with %d",
                           hr_dtype_name(map->dtype), map->ndim);
        }
    }
    return hr_warper_infer(inference, HR_NO_TYPE, args->interp, false);
}

static hr_status plan(hr_sample *sample) {
    const remap_args *args = sample->args;
    const hr_tensor *x = sample->inputs[INPUT_X];
    const hr_tensor *y = sample->inputs[INPUT_Y];
    int64_t pixels = x->shape[0] * x->shape[1];
    if (x->shape[0] != y->shape[0] || x->shape[1] != y->shape[1] ||
        hr_tensor_elements(x) != pixels || hr_tensor_elements(y) != pixels) {
        return hr_fail(HR_INVALID,
                       "the maps need the same height and width and one channel, but have the "
                       "shapes %s and %s",
                       hr_format_shape(x->shape, x->spec.ndim).text,
                       hr_format_shape(y->shape, y->spec.ndim).text);
    }
    HR_TRY(hr_warper_start(sample, (hr_warp_sampling){.interp = args->interp, .fills = true}));
    hr_warp *warp = &((hr_warp_plan *)sample->plan)->warp;
    HR_TRY(hr_warper_extent((double)x->shape[0], &warp->output.y));
    HR_TRY(hr_warper_extent((double)x->shape[1], &warp->output.x));
    float shift = args->pixel_origin == ORIGIN_CENTER ? 0.5F : 0;
    warp->map =
        (hr_map){.kind = HR_MAP_TABLES, .tables = {.width = warp->output.x, .shift = shift}};
    return hr_warper_finish(sample);
}

static void attach_maps(hr_warp_plan *plan, const hr_tensor *x, const hr_tensor *y) {
    plan->warp.map.tables.x = x->data;
    plan->warp.map.tables.y = y->data;
}

static hr_status run(hr_sample *sample) {
    attach_maps(sample->plan, sample->inputs[INPUT_X], sample->inputs[INPUT_Y]);
    return hr_warper_run(sample);
}

static hr_status launch(hr_launch *batch) {
    hr_warp_plan *plans = batch->plans;
    for (int i = 0; i < batch->count; i++) {
        attach_maps(&plans[i], &batch->inputs[INPUT_X][i], &batch->inputs[INPUT_Y][i]);
    }
    return hr_warper_launch(batch);
}

HR_OPERATOR(remap) = {
    .info =
        {
            .name = "experimental.remap",
            .help = "Takes each pixel of the output from a given position in an image.\n\n"
                    "The inputs are the image, a map of x coordinates and a map of y coordinates. "
                    "The output has the maps' height and width. Outside the image lies 0.",
            .min_inputs = INPUTS,
            .max_inputs = INPUTS,
            .outputs = 1,
            .flags = HR_OP_FRAMES,
        },
    .arg_groups = {{remap_rows, 0}},
    .args_size = sizeof(remap_args),
    .plan_size = sizeof(hr_warp_plan),
    .infer = infer,
    .plan = plan,
    .run = run,
    .launch = launch,
};
