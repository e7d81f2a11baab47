#include <pthread.h>
#include <stdlib.h>

#include "device/driver.h"
#include "device/flow_engine.h"
#include "kernels/flow/flow.h"
#include "operator/operator.h"
#include "tensor/sequence.h"

enum {
    FRAMES_INPUT,
    HINTS_INPUT,
};

enum {
    FRAME_AXIS,
    HEIGHT_AXIS,
    WIDTH_AXIS,
    CHANNEL_AXIS,
    AXES,
};

#define MAX_EXTENT 8192
#define DEFAULT_GRID 4
/* Batches run on a few streams at once, and each needs surfaces of its own. */
#define MOST_STREAMS 4

typedef struct flow_args {
    float preset;
    int64_t output_grid, hint_grid;
    bool enable_temporal_hints, enable_external_hints;
    hr_color image_type;
} flow_args;

typedef struct session_table {
    pthread_mutex_t lock;
    hr_gpu *gpu;
    hr_flow_session sessions[MOST_STREAMS];
} session_table;

typedef struct flow_state {
    session_table *table;
} flow_state;

static const hr_arg_info flow_rows[] = {
    {HR_FIELD(flow_args, preset, HR_ARG_FLOAT), HR_DEFAULT(0), HR_RANGE(0, 1),
     .help =
         "Trades quality for speed, in three steps: 0 is the best, then 0.5, and 1 is fastest."},
    {HR_FIELD(flow_args, output_grid, HR_ARG_INT), HR_DEFAULT(DEFAULT_GRID), HR_RANGE(1, 4),
     .alias = "output_format",
     .help = "The side of the square of pixels that one vector stands for: 4, or from Ampere on "
             "also 1 or 2."},
    {HR_FIELD(flow_args, hint_grid, HR_ARG_INT), HR_DEFAULT(DEFAULT_GRID), HR_RANGE(1, 8),
     .help = "The same for the second input: 1, 2, 4 or 8."},
    {HR_FIELD(flow_args, enable_temporal_hints, HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "Start each search from the result for the clip's previous pair of frames."},
    {HR_FIELD(flow_args, enable_external_hints, HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "Start from the second input: float vectors for each pair of frames, one for each "
             "pixel or for each square of hint_grid."},
    {HR_FIELD(flow_args, image_type, HR_ARG_COLOR), HR_DEFAULT(HR_COLOR_RGB),
     .help = "What the frames hold: RGB, BGR or GRAY."},
    {0},
};

static hr_status setup(const hr_setup *context) {
    const flow_args *args = context->args;
    if (args->enable_external_hints != (context->input_count > HINTS_INPUT)) {
        return hr_fail(HR_INVALID, "give a second input and enable_external_hints, or neither");
    }
    if (args->image_type > HR_COLOR_GRAY) {
        return hr_fail(HR_INVALID, "image_type must be RGB, BGR or GRAY");
    }
    if (args->output_grid & (args->output_grid - 1) || args->hint_grid & (args->hint_grid - 1)) {
        return hr_fail(HR_INVALID, "output_grid and hint_grid must be powers of two");
    }
    HR_TRY(hr_flow_load());
    session_table *table = malloc(sizeof *table);
    if (!table) {
        return hr_fail_no_memory();
    }
    *table = (session_table){.lock = PTHREAD_MUTEX_INITIALIZER};
    ((flow_state *)context->state)->table = table;
    return HR_OK;
}

static void teardown(void *state) {
    session_table *table = ((flow_state *)state)->table;
    if (table && table->gpu && hr_gpu_enter_quietly(table->gpu)) {
        for (int i = 0; i < MOST_STREAMS; i++) {
            hr_flow_close(&table->sessions[i]);
        }
        hr_gpu_leave();
    }
    free(table);
}

static hr_status infer(hr_inference *inference) {
    for (int i = 0; i < inference->input_count; i++) {
        const hr_spec *spec = &inference->inputs[i];
        hr_dtype wanted = i == FRAMES_INPUT ? HR_UINT8 : HR_FLOAT32;
        if (spec->dtype != wanted || spec->ndim != AXES ||
            (spec->layout[0] && strcmp(spec->layout, "FHWC") != 0)) {
            return hr_fail(HR_INVALID, "input %d must be %s with the layout FHWC, but is %s", i,
                           hr_dtype_name(wanted), hr_format_spec(spec).text);
        }
    }
    inference->outputs[0] = hr_spec_of(HR_FLOAT32, AXES, "FHWC");
    return HR_OK;
}

static bool covers(const int64_t *vectors, const int64_t *frames, int64_t grid) {
    return vectors[HEIGHT_AXIS] == HR_DIVIDE_UP(frames[HEIGHT_AXIS], grid) &&
           vectors[WIDTH_AXIS] == HR_DIVIDE_UP(frames[WIDTH_AXIS], grid);
}

static hr_status check_hints(const hr_sample *sample) {
    const int64_t *frames = sample->inputs[FRAMES_INPUT]->shape;
    const int64_t *hints = sample->inputs[HINTS_INPUT]->shape;
    int64_t grid = ((const flow_args *)sample->args)->hint_grid;
    if (hints[FRAME_AXIS] < frames[FRAME_AXIS] - 1 || hints[CHANNEL_AXIS] != 2 ||
        !(covers(hints, frames, 1) || covers(hints, frames, grid))) {
        return hr_fail(HR_INVALID, "hints of shape %s do not suit frames of shape %s",
                       hr_format_shape(hints, AXES).text, hr_format_shape(frames, AXES).text);
    }
    return HR_OK;
}

static hr_status plan(hr_sample *sample) {
    const flow_args *args = sample->args;
    const int64_t *shape = sample->inputs[FRAMES_INPUT]->shape;
    int channels = args->image_type == HR_COLOR_GRAY ? 1 : 3;
    if (sample->device != HR_GPU) {
        return hr_fail(HR_INVALID, "it runs on the GPU's engine alone: give it frames on the GPU");
    }
    if (shape[FRAME_AXIS] < 2 || shape[CHANNEL_AXIS] != channels ||
        HR_MIN(shape[HEIGHT_AXIS], shape[WIDTH_AXIS]) < 1 ||
        HR_MAX(shape[HEIGHT_AXIS], shape[WIDTH_AXIS]) > MAX_EXTENT) {
        return hr_fail(
            HR_INVALID,
            "it needs two frames or more, of %d channels and up to %d pixels a side, but "
            "the shape is %s",
            channels, MAX_EXTENT, hr_format_shape(shape, AXES).text);
    }
    int64_t *result = sample->outputs[0]->shape;
    result[FRAME_AXIS] = shape[FRAME_AXIS] - 1;
    result[HEIGHT_AXIS] = HR_DIVIDE_UP(shape[HEIGHT_AXIS], args->output_grid);
    result[WIDTH_AXIS] = HR_DIVIDE_UP(shape[WIDTH_AXIS], args->output_grid);
    result[CHANNEL_AXIS] = 2;
    return sample->input_count > HINTS_INPUT ? check_hints(sample) : HR_OK;
}

typedef struct clip_job {
    const flow_args *args;
    session_table *table;
    hr_tensor frames, hints, vectors;
} clip_job;

static hr_flow_settings settings_for(const clip_job *job) {
    static const hr_flow_effort efforts[] = {HR_FLOW_SLOW, HR_FLOW_MEDIUM, HR_FLOW_FAST,
                                             HR_FLOW_FAST};
    return (hr_flow_settings){
        .width = (int)job->frames.shape[WIDTH_AXIS],
        .height = (int)job->frames.shape[HEIGHT_AXIS],
        .grid = (int)job->args->output_grid,
        .hint_grid = job->args->enable_external_hints ? (int)job->args->hint_grid : 0,
        .effort = efforts[(int)(job->args->preset * 3)],
    };
}

/* The table's lock is held. */
static hr_status find_session(const clip_job *job, hr_place place, hr_flow_session **found) {
    hr_flow_session *session = job->table->sessions;
    for (int i = 0; i < MOST_STREAMS; i++) {
        hr_flow_session *each = &job->table->sessions[i];
        if (each->stream == place.stream || (!each->stream && session->stream != place.stream)) {
            session = each;
        }
    }
    *found = session;
    hr_flow_settings settings = settings_for(job);
    if (session->stream == place.stream &&
        memcmp(&session->settings, &settings, sizeof settings) == 0) {
        return HR_OK;
    }
    HR_TRY(hr_gpu_open(place.gpu_id, &job->table->gpu));
    if (session->stream) {
        HR_TRY(HR_CU(stream_synchronize, session->stream));
    }
    hr_flow_close(session);
    hr_status status = hr_flow_open(session, settings, place.stream);
    if (status != HR_OK) {
        hr_flow_close(session);
    }
    return status;
}

/* Launches one of the kernels between a surface and one frame of a tensor. */
static hr_status move(const clip_job *job, const char *kernel_name, const hr_flow_surface *surface,
                      hr_tensor frame, hr_stream stream) {
    const hr_kernel kernel = {"flow", kernel_name, HR_FLOW_THREADS};
    hr_flow_params params = {
        .surface = surface->data,
        .pitch = surface->pitch,
        .width = surface->width,
        .height = surface->height,
        .tensor = frame.data,
        .tensor_width = (int)frame.shape[1],
        .channels = (int)frame.shape[2],
        .red = job->args->image_type == HR_COLOR_BGR ? 2 : 0,
        .step = frame.shape[0] == surface->height && frame.shape[1] == surface->width
                    ? 1
                    : (int)job->args->hint_grid,
    };
    void *function = NULL;
    HR_TRY(hr_gpu_function(job->table->gpu, &kernel, &function));
    unsigned blocks = HR_DIVIDE_UP(surface->width * surface->height, HR_FLOW_THREADS);
    return HR_CU(launch, function, blocks, 1, 1, HR_FLOW_THREADS, 1, 1, 0, stream,
                 (void *[]){&params}, NULL);
}

/* Each frame goes in once, and serves two pairs. */
static hr_status estimate_clip(const clip_job *job, const hr_flow_session *session) {
    hr_stream stream = session->stream;
    for (int64_t frame = 0; frame < job->frames.shape[FRAME_AXIS]; frame++) {
        int side = (int)(frame % 2);
        int64_t pair = frame - 1;
        HR_TRY(move(job, "flow_put_frame", &session->frames[side],
                    hr_sequence_frame(&job->frames, frame), stream));
        if (frame == 0) {
            continue;
        }
        if (job->args->enable_external_hints) {
            HR_TRY(move(job, "flow_put_hints", &session->hints,
                        hr_sequence_frame(&job->hints, pair), stream));
        }
        HR_TRY(hr_flow_estimate(session, side, job->args->enable_temporal_hints && pair > 0));
        HR_TRY(move(job, "flow_take_vectors", &session->vectors,
                    hr_sequence_frame(&job->vectors, pair), stream));
    }
    return HR_OK;
}

static hr_status issue_clip(const void *context, hr_place place) {
    const clip_job *job = context;
    hr_flow_session *session = NULL;
    pthread_mutex_lock(&job->table->lock);
    hr_status status = find_session(job, place, &session);
    if (status == HR_OK) {
        status = estimate_clip(job, session);
    }
    pthread_mutex_unlock(&job->table->lock);
    return status == HR_OK ? HR_OK : hr_annotate(status, "optical_flow");
}

static hr_status launch(hr_launch *batch) {
    for (int i = 0; i < batch->count; i++) {
        clip_job job = {
            .args = batch->args,
            .table = ((const flow_state *)batch->state)->table,
            .frames = batch->inputs[FRAMES_INPUT][i],
            .vectors = batch->outputs[0][i],
        };
        if (batch->input_count > HINTS_INPUT) {
            job.hints = batch->inputs[HINTS_INPUT][i];
        }
        hr_queue_call(batch->queue, issue_clip, &job, sizeof job);
    }
    return HR_OK;
}

HR_OPERATOR(optical_flow) = {
    .info =
        {
            .name = "optical_flow",
            .help = "Estimates the motion between each frame of a clip and the next, with the "
                    "GPU's optical flow engine (Turing and later).\n\n"
                    "It gives a float vector (x, y) for each square of output_grid, in pixels of "
                    "the input. It leads from the later frame back to the earlier one.",
            .min_inputs = 1,
            .max_inputs = 2,
            .outputs = 1,
        },
    .arg_groups = {{flow_rows, 0}},
    .args_size = sizeof(flow_args),
    .state_size = sizeof(flow_state),
    .setup = setup,
    .teardown = teardown,
    .infer = infer,
    .plan = plan,
    .launch = launch,
};
