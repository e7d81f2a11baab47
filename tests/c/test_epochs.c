/* The orders that all ranks share, over many sizes, rank counts, batch sizes and policies. */
#include "check.h"

#include "ops/readers/sampling/sampler.h"
#include "ops/readers/sampling/shares.h"

enum {
    MAX_SIZE = 23,
    MAX_RANKS = 5,
    MAX_BATCH = 4,
    BUCKETS = 3,
};

typedef struct tally {
    int counts[MAX_SIZE]; /* without padding */
    int padding;
    int steps[MAX_RANKS];
} tally;

static double length_of(const void *state, int64_t index) {
    (void)state;
    return (double)(1 + index * index % BUCKETS);
}

static hr_status start(hr_sampler *sampler, const hr_sampler_args *args, int size, int batch_size) {
    HR_TRY(hr_sampler_init(sampler, args, size, batch_size));
    return hr_sampler_group(sampler, NULL, length_of, NULL);
}

static void read_batch(const hr_sampler *sampler, int64_t cursor, tally *read) {
    const hr_pace *pace = &sampler->pace;
    int count = hr_pace_count(pace, cursor);
    CHECK(count >= 1 && count <= pace->batch_size);
    double first_length = 0;
    for (int i = 0; i < count; i++) {
        hr_draw draw = {.position = hr_pace_first(pace, cursor) + i * hr_pace_stride(pace)};
        int64_t index = hr_sampler_index(sampler, draw);
        CHECK(index >= 0 && index < sampler->size);
        bool is_padding = hr_position_slot(draw.position) >= pace->epoch_size;
        read->padding += is_padding ? 1 : 0;
        read->counts[index] += is_padding ? 0 : 1;
        first_length = i == 0 ? length_of(NULL, index) : first_length;
        CHECK(!pace->buckets || length_of(NULL, index) == first_length);
        CHECK(!pace->buckets || first_length * count <= sampler->args.buckets.batch_budget);
    }
    read->steps[pace->rank]++;
}

/* Has every rank take up to `most` steps of the cursor's epoch. Gives rank 0's next cursor, or -1
 * if the settings are refused. */
static int64_t read_steps(hr_sampler_args args, int size, int batch_size, int64_t from, int most,
                          tally *read) {
    int64_t end = -1;
    for (args.shard_id = args.num_shards - 1; args.shard_id >= 0; args.shard_id--) {
        hr_sampler sampler;
        if (start(&sampler, &args, size, batch_size) != HR_OK) {
            CHECK(args.last_batch == HR_LAST_DROP || args.last_batch == HR_LAST_EXACT);
            hr_sampler_free(&sampler);
            return -1;
        }
        int64_t expected = HR_MIN(hr_pace_steps_left(&sampler.pace, from), most);
        int steps = 0;
        end = hr_pace_settle(&sampler.pace, from);
        for (; steps < most && hr_position_epoch(end) == hr_position_epoch(from); steps++) {
            read_batch(&sampler, end, read);
            end = hr_pace_advance(&sampler.pace, end);
        }
        CHECK(steps == expected);
        hr_sampler_free(&sampler);
    }
    return end;
}

static void check_tally(const hr_sampler_args *args, int size, const tally *read) {
    bool repeats_in_buckets = args->buckets.batch_budget > 0 && args->last_batch == HR_LAST_FILL;
    for (int index = 0; index < size; index++) {
        CHECK(read->counts[index] >= 1 || args->last_batch == HR_LAST_DROP);
        CHECK(read->counts[index] <= 1 || repeats_in_buckets);
    }
    CHECK(read->padding == 0 || args->last_batch == HR_LAST_EVEN ||
          args->last_batch == HR_LAST_FILL);
}

static void check_epoch(hr_sampler_args args, int size, int batch_size) {
    tally read = {0};
    int64_t epoch = size % 3;
    int64_t end = read_steps(args, size, batch_size, hr_position_at(epoch, 0), MAX_SIZE, &read);
    if (end < 0) {
        return;
    }
    CHECK(end == hr_position_at(epoch + 1, 0));
    check_tally(&args, size, &read);
    for (int rank = 1; rank < args.num_shards; rank++) {
        int fewer = read.steps[0] - read.steps[rank];
        CHECK(fewer == 0 || (fewer == 1 && args.last_batch == HR_LAST_EXACT));
    }
}

static void check_other_ranks_finish_the_epoch(hr_sampler_args args, int size, int batch_size) {
    tally read = {0};
    int64_t cursor = read_steps(args, size, batch_size, 0, 1, &read);
    args.num_shards = args.num_shards % MAX_RANKS + 1;
    if (cursor >= 0 && hr_position_epoch(cursor) == 0 &&
        read_steps(args, size, batch_size, cursor, MAX_SIZE, &read) >= 0) {
        check_tally(&args, size, &read);
    }
}

static void check_all_shapes(hr_sampler_args args) {
    for (int size = 1; size <= MAX_SIZE; size++) {
        for (args.num_shards = 1; args.num_shards <= MAX_RANKS; args.num_shards++) {
            for (int batch_size = 1; batch_size <= MAX_BATCH; batch_size++) {
                check_epoch(args, size, batch_size);
                check_other_ranks_finish_the_epoch(args, size, batch_size);
            }
        }
    }
}

static void test_each_sample_comes_once_an_epoch(void) {
    static const hr_sampler_args orders[] = {
        {.sampling = HR_SAMPLING_SEQUENTIAL},
        {.sampling = HR_SAMPLING_SHUFFLED},
        {.sampling = HR_SAMPLING_SHUFFLED, .shuffle_block = 3, .shuffle_buffer = 7},
        {.sampling = HR_SAMPLING_SEQUENTIAL, .buckets.batch_budget = 6},
        {.sampling = HR_SAMPLING_SHUFFLED, .buckets.batch_budget = 5},
    };
    for (int i = 0; i < HR_COUNT(orders); i++) {
        hr_sampler_args args = orders[i];
        for (args.last_batch = 0; args.last_batch <= HR_LAST_EXACT; args.last_batch++) {
            check_all_shapes(args);
        }
    }
}

static void test_a_buffer_touches_few_blocks(void) {
    enum {
        SIZE = 10007,
        BLOCK = 100,
        BUFFER = 400
    };
    for (int start = 0; start < SIZE; start += BUFFER) {
        bool touched[SIZE / BLOCK + 1] = {false};
        int blocks = 0;
        for (int i = start; i < HR_MIN(start + BUFFER, SIZE); i++) {
            int64_t block = hr_permute_in_blocks(7, SIZE, BLOCK, BUFFER, i) / BLOCK;
            blocks += touched[block] ? 0 : 1;
            touched[block] = true;
        }
        CHECK(blocks <= BUFFER / BLOCK + 2);
    }
}

static void test_substitutes_try_every_other_sample(void) {
    for (int size = 2; size <= MAX_SIZE; size++) {
        int counts[MAX_SIZE] = {0};
        for (int attempt = 0; attempt < size; attempt++) {
            counts[hr_substitute((hr_draw){.position = size, .attempt = attempt}, size, 1)]++;
        }
        for (int index = 0; index < size; index++) {
            CHECK(counts[index] == 1);
        }
    }
}

static void test_shares_deal_each_sets_turns_in_order(void) {
    const hr_floats weights = {(const float[]){3, 0, 1, 2.5F}, 4};
    for (int64_t total = 7; total < 200; total++) {
        int64_t shares[4];
        int64_t dealt[4] = {0};
        CHECK_OK(hr_shares_cut(weights, total, shares));
        for (int64_t slot = 0; slot < total; slot++) {
            int64_t rank = -1;
            int set = hr_shares_deal(shares, total, slot, &rank);
            CHECK(rank == dealt[set]++);
        }
        for (int set = 0; set < 4; set++) {
            double error = (double)dealt[set] - (double)total * weights.values[set] / 6.5;
            CHECK(dealt[set] == shares[set] && error > -1.01 && error < 1.01);
        }
    }
}

int main(void) {
    test_each_sample_comes_once_an_epoch();
    test_a_buffer_touches_few_blocks();
    test_substitutes_try_every_other_sample();
    test_shares_deal_each_sets_turns_in_order();
    return 0;
}
