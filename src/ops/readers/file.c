#include "ops/readers/file_source.h"
#include "ops/readers/read_ahead.h"
#include "ops/readers/sampler.h"

enum {
    BYTES_OUTPUT,
    LABEL_OUTPUT,
    OUTPUT_COUNT,
};

typedef struct reader_args {
    hr_file_source_args source;
    hr_sampler_args sampler;
} reader_args;

typedef struct reader_state {
    hr_file_source source;
    hr_sampler sampler;
    hr_read_ahead *read_ahead;
} reader_state;

static hr_status setup(const hr_setup *context) {
    const reader_args *args = context->args;
    reader_state *state = context->state;
    HR_TRY(hr_sampler_check(&args->sampler));
    HR_TRY(hr_file_source_open(&state->source, &args->source, context));
    HR_TRY(hr_sampler_init(&state->sampler, &args->sampler, state->source.files.count,
                           context->batch_size, context->key));
    return hr_read_ahead_create(&state->source, &state->sampler, &state->read_ahead);
}

static void teardown(void *state) {
    reader_state *reader = state;
    hr_read_ahead_destroy(reader->read_ahead);
    hr_file_source_close(&reader->source);
}

static void describe_reader(const void *state, hr_reader_meta *meta) {
    hr_sampler_describe(&((const reader_state *)state)->sampler, meta);
}

static hr_status infer(hr_inference *inference) {
    inference->outputs[BYTES_OUTPUT] = hr_spec_of(HR_UINT8, 1, "");
    inference->outputs[LABEL_OUTPUT] = hr_spec_of(HR_INT32, 1, "");
    return HR_OK;
}

static hr_status put_label(hr_sample *sample, int32_t label) {
    sample->outputs[LABEL_OUTPUT]->shape[0] = 1;
    HR_TRY(hr_sample_allocate(sample, LABEL_OUTPUT));
    *(int32_t *)sample->outputs[LABEL_OUTPUT]->data = label;
    return HR_OK;
}

static hr_status run(hr_sample *sample) {
    const reader_state *state = sample->state;
    int64_t index = hr_sampler_index(&state->sampler, sample->position);
    hr_read_ahead_step(state->read_ahead, sample->position);
    HR_TRY(hr_file_source_read(&state->source, index, sample, OUTPUT_COUNT));
    return put_label(sample, state->source.files.entries[index].label);
}

HR_OPERATOR(readers_file) = {
    .info =
        {
            .name = "readers.file",
            .help = "Reads whole files, and gives each one's bytes and its int32 label, of shape "
                    "(1,).\n\n"
                    "The files come from a folder of classes (file_root), a list file (file_list) "
                    "or a list of names (files). The reader never ends: one epoch follows another.",
            .outputs = OUTPUT_COUNT,
            .flags = HR_OP_RANDOM,
        },
    .arg_groups =
        {
            {hr_file_source_rows, offsetof(reader_args, source)},
            {hr_sampler_rows, offsetof(reader_args, sampler)},
        },
    .args_size = sizeof(reader_args),
    .state_size = sizeof(reader_state),
    .setup = setup,
    .teardown = teardown,
    .infer = infer,
    .run = run,
    .describe_reader = describe_reader,
};
