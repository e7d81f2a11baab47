/* A serialized pipeline runs from C, and no bytes upset the reader, even with a true checksum. */
#include <endian.h>

#include "base/digest.h"
#include "check.h"
#include "headrace/headrace.h"

enum {
    CAPACITY = 1024,
    WORD = 8,
    BATCH_SIZE = 3
};

static size_t serialize_example(char *bytes) {
    hr_graph *graph = NULL;
    hr_edge coin;
    hr_edge number;
    CHECK_OK(hr_graph_create(&graph));
    const hr_arg always[] = {HR_FLOATS("probability", 1)};
    hr_call call = {.op = "random.coin_flip", .name = "coin", .args = always, .arg_count = 1};
    CHECK_OK(hr_graph_add(graph, &call, &coin));
    const hr_arg to_float[] = {HR_INTS("dtype", HR_FLOAT32)};
    call = (hr_call){
        .op = "cast", .inputs = &coin, .input_count = 1, .args = to_float, .arg_count = 1};
    CHECK_OK(hr_graph_add(graph, &call, &number));
    const hr_arg mixed[] = {HR_STRINGS("output_layout", "CHW"), HR_PER_SAMPLE("mirror", coin)};
    call = (hr_call){.op = "external_source", .name = "images"};
    hr_edge images;
    CHECK_OK(hr_graph_add(graph, &call, &images));
    call = (hr_call){.op = "crop_mirror_normalize",
                     .inputs = &images,
                     .input_count = 1,
                     .args = mixed,
                     .arg_count = 2};
    CHECK_OK(hr_graph_add(graph, &call, &(hr_edge){0}));
    CHECK_OK(hr_graph_add_output(graph, number, HR_CPU));

    hr_pipeline_options options = HR_PIPELINE_DEFAULTS;
    options.batch_size = BATCH_SIZE;
    size_t size = 0;
    CHECK_FAILS(hr_graph_serialize(graph, &options, bytes, WORD, &size), HR_INVALID, "buffer");
    CHECK_OK(hr_graph_serialize(graph, &options, bytes, CAPACITY, &size));
    hr_graph_destroy(graph);
    return size;
}

static void test_it_runs(const char *bytes, size_t size) {
    hr_graph *graph = NULL;
    hr_pipeline *pipeline = NULL;
    hr_pipeline_options options = HR_PIPELINE_DEFAULTS;
    CHECK_OK(hr_graph_deserialize(bytes, size, &graph, &options));
    CHECK(options.batch_size == BATCH_SIZE);
    CHECK_OK(hr_pipeline_build(graph, &options, &pipeline));
    hr_graph_destroy(graph);

    const uint8_t pixel = 0;
    hr_batch *batch = NULL;
    CHECK_OK(hr_batch_create(&(hr_spec){HR_UINT8, 3, "HWC"}, 1, (const void *[]){&pixel},
                             (int64_t[]){1, 1, 1}, (hr_place){HR_CPU, 0, NULL}, &batch));
    CHECK_OK(hr_pipeline_feed(pipeline, "images", batch));
    hr_batch_release(batch);
    CHECK_OK(hr_pipeline_next(pipeline, -1, &batch));
    float value = 0;
    CHECK_OK(hr_batch_copy_out(batch, 0, 1, &value, NULL, true));
    CHECK(value == 1);
    CHECK_FAILS(hr_batch_copy_out(batch, 1, 1, &value, NULL, true), HR_INVALID, "a batch of 1");
    hr_batch_release(batch);
    hr_pipeline_destroy(pipeline);
}

/* Reads `size` bytes and a checksum that suits them, from memory of just that length. */
static hr_status read_sealed(const char *bytes, size_t size) {
    CHECK(size <= CAPACITY);
    char *sealed = malloc(size + WORD);
    CHECK(sealed != NULL);
    uint64_t checksum = htole64(hr_digest(bytes, size, 0));
    memcpy(sealed, bytes, size);
    memcpy(sealed + size, &checksum, WORD);
    hr_graph *graph = NULL;
    hr_pipeline_options options = HR_PIPELINE_DEFAULTS;
    hr_status status = hr_graph_deserialize(sealed, size + WORD, &graph, &options);
    CHECK((status == HR_OK) == (graph != NULL));
    hr_graph_destroy(graph);
    free(sealed);
    return status;
}

static void test_wrong_lengths(const char *bytes, size_t body) {
    CHECK_OK(read_sealed(bytes, body));
    CHECK_FAILS(read_sealed(bytes, body + 1), HR_INVALID, "bytes follow");
    for (size_t size = 0; size < body; size++) {
        CHECK(read_sealed(bytes, size) == HR_INVALID);
    }
}

static void test_wrong_bytes(char *bytes, size_t body) {
    static const uint8_t changes[] = {0x01, 0x02, 0x40, 0x80, 0xFF};
    for (size_t at = 0; at < body; at++) {
        char original = bytes[at];
        for (int i = 0; i < HR_COUNT(changes); i++) {
            bytes[at] = (char)(original ^ changes[i]);
            hr_status status = read_sealed(bytes, body);
            CHECK(status == HR_OK || status == HR_INVALID || status == HR_UNKNOWN_NAME);
        }
        bytes[at] = original;
    }
}

static int64_t version_of(const char *bytes) {
    uint64_t stored = 0;
    memcpy(&stored, bytes + WORD, WORD);
    return (int64_t)le64toh(stored);
}

static void test_on_error_needs_version_2(const char *version_1, size_t size_1) {
    hr_graph *graph = NULL;
    hr_pipeline_options options = HR_PIPELINE_DEFAULTS;
    options.on_error = HR_ON_ERROR_REPLACE;
    CHECK(version_of(version_1) == 1);
    CHECK_OK(hr_graph_deserialize(version_1, size_1, &graph, &options));
    CHECK(options.on_error == HR_ON_ERROR_RAISE && options.max_bad_samples < 0);

    char bytes[CAPACITY];
    size_t size = 0;
    options.on_error = HR_ON_ERROR_REPLACE;
    options.max_bad_samples = 7;
    CHECK_OK(hr_graph_serialize(graph, &options, bytes, CAPACITY, &size));
    hr_graph_destroy(graph);
    CHECK(version_of(bytes) == 2);
    options = (hr_pipeline_options)HR_PIPELINE_DEFAULTS;
    CHECK_OK(hr_graph_deserialize(bytes, size, &graph, &options));
    hr_graph_destroy(graph);
    CHECK(options.on_error == HR_ON_ERROR_REPLACE && options.max_bad_samples == 7);
    test_wrong_lengths(bytes, size - WORD);

    /* A program that was compiled against the first release has no such members. */
    options.struct_size = offsetof(hr_pipeline_options, max_bad_samples);
    CHECK_FAILS(hr_graph_deserialize(bytes, size, &graph, &options), HR_INVALID, "compile");
    CHECK_OK(hr_graph_deserialize(version_1, size_1, &graph, &options));
    CHECK(options.max_bad_samples == 7);
    CHECK_OK(hr_graph_serialize(graph, &options, bytes, CAPACITY, &size));
    hr_graph_destroy(graph);
    CHECK(size == size_1 && memcmp(bytes, version_1, size) == 0);
}

int main(void) {
    char bytes[CAPACITY];
    size_t size = serialize_example(bytes);
    test_it_runs(bytes, size);
    test_on_error_needs_version_2(bytes, size);
    test_wrong_lengths(bytes, size - WORD);
    test_wrong_bytes(bytes, size - WORD);
    return 0;
}
