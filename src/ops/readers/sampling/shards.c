#include "ops/readers/sampling/shards.h"

#include "ops/readers/sampling/permutation.h"

/* A position in the stream, told by pass. */
typedef struct place {
    int64_t pass;
    int64_t shard;
    int64_t offset; /* within the shard; padding stays on the last one */
} place;

static int64_t shard_start(const hr_sampler *sampler, int64_t shard) {
    return shard * sampler->size / sampler->args.num_shards;
}

static int64_t shard_size(const hr_sampler *sampler, int64_t shard) {
    return shard_start(sampler, shard + 1) - shard_start(sampler, shard);
}

static int64_t largest_shard_size(const hr_sampler *sampler) {
    return HR_DIVIDE_UP(sampler->size, sampler->args.num_shards);
}

static place locate_padded(const hr_sampler *sampler, int64_t position) {
    const hr_sampler_args *args = &sampler->args;
    int64_t padded_pass = HR_ROUND_UP(largest_shard_size(sampler), sampler->pace.batch_size);
    int64_t pass = position / padded_pass;
    int64_t shard = (args->shard_id + (args->stick_to_shard ? 0 : pass)) % args->num_shards;
    int64_t last = shard_size(sampler, shard) - 1;
    return (place){pass, shard, HR_MIN(position % padded_pass, last)};
}

static place locate_in_own_shard(const hr_sampler *sampler, int64_t position) {
    int64_t shard = sampler->args.shard_id;
    int64_t length = shard_size(sampler, shard);
    return (place){position / length, shard, position % length};
}

/* Each shard runs on into the next, so the stream goes round and round the whole data. */
static place locate_rotating(const hr_sampler *sampler, int64_t position) {
    const hr_sampler_args *args = &sampler->args;
    int64_t travelled = shard_start(sampler, args->shard_id) + position;
    int64_t laps = travelled / sampler->size;
    int64_t slot = travelled % sampler->size;
    int64_t shard = ((slot + 1) * args->num_shards - 1) / sampler->size;
    int64_t pass = laps * args->num_shards + shard - args->shard_id;
    return (place){pass, shard, slot - shard_start(sampler, shard)};
}

static place locate(const hr_sampler *sampler, int64_t position) {
    if (sampler->args.pad_last_batch) {
        return locate_padded(sampler, position);
    }
    return sampler->args.stick_to_shard ? locate_in_own_shard(sampler, position)
                                        : locate_rotating(sampler, position);
}

int64_t hr_shards_index(const hr_sampler *sampler, hr_draw draw) {
    place at = locate(sampler, draw.position);
    int64_t start = shard_start(sampler, at.shard);
    int64_t length = shard_size(sampler, at.shard);
    at.offset = hr_substitute(draw, length, at.offset);
    if (sampler->args.shuffle_after_epoch) {
        uint64_t series_key = hr_mix(HR_COMMON_KEY, sampler->args.shuffle_after_epoch_seed);
        return hr_permute(hr_mix(series_key, at.pass), sampler->size, start + at.offset);
    }
    if (sampler->args.random_shuffle) {
        uint64_t pass_key = hr_mix(hr_mix(draw.key, at.pass), at.shard);
        int64_t offset = hr_permute(pass_key, length, at.offset);
        /* Cut from the listed order, a shard would hold only a few classes. */
        return hr_permute(HR_COMMON_KEY, sampler->size, start + offset);
    }
    return start + at.offset;
}
