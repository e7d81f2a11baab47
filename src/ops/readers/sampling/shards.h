/* DALI's order: passes, each over one shard. Shard k of S begins at floor(k * N / S). */
#ifndef HR_OPS_READERS_SAMPLING_SHARDS_H
#define HR_OPS_READERS_SAMPLING_SHARDS_H

#include "ops/readers/sampling/sampler.h"

/* A bad sample is replaced from its own shard. */
int64_t hr_shards_index(const hr_sampler *sampler, hr_draw draw);

#endif
