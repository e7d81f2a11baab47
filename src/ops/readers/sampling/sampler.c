#include "ops/readers/sampling/sampler.h"

#include <float.h>
#include <inttypes.h>

#include "codecs/digest.h"
#include "ops/readers/sampling/shards.h"

/* Keeps the product of two shard numbers, and of one and a size, within 64 bits. */
#define MAX_SHARDS (1 << 24)
#define MAX_SAMPLES ((int64_t)1 << 38)
#define BLOCKS_IN_A_BUFFER 16

#define ROW(field, type) HR_FIELD(hr_sampler_args, field, type), .flags = HR_ARG_UNRECORDED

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
    {ROW(epoch_size, HR_ARG_INT), HR_RANGE(1, MAX_SAMPLES),
     .help = "With sampling, the samples in an epoch, on all ranks together. By default, as many "
             "as there are. The order runs on from one epoch into the next."},
    {ROW(sample_weights, HR_ARG_FLOATS), HR_RANGE(0, FLT_MAX),
     .help = "For sampling=\"weighted\": how likely each sample is, against the others."},
    {ROW(shuffle_block, HR_ARG_INT), HR_RANGE(1, MAX_SAMPLES),
     .help = "For sampling=\"shuffled\", where storage is slow to seek: shuffles runs of this "
             "many neighbours, and then the samples of each shuffle_buffer."},
    {ROW(shuffle_buffer, HR_ARG_INT), HR_RANGE(1, MAX_SAMPLES),
     .help = "How many samples are mixed at a time, with shuffle_block or in a stream. With "
             "shuffle_block, 16 blocks by default."},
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

static const char *choice(const char *argument, int index) {
    const hr_arg_info *row = hr_sampler_rows;
    while (strcmp(row->name, argument) != 0) {
        row++;
    }
    return row->choices[index];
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
        {"sample_weights", args->sample_weights.count > 0, args->sampling == HR_SAMPLING_WEIGHTED},
        {"shuffle_block", args->shuffle_block > 0, is_shuffled},
        {"shuffle_buffer", args->shuffle_buffer > 0, is_shuffled},
    };
    for (int i = 0; i < HR_COUNT(arguments); i++) {
        if (arguments[i].is_set && !arguments[i].applies) {
            return hr_fail(HR_INVALID, "%s does not go with sampling=\"%s\"", arguments[i].name,
                           choice("sampling", args->sampling));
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
    return check_fit(args);
}

static hr_status check_size(const hr_sampler *sampler) {
    const hr_pace *pace = &sampler->pace;
    bool is_padded = hr_sampler_pace(sampler) && pace->last_batch != HR_LAST_EXACT;
    if (sampler->size < 1) {
        return hr_fail(HR_INVALID, "there are no samples");
    }
    if (sampler->size > MAX_SAMPLES) {
        return hr_fail(HR_INVALID, "%" PRId64 " samples exceed the limit of %" PRId64,
                       sampler->size, MAX_SAMPLES);
    }
    if (pace->epoch_size < pace->ranks && !is_padded) {
        return hr_fail(HR_INVALID,
                       "num_shards (%" PRId64 ") exceeds the number of samples (%" PRId64 ")",
                       pace->ranks, pace->epoch_size);
    }
    if (hr_pace_steps_left(pace, 0) == 0) {
        return hr_fail(HR_INVALID,
                       "last_batch=\"drop\" leaves no batch: a step takes %" PRId64
                       " samples, but an epoch has %" PRId64,
                       pace->ranks * pace->batch_size, pace->epoch_size);
    }
    if (hr_sampler_pace(sampler) && pace->ranks * pace->batch_size > MAX_SAMPLES) {
        return hr_fail(HR_INVALID, "a step of all ranks exceeds the limit of %" PRId64 " samples",
                       MAX_SAMPLES);
    }
    return HR_OK;
}

hr_status hr_sampler_init(hr_sampler *sampler, const hr_sampler_args *args, int64_t size,
                          int batch_size) {
    HR_TRY(hr_sampler_check(args));
    *sampler = (hr_sampler){
        .args = *args,
        .size = size,
        .pace =
            {
                .epoch_size = args->epoch_size > 0 ? args->epoch_size : size,
                .ranks = args->num_shards,
                .rank = args->shard_id,
                .batch_size = batch_size,
                .last_batch = (hr_last_batch)args->last_batch,
            },
    };
    sampler->args.stick_to_shard |= args->shuffle_after_epoch;
    HR_TRY(check_size(sampler));
    if (args->sampling == HR_SAMPLING_WEIGHTED) {
        return hr_weights_init(&sampler->weights, args->sample_weights, size);
    }
    return HR_OK;
}

void hr_sampler_free(hr_sampler *sampler) {
    hr_weights_free(&sampler->weights);
    hr_classes_free(&sampler->classes);
}

const hr_pace *hr_sampler_pace(const hr_sampler *sampler) {
    return sampler->args.sampling == HR_SAMPLING_SHARDS ? NULL : &sampler->pace;
}

int64_t hr_sampler_turn(const hr_sampler *sampler, int64_t position) {
    int64_t epoch_size = sampler->pace.epoch_size;
    return hr_position_epoch(position) * epoch_size + hr_position_slot(position) % epoch_size;
}

static int64_t shuffle(const hr_sampler *sampler, uint64_t key, int64_t index) {
    int64_t block = sampler->args.shuffle_block;
    if (block == 0) {
        return hr_permute(key, sampler->size, index);
    }
    int64_t buffer = sampler->args.shuffle_buffer;
    buffer = buffer > 0 ? buffer : BLOCKS_IN_A_BUFFER * block;
    return hr_permute_in_blocks(key, sampler->size, block, buffer, index);
}

int64_t hr_sampler_index(const hr_sampler *sampler, hr_draw draw) {
    if (sampler->args.sampling == HR_SAMPLING_SHARDS) {
        return hr_shards_index(sampler, draw);
    }
    uint64_t key = hr_mix(HR_COMMON_KEY, sampler->args.sampling_seed);
    int64_t turn = hr_sampler_turn(sampler, draw.position);
    if (sampler->args.sampling == HR_SAMPLING_WEIGHTED) {
        return hr_weights_draw(&sampler->weights, hr_mix(key, draw.attempt), turn);
    }
    if (sampler->args.sampling == HR_SAMPLING_BALANCED) {
        return hr_classes_draw(&sampler->classes, key, turn, draw.attempt);
    }
    int64_t index = hr_substitute(draw, sampler->size, turn % sampler->size);
    if (sampler->args.sampling == HR_SAMPLING_SEQUENTIAL) {
        return index;
    }
    return shuffle(sampler, hr_mix(key, turn / sampler->size), index);
}

int64_t hr_sampler_position_after(const hr_sampler *sampler, int64_t position, int64_t samples) {
    const hr_pace *pace = hr_sampler_pace(sampler);
    if (!pace) {
        return position + samples;
    }
    int64_t rows = HR_DIVIDE_UP(pace->epoch_size, pace->ranks);
    int64_t row = hr_position_slot(position) / pace->ranks + samples;
    int64_t column = row < rows ? hr_position_slot(position) % pace->ranks : pace->rank;
    int64_t epoch = hr_position_epoch(position) + row / rows;
    return hr_position_at(epoch, row % rows * pace->ranks + column);
}

void hr_sampler_describe(const hr_sampler *sampler, hr_reader_meta *meta) {
    const hr_sampler_args *args = &sampler->args;
    int64_t size = sampler->pace.epoch_size;
    *meta = (hr_reader_meta){
        .epoch_size = size,
        .epoch_size_padded = args->pad_last_batch ? HR_ROUND_UP(size, args->num_shards) : size,
        .shard_count = args->num_shards,
        .shard_id = args->shard_id,
        .pad_last_batch = args->pad_last_batch,
        .stick_to_shard = args->stick_to_shard,
    };
}

void hr_sampler_identify(const hr_sampler *sampler, FILE *facts) {
    const hr_sampler_args *args = &sampler->args;
    fprintf(facts, "%" PRId64 " samples\n", sampler->size);
    fprintf(facts, "sampling=\"%s\"\n", choice("sampling", args->sampling));
    if (hr_sampler_pace(sampler)) {
        hr_floats weights = args->sample_weights;
        fprintf(facts, "sampling_seed=%" PRId64 "\n", args->sampling_seed);
        fprintf(facts, "epoch_size=%" PRId64 "\n", sampler->pace.epoch_size);
        fprintf(facts, "shuffle_block=%" PRId64 "\n", args->shuffle_block);
        fprintf(facts, "shuffle_buffer=%" PRId64 "\n", args->shuffle_buffer);
        fprintf(facts, "sample_weights with the hash %016" PRIx64 "\n",
                hr_digest(weights.values, weights.count * sizeof(float), 0));
        return;
    }
    fprintf(facts, "num_shards=%" PRId64 "\n", args->num_shards);
    fprintf(facts, "shard_id=%" PRId64 "\n", args->shard_id);
    fprintf(facts, "random_shuffle=%d\n", args->random_shuffle);
    fprintf(facts, "shuffle_after_epoch=%d\n", args->shuffle_after_epoch);
    fprintf(facts, "shuffle_after_epoch_seed=%" PRId64 "\n", args->shuffle_after_epoch_seed);
    fprintf(facts, "stick_to_shard=%d\n", args->stick_to_shard);
    fprintf(facts, "padding to a batch size of %d\n",
            args->pad_last_batch ? sampler->pace.batch_size : 0);
}
