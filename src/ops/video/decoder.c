#include <inttypes.h>

#include "ops/common.h"
#include "ops/video/clip.h"

#define ABSENT (-1)

typedef struct decoder_args {
    int64_t start_frame, end_frame, sequence_length, stride;
    hr_ints frames;
    hr_floats timestamps;
    float frame_rate;
    int pad_mode;
    hr_ints fill_value;
    int64_t video_number;
} decoder_args;

static const hr_arg_info decoder_rows[] = {
    {HR_FIELD(decoder_args, start_frame, HR_ARG_INT), HR_DEFAULT(0), HR_RANGE(0, INT32_MAX),
     .flags = HR_ARG_PER_SAMPLE, .help = "The first frame to give."},
    {HR_FIELD(decoder_args, end_frame, HR_ARG_INT), HR_DEFAULT(ABSENT), HR_RANGE(0, INT32_MAX),
     .flags = HR_ARG_PER_SAMPLE,
     .help = "The frame to stop before; by default the end. Excludes sequence_length."},
    {HR_FIELD(decoder_args, sequence_length, HR_ARG_INT), HR_DEFAULT(ABSENT),
     HR_RANGE(0, HR_MAX_VIDEO_FRAMES), .flags = HR_ARG_PER_SAMPLE,
     .help = "How many frames to give."},
    {HR_FIELD(decoder_args, stride, HR_ARG_INT), HR_DEFAULT(1), HR_RANGE(1, INT32_MAX),
     .flags = HR_ARG_PER_SAMPLE, .help = "The distance from each frame to the next."},
    {HR_FIELD(decoder_args, frames, HR_ARG_INTS), HR_RANGE(0, INT32_MAX),
     .flags = HR_ARG_PER_SAMPLE,
     .help = "The frames to give, in any order and with any repeats, in place of a range."},
    {HR_FIELD(decoder_args, timestamps, HR_ARG_FLOATS), HR_RANGE(0, INT32_MAX),
     .flags = HR_ARG_PER_SAMPLE,
     .help = "In place of `frames`: times, in seconds from the first frame. Each gives the frame "
             "that is on show then."},
    {HR_FIELD(decoder_args, frame_rate, HR_ARG_FLOAT), HR_RANGE(0, HR_MAX_FRAME_RATE),
     .flags = HR_ARG_PER_SAMPLE,
     .help = "Counts frames as if the video had this many a second, by dropping or repeating its "
             "own."},
    {HR_FIELD(decoder_args, pad_mode, HR_ARG_CHOICE), HR_PAD_CHOICES, .default_text = "constant",
     .help = "What follows the frames ABC: nothing, fill_value, CC (edge, repeat), CB (symmetric, "
             "reflect_1001) or BA (reflect, reflect_101). With \"none\", a range ends early, and "
             "a listed frame past the end makes a bad sample."},
    {HR_FIELD(decoder_args, fill_value, HR_ARG_INTS), HR_DEFAULT(0), HR_RANGE(0, UINT8_MAX),
     .help = "The colour of constant padding: one value, or one for each channel."},
    {HR_HINT("affine", HR_ARG_BOOL)},
    {HR_HINT("build_index", HR_ARG_BOOL)},
    {0},
};

static const hr_arg_info numbering_rows[] = {
    {HR_FIELD(decoder_args, video_number, HR_ARG_INT), HR_RANGE(0, INT32_MAX),
     .flags = HR_ARG_PER_SAMPLE | HR_ARG_REQUIRED,
     .help = "The same for samples of the same video, which then share its index."},
    {0},
};

typedef struct decoder_state {
    hr_clip_state clips;
    bool has_frames, has_timestamps, has_numbers;
} decoder_state;

static hr_status check_exclusions(const hr_setup *context) {
    static const char *const pairs[][2] = {
        {"end_frame", "sequence_length"},  {"frames", "timestamps"},
        {"frames", "start_frame"},         {"frames", "end_frame"},
        {"frames", "sequence_length"},     {"frames", "stride"},
        {"timestamps", "start_frame"},     {"timestamps", "end_frame"},
        {"timestamps", "sequence_length"}, {"timestamps", "stride"},
        {"timestamps", "frame_rate"},
    };
    for (int i = 0; i < HR_COUNT(pairs); i++) {
        if (hr_setup_given(context, pairs[i][0]) && hr_setup_given(context, pairs[i][1])) {
            return hr_fail(HR_INVALID, "give %s or %s, not both", pairs[i][0], pairs[i][1]);
        }
    }
    return HR_OK;
}

static hr_status setup(const hr_setup *context) {
    const decoder_args *args = context->args;
    decoder_state *state = context->state;
    HR_TRY(check_exclusions(context));
    state->has_frames = hr_setup_given(context, "frames");
    state->has_timestamps = hr_setup_given(context, "timestamps");
    state->has_numbers = hr_setup_given(context, "video_number");
    return hr_clip_state_init(&state->clips, (hr_pixel_format){0}, args->fill_value);
}

static void teardown(void *state) {
    hr_clip_state_free(&((decoder_state *)state)->clips);
}

static hr_status infer(hr_inference *inference) {
    inference->outputs[0] = hr_clip_spec(&((const decoder_state *)inference->state)->clips);
    return hr_check_encoded(&inference->inputs[0]);
}

static hr_status fail_past_end(int64_t frame, int64_t length) {
    return hr_fail(HR_BAD_SAMPLE, "frame %" PRId64 " is past the end: the video has %" PRId64,
                   frame, length);
}

static hr_status plan_range(hr_sample *sample, hr_timeline timeline) {
    const decoder_args *args = sample->args;
    hr_clip *clip = sample->plan;
    hr_step_range whole = {0, hr_timeline_length(timeline)};
    hr_clip_padding padding = hr_clip_padding_of(args->pad_mode);
    if (args->start_frame >= whole.end) {
        return fail_past_end(args->start_frame, whole.end);
    }
    int64_t end = args->end_frame == ABSENT ? whole.end : args->end_frame;
    if (args->sequence_length != ABSENT) {
        end = args->start_frame + args->sequence_length * args->stride;
    }
    if (end < args->start_frame) {
        return hr_fail(HR_INVALID, "end_frame, %" PRId64 ", is before start_frame, %" PRId64, end,
                       args->start_frame);
    }
    end = padding == HR_PAD_NONE ? HR_MIN(end, whole.end) : end;
    HR_TRY(hr_clip_reserve(sample, HR_DIVIDE_UP(end - args->start_frame, args->stride)));
    for (int64_t i = 0; i < clip->count; i++) {
        int64_t step = args->start_frame + i * args->stride;
        clip->frames[i] = hr_padded_frame(timeline, whole, padding, step);
    }
    return HR_OK;
}

/* Past the end, a video goes on at its mean rate. */
static int64_t frame_at(hr_timeline timeline, double seconds) {
    const hr_video_index *index = timeline.index;
    int64_t frame = hr_timeline_step(timeline, seconds, false);
    double beyond = seconds / index->duration * index->frame_count;
    return frame < index->frame_count ? frame : (int64_t)HR_CLAMP(beyond, (double)frame, INT32_MAX);
}

static hr_status plan_list(hr_sample *sample, hr_timeline timeline, bool by_time) {
    const decoder_args *args = sample->args;
    hr_clip *clip = sample->plan;
    hr_step_range whole = {0, hr_timeline_length(timeline)};
    hr_clip_padding padding = hr_clip_padding_of(args->pad_mode);
    HR_TRY(hr_clip_reserve(sample, by_time ? args->timestamps.count : args->frames.count));
    for (int64_t i = 0; i < clip->count; i++) {
        int64_t step =
            by_time ? frame_at(timeline, args->timestamps.values[i]) : args->frames.values[i];
        if (step >= whole.end && padding == HR_PAD_NONE) {
            return fail_past_end(step, whole.end);
        }
        clip->frames[i] = hr_padded_frame(timeline, whole, padding, step);
    }
    return HR_OK;
}

static hr_status open_input(hr_sample *sample) {
    const decoder_args *args = sample->args;
    const decoder_state *state = sample->state;
    hr_media_source source = {.size = sample->inputs[0]->shape[0], .data = sample->inputs[0]->data};
    return hr_clip_open(sample, &state->clips, source,
                        state->has_numbers ? args->video_number : HR_UNKNOWN_VIDEO);
}

static hr_status plan(hr_sample *sample) {
    const decoder_args *args = sample->args;
    const decoder_state *state = sample->state;
    HR_TRY(open_input(sample));
    hr_timeline timeline = {((const hr_clip *)sample->plan)->index, args->frame_rate};
    if (state->has_frames || state->has_timestamps) {
        HR_TRY(plan_list(sample, timeline, state->has_timestamps));
    } else {
        HR_TRY(plan_range(sample, timeline));
    }
    return hr_clip_finish_plan(sample);
}

static hr_status launch(hr_launch *batch) {
    return hr_clip_launch(batch, sizeof(hr_clip));
}

#define STATE_MEMBERS                                                                              \
    .args_size = sizeof(decoder_args), .state_size = sizeof(decoder_state),                        \
    .plan_size = sizeof(hr_clip), .setup = setup, .teardown = teardown

HR_OPERATOR(experimental_decoders_video) = {
    .info =
        {
            .name = "experimental.decoders.video",
            .help = "Decodes frames of a video file's bytes, as uint8 RGB with the layout FHWC.\n\n"
                    "By default it gives all frames. They are exactly those that FFmpeg gives at "
                    "those places when it decodes the whole file.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
            .flags = HR_OP_HOST_INPUT,
        },
    .arg_groups = {{decoder_rows, 0}},
    STATE_MEMBERS,
    .infer = infer,
    .plan = plan,
    .run = hr_clip_run,
    .launch = launch,
};

HR_OPERATOR(video_sequence) = {
    .info =
        {
            .name = "_video_sequence",
            .help = "Decodes one of the sequences of experimental.inputs.video.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
            .flags = HR_OP_HOST_INPUT | HR_OP_INTERNAL,
        },
    .arg_groups = {{decoder_rows, 0}, {numbering_rows, 0}},
    STATE_MEMBERS,
    .infer = infer,
    .plan = plan,
    .run = hr_clip_run,
    .launch = launch,
};

static hr_status infer_length(hr_inference *inference) {
    inference->outputs[0] = hr_spec_of(HR_INT64, 0, "");
    return hr_check_encoded(&inference->inputs[0]);
}

static hr_status run_length(hr_sample *sample) {
    *(int64_t *)sample->outputs[0]->data = ((const hr_clip *)sample->plan)->index->frame_count;
    return HR_OK;
}

HR_OPERATOR(video_length) = {
    .info =
        {
            .name = "_video_length",
            .help = "Counts a video's frames.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
            .flags = HR_OP_INTERNAL,
        },
    STATE_MEMBERS,
    .infer = infer_length,
    .plan = open_input,
    .run = run_length,
};

static hr_status infer_peek(hr_inference *inference) {
    inference->outputs[1] = hr_spec_of(HR_FLOAT32, 0, "");
    return infer_length(inference);
}

static hr_status run_peek(hr_sample *sample) {
    const hr_video_index *index = ((const hr_clip *)sample->plan)->index;
    double rate = index->duration > 0 ? index->frame_count / index->duration : 0;
    *(float *)sample->outputs[1]->data = (float)rate;
    return run_length(sample);
}

HR_OPERATOR(peek_video) = {
    .info =
        {
            .name = "peek_video",
            .help = "Gives a video file's count of frames, as int64, and their mean rate for each "
                    "second, as float.\n\n"
                    "They can decide which frames decoders.video is asked for.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 2,
        },
    STATE_MEMBERS,
    .infer = infer_peek,
    .plan = open_input,
    .run = run_peek,
};
