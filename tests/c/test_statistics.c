/* What statistics count. How long anything takes is for the benchmarks. */
#include "graphs.h"

enum {
    MOST_EVENTS = 1000
};

static void start(hr_device device) {
    begin_graph();
    hr_edge numbers = NODE("random.uniform", HR_CPU, ARGS(HR_INTS("shape", 100)));
    output(NODE("cast", device, INPUTS(numbers), ARGS(HR_INTS("dtype", HR_INT16))), device);
    CHECK_OK(build());
}

static void test_counts_and_sizes(hr_device device) {
    start(device);
    for (int i = 0; i < 4; i++) {
        CHECK_OK(next_batch());
    }
    hr_run_statistics run = {.struct_size = sizeof run};
    CHECK_OK(hr_pipeline_statistics(pipeline, &run));
    CHECK(run.threads == 3 && run.batches == 4 && run.samples == 4L * BATCH);
    CHECK(run.batches_under_way == (device == HR_GPU ? 4 : 2));
    CHECK((run.gpu_bytes > 0) == (device == HR_GPU) && run.host_bytes + run.pinned_bytes > 0);

    hr_operator_statistics node = {.struct_size = sizeof node};
    CHECK_OK(hr_pipeline_operator_statistics(pipeline, 1, &node));
    CHECK(strcmp(node.op, "cast") == 0 && node.device == device && node.kind == HR_WORK_COMPUTES);
    CHECK(node.output_bytes == BATCH * 100L * (int64_t)sizeof(int16_t));
    CHECK_FAILS(hr_pipeline_operator_statistics(pipeline, 2, &node), HR_UNKNOWN_NAME, "no node 2");
}

static void test_an_earlier_versions_struct_is_not_overrun(void) {
    start(HR_CPU);
    hr_run_statistics run = {.struct_size = offsetof(hr_run_statistics, batches), .batches = -1};
    CHECK_OK(hr_pipeline_statistics(pipeline, &run));
    CHECK(run.threads == 3 && run.batches == -1);
    run.struct_size = 0;
    CHECK_FAILS(hr_pipeline_statistics(pipeline, &run), HR_INVALID, "struct_size");
}

static void test_a_trace_has_each_sample_and_keeps_to_its_limit(void) {
    static hr_trace_event events[MOST_EVENTS];
    start(HR_CPU);
    hr_pipeline_trace(pipeline, MOST_EVENTS);
    CHECK_OK(next_batch());
    int64_t count = hr_pipeline_trace_events(pipeline, 0, events, MOST_EVENTS);
    int casts = 0;
    int waits = 0;
    for (int64_t i = 0; i < count; i++) {
        casts += events[i].step == 0 && events[i].node == 1 && events[i].thread >= 0;
        waits += events[i].node == HR_TRACE_WAITING && events[i].thread == HR_TRACE_CONSUMER_THREAD;
    }
    CHECK(casts == BATCH && waits == 1);

    hr_pipeline_trace(pipeline, 3);
    for (int i = 0; i < 4; i++) {
        CHECK_OK(next_batch());
    }
    CHECK(hr_pipeline_trace_events(pipeline, 1, events, MOST_EVENTS) == 2);
}

int main(void) {
    test_counts_and_sizes(HR_CPU);
    if (hr_gpu_count() > 0) {
        test_counts_and_sizes(HR_GPU);
    }
    test_an_earlier_versions_struct_is_not_overrun();
    test_a_trace_has_each_sample_and_keeps_to_its_limit();
    end_graph();
    return 0;
}
