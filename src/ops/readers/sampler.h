/* The order of a reader's samples, as a pure function of the position in its stream. It holds no
 * table and no cursor, so any worker reads any sample and a run can start at any step.
 *
 * The stream is a series of passes, each over one shard. Shard k of S begins at floor(k * N / S).
 */
#ifndef HR_OPS_READERS_SAMPLER_H
#define HR_OPS_READERS_SAMPLER_H

#include "operator/operator.h"

typedef struct hr_sampler_args {
    int64_t num_shards;
    int64_t shard_id;
    bool stick_to_shard;
    bool pad_last_batch;
    bool random_shuffle;
    bool shuffle_after_epoch;
    int64_t shuffle_after_epoch_seed;
} hr_sampler_args;

/* The arguments and hints that all readers share. */
extern const hr_arg_info hr_sampler_rows[];

typedef struct hr_sampler {
    hr_sampler_args args;
    int64_t size;
    int64_t padded_pass; /* the length of every pass, with pad_last_batch */
    uint64_t key;
} hr_sampler;

/* Refuses arguments that contradict each other; call it before the slow work of listing. */
hr_status hr_sampler_check(const hr_sampler_args *args);

hr_status hr_sampler_init(hr_sampler *sampler, const hr_sampler_args *args, int64_t size,
                          int batch_size, uint64_t key);

/* Which of the `size` samples stands at this position. */
int64_t hr_sampler_index(const hr_sampler *sampler, int64_t position);

void hr_sampler_describe(const hr_sampler *sampler, hr_reader_meta *meta);

#endif
