/* Runs the serialized pipeline on standard input, and writes the bytes of its first batches'
 * outputs to standard output: write_batches COUNT */
#include <stdio.h>
#include <stdlib.h>

#include <headrace/headrace.h>

enum {
    MOST_BYTES = 1 << 20,
    MOST_OUTPUTS = 8,
    DECIMAL = 10
};

static char buffer[MOST_BYTES];

static void require(bool condition, const char *message) {
    if (!condition) {
        fprintf(stderr, "write_batches: %s\n", message);
        exit(EXIT_FAILURE);
    }
}

static void check(hr_status status) {
    require(status == HR_OK, hr_last_error());
}

static void write_output(hr_batch *batch) {
    size_t size = hr_batch_bytes(batch);
    require(size <= sizeof buffer, "a batch is too large");
    check(hr_batch_copy_out(batch, 0, hr_batch_size(batch), buffer, NULL, true));
    fwrite(buffer, 1, size, stdout);
    hr_batch_release(batch);
}

int main(int argc, char **argv) {
    require(argc == 2, "give the number of batches");
    hr_graph *graph = NULL;
    hr_pipeline *pipeline = NULL;
    hr_pipeline_options options = HR_PIPELINE_DEFAULTS;
    check(hr_graph_deserialize(buffer, fread(buffer, 1, sizeof buffer, stdin), &graph, &options));
    check(hr_pipeline_build(graph, &options, &pipeline));
    hr_graph_destroy(graph);

    int output_count = hr_pipeline_output_count(pipeline);
    require(output_count <= MOST_OUTPUTS, "there are too many outputs");
    for (long left = strtol(argv[1], NULL, DECIMAL); left > 0; left--) {
        hr_batch *outputs[MOST_OUTPUTS];
        check(hr_pipeline_next(pipeline, -1, outputs));
        for (int i = 0; i < output_count; i++) {
            write_output(outputs[i]);
        }
    }
    hr_pipeline_destroy(pipeline);
    return EXIT_SUCCESS;
}
