/* The sampler alone, for data that a binding reads by itself. records/ goes on from there. */
#include <inttypes.h>

#include "ops/common.h"
#include "ops/readers/parts.h"
#include "ops/readers/reader.h"

typedef struct reader_args {
    hr_strings parts;
    hr_ints part_ends;
    const char *unit;
    hr_ints labels;
    int64_t fingerprint;
    hr_reader_args reader;
} reader_args;

typedef struct reader_state {
    hr_reader reader;
    const reader_args *args;
} reader_state;

#define DATA_FLAGS (HR_ARG_REQUIRED | HR_ARG_UNRECORDED)

static const hr_arg_info rows[] = {
    {HR_FIELD(reader_args, parts, HR_ARG_STRINGS), .flags = DATA_FLAGS,
     .help = "What holds the samples, such as files, for their names."},
    {HR_FIELD(reader_args, part_ends, HR_ARG_INTS), .flags = DATA_FLAGS,
     .help = "The index that follows each part's last sample."},
    {HR_FIELD(reader_args, unit, HR_ARG_STRING), .flags = DATA_FLAGS,
     .help = "What a sample is called within its part, such as \"row\"."},
    {HR_FIELD(reader_args, labels, HR_ARG_INTS), .flags = HR_ARG_UNRECORDED,
     .help = "Of each sample, for sampling=\"balanced\"."},
    {HR_FIELD(reader_args, fingerprint, HR_ARG_INT), .flags = DATA_FLAGS,
     .help = "Tells this data from other data, in a checkpoint."},
    {0},
};

static int64_t label_of(const void *state, int64_t index) {
    return ((const reader_state *)state)->args->labels.values[index];
}

static hr_status count_samples(const reader_args *args, int64_t *count) {
    if (args->part_ends.count != args->parts.count) {
        return hr_fail(HR_INVALID, "parts and part_ends must be equally long");
    }
    *count = 0;
    for (int64_t i = 0; i < args->part_ends.count; i++) {
        if (args->part_ends.values[i] < *count) {
            return hr_fail(HR_INVALID, "part_ends must not fall");
        }
        *count = args->part_ends.values[i];
    }
    if (args->labels.count > 0 && args->labels.count != *count) {
        return hr_fail(HR_INVALID, "there are %" PRId64 " labels for %" PRId64 " samples",
                       args->labels.count, *count);
    }
    return HR_OK;
}

static hr_status setup(const hr_setup *context) {
    const reader_args *args = context->args;
    reader_state *state = context->state;
    state->args = args;
    hr_dataset dataset = {
        .fingerprint = (uint64_t)args->fingerprint,
        .label = args->labels.count > 0 ? label_of : NULL,
    };
    HR_TRY(count_samples(args, &dataset.count));
    for (int64_t i = 0; i < args->labels.count; i++) {
        dataset.fingerprint = hr_mix(dataset.fingerprint, args->labels.values[i]);
    }
    HR_TRY(hr_reader_open(&state->reader, &args->reader, NULL));
    return hr_reader_start(&state->reader, &args->reader, dataset, context);
}

static hr_status infer(hr_inference *inference) {
    inference->outputs[0] = hr_spec_of(HR_INT64, 0, "");
    return HR_OK;
}

static hr_status run(hr_sample *sample) {
    const reader_state *state = sample->state;
    const reader_args *args = state->args;
    int64_t index = hr_reader_pick(&state->reader, sample);
    int64_t part = hr_part_of(args->part_ends.values, args->part_ends.count, index);
    int64_t first = part > 0 ? args->part_ends.values[part - 1] : 0;
    HR_TRY(hr_reader_format_name(sample, NULL, "%s, %s %" PRId64, args->parts.values[part],
                                 args->unit, index - first));
    return hr_sample_put(sample, 0, &index, 1);
}

HR_OPERATOR(readers_indices) = {
    .info =
        {
            .name = "readers.indices",
            .help = "Gives each sample's index, as an int64 with no axes.",
            .outputs = 1,
            .flags = HR_OP_RANDOM | HR_OP_INTERNAL,
        },
    .arg_groups = {{rows, 0}, HR_READER_ARG_GROUPS(reader_args)},
    .args_size = sizeof(reader_args),
    .state_size = sizeof(reader_state),
    .setup = setup,
    .teardown = hr_reader_close,
    .infer = infer,
    .run = run,
    HR_READER_MEMBERS,
};
