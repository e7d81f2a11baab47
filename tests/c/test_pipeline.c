/* The executor, through the public API. Without a GPU, everything runs on the CPU. */
#include "graphs.h"
#include "small_operators.h"

enum {
    LENGTH = 48,
    GRAPHS = 100,
    ITERATIONS = 3,
    CONDITIONS = 3,
    DEEPEST = 3,
    MOST_VALUES = 64,
};

static const hr_spec vectors = {HR_INT32, 1, ""};
static const char *const condition_names[CONDITIONS] = {"p", "q", "r"};

static hr_device last_device;
static hr_rng rng;

static int below(int limit) {
    return (int)hr_rng_below(&rng, limit);
}

static hr_device any_device(void) {
    return below(2) ? last_device : HR_CPU;
}

/* Element j of sample i is i * LENGTH + j. */
static void feed_vectors(const char *name, int count, const int64_t *lengths) {
    int32_t data[BATCH * LENGTH];
    int32_t *next = data;
    for (int i = 0; i < count; i++) {
        for (int j = 0; j < lengths[i]; j++) {
            *next++ = i * LENGTH + j;
        }
    }
    CHECK_OK(feed(name, vectors, count, data, lengths));
}

static void feed_full_vectors(const char *name, int count) {
    feed_vectors(name, count, (int64_t[BATCH]){LENGTH, LENGTH, LENGTH, LENGTH, LENGTH, LENGTH});
}

/* Random graphs against a model, in which a sample is a fed one that has been rotated. */

typedef struct modelled {
    hr_edge edge;
    int from[BATCH], turns[BATCH];
} modelled;

typedef struct scope {
    modelled values[MOST_VALUES]; /* those that its steps may read */
    int count;
    bool holds[BATCH];
    hr_edge conditions[CONDITIONS];
    int depth;
} scope;

static int32_t conditions[CONDITIONS][BATCH];

static modelled pick(const scope *within) {
    return within->values[within->count - 1 - below(HR_MIN(within->count, 3))];
}

static modelled add_rotation(modelled value) {
    int by = below(LENGTH);
    const char *op = below(6) ? "test.rotate" : "test.retry";
    value.edge = NODE(op, any_device(), INPUTS(value.edge), ARGS(HR_INTS("by", by)));
    for (int i = 0; i < BATCH; i++) {
        value.turns[i] += by;
    }
    return value;
}

static modelled add_reversal(const scope *within, modelled value) {
    modelled reversed = {.edge = NODE("test.reverse", any_device(), INPUTS(value.edge))};
    int opposite = BATCH;
    for (int i = 0; i < BATCH; i++) {
        if (within->holds[i]) {
            do {
                opposite--;
            } while (!within->holds[opposite]);
            reversed.from[i] = value.from[opposite];
            reversed.turns[i] = value.turns[opposite];
        }
    }
    return reversed;
}

static hr_edge restricted(hr_edge data, hr_edge condition, bool side) {
    hr_edge split = NODE("_conditional.split", HR_CPU, INPUTS(data, condition));
    return side ? split : false_side(split);
}

static void add_steps(scope *within, int count);

// NOLINTNEXTLINE(misc-no-recursion)
static modelled add_side(const scope *outer, int which, bool side) {
    hr_edge condition = outer->conditions[which];
    scope inner = {.values[0] = pick(outer), .count = 1, .depth = outer->depth + 1};
    inner.values[0].edge = restricted(inner.values[0].edge, condition, side);
    for (int k = 0; k < CONDITIONS; k++) {
        inner.conditions[k] = restricted(outer->conditions[k], condition, side);
    }
    for (int i = 0; i < BATCH; i++) {
        inner.holds[i] = outer->holds[i] && (conditions[which][i] != 0) == side;
    }
    add_steps(&inner, below(3));
    return pick(&inner);
}

// NOLINTNEXTLINE(misc-no-recursion)
static modelled add_conditional(const scope *within) {
    int which = below(CONDITIONS);
    modelled taken = add_side(within, which, true);
    modelled merged = add_side(within, which, false);
    merged.edge = NODE("_conditional.merge", any_device(), INPUTS(taken.edge, merged.edge));
    for (int i = 0; i < BATCH; i++) {
        if (conditions[which][i]) {
            merged.from[i] = taken.from[i];
            merged.turns[i] = taken.turns[i];
        }
    }
    return merged;
}

// NOLINTNEXTLINE(misc-no-recursion)
static void add_steps(scope *within, int count) {
    for (int step = 0; step < count; step++) {
        modelled value = pick(within);
        int kind = below(within->depth < DEEPEST ? 8 : 6);
        if (kind < 3) {
            value = add_rotation(value);
        } else if (kind < 5) {
            value.edge = NODE("test.view", any_device(), INPUTS(value.edge));
        } else {
            value = kind == 5 ? add_reversal(within, value) : add_conditional(within);
        }
        within->values[within->count++] = value;
    }
}

static void check_modelled(int index, const modelled *value, const int64_t *lengths) {
    for (int i = 0; i < BATCH; i++) {
        int64_t length = lengths[value->from[i]];
        CHECK(hr_batch_shape(outputs[index], i)[0] == length);
        for (int j = 0; j < length; j++) {
            CHECK(result(index, i)[j] == value->from[i] * LENGTH + (j + value->turns[i]) % length);
        }
    }
}

static void test_a_random_graph(void) {
    begin_graph();
    scope whole = {.values[0].edge = source("x", any_device()), .count = 1};
    for (int i = 0; i < BATCH; i++) {
        whole.values[0].from[i] = i;
        whole.holds[i] = true;
    }
    for (int k = 0; k < CONDITIONS; k++) {
        whole.conditions[k] = source(condition_names[k], below(4) ? HR_CPU : last_device);
        for (int i = 0; i < BATCH; i++) {
            conditions[k][i] = below(2);
        }
    }
    add_steps(&whole, 1 + below(8));
    modelled wanted[MOST_OUTPUTS];
    int output_count = 1 + below(MOST_OUTPUTS);
    for (int k = 0; k < output_count; k++) {
        wanted[k] = pick(&whole);
        output(wanted[k].edge, any_device());
    }
    CHECK_OK(build());

    /* Equal lengths let a host output be written in place, from the second batch on. */
    bool is_ragged = below(2);
    for (int iteration = 0; iteration < ITERATIONS; iteration++) {
        int64_t lengths[BATCH];
        for (int i = 0; i < BATCH; i++) {
            lengths[i] = is_ragged ? below(LENGTH) : LENGTH;
        }
        feed_vectors("x", BATCH, lengths);
        for (int k = 0; k < CONDITIONS; k++) {
            feed_numbers(condition_names[k], BATCH, conditions[k]);
        }
        CHECK_OK(next_batch());
        for (int k = 0; k < output_count; k++) {
            check_modelled(k, &wanted[k], lengths);
        }
    }
}

static void test_views_and_merges_copy_nothing(hr_device device) {
    begin_graph();
    hr_edge split = restricted(source("x", device), source("p", HR_CPU), true);
    hr_edge rotated = NODE("test.rotate", device, INPUTS(split));
    hr_edge merged = NODE("_conditional.merge", device, INPUTS(rotated, false_side(split)));
    output(NODE("test.view", device, INPUTS(merged), ARGS(HR_INTS("frames", 2))), device);
    CHECK_OK(build());
    for (int iteration = 0; iteration < 2; iteration++) {
        rotations = 0;
        feed_full_vectors("x", BATCH);
        feed_numbers("p", BATCH, (int32_t[BATCH]){1, 0, 0, 1});
        CHECK_OK(next_batch());
        CHECK(rotations == 2);
    }
    CHECK(rotated_to == delivered_at);
}

static void test_a_wider_view_is_aligned(hr_device device) {
    begin_graph();
    hr_edge split = restricted(source("x", device), source("p", HR_CPU), true);
    hr_edge wide = NODE("test.view", device, INPUTS(split));
    hr_edge same = NODE("cast", device, INPUTS(wide), ARGS(HR_INTS("dtype", HR_UINT32)));
    hr_edge bytes = NODE("test.view", device, INPUTS(same), ARGS(HR_INTS("dtype", HR_UINT8)));
    output(NODE("_conditional.merge", device, INPUTS(bytes, false_side(split))), device);
    CHECK_OK(build());
    const hr_spec text = {HR_UINT8, 1, ""};
    CHECK_OK(feed("x", text, 2, "aword", (int64_t[]){1, 4}));
    feed_numbers("p", 2, (int32_t[]){0, 1});
    CHECK_OK(next_batch());
    CHECK(memcmp(hr_batch_data(outputs[0], 0), "aword", 5) == 0);

    CHECK_OK(feed("x", text, 1, "odd", (int64_t[]){3}));
    feed_numbers("p", 1, (int32_t[]){1});
    CHECK_FAILS(next_batch(), HR_INVALID, "would have 0 bytes, but the input has 3");
}

static void feed_sequences(const char *name, int ndim, const int32_t *data, const int64_t *shapes) {
    CHECK_OK(feed(name, hr_spec_of(HR_INT32, ndim, ndim == 1 ? "F" : "F*"), 3, data, shapes));
}

static void test_frames(hr_device device) {
    begin_graph();
    hr_edge x = source("x", HR_CPU);
    hr_edge more = source("more", HR_CPU);
    hr_arg by = HR_PER_SAMPLE("by", source("by", HR_CPU));
    hr_arg drop = HR_PER_SAMPLE("drop", source("drop", HR_CPU));
    output(NODE("test.rotate", device, INPUTS(x, more), ARGS(by, drop)), device);
    CHECK_OK(build());
    const int32_t data[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10};
    const struct {
        int64_t by_frames[3], drop_frames[3];
        const char *failure;
    } cases[] = {
        {{2, 0, 1}, {1, 1, 1}, NULL},
        {{3, 0, 1}, {1, 1, 1}, "sample 0: argument \"by\": has 3 frames, but the sequence has 2"},
        {{2, 0, 1}, {2, 1, 1}, "frame 1: comes out with the shape (2), but frame 0 with (3)"},
    };
    for (int k = 0; k < HR_COUNT(cases); k++) {
        feed_sequences("x", 2, data, (int64_t[]){2, 3, 0, 5, 2, 2});
        feed_numbers("more", 3, (int32_t[]){0, 0, 1});
        feed_sequences("by", 1, (int32_t[]){1, 2, 0, 0}, cases[k].by_frames);
        feed_sequences("drop", 1, (int32_t[]){0, 1, 0, 0}, cases[k].drop_frames);
        if (cases[k].failure) {
            CHECK_FAILS(next_batch(), HR_INVALID, cases[k].failure);
            continue;
        }
        CHECK_OK(next_batch());
        CHECK(strcmp(hr_batch_spec(outputs[0])->layout, "F*") == 0);
        CHECK(hr_batch_shape(outputs[0], 1)[0] == 0 && hr_batch_shape(outputs[0], 2)[0] == 2);
        CHECK(memcmp(result(0, 0), (int32_t[]){2, 3, 1, 6, 4, 5, 8, 7, 10, 9}, sizeof data) == 0);
    }
}

static void test_frames_draw_alone_and_together(void) {
    begin_graph();
    hr_edge x = source("x", HR_CPU);
    hr_edge frames = NODE("test.view", HR_CPU, INPUTS(x), ARGS(HR_INTS("frames", 2)));
    output(NODE("test.draw", HR_CPU, INPUTS(frames), ARGS(HR_INTS("seed", 5))), HR_CPU);
    output(NODE("test.draw", HR_CPU, INPUTS(x), ARGS(HR_INTS("seed", 5))), HR_CPU);
    CHECK_OK(build());
    feed_full_vectors("x", 2);
    CHECK_OK(next_batch());
    const int32_t *draws = result(0, 0);
    CHECK(draws[0] != draws[2] && draws[1] == draws[3] && draws[1] != result(0, 1)[1]);
    CHECK(draws[1] == result(1, 0)[0]);
}

static void test_a_failed_batch_is_skipped(hr_device device) {
    begin_graph();
    hr_edge reversed = NODE("test.reverse", device, INPUTS(source("x", device)));
    hr_arg by = HR_PER_SAMPLE("by", source("by", HR_CPU));
    output(NODE("test.rotate", HR_CPU, INPUTS(reversed), ARGS(by), .location = "a.py:7"), device);
    CHECK_OK(build());
    for (int batch = 0; batch < 3; batch++) {
        feed_full_vectors("x", 3);
        feed_numbers("by", batch == 0 ? 2 : 3, (int32_t[]){1, batch == 1 ? -1 : 1, batch - 2});
    }
    CHECK_FAILS(next_batch(), HR_INVALID, "\"by\" has 2 samples, but \"x\" has 3");
    CHECK_FAILS(next_batch(), HR_INVALID,
                "test.rotate: sample 1: argument \"by\": must be at least 0, but is -1\n"
                "  at a.py:7");
    CHECK_OK(next_batch());
    CHECK(hr_batch_size(outputs[0]) == 3 && result(0, 0)[0] == 2 * LENGTH + 1);
    CHECK_FAILS(next_batch(), HR_NOT_FED, "\"x\" has no data");
    CHECK_FAILS(feed("x", (hr_spec){HR_UINT8, 1, ""}, 1, "a", (int64_t[]){1}), HR_INVALID, "after");
}

static void test_destroying_with_work_in_flight(void) {
    begin_graph();
    hr_edge x = NODE("constant", HR_CPU, ARGS(HR_INTS("idata", 7), HR_INTS("shape", 1 << 12)));
    for (int step = 0; step < 4; step++) {
        x = NODE(step == 2 ? "test.reverse" : "test.retry", any_device(), INPUTS(x));
    }
    output(x, any_device());
    CHECK_OK(build());
    hr_batch *kept = NULL;
    CHECK_OK(below(2) ? hr_pipeline_prefetch(pipeline) : hr_pipeline_next(pipeline, -1, &kept));
    end_graph();
    if (kept) {
        CHECK_OK(hr_batch_copy_to(kept, HR_CPU, -1, &outputs[0]));
        CHECK(result(0, BATCH - 1)[(1 << 12) - 1] == 7);
        hr_batch_release(kept);
    }
}

static int64_t gpu_bytes(void) {
    hr_run_statistics statistics = {.struct_size = sizeof statistics};
    CHECK_OK(hr_pipeline_statistics(pipeline, &statistics));
    return statistics.gpu_bytes;
}

static void test_the_workers_gpu_memory_is_counted_and_released(void) {
    begin_graph();
    output(NODE("test.engine", HR_GPU, INPUTS(source("x", HR_CPU))), HR_GPU);
    CHECK_OK(build());
    feed_full_vectors("x", BATCH);
    CHECK_OK(next_batch());
    int64_t before = gpu_bytes();
    CHECK_OK(hr_pipeline_release_memory(pipeline));
    CHECK(before - gpu_bytes() >= (int64_t)BATCH * ENGINE_BYTES);
}

static hr_edge declared(hr_dtype dtype, int ndim) {
    return NODE("external_source", HR_CPU, ARGS(HR_INTS("dtype", dtype), HR_INTS("ndim", ndim)));
}

static void check_refused(hr_edge edge, const char *message) {
    output(edge, HR_CPU);
    CHECK_FAILS(build(), HR_INVALID, message);
    begin_graph();
}

static void test_mistakes_are_found_at_build_time(void) {
    begin_graph();
    hr_edge x =
        NODE("cast", HR_CPU, INPUTS(declared(HR_UINT8, 1)), ARGS(HR_INTS("dtype", HR_INT8)));
    check_refused(NODE("test.rotate", HR_CPU, INPUTS(x), .location = "b.py:2"),
                  "test.rotate: takes int32, not int8\n  at b.py:2");
    check_refused(NODE("test.rotate", HR_CPU, INPUTS(declared(HR_INT32, 3))), "takes vectors");

    hr_arg by = HR_PER_SAMPLE("by", NODE("random.uniform", HR_CPU, .name = NULL));
    check_refused(NODE("test.rotate", HR_CPU, INPUTS(source("x", HR_CPU)), ARGS(by)),
                  "argument \"by\": takes integers, but got float32");
    by.edge = NODE("constant", HR_CPU, ARGS(HR_INTS("idata", 1, 2), HR_STRINGS("layout", "F")));
    x = NODE("constant", HR_CPU, ARGS(HR_INTS("idata", 1, 2)));
    check_refused(NODE("test.rotate", HR_CPU, INPUTS(x), ARGS(by)), "the input is no sequence");

    x = restricted(source("x", HR_CPU), source("p", HR_CPU), true);
    check_refused(NODE("test.rotate", HR_CPU, INPUTS(x, false_side(x))), "different branches");
    x = restricted(source("x", HR_CPU), source("p", HR_CPU), true);
    check_refused(NODE("_conditional.merge", HR_CPU, INPUTS(x, x)), "two sides of one condition");
    check_refused(restricted(source("x", HR_CPU), source("p", HR_CPU), true), "only in one branch");

    /* The data may yet be a sequence of vectors. */
    output(NODE("test.rotate", HR_CPU, INPUTS(declared(HR_INT32, 2))), HR_CPU);
    CHECK_OK(build());
}

static void test_misspelt_names(void) {
    int count = 0;
    CHECK_FAILS(hr_call_check(&(hr_call){.op = "random.unifrom", .location = "c.py:1"}, &count),
                HR_UNKNOWN_NAME, "did you mean \"random.uniform\"?\n  at c.py:1");
    CHECK_FAILS(hr_call_check(&(hr_call){.op = "constant", ARGS(HR_INTS("shap", 1))}, &count),
                HR_UNKNOWN_NAME, "did you mean \"shape\"?");
    CHECK(hr_call_check(&(hr_call){.op = "nothing_like_it"}, &count) == HR_UNKNOWN_NAME);
    CHECK(!strstr(hr_last_error(), "did you mean"));
}

int main(void) {
    last_device = hr_gpu_count() > 0 ? HR_GPU : HR_CPU;
    rng = hr_rng_at(1, 0);
    for (hr_device device = HR_CPU; device <= last_device; device++) {
        test_views_and_merges_copy_nothing(device);
        test_a_wider_view_is_aligned(device);
        test_frames(device);
        test_a_failed_batch_is_skipped(device);
    }
    if (last_device == HR_GPU) {
        test_the_workers_gpu_memory_is_counted_and_released();
    }
    test_frames_draw_alone_and_together();
    test_mistakes_are_found_at_build_time();
    test_misspelt_names();
    for (int i = 0; i < GRAPHS; i++) {
        test_a_random_graph();
    }
    for (int i = 0; i < GRAPHS / 5; i++) {
        test_destroying_with_work_in_flight();
    }
    end_graph();
    return 0;
}
