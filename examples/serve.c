/* Serves a pipeline that Headrace or DALI serialized, with no Python: serve PIPELINE < REQUESTS
 *
 * The pipeline has one input, for the bytes of a file. Each line of standard input names a file,
 * and is answered with a line that gives each output's name, type, shape and checksum. A request
 * that fails is answered with its error, and the next one is served. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include <headrace/headrace.h>

enum {
    NAME_BYTES = 256,
    ADLER_MODULUS = 65521
};

typedef struct server {
    hr_graph *graph; /* kept for its names */
    hr_pipeline *pipeline;
    hr_graph_input input;
    hr_batch_maker *maker;
    hr_batch **outputs;
} server;

static _Noreturn void die(const char *message) {
    fprintf(stderr, "serve: %s\n", message);
    exit(EXIT_FAILURE);
}

static void check(hr_status status) {
    if (status != HR_OK) {
        die(hr_last_error());
    }
}

static void *allocate(size_t size) {
    void *memory = malloc(size + 1);
    if (!memory) {
        die("out of memory");
    }
    return memory;
}

/* NULL if the file cannot be read. */
static void *read_file(const char *path, int64_t *size) {
    struct stat info;
    FILE *file = stat(path, &info) == 0 && S_ISREG(info.st_mode) ? fopen(path, "rb") : NULL;
    if (!file) {
        return NULL;
    }
    void *bytes = allocate((size_t)info.st_size);
    *size = (int64_t)fread(bytes, 1, (size_t)info.st_size, file);
    fclose(file);
    return bytes;
}

static server start(const char *path) {
    server state = {0};
    int64_t size = 0;
    void *serialized = read_file(path, &size);
    if (!serialized) {
        die("cannot read the pipeline's file");
    }
    hr_pipeline_options options = HR_PIPELINE_DEFAULTS;
    check(hr_graph_deserialize(serialized, (size_t)size, &state.graph, &options));
    free(serialized);
    if (hr_graph_input_at(state.graph, 1, &state.input) ||
        !hr_graph_input_at(state.graph, 0, &state.input)) {
        die("the pipeline must have one input");
    }
    check(hr_pipeline_build(state.graph, &options, &state.pipeline));
    check(hr_batch_maker_create(HR_CPU, 0, &state.maker));
    size_t output_count = (size_t)hr_pipeline_output_count(state.pipeline);
    state.outputs = (hr_batch **)allocate(output_count * sizeof(hr_batch *));
    return state;
}

/* A busy server would put all the requests that are waiting into one batch. */
static hr_status run(server *state, const char *path, const void *bytes, int64_t size) {
    const hr_spec spec = {.dtype = HR_UINT8, .ndim = 1};
    const hr_place host = {.device = HR_CPU};
    hr_batch *request = NULL;
    check(hr_batch_make_with_sources(state->maker, &spec, 1, &bytes, &size, &path, host, &request));
    hr_status status = hr_pipeline_feed(state->pipeline, state->input.name, request);
    hr_batch_release(request);
    return status == HR_OK ? hr_pipeline_next(state->pipeline, -1, state->outputs) : status;
}

/* Adler-32, which stands for the model. That would read hr_batch_data() where it is. */
static uint32_t checksum(hr_batch *batch) {
    size_t size = hr_batch_bytes(batch);
    uint8_t *bytes = allocate(size);
    check(hr_batch_copy_out(batch, 0, hr_batch_size(batch), bytes, NULL, true));
    uint32_t low = 1;
    uint32_t high = 0;
    for (size_t i = 0; i < size; i++) {
        low = (low + bytes[i]) % ADLER_MODULUS;
        high = (high + low) % ADLER_MODULUS;
    }
    free(bytes);
    return high << 16 | low;
}

static void print_output(const server *state, int index) {
    hr_batch *output = state->outputs[index];
    const hr_spec *spec = hr_batch_spec(output);
    char name[NAME_BYTES];
    hr_graph_output_name(state->graph, index, name, sizeof name);
    printf("%s%s %s [", index > 0 ? "; " : "", name, hr_dtype_name(spec->dtype));
    for (int axis = 0; axis < spec->ndim; axis++) {
        printf("%s%" PRId64, axis > 0 ? ", " : "", hr_batch_shape(output, 0)[axis]);
    }
    printf("] %08" PRIx32, checksum(output));
}

static void answer(server *state, const char *path) {
    int64_t size = 0;
    void *bytes = read_file(path, &size);
    if (!bytes) {
        printf("error: cannot read %s", path);
        return;
    }
    hr_status status = run(state, path, bytes, size);
    free(bytes);
    if (status != HR_OK) {
        printf("error: %s", hr_last_error());
        return;
    }
    for (int i = 0; i < hr_pipeline_output_count(state->pipeline); i++) {
        print_output(state, i);
        hr_batch_release(state->outputs[i]);
    }
}

int main(int argc, char **argv) {
    if (argc != 2) {
        die("usage: serve PIPELINE < REQUESTS");
    }
    server state = start(argv[1]);
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, stdin) > 0) {
        line[strcspn(line, "\r\n")] = '\0';
        answer(&state, line);
        putchar('\n');
        fflush(stdout);
    }
    free(line);
    free((void *)state.outputs);
    hr_batch_maker_destroy(state.maker);
    hr_pipeline_destroy(state.pipeline);
    hr_graph_destroy(state.graph);
    return EXIT_SUCCESS;
}
