/* Batches of samples that are alike in length, or in any other number.
 *
 * A bucket's batches all have one size, so an epoch always has the same number of them, and a
 * position gives its sample with no table for the epoch. */
#ifndef HR_OPS_READERS_SAMPLING_BUCKETS_H
#define HR_OPS_READERS_SAMPLING_BUCKETS_H

#include "operator/arguments.h"
#include "operator/pace.h"
#include "ops/readers/sampling/classes.h"
#include "ops/readers/sampling/permutation.h"

typedef struct hr_bucket_args {
    hr_floats bucket_by;
    hr_floats bucket_boundaries;
    float batch_budget; /* 0 where there is none */
} hr_bucket_args;

static inline bool hr_buckets_are_wanted(const hr_bucket_args *args) {
    return args->bucket_by.count > 0 || args->bucket_boundaries.count > 0 || args->batch_budget > 0;
}

typedef double hr_length_function(const void *state, int64_t index);

typedef struct hr_bucket_options {
    hr_bucket_args args;
    int64_t count;
    hr_length_function *length; /* may be NULL */
    const void *state;          /* for it */
    int batch_size;
    hr_last_batch last_batch; /* what becomes of each bucket's short batch */
    bool is_shuffled;
    uint64_t key;
} hr_bucket_options;

/* All zeros may be freed. */
typedef struct hr_buckets {
    hr_bucket_options options;
    hr_classes groups;
    struct hr_bucket *table;
    int64_t batch_count;
    uint64_t fingerprint;
} hr_buckets;

hr_status hr_buckets_init(hr_buckets *buckets, const hr_bucket_options *options);
void hr_buckets_free(hr_buckets *buckets);

/* For hr_pace. */
int hr_buckets_count(const void *buckets, int64_t position);

/* A bad sample is replaced from its own bucket. */
int64_t hr_buckets_draw(const hr_buckets *buckets, hr_draw draw);

/* With boundaries: how many of them lie below the bucket of that position's batch. A substitute may
 * come from another bucket, but does not change this. */
int64_t hr_buckets_key(const hr_buckets *buckets, int64_t position);

#endif
