#include <float.h>
#include <inttypes.h>

#include "ops/readers/reader.h"
#include "ops/readers/sampling/shares.h"

/* The sets' turns are shuffled in runs of this many slots. Ranks take the slots in turn, so a
 * regular pattern could give a rank only one set. */
#define SHUFFLED_RUN 1024

typedef struct mix_args {
    hr_floats weights;
    hr_sampler_args sampler;
} mix_args;

typedef struct mix_state {
    hr_sampler sampler;
    int set_count;
    int64_t shares[HR_MAX_INPUTS];        /* of an epoch */
    const hr_reader *sets[HR_MAX_INPUTS]; /* each one's first reader */
    hr_reader *readers[HR_MAX_INPUTS];
    int set_of_reader[HR_MAX_INPUTS];
    int reader_count;
} mix_state;

static const hr_arg_info mix_rows[] = {
    {HR_FIELD(mix_args, weights, HR_ARG_FLOATS), HR_RANGE(0, FLT_MAX),
     .flags = HR_ARG_REQUIRED | HR_ARG_UNRECORDED,
     .help = "Each set's share of the samples, against the others. Its size plays no part."},
    {0},
};

static hr_status count_from_inputs(const void *args, int input_count, int *output_count) {
    int64_t sets = ((const mix_args *)args)->weights.count;
    if (sets == 0 || input_count % sets != 0 || input_count / sets > HR_MAX_OUTPUTS) {
        return hr_fail(HR_INVALID,
                       "each of the %" PRId64 " weights needs equally many inputs, up to %d, but "
                       "there are %d in all",
                       sets, HR_MAX_OUTPUTS, input_count);
    }
    *output_count = input_count / (int)sets;
    return HR_OK;
}

static hr_status check_member(const hr_member *member, const hr_reader *first) {
    const hr_reader *reader = member->state;
    const hr_sampler *sampler = &reader->sampler;
    if (reader->is_stream) {
        return hr_fail(HR_INVALID, "it is a stream: give one reader all the shards, with weights");
    }
    if (sampler->args.num_shards > 1) {
        return hr_fail(HR_INVALID, "give num_shards and shard_id to the mixture, not to its sets");
    }
    if (sampler->args.random_shuffle || sampler->args.pad_last_batch || sampler->pace.buckets ||
        sampler->args.last_batch != HR_LAST_EVEN) {
        return hr_fail(HR_INVALID, "a set takes no random_shuffle (give sampling=\"shuffled\"), "
                                   "pad_last_batch, last_batch or buckets");
    }
    if (first && (first->sampler.pace.epoch_size != sampler->pace.epoch_size ||
                  !hr_sampler_pace(&first->sampler) != !hr_sampler_pace(sampler))) {
        return hr_fail(HR_INVALID, "its readers differ in size or in sampling");
    }
    return HR_OK;
}

static hr_status enrol(mix_state *state, const hr_member *member) {
    hr_status status = check_member(member, state->sets[member->set]);
    if (status != HR_OK) {
        return hr_annotate(status, "set %d", member->set);
    }
    if (state->reader_count == HR_MAX_INPUTS) {
        return hr_fail(HR_INVALID, "a mixture has at most %d readers", HR_MAX_INPUTS);
    }
    hr_reader *reader = member->state;
    reader->is_mixed = true;
    state->sets[member->set] = state->sets[member->set] ? state->sets[member->set] : reader;
    state->readers[state->reader_count] = reader;
    state->set_of_reader[state->reader_count++] = member->set;
    return HR_OK;
}

static hr_status setup(const hr_setup *context) {
    const mix_args *args = context->args;
    mix_state *state = context->state;
    hr_sampler_args order = args->sampler;
    order.sampling = hr_setup_given(context, "sampling") ? order.sampling : HR_SAMPLING_SHUFFLED;
    if ((order.sampling != HR_SAMPLING_SHUFFLED && order.sampling != HR_SAMPLING_SEQUENTIAL) ||
        order.shuffle_block > 0 || order.shuffle_buffer > 0 || order.repeats > 1 ||
        hr_buckets_are_wanted(&order.buckets)) {
        return hr_fail(HR_INVALID,
                       "a mixture's own sampling is \"shuffled\" or \"sequential\", with "
                       "no blocks, repeats or buckets: each set's reader orders its samples");
    }
    state->set_count = (int)args->weights.count;
    for (int i = 0; i < context->member_count; i++) {
        HR_TRY(enrol(state, &context->members[i]));
    }
    int64_t size = 0;
    for (int set = 0; set < state->set_count; set++) {
        size += state->sets[set]->sampler.pace.epoch_size;
    }
    HR_TRY(hr_sampler_init(&state->sampler, &order, size, context->batch_size));
    return hr_shares_cut(args->weights, state->sampler.pace.epoch_size, state->shares);
}

static int deal(const void *state, int64_t position, int64_t *own_position) {
    const mix_state *mix = state;
    const hr_sampler *sampler = &mix->sampler;
    int64_t size = sampler->pace.epoch_size;
    int64_t epoch = hr_position_epoch(position);
    int64_t slot = hr_position_slot(position) % size;
    if (sampler->args.sampling == HR_SAMPLING_SHUFFLED) {
        int64_t start = slot / SHUFFLED_RUN * SHUFFLED_RUN;
        uint64_t key = hr_mix(hr_mix(sampler->args.sampling_seed, epoch), start);
        slot = start + hr_permute(key, HR_MIN(SHUFFLED_RUN, size - start), slot - start);
    }
    int64_t rank = 0;
    int set = hr_shares_deal(mix->shares, size, slot, &rank);
    *own_position =
        hr_sampler_position_of(&mix->sets[set]->sampler, epoch * mix->shares[set] + rank);
    return set;
}

static hr_status infer(hr_inference *inference) {
    int width = inference->input_count / (int)((const mix_args *)inference->args)->weights.count;
    for (int output = 0; output < width; output++) {
        hr_spec *spec = &inference->outputs[output];
        spec->dtype = HR_NO_TYPE;
        for (int i = output; i < inference->input_count; i += width) {
            const hr_spec *input = &inference->inputs[i];
            if (spec->dtype == HR_NO_TYPE) {
                *spec = *input;
            } else if (input->dtype != HR_NO_TYPE && !hr_spec_equal(spec, input)) {
                return hr_fail(HR_INVALID, "output %d of set %d is %s, but an earlier set's is %s",
                               output, i / width, hr_format_spec(input).text,
                               hr_format_spec(spec).text);
            }
        }
    }
    return HR_OK;
}

/* Only the mixture knows which of a set's samples this rank will come to. */
static void read_ahead(const mix_state *mix, int64_t position) {
    for (int i = 0; i < mix->reader_count; i++) {
        const hr_reader *reader = mix->readers[i];
        int distance = reader->dataset.locate ? hr_storage_lookahead(reader->storage) : 0;
        if (distance == 0) {
            continue;
        }
        int nearest = distance - hr_storage_backlog(reader->storage, distance);
        for (int ahead = nearest; ahead <= distance; ahead++) {
            hr_draw draw = {0};
            int64_t later = hr_sampler_position_after(&mix->sampler, position, ahead);
            if (deal(mix, later, &draw.position) == mix->set_of_reader[i]) {
                hr_reader_expect(reader, draw);
            }
        }
    }
}

static const hr_tensor *const *chosen_inputs(const hr_sample *sample) {
    int64_t own_position = 0;
    int set = deal(sample->state, sample->position, &own_position);
    return &sample->inputs[(size_t)set * sample->output_count];
}

static hr_status plan(hr_sample *sample) {
    const hr_tensor *const *inputs = chosen_inputs(sample);
    for (int i = 0; i < sample->output_count; i++) {
        *sample->outputs[i] = *inputs[i];
    }
    return HR_OK;
}

static hr_status run(hr_sample *sample) {
    read_ahead(sample->state, sample->position);
    const hr_tensor *const *inputs = chosen_inputs(sample);
    for (int i = 0; i < sample->output_count; i++) {
        memcpy(sample->outputs[i]->data, inputs[i]->data, hr_tensor_bytes(inputs[i]));
    }
    return HR_OK;
}

static void describe(const void *state, hr_reader_meta *meta) {
    hr_sampler_describe(&((const mix_state *)state)->sampler, meta);
}

static const hr_pace *pace(const void *state) {
    return &((const mix_state *)state)->sampler.pace;
}

static void identify(const void *state, FILE *facts) {
    const mix_state *mix = state;
    hr_sampler_identify(&mix->sampler, facts);
    for (int set = 0; set < mix->set_count; set++) {
        fprintf(facts, "weights that give set %d %" PRId64 " samples an epoch\n", set,
                mix->shares[set]);
    }
}

static const hr_reader_hooks hooks = {
    .describe = describe,
    .pace = pace,
    .identify = identify,
    .deal = deal,
};

HR_OPERATOR(readers_mix) = {
    .info =
        {
            .name = "readers.mix",
            .help =
                "Takes each sample from one of several sets, in the shares that weights give.\n\n"
                "The inputs are the outputs of the first set, then those of the second, and so "
                "on. Each set is a reader, and perhaps operators after it; they run only for "
                "that set's samples. Give num_shards and shard_id here, and not to the sets. "
                "sampling is \"shuffled\" by default, and concerns only whose turn it is.",
            .min_inputs = 1,
            .max_inputs = HR_MAX_INPUTS,
            .outputs = 1,
        },
    .arg_groups = {{mix_rows, 0}, {hr_sampler_rows, offsetof(mix_args, sampler)}},
    .args_size = sizeof(mix_args),
    .state_size = sizeof(mix_state),
    .branching = HR_MIXES,
    .count_from_inputs = count_from_inputs,
    .setup = setup,
    .infer = infer,
    .plan = plan,
    .run = run,
    .reader = &hooks,
};
