#include "ops/readers/reader.h"

#include <inttypes.h>

#include "ops/audio/decoding.h"
#include "ops/common.h"
#include "ops/readers/nemo/manifest.h"

/* A larger local file is read through a window, since only its start may be wanted. */
#define MOST_BYTES_AT_ONCE ((int64_t)8 << 20)
#define SMALL_FILE_BYTES ((int64_t)512 << 10)

typedef struct nemo_args {
    hr_strings manifest_filepaths;
    float min_duration, max_duration;
    bool read_sample_rate, read_text, read_idxs;
    hr_decoding_args decoding;
    hr_reader_args reader;
} nemo_args;

typedef struct nemo_state {
    hr_reader reader;
    hr_manifest manifest;
    hr_sinc filter;
} nemo_state;

typedef struct audio_file {
    hr_media_source source;
    hr_storage *storage;
    const char *path;
    hr_arena *scratch;
    bool is_large;
} audio_file;

static const hr_arg_info nemo_rows[] = {
    {HR_FIELD(nemo_args, manifest_filepaths, HR_ARG_STRINGS),
     .flags = HR_ARG_REQUIRED | HR_ARG_UNRECORDED,
     .help = "Files with a JSON object for each utterance. It has an \"audio_filepath\", and "
             "perhaps a \"text\", and an \"offset\" and a \"duration\" in seconds."},
    {HR_FIELD(nemo_args, min_duration, HR_ARG_FLOAT), HR_DEFAULT(0),
     .help = "If positive, leaves out entries that state a shorter duration, or none."},
    {HR_FIELD(nemo_args, max_duration, HR_ARG_FLOAT), HR_DEFAULT(0),
     .help = "If positive, leaves out entries that state a longer duration."},
    {HR_FIELD(nemo_args, read_sample_rate, HR_ARG_BOOL), HR_DEFAULT(true),
     .help = "Whether to give the file's own rate, as a float32 scalar, even after resampling."},
    {HR_FIELD(nemo_args, read_text, HR_ARG_BOOL), HR_DEFAULT(true),
     .help = "Whether to give the transcript, as UTF-8 bytes."},
    {HR_FIELD(nemo_args, read_idxs, HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "Whether to give the entry's index among those kept, as an int64 of shape (1,)."},
    {.name = "sample_rate",
     .type = HR_ARG_FLOAT,
     .offset = offsetof(nemo_args, decoding.sample_rate),
     HR_DEFAULT(-1),
     .help = "If positive, the rate to resample to, in hertz."},
    {.name = "downmix",
     .type = HR_ARG_BOOL,
     .offset = offsetof(nemo_args, decoding.downmix),
     HR_DEFAULT(true),
     .help = "Whether to give the mean of the channels, with no axis for them."},
    {.name = "normalize_text",
     .type = HR_ARG_BOOL,
     .flags = HR_ARG_HINT | HR_ARG_DEPRECATED,
     .help = "Does nothing, as in DALI."},
    {0},
};

static int count_outputs(const void *opaque) {
    const nemo_args *args = opaque;
    return 1 + args->read_sample_rate + args->read_text + args->read_idxs;
}

/* Where a segment lies is known only from its file's header, so nothing is fetched for it. */
static hr_extent locate(const void *state, int64_t index) {
    const hr_manifest *manifest = &((const nemo_state *)state)->manifest;
    int64_t size = hr_utterance_at(manifest, index)->is_segment ? 0 : HR_WHOLE_FILE;
    return (hr_extent){hr_utterance_path(manifest, index), 0, size};
}

static double duration(const void *state, int64_t index) {
    return hr_utterance_at(&((const nemo_state *)state)->manifest, index)->duration;
}

static hr_status check_durations(const hr_manifest *manifest, const hr_bucket_args *buckets) {
    bool are_needed = hr_buckets_are_wanted(buckets) && buckets->bucket_by.count == 0;
    for (int64_t i = 0; are_needed && i < manifest->utterances.count; i++) {
        if (hr_utterance_at(manifest, i)->duration < 0) {
            return hr_fail(HR_INVALID, "buckets need durations, but the entry for \"%s\" has none",
                           hr_utterance_path(manifest, i));
        }
    }
    return HR_OK;
}

static hr_status read_manifests(const hr_setup *context, hr_manifest *manifest) {
    const nemo_args *args = context->args;
    hr_manifest_filter filter = {args->min_duration, args->max_duration, args->read_text};
    for (int64_t i = 0; i < args->manifest_filepaths.count; i++) {
        HR_TRY(hr_manifest_read(manifest, args->manifest_filepaths.values[i], &args->reader.storage,
                                filter));
    }
    if (manifest->utterances.count == 0) {
        return hr_fail(HR_INVALID, "the manifests have no entry with an \"audio_filepath\"%s",
                       filter.min_duration > 0 || filter.max_duration > 0
                           ? " and a duration within the limits"
                           : "");
    }
    if (manifest->pathless > 0) {
        HR_TRY(hr_setup_warn(context, "entries skipped for want of an \"audio_filepath\": %" PRId64,
                             manifest->pathless));
    }
    return check_durations(manifest, &args->reader.sampler.buckets);
}

static hr_status setup(const hr_setup *context) {
    const nemo_args *args = context->args;
    nemo_state *state = context->state;
    HR_TRY(hr_decoding_setup(&args->decoding, &state->filter));
    HR_TRY(hr_reader_open(&state->reader, &args->reader, NULL));
    HR_TRY(read_manifests(context, &state->manifest));
    hr_dataset dataset = {
        .count = state->manifest.utterances.count,
        .fingerprint = state->manifest.fingerprint,
        .locate = locate,
        .length = duration,
    };
    return hr_reader_start(&state->reader, &args->reader, dataset, context);
}

static void teardown(void *opaque) {
    nemo_state *state = opaque;
    hr_reader_close(&state->reader);
    hr_manifest_free(&state->manifest);
    hr_sinc_free(&state->filter);
}

static hr_status infer(hr_inference *inference) {
    const nemo_args *args = inference->args;
    hr_spec *output = inference->outputs;
    *output++ = hr_decoding_spec(&args->decoding);
    if (args->read_sample_rate) {
        *output++ = hr_spec_of(HR_FLOAT32, 0, "");
    }
    if (args->read_text) {
        *output++ = hr_spec_of(HR_UINT8, 1, "");
    }
    if (args->read_idxs) {
        *output = hr_spec_of(HR_INT64, 1, "");
    }
    return HR_OK;
}

static hr_status read_part(void *context, int64_t offset, int64_t size, void *to) {
    const audio_file *file = context;
    return hr_storage_read(file->storage, (hr_extent){file->path, offset, size}, to);
}

static hr_status allocate_whole(void *context, int64_t size, void **data) {
    audio_file *file = context;
    file->source.size = size;
    file->is_large = size > MOST_BYTES_AT_ONCE && !file->source.is_remote;
    if (file->is_large) {
        return hr_fail(HR_INVALID, "too large to read at once");
    }
    file->source.data = *data = hr_arena_allocate(file->scratch, (size_t)size);
    return *data ? HR_OK : HR_NO_MEMORY;
}

/* A file that one window would mostly hold is better in memory, where the fast paths take it. */
static hr_status open_for_segment(audio_file *file) {
    HR_TRY(hr_storage_measure(file->storage, file->path, &file->source.size));
    if (file->source.size == 0 || file->source.size > SMALL_FILE_BYTES) {
        return HR_OK;
    }
    void *data = NULL;
    HR_TRY(allocate_whole(file, file->source.size, &data));
    return read_part(file, 0, file->source.size, data);
}

static hr_status open_file(audio_file *file, bool is_segment) {
    file->source = (hr_media_source){
        .read = read_part, .context = file, .is_remote = hr_path_is_remote(file->path)};
    if (is_segment) {
        return open_for_segment(file);
    }
    hr_status status = hr_storage_read_whole(file->storage, file->path, allocate_whole, file);
    return file->is_large ? HR_OK : status;
}

static hr_status run(hr_sample *sample) {
    const nemo_args *args = sample->args;
    const nemo_state *state = sample->state;
    int64_t index = hr_reader_pick(&state->reader, sample);
    const hr_utterance *utterance = hr_utterance_at(&state->manifest, index);
    const char *path = hr_utterance_path(&state->manifest, index);
    hr_reader_name(sample, NULL, path);

    audio_file file = {.storage = state->reader.storage, .path = path, .scratch = sample->scratch};
    HR_TRY(open_file(&file, utterance->is_segment));
    hr_sound_request part = {.offset = utterance->offset, .duration = utterance->duration};
    float rate;
    HR_TRY(hr_decode_signal(sample, &args->decoding, &state->filter, &file.source, part, &rate));

    int output = 1;
    if (args->read_sample_rate) {
        HR_TRY(hr_sample_put(sample, output++, &rate, 1));
    }
    if (args->read_text) {
        HR_TRY(hr_sample_put(sample, output++, path + strlen(path) + 1, utterance->text_size));
    }
    return args->read_idxs ? hr_sample_put(sample, output, &index, 1) : HR_OK;
}

HR_OPERATOR(readers_nemo_asr) = {
    .info =
        {
            .name = "readers.nemo_asr",
            .help = "Reads and decodes the utterances of NeMo manifests. It gives each one's "
                    "signal, and then those of its rate, text and index that are asked for.\n\n"
                    "A relative path starts from the working directory if the file is there, and "
                    "otherwise from the manifest's folder. Buckets go by the stated durations.",
            .outputs = 3,
            .flags = HR_OP_RANDOM,
        },
    .arg_groups =
        {
            {nemo_rows, 0},
            HR_DECODING_ARG_GROUPS(offsetof(nemo_args, decoding)),
            HR_READER_ARG_GROUPS(nemo_args),
        },
    .args_size = sizeof(nemo_args),
    .state_size = sizeof(nemo_state),
    .count_outputs = count_outputs,
    .setup = setup,
    .teardown = teardown,
    .infer = infer,
    .run = run,
    HR_READER_MEMBERS,
};
