#include "ops/readers/sampler.h"

#include <inttypes.h>

#include "ops/readers/permutation.h"

/* Keys the orders that shards are cut from. Ranks often differ in seed, yet must agree on these. */
#define COMMON_KEY 0x4865616472616365U

/* Keeps the product of two shard numbers, and of one and a size, within 64 bits. */
#define MAX_SHARDS (1 << 24)
#define MAX_SAMPLES ((int64_t)1 << 38)

const hr_arg_info hr_sampler_rows[] = {
    {HR_FIELD(hr_sampler_args, num_shards, HR_ARG_INT), HR_DEFAULT(1), HR_RANGE(1, MAX_SHARDS),
     .help = "How many parts to cut the data into, usually one for each rank."},
    {HR_FIELD(hr_sampler_args, shard_id, HR_ARG_INT), HR_DEFAULT(0), HR_RANGE(0, MAX_SHARDS - 1),
     .help = "The shard to begin with."},
    {HR_FIELD(hr_sampler_args, stick_to_shard, HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "Read the same shard in every epoch, rather than moving on to the next."},
    {HR_FIELD(hr_sampler_args, pad_last_batch, HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "Repeat a shard's last sample until all shards fill the same number of batches."},
    {HR_FIELD(hr_sampler_args, random_shuffle, HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "Read each shard in a new random order every epoch. The seed decides the order, but "
             "not which samples a shard holds."},
    {HR_FIELD(hr_sampler_args, shuffle_after_epoch, HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "Shuffle all the data before each epoch, then cut the shards. The order ignores "
             "seed, so ranks never overlap. Excludes random_shuffle and stick_to_shard."},
    {HR_FIELD(hr_sampler_args, shuffle_after_epoch_seed, HR_ARG_INT),
     .help = "Selects another series of orders for shuffle_after_epoch. Give all ranks the same."},
    {HR_HINT("initial_fill", HR_ARG_INT), HR_DEFAULT(1024),
     .help = "Has no effect: a shuffle covers the whole shard."},
    {HR_HINT("lazy_init", HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "Has no effect: the data is listed when the pipeline is built."},
    {HR_HINT("dont_use_mmap", HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "Has no effect: files are never mapped."},
    {HR_HINT("prefetch_queue_depth", HR_ARG_INT), HR_DEFAULT(1),
     .help = "Has no effect: the pipeline's own depth applies."},
    {HR_HINT("read_ahead", HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "Has no effect: reading ahead starts by itself when files are not cached."},
    {HR_HINT("skip_cached_images", HR_ARG_BOOL), HR_DEFAULT(false), .help = "Has no effect."},
    {HR_HINT("tensor_init_bytes", HR_ARG_INT), HR_DEFAULT(1048576), .help = "Has no effect."},
    {0},
};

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
    int64_t pass = position / sampler->padded_pass;
    int64_t shard = (args->shard_id + (args->stick_to_shard ? 0 : pass)) % args->num_shards;
    int64_t last = shard_size(sampler, shard) - 1;
    return (place){pass, shard, HR_MIN(position % sampler->padded_pass, last)};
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

int64_t hr_sampler_index(const hr_sampler *sampler, int64_t position) {
    place at = locate(sampler, position);
    int64_t start = shard_start(sampler, at.shard);
    if (sampler->args.shuffle_after_epoch) {
        uint64_t series_key = hr_mix(COMMON_KEY, sampler->args.shuffle_after_epoch_seed);
        return hr_permute(hr_mix(series_key, at.pass), sampler->size, start + at.offset);
    }
    if (sampler->args.random_shuffle) {
        uint64_t pass_key = hr_mix(hr_mix(sampler->key, at.pass), at.shard);
        int64_t offset = hr_permute(pass_key, shard_size(sampler, at.shard), at.offset);
        /* Cut from the listed order, a shard would hold only a few classes. */
        return hr_permute(COMMON_KEY, sampler->size, start + offset);
    }
    return start + at.offset;
}

hr_status hr_sampler_check(const hr_sampler_args *args) {
    if (args->shard_id >= args->num_shards) {
        return hr_fail(HR_INVALID, "shard_id (%" PRId64 ") must be below num_shards (%" PRId64 ")",
                       args->shard_id, args->num_shards);
    }
    if (args->shuffle_after_epoch && (args->random_shuffle || args->stick_to_shard)) {
        return hr_fail(HR_INVALID, "shuffle_after_epoch cannot be combined with %s",
                       args->random_shuffle ? "random_shuffle" : "stick_to_shard");
    }
    return HR_OK;
}

hr_status hr_sampler_init(hr_sampler *sampler, const hr_sampler_args *args, int64_t size,
                          int batch_size, uint64_t key) {
    HR_TRY(hr_sampler_check(args));
    if (size < args->num_shards) {
        return hr_fail(HR_INVALID,
                       "num_shards (%" PRId64 ") exceeds the number of samples (%" PRId64 ")",
                       args->num_shards, size);
    }
    if (size > MAX_SAMPLES) {
        return hr_fail(HR_INVALID, "%" PRId64 " samples exceed the limit of %" PRId64, size,
                       MAX_SAMPLES);
    }
    *sampler = (hr_sampler){.args = *args, .size = size, .key = key};
    sampler->args.stick_to_shard |= args->shuffle_after_epoch;
    sampler->padded_pass = HR_ROUND_UP(largest_shard_size(sampler), batch_size);
    return HR_OK;
}

void hr_sampler_describe(const hr_sampler *sampler, hr_reader_meta *meta) {
    const hr_sampler_args *args = &sampler->args;
    int64_t padded = args->num_shards * largest_shard_size(sampler);
    *meta = (hr_reader_meta){
        .epoch_size = sampler->size,
        .epoch_size_padded = args->pad_last_batch ? padded : sampler->size,
        .shard_count = args->num_shards,
        .shard_id = args->shard_id,
        .pad_last_batch = args->pad_last_batch,
        .stick_to_shard = args->stick_to_shard,
    };
}
