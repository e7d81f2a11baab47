#include "operator/operator.h"
#include "ops/common.h"

typedef struct permutation_args {
    bool allow_repetitions;
    bool no_fixed_points;
} permutation_args;

static const hr_arg_info permutation_rows[] = {
    {HR_FIELD(permutation_args, allow_repetitions, HR_ARG_BOOL), HR_DEFAULT(0),
     .help = "Draw each index by itself, so that some may repeat and others be left out."},
    {HR_FIELD(permutation_args, no_fixed_points, HR_ARG_BOOL), HR_DEFAULT(0),
     .help = "Give no sample its own index, unless it is alone in the batch."},
    {0},
};

static void draw_each(hr_rng *rng, bool others_only, int32_t *indices, int count) {
    for (int i = 0; i < count; i++) {
        int index = (int)hr_rng_below(rng, others_only ? count - 1 : count);
        indices[i] = others_only && index >= i ? index + 1 : index;
    }
}

/* Fisher and Yates's shuffle. Gives whether it left a fixed point. */
static bool shuffle(hr_rng *rng, int32_t *indices, int count) {
    for (int i = 0; i < count; i++) {
        int other = (int)hr_rng_below(rng, i + 1);
        indices[i] = i;
        indices[i] = indices[other];
        indices[other] = i;
    }
    for (int i = 0; i < count; i++) {
        if (indices[i] == i) {
            return true;
        }
    }
    return false;
}

static hr_status summarize(hr_whole_batch *batch) {
    const permutation_args *args = batch->args;
    int32_t *indices = hr_arena_allocate(batch->memory, batch->count * sizeof *indices);
    if (!indices) {
        return HR_NO_MEMORY;
    }
    batch->summary = indices;
    bool others_only = args->no_fixed_points && batch->count > 1;
    if (args->allow_repetitions) {
        draw_each(&batch->rng, others_only, indices, batch->count);
        return HR_OK;
    }
    /* At least one shuffle in three has no fixed point. */
    while (shuffle(&batch->rng, indices, batch->count) && others_only) {
    }
    return HR_OK;
}

static hr_status infer(hr_inference *inference) {
    inference->outputs[0] = hr_spec_of(HR_INT32, 0, "");
    return HR_OK;
}

static hr_status run(hr_sample *sample) {
    const int32_t *indices = sample->batch->summary;
    HR_TRY(hr_sample_allocate(sample, 0));
    *(int32_t *)sample->outputs[0]->data = indices[sample->index];
    return HR_OK;
}

HR_OPERATOR(batch_permutation) = {
    .info =
        {
            .name = "batch_permutation",
            .help = "Shuffles the indices of the batch, and gives one to each sample as an int32 "
                    "scalar.\n\n"
                    "permute_batch takes them.",
            .outputs = 1,
            .flags = HR_OP_RANDOM,
        },
    .arg_groups = {{permutation_rows, 0}},
    .args_size = sizeof(permutation_args),
    .takes_whole_batch = hr_always,
    .summarize = summarize,
    .infer = infer,
    .run = run,
};
