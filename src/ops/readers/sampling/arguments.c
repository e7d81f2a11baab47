/* The arguments that all readers share, and which of them go together. */
#include <float.h>
#include <inttypes.h>

#include "ops/readers/sampling/sampler.h"

/* Keeps the product of two shard numbers, and of one and a size, within 64 bits. */
#define MAX_SHARDS (1 << 24)

#define ROW(field, type) HR_FIELD(hr_sampler_args, field, type), .flags = HR_ARG_UNRECORDED
#define BUCKET_ROW(field, arg_type)                                                                \
    .name = #field, .type = (arg_type), .offset = offsetof(hr_sampler_args, buckets.field),        \
    .flags = HR_ARG_UNRECORDED

const hr_arg_info hr_sampler_rows[] = {
    {ROW(sampling, HR_ARG_CHOICE),
     HR_CHOICES("shards", "sequential", "shuffled", "weighted", "balanced"),
     .help = "The order of the samples. \"shards\" follows DALI's rules and arguments. With the "
             "others, all ranks share one order and take its samples in turn: as listed, in a new "
             "permutation each epoch, drawn by sample_weights, or with all labels equally often."},
    {ROW(sampling_seed, HR_ARG_INT), HR_DEFAULT(0),
     .help = "Decides the order that sampling gives. Give all ranks the same."},
    {ROW(last_batch, HR_ARG_CHOICE), HR_CHOICES("even", "fill", "drop", "exact"),
     .help = "With sampling, how an epoch ends. \"even\": a short batch, of one size on all "
             "ranks. \"fill\": a full batch. Both repeat samples where they must. \"drop\": no "
             "such batch. \"exact\": each sample once, so some ranks may have a step less."},
    {ROW(epoch_size, HR_ARG_INT), HR_RANGE(1, HR_MAX_SAMPLES),
     .help = "With sampling, the samples in an epoch, on all ranks together. By default, as many "
             "as there are. The order runs on from one epoch into the next."},
    {ROW(repeats, HR_ARG_INT), HR_DEFAULT(1), HR_RANGE(1, HR_MAX_SAMPLES),
     .help = "With sampling, gives each sample this many times in a row, for repeated "
             "augmentation. An epoch keeps its size, and so has fewer different samples."},
    {ROW(sample_weights, HR_ARG_FLOATS), HR_RANGE(0, FLT_MAX),
     .help = "For sampling=\"weighted\": how likely each sample is, against the others."},
    {ROW(shuffle_block, HR_ARG_INT), HR_RANGE(1, HR_MAX_SAMPLES),
     .help = "For sampling=\"shuffled\", where storage is slow to seek: shuffles runs of this "
             "many neighbours, and then the samples of each shuffle_buffer."},
    {ROW(shuffle_buffer, HR_ARG_INT), HR_RANGE(1, HR_MAX_SAMPLES),
     .help = "How many samples are mixed at a time, with shuffle_block or in a stream. With "
             "shuffle_block, 16 blocks by default."},
    {BUCKET_ROW(bucket_by, HR_ARG_FLOATS), HR_RANGE(0, FLT_MAX),
     .help = "With sampling, a number for each sample, such as its length or aspect ratio. A batch "
             "then holds samples of one bucket. By default, the length that the reader knows."},
    {BUCKET_ROW(bucket_boundaries, HR_ARG_FLOATS),
     .help = "The rising numbers at which buckets end, each included. By default, every number has "
             "a bucket of its own."},
    {BUCKET_ROW(batch_budget, HR_ARG_FLOAT), HR_RANGE(FLT_MIN, FLT_MAX),
     .help = "Makes a bucket's batches smaller, until their size times its greatest number is at "
             "most this."},
    {ROW(num_shards, HR_ARG_INT), HR_DEFAULT(1), HR_RANGE(1, MAX_SHARDS),
     .help = "How many parts to cut the data into, usually one for each rank."},
    {ROW(shard_id, HR_ARG_INT), HR_DEFAULT(0), HR_RANGE(0, MAX_SHARDS - 1),
     .help = "The shard to begin with, usually the rank."},
    {ROW(stick_to_shard, HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "Read the same shard in every epoch, rather than moving on to the next."},
    {ROW(pad_last_batch, HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "Repeat a shard's last sample until all shards fill the same number of batches."},
    {ROW(random_shuffle, HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "Read each shard in a new random order every epoch. The seed decides the order, but "
             "not which samples a shard holds."},
    {ROW(shuffle_after_epoch, HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "Shuffle all the data before each epoch, then cut the shards. The order ignores "
             "seed, so ranks never overlap. Excludes random_shuffle and stick_to_shard."},
    {ROW(shuffle_after_epoch_seed, HR_ARG_INT),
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

const char *hr_sampling_name(int sampling) {
    return hr_sampler_rows[0].choices[sampling];
}

static hr_status check_fit(const hr_sampler_args *args) {
    bool has_pace = args->sampling != HR_SAMPLING_SHARDS;
    bool is_shuffled = args->sampling == HR_SAMPLING_SHUFFLED;
    const struct {
        const char *name;
        bool is_set, applies;
    } arguments[] = {
        {"stick_to_shard", args->stick_to_shard, !has_pace},
        {"pad_last_batch", args->pad_last_batch, !has_pace},
        {"random_shuffle", args->random_shuffle, !has_pace},
        {"shuffle_after_epoch", args->shuffle_after_epoch, !has_pace},
        {"shuffle_after_epoch_seed", args->shuffle_after_epoch_seed != 0, !has_pace},
        {"sampling_seed", args->sampling_seed != 0, has_pace},
        {"last_batch", args->last_batch != HR_LAST_EVEN, has_pace},
        {"epoch_size", args->epoch_size > 0, has_pace},
        {"repeats", args->repeats > 1, has_pace},
        {"sample_weights", args->sample_weights.count > 0, args->sampling == HR_SAMPLING_WEIGHTED},
        {"shuffle_block", args->shuffle_block > 0, is_shuffled},
        {"shuffle_buffer", args->shuffle_buffer > 0, is_shuffled},
        {"bucketing", hr_buckets_are_wanted(&args->buckets),
         is_shuffled || args->sampling == HR_SAMPLING_SEQUENTIAL},
    };
    for (int i = 0; i < HR_COUNT(arguments); i++) {
        if (arguments[i].is_set && !arguments[i].applies) {
            return hr_fail(HR_INVALID, "%s does not go with sampling=\"%s\"", arguments[i].name,
                           hr_sampling_name(args->sampling));
        }
    }
    return HR_OK;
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
    if (hr_buckets_are_wanted(&args->buckets) &&
        (args->epoch_size > 0 || args->shuffle_block > 0)) {
        return hr_fail(HR_INVALID, "buckets cannot be combined with epoch_size or shuffle_block");
    }
    if (hr_buckets_are_wanted(&args->buckets) && args->repeats > 1) {
        return hr_fail(HR_INVALID, "buckets cannot be combined with repeats");
    }
    return check_fit(args);
}
