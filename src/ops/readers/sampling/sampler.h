/* The order of a reader's samples, as a pure function of the position in its stream. It holds no
 * cursor, so any worker reads any sample and a run can start at any step. */
#ifndef HR_OPS_READERS_SAMPLING_SAMPLER_H
#define HR_OPS_READERS_SAMPLING_SAMPLER_H

#include <stdio.h>

#include "base/limits.h"
#include "operator/operator.h"
#include "operator/pace.h"
#include "ops/readers/sampling/buckets.h"
#include "ops/readers/sampling/classes.h"
#include "ops/readers/sampling/permutation.h"
#include "ops/readers/sampling/weights.h"

typedef enum hr_sampling {
    HR_SAMPLING_SHARDS,
    HR_SAMPLING_SEQUENTIAL,
    HR_SAMPLING_SHUFFLED,
    HR_SAMPLING_WEIGHTED,
    HR_SAMPLING_BALANCED,
} hr_sampling;

const char *hr_sampling_name(int sampling);

/* A count that was not given is 0. */
typedef struct hr_sampler_args {
    int sampling;
    int64_t num_shards;
    int64_t shard_id;

    /* For HR_SAMPLING_SHARDS. */
    bool stick_to_shard;
    bool pad_last_batch;
    bool random_shuffle;
    bool shuffle_after_epoch;
    int64_t shuffle_after_epoch_seed;

    /* For the others. */
    int64_t sampling_seed;
    int last_batch;
    int64_t epoch_size;
    int64_t repeats;
    hr_floats sample_weights;
    int64_t shuffle_block, shuffle_buffer;
    hr_bucket_args buckets;
} hr_sampler_args;

/* The arguments and hints that all readers share. A checkpoint records them through
 * hr_sampler_identify(), and not as it does other arguments. */
extern const hr_arg_info hr_sampler_rows[];

/* All zeros may be freed. It may not be copied. */
typedef struct hr_sampler {
    hr_sampler_args args;
    int64_t size;
    hr_pace pace;
    hr_weights weights;
    hr_classes classes;
    hr_buckets buckets;
} hr_sampler;

/* Refuses arguments that contradict each other; call it before the slow work of listing. */
hr_status hr_sampler_check(const hr_sampler_args *args);

hr_status hr_sampler_init(hr_sampler *sampler, const hr_sampler_args *args, int64_t size,
                          int batch_size);

/* Follows hr_sampler_init(), unless balanced sampling and buckets have been refused. The functions
 * may be NULL, and are given `state`. */
hr_status hr_sampler_group(hr_sampler *sampler, hr_label_function *label,
                           hr_length_function *length, const void *state);
void hr_sampler_free(hr_sampler *sampler);

/* NULL for HR_SAMPLING_SHARDS. */
const hr_pace *hr_sampler_pace(const hr_sampler *sampler);

/* The position that has `turn` slots before it in all epochs, for a sampler of one rank. */
int64_t hr_sampler_position_of(const hr_sampler *sampler, int64_t turn);

/* Which of the `size` samples is drawn. */
int64_t hr_sampler_index(const hr_sampler *sampler, hr_draw draw);

/* Where this rank will be that many samples later, leaving aside how epochs end. */
int64_t hr_sampler_position_after(const hr_sampler *sampler, int64_t position, int64_t samples);

void hr_sampler_describe(const hr_sampler *sampler, hr_reader_meta *meta);
void hr_sampler_identify(const hr_sampler *sampler, FILE *facts);

#endif
