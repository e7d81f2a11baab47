#include "ops/readers/sampling/buckets.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"

typedef struct hr_bucket {
    int64_t first_batch;
    int capacity;
} bucket;

static float length_of(const hr_bucket_options *options, int64_t index) {
    return options->args.bucket_by.count > 0 ? options->args.bucket_by.values[index]
                                             : (float)options->length(options->state, index);
}

static int64_t bucket_of(const void *options, int64_t index) {
    hr_floats boundaries = ((const hr_bucket_options *)options)->args.bucket_boundaries;
    float length = length_of(options, index);
    if (boundaries.count == 0) {
        /* The bits of floats that are not negative sort as their values do. */
        int32_t bits = 0;
        memcpy(&bits, &length, sizeof bits);
        return bits;
    }
    int64_t passed = 0;
    while (passed < boundaries.count && length > boundaries.values[passed]) {
        passed++;
    }
    return passed;
}

static hr_status check_options(const hr_bucket_options *options) {
    const hr_bucket_args *args = &options->args;
    if (args->bucket_by.count == 0 && !options->length) {
        return hr_fail(HR_INVALID,
                       "this reader does not know its samples' lengths: give bucket_by");
    }
    if (args->bucket_by.count > 0 && args->bucket_by.count != options->count) {
        return hr_fail(HR_INVALID,
                       "bucket_by needs one value for each sample, but has %" PRId64
                       " for %" PRId64,
                       args->bucket_by.count, options->count);
    }
    for (int64_t i = 1; i < args->bucket_boundaries.count; i++) {
        if (args->bucket_boundaries.values[i] <= args->bucket_boundaries.values[i - 1]) {
            return hr_fail(HR_INVALID, "bucket_boundaries must rise");
        }
    }
    return HR_OK;
}

/* The budget counts every sample as the bucket's longest, which is what padding may make of it. */
static hr_status find_capacity(const hr_buckets *buckets, int64_t group, int *capacity) {
    const hr_bucket_options *options = &buckets->options;
    float budget = options->args.batch_budget;
    *capacity = options->batch_size;
    for (int64_t i = 0; budget > 0 && i < hr_classes_size(&buckets->groups, group); i++) {
        int64_t index = hr_classes_member(&buckets->groups, group, i);
        float length = length_of(options, index);
        if (length > budget) {
            return hr_fail(HR_INVALID,
                           "sample %" PRId64 " has the length %g, which exceeds batch_budget (%g)",
                           index, length, budget);
        }
        if (length * (float)*capacity > budget) {
            *capacity = (int)(budget / length);
        }
    }
    return HR_OK;
}

static hr_status count_batches(hr_buckets *buckets) {
    bool drops = buckets->options.last_batch == HR_LAST_DROP;
    for (int64_t group = 0; group < hr_classes_count(&buckets->groups); group++) {
        bucket *entry = &buckets->table[group];
        entry->first_batch = buckets->batch_count;
        HR_TRY(find_capacity(buckets, group, &entry->capacity));
        int64_t size = hr_classes_size(&buckets->groups, group);
        buckets->batch_count +=
            drops ? size / entry->capacity : HR_DIVIDE_UP(size, entry->capacity);
        buckets->fingerprint = hr_mix(buckets->fingerprint, entry->capacity);
        for (int64_t i = 0; i < size; i++) {
            buckets->fingerprint =
                hr_mix(buckets->fingerprint, hr_classes_member(&buckets->groups, group, i));
        }
    }
    return HR_OK;
}

hr_status hr_buckets_init(hr_buckets *buckets, const hr_bucket_options *options) {
    HR_TRY(check_options(options));
    *buckets = (hr_buckets){.options = *options};
    HR_TRY(hr_classes_init(&buckets->groups, options->count, bucket_of, options));
    buckets->table = calloc(hr_classes_count(&buckets->groups), sizeof(bucket));
    return buckets->table ? count_batches(buckets) : hr_fail_no_memory();
}

void hr_buckets_free(hr_buckets *buckets) {
    hr_classes_free(&buckets->groups);
    free(buckets->table);
}

/* Where a position's batch lies. */
typedef struct place {
    int64_t group;
    int64_t offset; /* of its first sample, within the bucket */
    uint64_t key;   /* of the epoch */
} place;

static place locate(const hr_buckets *buckets, int64_t position) {
    const hr_bucket_options *options = &buckets->options;
    uint64_t key = hr_mix(options->key, hr_position_epoch(position));
    int64_t batch = hr_position_slot(position) / options->batch_size % buckets->batch_count;
    batch = options->is_shuffled ? hr_permute(key, buckets->batch_count, batch) : batch;
    int64_t low = 0;
    int64_t high = hr_classes_count(&buckets->groups) - 1;
    while (low < high) {
        int64_t middle = (low + high + 1) / 2;
        if (buckets->table[middle].first_batch <= batch) {
            low = middle;
        } else {
            high = middle - 1;
        }
    }
    const bucket *entry = &buckets->table[low];
    return (place){low, (batch - entry->first_batch) * entry->capacity, key};
}

int hr_buckets_count(const void *buckets, int64_t position) {
    const hr_buckets *self = buckets;
    place at = locate(self, position);
    int capacity = self->table[at.group].capacity;
    int64_t left = hr_classes_size(&self->groups, at.group) - at.offset;
    return self->options.last_batch == HR_LAST_FILL ? capacity : (int)HR_MIN(left, capacity);
}

int64_t hr_buckets_key(const hr_buckets *buckets, int64_t position) {
    int64_t member = hr_classes_member(&buckets->groups, locate(buckets, position).group, 0);
    return bucket_of(&buckets->options, member);
}

int64_t hr_buckets_draw(const hr_buckets *buckets, hr_draw draw) {
    place at = locate(buckets, draw.position);
    int64_t size = hr_classes_size(&buckets->groups, at.group);
    if (draw.attempt >= size) {
        return hr_substitute(draw, buckets->options.count, 0); /* its whole bucket is bad */
    }
    int64_t offset = at.offset + hr_position_slot(draw.position) % buckets->options.batch_size;
    offset = hr_substitute(draw, size, offset % size);
    if (buckets->options.is_shuffled) {
        offset = hr_permute(hr_mix(at.key, at.group), size, offset);
    }
    return hr_classes_member(&buckets->groups, at.group, offset);
}
