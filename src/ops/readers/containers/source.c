#include "ops/readers/containers/source.h"

#include <float.h>
#include <inttypes.h>

#include "base/digest.h"
#include "base/limits.h"
#include "base/secrets.h"
#include "io/containers/recordio.h"
#include "io/file.h"

#define DEFAULT_SHUFFLE_BUFFER 2000
#define UNSHUFFLED_WINDOW 256

#define ROW(field, type) HR_FIELD(hr_shard_source_args, field, type), .flags = HR_ARG_UNRECORDED

const hr_arg_info hr_stream_rows[] = {
    {ROW(streaming, HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "Read each shard in order, with no scan or index first. It needs epoch_size, and "
             "sampling=\"sequential\" or \"shuffled\". The latter shuffles the shards, reads "
             "several at a time, and shuffles each shuffle_buffer of samples (2000 by default)."},
    {ROW(resample_shards, HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "In a shuffled stream, each rank draws its shards at random, with replacement."},
    {ROW(path_weights, HR_ARG_FLOATS), HR_RANGE(0, FLT_MAX),
     .help = "In a stream, mixes the sets that the patterns name: each one's share of the samples, "
             "against the others."},
    {0},
};

static hr_status check_weights(const hr_shard_source_args *args) {
    hr_floats weights = args->path_weights;
    if (weights.count != args->paths.count || weights.count > HR_MAX_GROUPS) {
        return hr_fail(HR_INVALID,
                       "path_weights needs a weight for each pattern, and at most %d; there are "
                       "%" PRId64 " weights and %" PRId64 " patterns",
                       HR_MAX_GROUPS, weights.count, args->paths.count);
    }
    for (int64_t i = 0; i < weights.count; i++) {
        if (weights.values[i] > 0) {
            return HR_OK;
        }
    }
    return hr_fail(HR_INVALID, "all path_weights are 0");
}

static hr_status check_stream(const hr_shard_source_args *args) {
    const hr_sampler_args *sampler = &args->reader.sampler;
    bool shuffles = sampler->sampling == HR_SAMPLING_SHUFFLED;
    const struct {
        bool is_wrong;
        const char *rule;
    } rules[] = {
        {!shuffles && sampler->sampling != HR_SAMPLING_SEQUENTIAL,
         "needs sampling=\"sequential\" or \"shuffled\""},
        {sampler->epoch_size == 0, "needs epoch_size, since its samples are never counted"},
        {sampler->epoch_size < sampler->num_shards, "needs an epoch_size of at least num_shards"},
        {args->index_paths.count > 0, "uses no index files"},
        {sampler->repeats > 1, "does not go with repeats"},
        {sampler->shuffle_block > 0, "does not go with shuffle_block"},
        {hr_buckets_are_wanted(&sampler->buckets), "does not go with buckets"},
        {args->resample_shards && !shuffles, "needs sampling=\"shuffled\" for resample_shards"},
    };
    for (int i = 0; i < HR_COUNT(rules); i++) {
        if (rules[i].is_wrong) {
            return hr_fail(HR_INVALID, "streaming %s", rules[i].rule);
        }
    }
    return args->path_weights.count > 0 ? check_weights(args) : HR_OK;
}

static hr_status add_patterns(hr_shard_set *set, hr_strings patterns) {
    for (int64_t i = 0; i < patterns.count; i++) {
        HR_TRY(hr_shard_set_add(set, patterns.values[i]));
    }
    return HR_OK;
}

static hr_status start_stream(hr_shard_source *source, const hr_setup *setup) {
    const hr_shard_source_args *args = source->args;
    const hr_sampler_args *sampler = &args->reader.sampler;
    HR_TRY(
        hr_sampler_init(&source->reader.sampler, sampler, sampler->epoch_size, setup->batch_size));
    source->reader.is_stream = true;
    hr_stream_order order = {
        .set = &source->set,
        .weights = args->path_weights,
        .key = hr_mix(HR_COMMON_KEY, sampler->sampling_seed),
        .ranks = sampler->num_shards,
        .rank = sampler->shard_id,
        .shuffles = sampler->sampling == HR_SAMPLING_SHUFFLED,
        .resamples = args->resample_shards,
    };
    int64_t window = order.shuffles ? DEFAULT_SHUFFLE_BUFFER : UNSHUFFLED_WINDOW;
    window = sampler->shuffle_buffer > 0 ? sampler->shuffle_buffer : window;
    int64_t held = HR_MIN(window, HR_DIVIDE_UP(sampler->epoch_size, order.ranks));
    if (order.shuffles && held > hr_limit(HR_LIMIT_BUFFER_SAMPLES)) {
        return hr_fail_limit(HR_INVALID, HR_LIMIT_BUFFER_SAMPLES,
                             "shuffle_buffer would hold %" PRId64 " samples", held);
    }
    return hr_stream_create(order, sampler->epoch_size, window, &source->stream);
}

static hr_status build_catalog(hr_shard_source *source, hr_shard_set *indexes) {
    HR_TRY(add_patterns(indexes, source->args->index_paths));
    int64_t count = indexes->paths.count;
    bool is_shared = count == 1 && source->set.format == &hr_recordio_format;
    if (count > 0 && count != source->set.paths.count && !is_shared) {
        return hr_fail(HR_INVALID,
                       "there are %" PRId64 " index files for %" PRId64
                       " shards: give one for each, or none",
                       count, source->set.paths.count);
    }
    return hr_catalog_build(&source->catalog, &source->set, indexes);
}

static hr_status warn_of_ends(const hr_shard_source *source, const hr_setup *setup) {
    int64_t count = 0;
    int64_t first = 0;
    for (int64_t i = source->set.names.count - 1; i >= 0; i--) {
        if (source->catalog.shards[i].has_doubtful_end) {
            first = i;
            count++;
        }
    }
    if (count == 0) {
        return HR_OK;
    }
    const char *doubt = source->args->index_paths.count > 0
                            ? "go on after the last sample in their index; if they have changed, "
                              "write it anew with `headrace index`"
                            : "lack their end mark, so they may be cut short";
    return hr_setup_warn(setup, "%" PRId64 " shard(s), such as %s, %s", count,
                         hr_shard_name(&source->set, first), doubt);
}

static hr_extent extent_of(const hr_shard_source *source, hr_place_in_set place) {
    const char *path = hr_shard_path(&source->set, place.shard);
    return (hr_extent){path, place.record.offset, place.record.size};
}

static hr_extent locate(const void *state, int64_t index) {
    const hr_shard_source *source = state;
    return extent_of(source, hr_catalog_find(&source->catalog, index));
}

static hr_status start_sampler(hr_shard_source *source, const hr_setup *setup) {
    hr_shard_set indexes = {0};
    hr_status status = build_catalog(source, &indexes);
    hr_shard_set_free(&indexes);
    HR_TRY(status);
    HR_TRY(warn_of_ends(source, setup));
    hr_dataset dataset = {
        .count = source->catalog.record_count,
        .fingerprint = source->catalog.fingerprint,
        .locate = locate,
    };
    return hr_reader_start(&source->reader, &source->args->reader, dataset, setup);
}

hr_status hr_shard_source_open(const hr_setup *setup, const hr_format *format,
                               const void *options) {
    hr_shard_source *source = setup->state;
    const hr_shard_source_args *args = source->args = setup->args;
    if (args->paths.count == 0) {
        return hr_fail(HR_INVALID, "the list of shards is empty");
    }
    if (args->streaming) {
        HR_TRY(check_stream(args));
    } else if (args->resample_shards || args->path_weights.count > 0) {
        return hr_fail(HR_INVALID, "resample_shards and path_weights need streaming=True");
    }
    HR_TRY(hr_reader_open(&source->reader, &args->reader, NULL));
    source->set =
        (hr_shard_set){.storage = source->reader.storage, .format = format, .options = options};
    HR_TRY(add_patterns(&source->set, args->paths));
    return args->streaming ? start_stream(source, setup) : start_sampler(source, setup);
}

void hr_shard_source_close(void *state) {
    hr_shard_source *source = state;
    hr_stream_destroy(source->stream);
    hr_catalog_free(&source->catalog);
    hr_shard_set_free(&source->set);
    hr_reader_close(&source->reader);
}

static hr_status pick(const hr_shard_source *source, hr_sample *sample, hr_stream_record *record) {
    if (!source->stream) {
        int64_t index = hr_reader_pick(&source->reader, sample);
        *record = (hr_stream_record){.place = hr_catalog_find(&source->catalog, index)};
        return HR_OK;
    }
    const hr_stream_record *taken = NULL;
    hr_draw draw = {sample->position, sample->attempt, sample->rng.key};
    HR_TRY(hr_stream_take(source->stream, draw, &taken));
    *record = *taken;
    return HR_OK;
}

static hr_status read_record(hr_sample *sample, const hr_stream_record *from,
                             hr_record_reader *read) {
    const hr_shard_source *source = sample->state;
    if (from->fault) {
        return hr_fail(HR_BAD_SAMPLE, "%s; the stream goes on with another shard", from->fault);
    }
    hr_place_in_set place = from->place;
    HR_TRY(hr_file_check_record(place.record.size));
    hr_extent extent = extent_of(source, place);
    hr_picked_record picked = {
        .shard_name = hr_reader_fit_to_show(sample, hr_shard_name(&source->set, place.shard)),
        .record = place.record,
    };
    if (from->bytes) {
        picked.scanner = hr_scanner_for_bytes(from->bytes, extent, place.shard_size);
    } else {
        picked.scanner = hr_scanner_for_extent(source->set.storage, extent, place.shard_size);
        picked.scanner.buffer = hr_arena_allocate(sample->scratch, picked.scanner.capacity);
    }
    return picked.shard_name && picked.scanner.buffer ? read(sample, &picked) : HR_NO_MEMORY;
}

hr_status hr_shard_source_run(hr_sample *sample, hr_record_reader *read, bool own_names) {
    const hr_shard_source *source = sample->state;
    hr_stream_record record;
    HR_TRY(pick(source, sample, &record));
    hr_status status = read_record(sample, &record, read);
    if (status != HR_OK || !own_names) {
        HR_TRY(hr_reader_format_name(sample, NULL, "%s at index %" PRId64,
                                     hr_shard_name(&source->set, record.place.shard),
                                     record.place.record.offset));
    }
    return status;
}

static void identify(const void *state, FILE *facts) {
    const hr_shard_source *source = state;
    fprintf(facts, "streaming=%d\n", source->stream != NULL);
    if (!source->stream) {
        hr_sampled_reader.identify(state, facts);
        return;
    }
    hr_sampler_identify(&source->reader.sampler, facts);
    uint64_t names = 0;
    for (int64_t i = 0; i < source->set.names.count; i++) {
        char copy[HR_MESSAGE_SIZE];
        const char *name = hr_without_secrets(hr_shard_name(&source->set, i), copy);
        names = hr_fingerprint_text(names, basename(name));
    }
    hr_floats weights = source->args->path_weights;
    uint64_t mixture = hr_digest(weights.values, weights.count * sizeof(float), 0);
    mixture = hr_digest(source->set.ends.items, weights.count * sizeof(int64_t), mixture);
    fprintf(facts, "%" PRId64 " shards\n", source->set.names.count);
    fprintf(facts, "shards whose names have the hash %016" PRIx64 "\n", names);
    fprintf(facts, "resample_shards=%d\n", source->args->resample_shards);
    fprintf(facts, "path_weights with the hash %016" PRIx64 "\n", mixture);
}

static void advance(const void *state, int64_t cursor) {
    const hr_shard_source *source = state;
    if (source->stream) {
        hr_stream_advance(source->stream, cursor);
    }
}

static hr_status save(const void *state, int64_t cursor, FILE *saved) {
    const hr_shard_source *source = state;
    if (source->stream) {
        hr_stream_save(source->stream, cursor, saved);
    }
    return HR_OK;
}

static hr_status move(const void *state, int64_t cursor, hr_bytes saved) {
    const hr_shard_source *source = state;
    return source->stream ? hr_stream_move(source->stream, cursor, saved) : HR_OK;
}

const hr_reader_hooks hr_shard_source_hooks = {
    .describe = hr_reader_describe,
    .pace = hr_reader_pace,
    .identify = identify,
    .advance = advance,
    .save = save,
    .move = move,
};

void hr_shard_source_interrupt(const void *state) {
    const hr_shard_source *source = state;
    hr_reader_interrupt(state);
    if (source->stream) {
        hr_stream_interrupt(source->stream);
    }
}
