#include "ops/readers/sampling/sampler.h"

#include <inttypes.h>

#include "base/digest.h"
#include "ops/readers/sampling/shards.h"

#define BLOCKS_IN_A_BUFFER 16

static hr_status check_size(int64_t size) {
    if (size < 1) {
        return hr_fail(HR_INVALID, "there are no samples");
    }
    if (size > hr_limit(HR_LIMIT_SET_SAMPLES)) {
        return hr_fail_limit(HR_INVALID, HR_LIMIT_SET_SAMPLES, "there are %" PRId64 " samples",
                             size);
    }
    return HR_OK;
}

/* Every rank must get a batch. */
static hr_status check_pace(const hr_sampler *sampler) {
    const hr_pace *pace = &sampler->pace;
    bool is_padded = hr_sampler_pace(sampler) && pace->last_batch != HR_LAST_EXACT;
    int64_t shares = pace->buckets ? sampler->buckets.batch_count : pace->epoch_size;
    if (shares < pace->ranks && !is_padded) {
        return hr_fail(HR_INVALID,
                       "num_shards (%" PRId64 ") exceeds the number of %s (%" PRId64 ")",
                       pace->ranks, pace->buckets ? "batches" : "samples", shares);
    }
    if (pace->last_batch == HR_LAST_DROP && hr_pace_steps_left(pace, 0) == 0) {
        return hr_fail(HR_INVALID,
                       "last_batch=\"drop\" leaves no step: an epoch cannot fill a batch of %d on "
                       "each of %" PRId64 " ranks",
                       pace->batch_size, pace->ranks);
    }
    if (hr_sampler_pace(sampler)) {
        HR_TRY(check_size(pace->ranks * pace->batch_size));
    }
    return check_size(pace->epoch_size);
}

static uint64_t order_key(const hr_sampler *sampler) {
    return hr_mix(HR_COMMON_KEY, sampler->args.sampling_seed);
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
    HR_TRY(check_size(size));
    if (!hr_buckets_are_wanted(&args->buckets)) {
        HR_TRY(check_pace(sampler));
    }
    if (args->sampling == HR_SAMPLING_WEIGHTED) {
        return hr_weights_init(&sampler->weights, args->sample_weights, size);
    }
    return HR_OK;
}

static hr_status fill_buckets(hr_sampler *sampler, hr_length_function *length, const void *state) {
    hr_pace *pace = &sampler->pace;
    const hr_bucket_options options = {
        .args = sampler->args.buckets,
        .count = sampler->size,
        .length = length,
        .state = state,
        .batch_size = pace->batch_size,
        .last_batch = pace->last_batch,
        .is_shuffled = sampler->args.sampling == HR_SAMPLING_SHUFFLED,
        .key = order_key(sampler),
    };
    HR_TRY(hr_buckets_init(&sampler->buckets, &options));
    pace->epoch_size = sampler->buckets.batch_count * pace->batch_size;
    pace->buckets = &sampler->buckets;
    pace->count_in_bucket = hr_buckets_count;
    return check_pace(sampler);
}

hr_status hr_sampler_group(hr_sampler *sampler, hr_label_function *label,
                           hr_length_function *length, const void *state) {
    if (hr_buckets_are_wanted(&sampler->args.buckets)) {
        return fill_buckets(sampler, length, state);
    }
    if (sampler->args.sampling != HR_SAMPLING_BALANCED) {
        return HR_OK;
    }
    if (!label) {
        return hr_fail(HR_INVALID, "sampling=\"balanced\" needs labels that are known before the "
                                   "samples are read: give sample_weights instead");
    }
    return hr_classes_init(&sampler->classes, sampler->size, label, state);
}

void hr_sampler_free(hr_sampler *sampler) {
    hr_buckets_free(&sampler->buckets);
    hr_weights_free(&sampler->weights);
    hr_classes_free(&sampler->classes);
}

const hr_pace *hr_sampler_pace(const hr_sampler *sampler) {
    return sampler->args.sampling == HR_SAMPLING_SHARDS ? NULL : &sampler->pace;
}

/* The slots before this one, in all epochs. Padding counts as the slot that it repeats. */
static int64_t turn_at(const hr_sampler *sampler, int64_t position) {
    int64_t epoch_size = sampler->pace.epoch_size;
    return hr_position_epoch(position) * epoch_size + hr_position_slot(position) % epoch_size;
}

int64_t hr_sampler_position_of(const hr_sampler *sampler, int64_t turn) {
    int64_t size = sampler->pace.epoch_size;
    return hr_sampler_pace(sampler) ? hr_position_at(turn / size & HR_MAX_EPOCH, turn % size)
                                    : turn;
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
    if (sampler->pace.buckets) {
        return hr_buckets_draw(&sampler->buckets, draw);
    }
    uint64_t key = order_key(sampler);
    int64_t turn = turn_at(sampler, draw.position) / HR_MAX(sampler->args.repeats, 1);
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
    if (pace->buckets) {
        return position + HR_ROUND_UP(samples, pace->batch_size) * pace->ranks;
    }
    int64_t rows = HR_DIVIDE_UP(pace->epoch_size, pace->ranks);
    int64_t row = hr_position_slot(position) / pace->ranks + samples;
    int64_t column = row < rows ? hr_position_slot(position) % pace->ranks : pace->rank;
    int64_t epoch = hr_position_epoch(position) + row / rows;
    return hr_position_at(epoch, row % rows * pace->ranks + column);
}

void hr_sampler_describe(const hr_sampler *sampler, hr_reader_meta *meta) {
    const hr_sampler_args *args = &sampler->args;
    int64_t size = sampler->pace.buckets ? sampler->size : sampler->pace.epoch_size;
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
    fprintf(facts, "sampling=\"%s\"\n", hr_sampling_name(args->sampling));
    if (hr_sampler_pace(sampler)) {
        if (sampler->pace.buckets) {
            fprintf(facts, "buckets for a batch size of %d, with the hash %016" PRIx64 "\n",
                    sampler->pace.batch_size, sampler->buckets.fingerprint);
        }
        if (args->repeats > 1) {
            fprintf(facts, "repeats=%" PRId64 "\n", args->repeats);
        }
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
