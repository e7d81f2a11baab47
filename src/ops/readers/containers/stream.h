/* Shards that are read in order, with no scan first. Each epoch's records depend only on the
 * order's key, the epoch and the rank. A thread reads them, one window ahead of the workers. */
#ifndef HR_OPS_READERS_CONTAINERS_STREAM_H
#define HR_OPS_READERS_CONTAINERS_STREAM_H

#include "operator/reader_hooks.h"
#include "ops/readers/containers/window.h"

typedef struct hr_shard_stream hr_shard_stream;

/* The epoch has a sample for each rank. */
hr_status hr_stream_create(hr_stream_order order, int64_t epoch_size, int64_t window_rows,
                           hr_shard_stream **stream);
void hr_stream_destroy(hr_shard_stream *stream);

/* Waits for a record, which lasts until the cursor has passed its position. */
hr_status hr_stream_take(hr_shard_stream *stream, hr_draw draw, const hr_stream_record **record);

/* Those who wait fail, now and from now on. */
void hr_stream_interrupt(hr_shard_stream *stream);

/* As in operator/reader_hooks.h. */
void hr_stream_advance(hr_shard_stream *stream, int64_t cursor);
void hr_stream_save(hr_shard_stream *stream, int64_t cursor, FILE *saved);
hr_status hr_stream_move(hr_shard_stream *stream, int64_t cursor, hr_bytes saved);

#endif
