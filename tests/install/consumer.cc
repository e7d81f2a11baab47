// Loads the example's plugin from a folder, and prints what it makes of one byte.
#include <cstdio>
#include <cstdlib>

#include <headrace/headrace.h>

static void check(hr_status status) {
    if (status != HR_OK) {
        std::fprintf(stderr, "%s: %s\n", hr_status_name(status), hr_last_error());
        std::exit(EXIT_FAILURE);
    }
}

static hr_pipeline *build() {
    hr_graph *graph = nullptr;
    check(hr_graph_create(&graph));
    hr_call call{};
    hr_edge bytes{};
    call.op = "external_source";
    call.name = "bytes";
    check(hr_graph_add(graph, &call, &bytes));

    hr_edge result{};
    call.op = "example.posterize";
    call.name = nullptr;
    call.inputs = &bytes;
    call.input_count = 1;
    check(hr_graph_add(graph, &call, &result));
    check(hr_graph_add_output(graph, result, HR_CPU));

    const hr_pipeline_options options = HR_PIPELINE_DEFAULTS;
    hr_pipeline *pipeline = nullptr;
    check(hr_pipeline_build(graph, &options, &pipeline));
    hr_graph_destroy(graph);
    return pipeline;
}

int main(int, char **argv) {
    check(hr_load_plugin_folder(argv[1], false));
    hr_pipeline *pipeline = build();

    const uint8_t byte = 250;
    const void *sample = &byte;
    const hr_spec spec{HR_UINT8, 1, ""};
    const int64_t shape = 1;
    hr_batch *batch = nullptr;
    check(hr_batch_create(&spec, 1, &sample, &shape, hr_place{}, &batch));
    check(hr_pipeline_feed(pipeline, "bytes", batch));
    hr_batch_release(batch);

    check(hr_pipeline_next(pipeline, -1, &batch));
    std::printf("%d\n", *static_cast<const uint8_t *>(hr_batch_data(batch, 0)));
    hr_batch_release(batch);
    hr_pipeline_destroy(pipeline);
}
