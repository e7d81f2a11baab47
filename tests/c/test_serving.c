/* What a server asks of a pipeline that it did not build. */
#include "base/common.h"
#include "check.h"
#include "device/memory.h"
#include "headrace/headrace.h"

enum {
    SAMPLE_BYTES = 100000,
    RESERVED_BYTES = 64 << 20,
    WARM_UP_BATCHES = 8,
    LONGER_THAN_IDLE_BLOCKS_LAST = 300
};

static uint8_t pixels[SAMPLE_BYTES];

static hr_edge add(hr_graph *graph, hr_call call) {
    hr_edge edge;
    CHECK_OK(hr_graph_add(graph, &call, &edge));
    return edge;
}

static void test_inputs_and_outputs_are_described(void) {
    hr_graph *graph = NULL;
    CHECK_OK(hr_graph_create(&graph));
    const hr_arg declared[] = {HR_INTS("dtype", HR_UINT8), HR_STRINGS("layout", "HWC"),
                               HR_INTS("repeat_last", true)};
    hr_edge images = add(graph, (hr_call){"external_source", "images", HR_GPU, .args = declared,
                                          .arg_count = HR_COUNT(declared)});
    hr_edge window = add(
        graph, (hr_call){"random_crop_generator", "window", .inputs = &images, .input_count = 1});
    add(graph, (hr_call){.op = "external_source"});
    CHECK_OK(hr_graph_add_output(graph, images, HR_CPU));
    CHECK_OK(hr_graph_add_output(graph, (hr_edge){window.node, 1}, HR_CPU));

    hr_graph_input input;
    CHECK(hr_graph_input_at(graph, 0, &input) && strcmp(input.name, "images") == 0);
    CHECK(input.device == HR_GPU && input.repeat_last && !input.blocking);
    CHECK(input.expected.dtype == HR_UINT8 && input.expected.ndim == 3);
    CHECK(strcmp(input.expected.layout, "HWC") == 0);
    CHECK(hr_graph_input_at(graph, 1, &input) && strcmp(input.name, "__external_source_2") == 0);
    CHECK(input.expected.dtype == HR_NO_TYPE && input.expected.ndim < 0 && !input.repeat_last);
    CHECK(!hr_graph_input_at(graph, 2, &input) && !hr_graph_input_at(graph, -1, &input));

    char name[sizeof "window[1]"];
    CHECK(hr_graph_output_name(graph, 1, name, sizeof name) == (int)sizeof name - 1);
    CHECK(strcmp(name, "window[1]") == 0);
    CHECK(hr_graph_output_name(graph, 0, name, 3) == 6 && strcmp(name, "im") == 0);
    CHECK(hr_graph_output_name(graph, 2, NULL, 0) == -1);
    hr_graph_destroy(graph);
}

static hr_pipeline *build_copier(hr_device device) {
    hr_graph *graph = NULL;
    CHECK_OK(hr_graph_create(&graph));
    hr_edge bytes = add(graph, (hr_call){.op = "external_source", .name = "bytes"});
    hr_edge copy = add(graph, (hr_call){"copy", NULL, device, .inputs = &bytes, .input_count = 1});
    CHECK_OK(hr_graph_add_output(graph, copy, device));
    hr_pipeline_options options = HR_PIPELINE_DEFAULTS;
    options.threads = 1;
    hr_pipeline *pipeline = NULL;
    CHECK_OK(hr_pipeline_build(graph, &options, &pipeline));
    hr_graph_destroy(graph);
    return pipeline;
}

static hr_batch *serve(hr_pipeline *pipeline, uint8_t value, int64_t size) {
    memset(pixels, value, size);
    hr_batch_maker *maker = NULL;
    hr_batch *batch = NULL;
    CHECK_OK(hr_batch_maker_create(HR_CPU, 0, &maker));
    CHECK_OK(hr_batch_make_with_sources(maker, &(hr_spec){HR_UINT8, 1, ""}, 1,
                                        (const void *[]){pixels}, &size, (const char *[]){"#17"},
                                        (hr_place){HR_CPU, 0, NULL}, &batch));
    hr_batch_maker_destroy(maker);
    CHECK_OK(hr_pipeline_feed(pipeline, "bytes", batch));
    hr_batch_release(batch);
    CHECK_OK(hr_pipeline_next(pipeline, -1, &batch));
    CHECK(strcmp(hr_batch_source(batch, 0), "#17") == 0 && hr_batch_bytes(batch) == (size_t)size);
    return batch;
}

static void check_and_release(hr_batch *batch, uint8_t value) {
    CHECK_OK(hr_batch_copy_out(batch, 0, 1, pixels, NULL, true));
    for (size_t i = 0; i < hr_batch_bytes(batch); i++) {
        CHECK(pixels[i] == value);
    }
    hr_batch_release(batch);
}

static int64_t bytes_of(const hr_pipeline *pipeline, hr_memory_type type) {
    hr_run_statistics statistics = {.struct_size = sizeof statistics};
    CHECK_OK(hr_pipeline_statistics(pipeline, &statistics));
    const int64_t by_type[] = {statistics.host_bytes, statistics.pinned_bytes,
                               statistics.gpu_bytes};
    return by_type[type];
}

static void test_batches_come_from_the_reservation(hr_memory_type type) {
    hr_pipeline *pipeline = build_copier(type == HR_HOST_MEMORY ? HR_CPU : HR_GPU);
    CHECK_OK(hr_pipeline_reserve_memory(pipeline, type, RESERVED_BYTES));
    for (int i = 0; i < WARM_UP_BATCHES; i++) { /* until each thread has its scratch space */
        hr_batch_release(serve(pipeline, 0, SAMPLE_BYTES));
    }
    int64_t before = bytes_of(pipeline, type);
    CHECK(before >= RESERVED_BYTES - HR_MEMORY_SLACK);

    hr_batch *held[8];
    for (int i = 0; i < HR_COUNT(held); i++) {
        held[i] = serve(pipeline, (uint8_t)i, SAMPLE_BYTES);
    }
    CHECK(bytes_of(pipeline, type) == before);
    CHECK_OK(hr_pipeline_release_memory(pipeline));
    bool holds_outputs = type != HR_PINNED_MEMORY;
    CHECK(!holds_outputs || bytes_of(pipeline, type) >= RESERVED_BYTES - HR_MEMORY_SLACK);
    hr_pipeline_destroy(pipeline);
    for (int i = 0; i < HR_COUNT(held); i++) {
        check_and_release(held[i], (uint8_t)i);
    }
}

static void test_a_reservation_outlasts_idleness(void) {
    hr_pool *pool = NULL;
    hr_block *block = NULL;
    CHECK_OK(hr_pool_create(HR_MEMORY_HOST, NULL, &pool));
    CHECK_OK(hr_pool_reserve(pool, RESERVED_BYTES));
    for (int round = 0; round < 2; round++) {
        CHECK_OK(hr_pool_acquire(pool, RESERVED_BYTES * 3 / 4, NULL, &block));
        CHECK(hr_pool_bytes(pool) == RESERVED_BYTES - HR_MEMORY_SLACK);
        hr_block_release(block);
        for (int i = 0; i < LONGER_THAN_IDLE_BLOCKS_LAST; i++) {
            hr_pool_tick(pool);
        }
    }
    hr_pool_trim(pool);
    CHECK(hr_pool_bytes(pool) == 0);
    hr_pool_close(pool);
}

static void test_unused_memory_is_released(hr_memory_type type) {
    hr_pipeline *pipeline = build_copier(type == HR_HOST_MEMORY ? HR_CPU : HR_GPU);
    hr_batch_release(serve(pipeline, 1, SAMPLE_BYTES));
    int64_t before = bytes_of(pipeline, type);
    CHECK_OK(hr_pipeline_reserve_memory(pipeline, type, RESERVED_BYTES));
    CHECK_OK(hr_pipeline_release_memory(pipeline));
    CHECK(bytes_of(pipeline, type) <= before - (type == HR_PINNED_MEMORY ? 0 : SAMPLE_BYTES));
    check_and_release(serve(pipeline, 2, SAMPLE_BYTES), 2);
    CHECK(hr_pipeline_reserve_memory(pipeline, type, SIZE_MAX) == HR_NO_MEMORY);
    if (type == HR_HOST_MEMORY) {
        CHECK_FAILS(hr_pipeline_reserve_memory(pipeline, HR_GPU_MEMORY, 1), HR_INVALID, "no GPU");
    }
    hr_pipeline_destroy(pipeline);
}

int main(void) {
    test_inputs_and_outputs_are_described();
    test_a_reservation_outlasts_idleness();
    hr_memory_type last = hr_gpu_count() > 0 ? HR_GPU_MEMORY : HR_HOST_MEMORY;
    for (hr_memory_type type = HR_HOST_MEMORY; type <= last; type++) {
        test_batches_come_from_the_reservation(type);
        test_unused_memory_is_released(type);
    }
    CHECK(strcmp(hr_status_name(HR_NOT_FED), "HR_NOT_FED") == 0);
    CHECK_FAILS(hr_load_plugin_folder("/no/such/folder", false), HR_IO_ERROR, "/no/such/folder");
    return 0;
}
