#include <string.h>

#include "ops/readers/video/arguments.h"

/* The outputs that may follow the clip, in their order. */
typedef enum note_kind {
    LABEL,
    FRAME_NUMBERS,
    TIMESTAMPS,
    NOTE_KINDS,
} note_kind;

typedef struct reader_state {
    hr_clip_set set;
    hr_sizing sizing;
    hr_resampler resampler;
} reader_state;

typedef struct reader_plan {
    hr_clip clip;
    const void *notes[NOTE_KINDS]; /* the data of outputs 1 and later */
} reader_plan;

static int list_notes(const hr_video_reader_args *args, note_kind *kinds) {
    int count = 0;
    if (hr_video_has_labels(args)) {
        kinds[count++] = LABEL;
    }
    if (args->enable_frame_num != HR_NUMBER_NO_FRAME) {
        kinds[count++] = FRAME_NUMBERS;
    }
    if (args->enable_timestamps) {
        kinds[count++] = TIMESTAMPS;
    }
    return count;
}

static int count_outputs(const void *args) {
    note_kind kinds[NOTE_KINDS];
    return 1 + list_notes(args, kinds);
}

static hr_status setup_with(const hr_setup *context, hr_cutting cutting) {
    const hr_video_reader_args *args = context->args;
    hr_clip_set *set = context->state;
    hr_file_source_args files;
    hr_pixel_format format;
    HR_TRY(hr_video_files_of(args, &files));
    HR_TRY(hr_video_format_of(args, &format));
    HR_TRY(hr_clip_state_init(&set->clips, format, args->fill_value));
    set->cutting = cutting;
    return hr_clip_set_open(set, files, &args->reader, context);
}

static hr_status setup_classic(const hr_setup *context) {
    return setup_with(context, hr_classic_cutting(context->args));
}

static hr_status setup_experimental(const hr_setup *context) {
    return setup_with(context, hr_experimental_cutting(context->args));
}

static hr_status setup_resizing(const hr_setup *context) {
    const hr_video_reader_args *args = context->args;
    reader_state *state = context->state;
    state->resampler = hr_resampler_of(context);
    HR_TRY(hr_sizing_setup(context, &state->sizing));
    HR_TRY(hr_sizing_check(&args->sizing, 2));
    return setup_classic(context);
}

static void teardown(void *state) {
    hr_clip_set_close(state);
}

static hr_status infer(hr_inference *inference) {
    inference->outputs[0] = hr_clip_spec(&((const hr_clip_set *)inference->state)->clips);
    note_kind kinds[NOTE_KINDS];
    int count = list_notes(inference->args, kinds);
    for (int i = 0; i < count; i++) {
        inference->outputs[1 + i] =
            hr_spec_of(kinds[i] == TIMESTAMPS ? HR_FLOAT64 : HR_INT32, 1, "");
    }
    return HR_OK;
}

static const double *list_times(hr_sample *sample, const hr_clip *clip) {
    double *times = hr_sample_keep(sample, clip->count * sizeof *times);
    for (int64_t i = 0; times && i < clip->count; i++) {
        int32_t frame = clip->frames[i];
        times[i] = frame == HR_FILLED ? -1 : hr_video_frames(clip->index)[frame].time;
    }
    return times;
}

/* NULL means HR_NO_MEMORY. */
static const void *note_of(hr_sample *sample, note_kind kind, const int32_t *label) {
    const hr_clip *clip = sample->plan;
    if (kind == TIMESTAMPS) {
        return list_times(sample, clip);
    }
    return kind == LABEL ? label : clip->frames;
}

static bool is_for_each_frame(const hr_video_reader_args *args, note_kind kind) {
    return kind == TIMESTAMPS ||
           (kind == FRAME_NUMBERS && args->enable_frame_num == HR_NUMBER_ALL_FRAMES);
}

static hr_status plan_frames(hr_sample *sample) {
    const hr_video_reader_args *args = sample->args;
    reader_plan *plan = sample->plan;
    int32_t *label = hr_sample_keep(sample, sizeof *label);
    if (!label) {
        return HR_NO_MEMORY;
    }
    HR_TRY(hr_clip_set_pick(sample->state, sample, label));
    note_kind kinds[NOTE_KINDS];
    int count = list_notes(args, kinds);
    for (int i = 0; i < count; i++) {
        sample->outputs[1 + i]->shape[0] = is_for_each_frame(args, kinds[i]) ? plan->clip.count : 1;
        plan->notes[i] = note_of(sample, kinds[i], label);
        if (!plan->notes[i]) {
            return HR_NO_MEMORY;
        }
    }
    return HR_OK;
}

static hr_status plan_plain(hr_sample *sample) {
    HR_TRY(plan_frames(sample));
    return hr_clip_finish_plan(sample);
}

static hr_status plan_resizing(hr_sample *sample) {
    const hr_video_reader_args *args = sample->args;
    const reader_state *state = sample->state;
    HR_TRY(plan_frames(sample));
    /* The resampler plans as if the whole frames were its input. */
    hr_tensor unresized = *sample->outputs[0];
    hr_sample resizing = *sample;
    resizing.inputs[0] = &unresized;
    int32_t extents[HR_RESAMPLED_AXES];
    hr_mapping mappings[HR_RESAMPLED_AXES];
    unresized.shape[0] = 1; /* and so its limits apply to each frame */
    HR_TRY(hr_resampler_extents(&unresized, extents));
    HR_TRY(hr_sizing_plan(&state->sizing, &args->sizing, 2, extents, mappings));
    HR_TRY(hr_resampler_plan(&state->resampler, &args->resampler, mappings, &resizing));
    hr_clip *clip = sample->plan;
    sample->outputs[0]->shape[0] = clip->count;
    clip->resampling.frames *= clip->count;
    return hr_clip_finish_plan(sample);
}

static hr_status run(hr_sample *sample) {
    const reader_plan *plan = sample->plan;
    for (int i = 1; i < sample->output_count; i++) {
        memcpy(sample->outputs[i]->data, plan->notes[i - 1], hr_tensor_bytes(sample->outputs[i]));
    }
    return hr_clip_run(sample);
}

/* The samples of an output are alike in size and lie one after another, so one copy fills them. */
static hr_status launch(hr_launch *batch) {
    const reader_plan *plans = batch->plans;
    for (int output = 1; output < count_outputs(batch->args); output++) {
        size_t size = hr_tensor_bytes(batch->outputs[output]);
        hr_table table = hr_queue_table(batch->queue, batch->count * size);
        if (!table.host) {
            return HR_NO_MEMORY;
        }
        for (int i = 0; i < batch->count; i++) {
            memcpy((char *)table.host + i * size, plans[i].notes[output - 1], size);
        }
        hr_queue_copy(batch->queue, batch->outputs[output]->data, table.device,
                      batch->count * size);
    }
    return hr_clip_launch(batch, sizeof *plans);
}

#define OUTPUTS_HELP                                                                               \
    "\n\nIt gives clips with the layout FHWC, then labels where there are any, then frame "        \
    "numbers and timestamps on request. Frames are exactly those that FFmpeg gives when it "       \
    "decodes the whole file, at any frame rate."

#define SHARED_MEMBERS                                                                             \
    .args_size = sizeof(hr_video_reader_args), .state_size = sizeof(reader_state),                 \
    .plan_size = sizeof(reader_plan), .count_outputs = count_outputs, .teardown = teardown,        \
    .infer = infer, .run = run, .launch = launch, HR_READER_MEMBERS

HR_OPERATOR(readers_video) = {
    .info =
        {
            .name = "readers.video",
            .help = "Cuts videos into clips, and decodes them." OUTPUTS_HELP,
            .outputs = 1,
            .flags = HR_OP_RANDOM,
        },
    .arg_groups =
        {
            {hr_video_reader_rows, 0},
            {hr_classic_video_rows, 0},
            {hr_video_dtype_rows, offsetof(hr_video_reader_args, resampler)},
            HR_READER_ARG_GROUPS(hr_video_reader_args),
        },
    .setup = setup_classic,
    .plan = plan_plain,
    SHARED_MEMBERS,
};

HR_OPERATOR(readers_video_resize) = {
    .info =
        {
            .name = "readers.video_resize",
            .help = "The same as readers.video followed by resize, without a batch of whole frames "
                    "in memory." OUTPUTS_HELP,
            .outputs = 1,
            .flags = HR_OP_RANDOM,
        },
    .arg_groups =
        {
            {hr_video_reader_rows, 0},
            {hr_classic_video_rows, 0},
            {hr_sizing_rows, offsetof(hr_video_reader_args, sizing)},
            {hr_resampler_rows, offsetof(hr_video_reader_args, resampler)},
            HR_READER_ARG_GROUPS(hr_video_reader_args),
        },
    .setup = setup_resizing,
    .plan = plan_resizing,
    SHARED_MEMBERS,
};

HR_OPERATOR(experimental_readers_video) = {
    .info =
        {
            .name = "experimental.readers.video",
            .help = "Cuts videos into clips, and decodes them. It has more kinds of padding and "
                    "rounding than readers.video." OUTPUTS_HELP,
            .outputs = 1,
            .flags = HR_OP_RANDOM,
        },
    .arg_groups =
        {
            {hr_video_reader_rows, 0},
            {hr_experimental_video_rows, 0},
            HR_READER_ARG_GROUPS(hr_video_reader_args),
        },
    .setup = setup_experimental,
    .plan = plan_plain,
    SHARED_MEMBERS,
};
