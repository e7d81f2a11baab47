/* What the readers of tar, TFRecord and RecordIO shards share: their records come from a catalog
 * through the sampler, or from a stream. Such a reader's state begins with an hr_shard_source. */
#ifndef HR_OPS_READERS_CONTAINERS_SOURCE_H
#define HR_OPS_READERS_CONTAINERS_SOURCE_H

#include "ops/readers/containers/stream.h"
#include "ops/readers/reader.h"

typedef struct hr_shard_source_args {
    hr_strings paths, index_paths; /* each reader has rows of its own for these */
    bool streaming;
    bool resample_shards;
    hr_floats path_weights;
    hr_reader_args reader;
} hr_shard_source_args;

extern const hr_arg_info hr_stream_rows[];

/* For an argument struct that begins with an hr_shard_source_args. */
#define HR_SHARD_SOURCE_ARG_GROUPS {hr_stream_rows, 0}, HR_READER_ARG_GROUPS(hr_shard_source_args)
#define HR_SHARD_PATHS_ROW(row_name, field)                                                        \
    .name = (row_name), .type = HR_ARG_STRINGS, .offset = offsetof(hr_shard_source_args, field)

typedef struct hr_shard_source {
    hr_reader reader;
    const hr_shard_source_args *args;
    hr_shard_set set;
    hr_catalog catalog;
    hr_shard_stream *stream; /* or NULL */
} hr_shard_source;

/* `options` outlast the source. */
hr_status hr_shard_source_open(const hr_setup *setup, const hr_format *format, const void *options);
void hr_shard_source_close(void *state);

typedef struct hr_picked_record {
    const char *shard_name;
    hr_record record;
    hr_scanner scanner; /* over a stream's memory, or with a buffer in sample->scratch */
} hr_picked_record;

/* Picks the sample's record, names the outputs "<shard> at index <offset>" and has `read` fill
 * them. A reader with `own_names` gets that name only after a failure. */
typedef hr_status hr_record_reader(hr_sample *sample, hr_picked_record *picked);
hr_status hr_shard_source_run(hr_sample *sample, hr_record_reader *read, bool own_names);

extern const hr_reader_hooks hr_shard_source_hooks;
void hr_shard_source_interrupt(const void *state);

#define HR_SHARD_SOURCE_MEMBERS                                                                    \
    .reader = &hr_shard_source_hooks, .interrupt = hr_shard_source_interrupt,                      \
    .teardown = hr_shard_source_close

#endif
