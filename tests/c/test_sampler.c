/* The sampler's promises, over every small combination of sizes, shards and settings. */
#include <math.h>

#include "check.h"
#include "ops/readers/sampling/permutation.h"
#include "ops/readers/sampling/sampler.h"

enum {
    MAX_SIZE = 24,
    MAX_BATCH = 4,
    EPOCHS = 4,
};

static void test_permutations_are_bijections(void) {
    static const int64_t sizes[] = {1, 2, 3, 63, 64, 65, 127, 128, 129, 1000, 4097, 100003};
    for (int i = 0; i < HR_COUNT(sizes); i++) {
        bool *seen = calloc(sizes[i], sizeof *seen);
        CHECK(seen);
        for (int64_t index = 0; index < sizes[i]; index++) {
            int64_t image = hr_permute(hr_mix(1, i), sizes[i], index);
            CHECK(image >= 0 && image < sizes[i] && !seen[image]);
            seen[image] = true;
        }
        free(seen);
    }
}

/* Pearson's statistic must lie within five standard deviations of its mean. */
static void check_even(const int *counts, int cells, int draws) {
    double expected = (double)draws / cells;
    double statistic = 0;
    for (int cell = 0; cell < cells; cell++) {
        statistic += (counts[cell] - expected) * (counts[cell] - expected) / expected;
    }
    CHECK(fabs(statistic - (cells - 1)) < 5 * sqrt(2.0 * (cells - 1)));
}

static void test_all_orders_of_five_are_equally_likely(void) {
    enum {
        SIZE = 5,
        ORDERS = 120,
        DRAWS = 200 * ORDERS,
    };
    int counts[ORDERS] = {0};
    for (int draw = 0; draw < DRAWS; draw++) {
        int64_t order[SIZE];
        int rank = 0;
        for (int i = 0; i < SIZE; i++) {
            order[i] = hr_permute(hr_mix(2, draw), SIZE, i);
            rank *= i + 1;
            for (int earlier = 0; earlier < i; earlier++) {
                rank += order[earlier] < order[i];
            }
        }
        counts[rank]++;
    }
    check_even(counts, ORDERS, DRAWS);
}

/* In sorted data, a sample's class must say nothing of the next one's. */
static void test_neighbours_are_unrelated(void) {
    enum {
        CLASSES = 32,
        SIZE = 1281184,
        DRAWS = 100000,
    };
    int counts[CLASSES * CLASSES] = {0};
    for (int draw = 0; draw < DRAWS; draw++) {
        int64_t first = hr_permute(hr_mix(3, 0), SIZE, 2 * draw) * CLASSES / SIZE;
        int64_t second = hr_permute(hr_mix(3, 0), SIZE, 2 * draw + 1) * CLASSES / SIZE;
        counts[first * CLASSES + second]++;
    }
    check_even(counts, CLASSES * CLASSES, DRAWS);
}

/* Each rank has a key of its own. */
static int64_t index_at(const hr_sampler *sampler, int64_t position) {
    hr_draw draw = {.position = position, .key = hr_mix(4, sampler->args.shard_id)};
    return hr_sampler_index(sampler, draw);
}

/* Reads one pass from *position on, and counts its samples, but not their padding. */
static void read_pass(const hr_sampler *sampler, int64_t shard, int batch_size, int64_t *position,
                      int *counts) {
    const hr_sampler_args *args = &sampler->args;
    int64_t start = shard * sampler->size / args->num_shards;
    int64_t end = (shard + 1) * sampler->size / args->num_shards;
    int64_t index = -1;
    for (int64_t slot = start; slot < end; slot++) {
        index = index_at(sampler, (*position)++);
        CHECK(index >= 0 && index < sampler->size);
        CHECK(index == slot || args->random_shuffle || args->shuffle_after_epoch);
        counts[index]++;
    }
    if (args->pad_last_batch) {
        int64_t padded = HR_ROUND_UP(HR_DIVIDE_UP(sampler->size, args->num_shards), batch_size);
        for (int64_t taken = end - start; taken < padded; taken++) {
            CHECK(index_at(sampler, (*position)++) == index);
        }
    }
}

static void check_epochs(hr_sampler_args args, int size, int batch_size) {
    int counts[EPOCHS][MAX_SIZE] = {{0}};
    bool sticks = args.stick_to_shard || args.shuffle_after_epoch;
    for (args.shard_id = 0; args.shard_id < args.num_shards; args.shard_id++) {
        hr_sampler sampler;
        CHECK_OK(hr_sampler_init(&sampler, &args, size, batch_size));
        int64_t position = 0;
        for (int epoch = 0; epoch < EPOCHS; epoch++) {
            int64_t shard = (args.shard_id + (sticks ? 0 : epoch)) % args.num_shards;
            read_pass(&sampler, shard, batch_size, &position, counts[epoch]);
        }
    }
    for (int epoch = 0; epoch < EPOCHS; epoch++) {
        for (int index = 0; index < size; index++) {
            CHECK(counts[epoch][index] == 1);
        }
    }
}

static void test_ranks_read_each_sample_once_an_epoch(void) {
    static const hr_sampler_args orders[] = {
        {.stick_to_shard = false},     {.stick_to_shard = true},
        {.random_shuffle = true},      {.random_shuffle = true, .stick_to_shard = true},
        {.shuffle_after_epoch = true},
    };
    for (int i = 0; i < HR_COUNT(orders); i++) {
        hr_sampler_args args = orders[i];
        for (int size = 1; size <= MAX_SIZE; size++) {
            for (args.num_shards = 1; args.num_shards <= size; args.num_shards++) {
                for (int batch_size = 1; batch_size <= MAX_BATCH; batch_size++) {
                    args.pad_last_batch = batch_size > 1;
                    check_epochs(args, size, batch_size);
                }
            }
        }
    }
}

static void test_the_largest_data_late_in_a_run(void) {
    const int64_t size = (int64_t)1 << 38;
    hr_sampler_args args = {.num_shards = 1 << 24, .shard_id = (1 << 24) - 1};
    hr_sampler sampler;
    CHECK_OK(hr_sampler_init(&sampler, &args, size, 1));
    CHECK(index_at(&sampler, 1000 * size + (1 << 14) - 1) == size - 1);
    CHECK(index_at(&sampler, 1000 * size + (1 << 14)) == 0);
    CHECK_FAILS(hr_sampler_init(&sampler, &args, size + 1, 1), HR_INVALID, "limit");
}

int main(void) {
    test_permutations_are_bijections();
    test_all_orders_of_five_are_equally_likely();
    test_neighbours_are_unrelated();
    test_ranks_read_each_sample_once_an_epoch();
    test_the_largest_data_late_in_a_run();
    return 0;
}
