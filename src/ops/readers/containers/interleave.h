/* The order in which one rank reads the records of a stream's epoch, before they are shuffled.
 *
 * A group is all the shards, or with weights those of one pattern. It is read in passes, each of
 * which gives every record to exactly one rank. A rank's visits to shards go into a few lanes, and
 * each record comes from a lane that is drawn at random. */
#ifndef HR_OPS_READERS_CONTAINERS_INTERLEAVE_H
#define HR_OPS_READERS_CONTAINERS_INTERLEAVE_H

#include "io/containers/catalog.h"
#include "operator/arguments.h"

#define HR_MAX_GROUPS 256

typedef struct hr_stream_order {
    const hr_shard_set *set;
    hr_floats weights; /* none, or one for each pattern */
    uint64_t key;
    int64_t ranks, rank;
    bool shuffles, resamples;
} hr_stream_order;

typedef struct hr_stream_lane {
    int64_t visit; /* counted from 1 in the epoch; 0 in a lane that is idle */
    int64_t offset;
    int64_t records; /* before that offset, other ranks' too */
} hr_stream_lane;

/* All that must be known to go on from some record. It is plain data, of hr_bookmark_size(). */
typedef struct hr_bookmark {
    int64_t epoch, row; /* this rank has read `row` records in the epoch */
    /* For each group, its lanes and then one more, whose `visit` is the latest that has begun. */
    hr_stream_lane lanes[];
} hr_bookmark;

typedef struct hr_stream_record {
    hr_place_in_set place;
    void *bytes; /* of a remote record; a local one is read from its file */
    char *fault; /* or NULL. Where it is set, the rest of the shard could not be read */
} hr_stream_record;

typedef struct hr_interleave hr_interleave;

size_t hr_bookmark_size(const hr_stream_order *order);
void hr_bookmark_start(const hr_stream_order *order, int64_t epoch, hr_bookmark *bookmark);
bool hr_bookmark_is_sound(const hr_stream_order *order, const hr_bookmark *bookmark);

/* It holds only open shards, so it can go on from any bookmark. */
hr_status hr_interleave_create(const hr_stream_order *order, hr_interleave **interleave);
void hr_interleave_destroy(hr_interleave *interleave);

/* Reads a record, whose memory the caller frees, and moves the bookmark on; after a failure that
 * is of no use. At the end of a pass over all shards, it sets `ends_pass` and reads nothing. */
hr_status hr_interleave_next(hr_interleave *interleave, hr_bookmark *bookmark,
                             hr_stream_record *record, bool *ends_pass);

void hr_stream_record_free(const hr_stream_record *record);

#endif
