/* MixUp and CutMix, torchvision's and timm's. */
#include <float.h>

#include "ops/common.h"
#include "ops/tensor/mover.h"
#include "ops/torchvision/draws.h"
#include "ops/torchvision/patches.h"

#define MAX_CLASSES (1 << 24)

/* torchvision's way, and timm's three modes. */
typedef enum mix_mode {
    MODE_ROLL,
    MODE_BATCH,
    MODE_PAIR,
    MODE_ELEMENT,
} mix_mode;

typedef struct mix_args {
    int mode;
    float mixup_probability, cutmix_probability, mixup_alpha, cutmix_alpha;
    hr_floats cutmix_sides;
    bool weighs_by_area;
    int64_t num_classes;
    float label_smoothing;
} mix_args;

typedef struct mix_plan {
    int partner;
    bool blends;        /* if not, it is a copy with a patch */
    hr_patch_job patch; /* its box may be empty */
    hr_targets_job targets;
} mix_plan;

static const hr_arg_info mix_rows[] = {
    {HR_FIELD(mix_args, mode, HR_ARG_CHOICE), HR_CHOICES("roll", "batch", "pair", "elem"),
     .help = "\"roll\" mixes each sample with the one before it, and the others with its opposite "
             "in the batch. There is one draw for the batch, for each pair or for each element."},
    {HR_FIELD(mix_args, mixup_probability, HR_ARG_FLOAT), HR_DEFAULT(0), HR_RANGE(0, 1),
     .help = "How often whole images are blended."},
    {HR_FIELD(mix_args, cutmix_probability, HR_ARG_FLOAT), HR_DEFAULT(0), HR_RANGE(0, 1),
     .help = "How often a box is pasted instead."},
    {HR_FIELD(mix_args, mixup_alpha, HR_ARG_FLOAT), HR_DEFAULT(1), HR_RANGE(FLT_MIN, FLT_MAX),
     .help = "Both parameters of the beta distribution of a blend's weight."},
    {HR_FIELD(mix_args, cutmix_alpha, HR_ARG_FLOAT), HR_DEFAULT(1), HR_RANGE(FLT_MIN, FLT_MAX),
     .help = "The same, for the share that a box leaves."},
    {HR_FIELD(mix_args, cutmix_sides, HR_ARG_FLOATS), HR_RANGE(0, 1),
     .help = "In place of that: the least and greatest share of a side that a box takes."},
    {HR_FIELD(mix_args, weighs_by_area, HR_ARG_BOOL), HR_DEFAULT(true),
     .help = "Weighs the labels by the box as it is after it has been cut to the image."},
    {HR_FIELD(mix_args, num_classes, HR_ARG_INT), .flags = HR_ARG_REQUIRED,
     HR_RANGE(1, MAX_CLASSES), .help = "The length of the targets."},
    {HR_FIELD(mix_args, label_smoothing, HR_ARG_FLOAT), HR_DEFAULT(0), HR_RANGE(0, 1),
     .help = "The share of a target that is spread over all classes."},
    {0},
};

static hr_status setup(const hr_setup *context) {
    const mix_args *args = context->args;
    hr_floats sides = args->cutmix_sides;
    if (sides.count != 0 && (sides.count != 2 || sides.values[0] > sides.values[1])) {
        return hr_fail(HR_INVALID, "`cutmix_sides` needs two rising numbers");
    }
    return HR_OK;
}

static hr_status infer(hr_inference *inference) {
    hr_dtype labels = inference->inputs[1].dtype;
    HR_TRY(hr_patches_infer(inference));
    if (inference->inputs[0].dtype == HR_UINT8 &&
        ((const mix_args *)inference->args)->mixup_probability > 0) {
        return hr_fail(HR_INVALID, "MixUp takes floats, but the images are uint8");
    }
    if (hr_dtype_is_float(labels)) {
        return hr_fail(HR_INVALID, "the labels must be class numbers, but are %s",
                       hr_dtype_name(labels));
    }
    inference->outputs[1] = hr_spec_of(HR_FLOAT32, 1, "");
    return HR_OK;
}

/* Leaves a key for the batch's draws. */
static hr_status summarize(hr_whole_batch *batch) {
    uint64_t *key = hr_arena_allocate(batch->memory, sizeof *key);
    if (!key) {
        return HR_NO_MEMORY;
    }
    *key = hr_rng_u64(&batch->rng);
    batch->summary = key;
    return HR_OK;
}

static hr_status read_class(const hr_sample *sample, int index, uint32_t *found) {
    const mix_args *args = sample->args;
    const hr_tensor *label = &sample->batch->inputs[1][index];
    if (hr_tensor_elements(label) != 1) {
        return hr_fail(HR_INVALID, "a label must be one number, but has the shape %s",
                       hr_format_shape(label->shape, label->spec.ndim).text);
    }
    double number = hr_load_double(label->data, label->spec.dtype, 0);
    if (number < 0 || number >= (double)args->num_classes) {
        return hr_fail(HR_INVALID, "the batch has the label %.0f, but num_classes is %lld", number,
                       (long long)args->num_classes);
    }
    *found = (uint32_t)number;
    return HR_OK;
}

/* Draws a box's extent along one side. `share` is of that side, before the box is cut to fit. */
static void draw_span(const mix_args *args, hr_rng *rng, double share, int32_t side, int32_t *start,
                      int32_t *length) {
    if (args->cutmix_sides.count > 0) {
        int32_t least = (int32_t)((float)side * args->cutmix_sides.values[0]);
        int32_t limit = (int32_t)((float)side * args->cutmix_sides.values[1]);
        *length = least + hr_draw_up_to(rng, HR_MAX(limit - least - 1, 0));
        *length = HR_MIN(*length, side);
        *start = hr_draw_up_to(rng, side - *length);
        return;
    }
    int32_t wanted = (int32_t)(side * share);
    int32_t centre = hr_draw_up_to(rng, side - 1);
    int32_t after = args->mode == MODE_ROLL ? wanted / 2 : wanted - wanted / 2;
    *start = HR_MAX(centre - wanted / 2, 0);
    *length = HR_MIN(centre + after, side) - *start;
}

/* Gives the weight of the sample's own label. */
static double draw_mixture(const mix_args *args, hr_rng *rng, mix_plan *planned) {
    double chance = hr_rng_unit(rng);
    if (chance < args->mixup_probability) {
        planned->blends = true;
        return hr_rng_beta(rng, args->mixup_alpha, args->mixup_alpha);
    }
    if (chance >= args->mixup_probability + args->cutmix_probability) {
        return 1;
    }
    double weight = hr_rng_beta(rng, args->cutmix_alpha, args->cutmix_alpha);
    hr_patch_job *patch = &planned->patch;
    draw_span(args, rng, sqrt(1 - weight), patch->height, &patch->box.y, &patch->box.height);
    draw_span(args, rng, sqrt(1 - weight), patch->width, &patch->box.x, &patch->box.width);
    double pasted = (double)patch->box.height * patch->box.width / patch->height / patch->width;
    return args->weighs_by_area ? 1 - pasted : weight;
}

/* Samples that share a draw get the same stream. */
static hr_rng stream_of(const hr_sample *sample, int partner) {
    int mode = ((const mix_args *)sample->args)->mode;
    uint64_t key = *(const uint64_t *)sample->batch->summary;
    if (mode == MODE_ELEMENT) {
        return hr_rng_at(key, sample->index);
    }
    return hr_rng_at(key, mode == MODE_PAIR ? HR_MIN(sample->index, partner) : 0);
}

static hr_status plan(hr_sample *sample) {
    const mix_args *args = sample->args;
    mix_plan *planned = sample->plan;
    int index = sample->index;
    int count = sample->count;
    planned->partner = args->mode == MODE_ROLL ? (index + count - 1) % count : count - 1 - index;
    HR_TRY(hr_patches_start(sample, &planned->patch));
    planned->patch.kind = HR_PATCH_IMAGE;
    const int64_t *shape = sample->inputs[0]->shape;
    const int64_t *other = sample->batch->inputs[0][planned->partner].shape;
    if (memcmp(shape, other, 3 * sizeof *shape) != 0) {
        return hr_fail(HR_INVALID, "images of %s and %s cannot be mixed: give all one size",
                       hr_format_shape(shape, 3).text, hr_format_shape(other, 3).text);
    }

    hr_rng rng = stream_of(sample, planned->partner);
    double weight = draw_mixture(args, &rng, planned);
    double off = (double)args->label_smoothing / (double)args->num_classes;
    planned->targets = (hr_targets_job){
        .count = (uint32_t)args->num_classes,
        .own_weight = (float)weight,
        .other_weight = (float)(1 - weight),
        .on = (float)(1.0 - args->label_smoothing + off),
        .off = (float)off,
    };
    sample->outputs[1]->shape[0] = args->num_classes;
    HR_TRY(read_class(sample, index, &planned->targets.own));
    return read_class(sample, planned->partner, &planned->targets.other);
}

static hr_mixture_job mixture_for(const mix_plan *planned, const hr_tensor *own,
                                  const hr_tensor *other, const hr_tensor *out) {
    return (hr_mixture_job){
        .dtype = own->spec.dtype,
        .own = own->data,
        .other = other->data,
        .out = out->data,
        .count = (uint32_t)hr_tensor_elements(own),
        .own_weight = planned->targets.own_weight,
        .other_weight = planned->targets.other_weight,
    };
}

static hr_status run(hr_sample *sample) {
    mix_plan *planned = sample->plan;
    const hr_tensor *other = &sample->batch->inputs[0][planned->partner];
    planned->targets.out = sample->outputs[1]->data;
    hr_targets_run(&planned->targets);
    if (planned->blends) {
        hr_mixture_job job = mixture_for(planned, sample->inputs[0], other, sample->outputs[0]);
        hr_mixture_run(&job);
        return HR_OK;
    }
    memcpy(sample->outputs[0]->data, sample->inputs[0]->data, hr_tensor_bytes(other));
    planned->patch.other = other->data;
    hr_patches_paint(planned->patch, sample->outputs[0]);
    return HR_OK;
}

static hr_status launch(hr_launch *batch) {
    static const hr_kernel blend_kernel = {"patch", "patch_mix", HR_PATCH_THREADS};
    static const hr_kernel targets_kernel = {"patch", "patch_targets", HR_PATCH_THREADS};
    mix_plan *plans = batch->plans;
    hr_mover copies = {.queue = batch->queue};
    hr_job_list blends = hr_job_list_of(batch->queue, sizeof(hr_mixture_job), batch->count);
    hr_job_list patches = hr_job_list_of(batch->queue, sizeof(hr_patch_job), batch->count);
    hr_job_list targets = hr_job_list_of(batch->queue, sizeof(hr_targets_job), batch->count);
    for (int i = 0; i < batch->count; i++) {
        mix_plan *planned = &plans[i];
        const hr_tensor *own = &batch->inputs[0][i];
        const hr_tensor *other = &batch->inputs[0][planned->partner];
        const hr_tensor *out = &batch->outputs[0][i];
        planned->targets.out = batch->outputs[1][i].data;
        HR_TRY(hr_job_list_add(&targets, &planned->targets,
                               HR_DIVIDE_UP(planned->targets.count, HR_PATCH_TILE)));
        if (planned->blends) {
            hr_mixture_job job = mixture_for(planned, own, other, out);
            HR_TRY(hr_job_list_add(&blends, &job, HR_DIVIDE_UP(job.count, HR_PATCH_TILE)));
            continue;
        }
        hr_strided to = hr_strided_of(out);
        hr_strided from = hr_strided_of(own);
        hr_mover_copy(&copies, &to, &from);
        planned->patch.other = other->data;
        HR_TRY(hr_patches_add(&patches, planned->patch, out));
    }
    HR_TRY(hr_mover_finish(&copies));
    hr_patches_launch(&patches);
    hr_job_list_launch(&blends, &blend_kernel);
    hr_job_list_launch(&targets, &targets_kernel);
    return HR_OK;
}

HR_OPERATOR(torchvision_mix) = {
    .info =
        {
            .name = "_torchvision.mix",
            .help =
                "Mixes each CHW image with another of the batch, and their labels into targets.",
            .min_inputs = 2,
            .max_inputs = 2,
            .outputs = 2,
            .flags = HR_OP_RANDOM | HR_OP_INTERNAL,
        },
    .arg_groups = {{mix_rows, 0}},
    .args_size = sizeof(mix_args),
    .plan_size = sizeof(mix_plan),
    .parameter_inputs = 1U << 1,
    .takes_whole_batch = hr_always,
    .summarize = summarize,
    .setup = setup,
    .infer = infer,
    .plan = plan,
    .run = run,
    .launch = launch,
};
