/* An input is a serialized pipeline: ours, whose checksum is mended, or DALI's. */
#include "graph/format.h"
#include "graph/program.h"
#include "scene.h"
#include "scratch.h"

/* Whatever was read can be written, and then reads back the same. */
static void check_round_trip(const hr_graph *graph, const hr_pipeline_options *options) {
    hr_bytes first = serialize(graph, options);
    hr_graph *again = NULL;
    hr_pipeline_options options_again = HR_PIPELINE_DEFAULTS;
    CHECK_OK(hr_graph_deserialize(first.data, first.size, &again, &options_again));
    hr_bytes second = serialize(again, &options_again);
    CHECK(first.size == second.size && memcmp(first.data, second.data, first.size) == 0);
    hr_graph_destroy(again);
    free((void *)first.data);
    free((void *)second.data);
}

/* This is a pipeline's build, less its threads and its GPU. */
static void compile(const hr_graph *graph) {
    hr_pipeline_options options = HR_PIPELINE_DEFAULTS;
    options.threads = 1;
    options.seed = 1;
    hr_program program = {0};
    hr_program_compile(graph, &options, &program);
    hr_program_free(&program);
}

static bool run(const uint8_t *bytes, size_t size) {
    uint8_t *copy = copy_of(bytes, size);
    if (size >= HR_FORMAT_MAGIC_BYTES + HR_FORMAT_WORD_BYTES &&
        memcmp(copy, HR_FORMAT_MAGIC, HR_FORMAT_MAGIC_BYTES) == 0) {
        seal(copy, size - HR_FORMAT_WORD_BYTES);
    }
    hr_graph *graph = NULL;
    hr_pipeline_options options = HR_PIPELINE_DEFAULTS;
    bool is_sound = hr_graph_deserialize(copy, size, &graph, &options) == HR_OK;
    free(copy);
    if (is_sound) {
        check_round_trip(graph, &options);
    }
    if (is_sound && graph_stays_inside(graph)) {
        compile(graph);
    }
    hr_graph_destroy(graph);
    return is_sound;
}

const fuzz_target serialized_target = {"serialized", run, mutate_bytes};
