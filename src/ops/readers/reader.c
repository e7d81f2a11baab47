#include "ops/readers/reader.h"

#include <inttypes.h>
#include <stdarg.h>

#include "base/digest.h"
#include "base/secrets.h"

hr_status hr_reader_open(hr_reader *reader, const hr_reader_args *args, const char *root) {
    HR_TRY(hr_sampler_check(&args->sampler));
    return hr_storage_open(root, &args->storage, &reader->storage);
}

hr_status hr_reader_start(hr_reader *reader, const hr_reader_args *args, hr_dataset dataset,
                          const hr_setup *setup) {
    if (args->sampler.shuffle_buffer > 0 && args->sampler.shuffle_block == 0) {
        return hr_fail(HR_INVALID, "shuffle_buffer needs shuffle_block, or a stream of shards");
    }
    reader->dataset = dataset;
    HR_TRY(hr_sampler_init(&reader->sampler, &args->sampler, dataset.count, setup->batch_size));
    return hr_sampler_group(&reader->sampler, dataset.label, dataset.length, reader);
}

void hr_reader_close(void *state) {
    hr_reader *reader = state;
    hr_sampler_free(&reader->sampler);
    hr_storage_close(reader->storage);
}

void hr_reader_expect(const hr_reader *reader, hr_draw draw) {
    int64_t index = hr_sampler_index(&reader->sampler, draw);
    hr_storage_expect(reader->storage, reader->dataset.locate(reader, index));
}

static void read_ahead(const hr_reader *reader, hr_draw draw) {
    int distance = hr_storage_lookahead(reader->storage);
    if (distance == 0) {
        return;
    }
    int64_t position = draw.position;
    int nearest = distance - hr_storage_backlog(reader->storage, distance);
    for (int ahead = nearest; ahead <= distance; ahead++) {
        draw.position = hr_sampler_position_after(&reader->sampler, position, ahead);
        hr_reader_expect(reader, draw);
    }
}

int64_t hr_reader_pick(const hr_reader *reader, hr_sample *sample) {
    hr_draw draw = {sample->position, sample->attempt, sample->rng.key};
    if (reader->dataset.locate && !reader->is_mixed && draw.attempt == 0) {
        read_ahead(reader, draw);
    }
    int64_t index = hr_sampler_index(&reader->sampler, draw);
    const hr_sampler *sampler = &reader->sampler;
    int64_t bucket = sampler->pace.buckets ? hr_buckets_key(&sampler->buckets, draw.position) : 0;
    for (int i = 0; i < sample->output_count; i++) {
        sample->outputs[i]->origin.ordinal = index + 1;
        sample->outputs[i]->origin.bucket = bucket;
    }
    return index;
}

static const char *keep_text(hr_sample *sample, const char *text) {
    size_t size = strlen(text) + 1;
    char *kept = hr_sample_keep(sample, size);
    return kept ? memcpy(kept, text, size) : NULL;
}

const char *hr_reader_fit_to_show(hr_sample *sample, const char *text) {
    char copy[HR_MESSAGE_SIZE];
    return text && hr_without_secrets(text, copy) == copy ? keep_text(sample, copy) : text;
}

void hr_reader_name(hr_sample *sample, const char *folder, const char *name) {
    folder = hr_reader_fit_to_show(sample, folder);
    name = hr_reader_fit_to_show(sample, name);
    for (int i = 0; i < sample->output_count; i++) {
        sample->outputs[i]->origin.folder = folder;
        sample->outputs[i]->origin.name = name;
    }
}

hr_status hr_reader_format_name(hr_sample *sample, const char *folder, const char *format, ...) {
    char name[HR_MESSAGE_SIZE];
    va_list values;
    va_start(values, format);
    vsnprintf(name, sizeof name, format, values);
    va_end(values);
    const char *kept = keep_text(sample, name);
    if (!kept) {
        return HR_NO_MEMORY;
    }
    hr_reader_name(sample, folder, kept);
    return HR_OK;
}

typedef struct destination {
    hr_sample *sample;
    int output;
} destination;

static hr_status allocate_bytes(void *context, int64_t size, void **data) {
    const destination *to = context;
    HR_TRY(hr_sample_allocate_rows(to->sample, to->output, size, 1));
    *data = to->sample->outputs[to->output]->data;
    return HR_OK;
}

hr_status hr_reader_read(const hr_reader *reader, hr_extent extent, hr_sample *sample, int output) {
    destination to = {sample, output};
    if (extent.size == HR_WHOLE_FILE) {
        return hr_storage_read_whole(reader->storage, extent.path, allocate_bytes, &to);
    }
    void *data = NULL;
    HR_TRY(allocate_bytes(&to, extent.size, &data));
    return hr_storage_read(reader->storage, extent, data);
}

typedef struct loading {
    hr_arena *scratch;
    int64_t padding;
    hr_loaded_file *file;
} loading;

static hr_status allocate_padded(void *context, int64_t size, void **data) {
    const loading *into = context;
    char *bytes = hr_arena_allocate(into->scratch, size + into->padding);
    if (!bytes) {
        return HR_NO_MEMORY;
    }
    memset(bytes + size, 0, into->padding);
    *into->file = (hr_loaded_file){bytes, size};
    *data = bytes;
    return HR_OK;
}

hr_status hr_reader_load(const hr_reader *reader, const char *path, int64_t padding,
                         hr_arena *scratch, hr_loaded_file *file) {
    loading into = {scratch, padding, file};
    return hr_storage_read_whole(reader->storage, path, allocate_padded, &into);
}

uint64_t hr_fingerprint_text(uint64_t fingerprint, const char *text) {
    char copy[HR_MESSAGE_SIZE];
    text = hr_without_secrets(text, copy);
    return hr_digest(text, strlen(text), fingerprint);
}

void hr_reader_describe(const void *state, hr_reader_meta *meta) {
    hr_sampler_describe(&((const hr_reader *)state)->sampler, meta);
}

const hr_pace *hr_reader_pace(const void *state) {
    return hr_sampler_pace(&((const hr_reader *)state)->sampler);
}

static void identify(const void *state, FILE *facts) {
    const hr_reader *reader = state;
    hr_sampler_identify(&reader->sampler, facts);
    fprintf(facts, "data with the fingerprint %016" PRIx64 " (of its names, labels or sizes)\n",
            reader->dataset.fingerprint);
}

const hr_reader_hooks hr_sampled_reader = {
    .describe = hr_reader_describe,
    .pace = hr_reader_pace,
    .identify = identify,
};

void hr_reader_interrupt(const void *state) {
    hr_storage_interrupt(((const hr_reader *)state)->storage);
}
