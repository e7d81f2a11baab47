#include "play.h"

#include <math.h>

#include "arenas.h"
#include "base/digest.h"
#include "headrace/limits.h"
#include "kernels/convert.h"
#include "scene.h"
#include "scratch.h"
#include "tensor/tensor.h"

#define MOST_FED_BYTES (1 << 18)
#define MOST_OUTPUTS 64
#define BATCHES_FROM_FILES 3
#define MOST_BUFFERED_SAMPLES 2000

static void fill_sample(const hr_tensor *tensor, hr_bytes values) {
    uint8_t *data = tensor->data;
    size_t size = hr_tensor_bytes(tensor);
    for (size_t done = 0; values.size > 0 && done < size; done += values.size) {
        memcpy(data + done, values.data, HR_MIN(values.size, size - done));
    }
    for (size_t i = 0; tensor->spec.dtype == HR_BOOL && i < size; i++) {
        data[i] = data[i] != 0;
    }
}

static hr_status make_batch(const scene_node *source, int count, void **samples, hr_batch **batch) {
    int64_t shapes[MOST_SAMPLES * HR_MAX_DIMS];
    for (int i = 0; i < count; i++) {
        hr_tensor tensor = {.spec = source->spec};
        memcpy(tensor.shape, source->samples[i].shape, sizeof tensor.shape);
        memcpy(shapes + i * tensor.spec.ndim, tensor.shape, tensor.spec.ndim * sizeof(int64_t));
        HR_TRY(hr_tensor_check_shape(&tensor));
        if (hr_tensor_bytes(&tensor) > MOST_FED_BYTES) {
            return hr_fail(HR_INVALID, "a sample of the scene is too large");
        }
        samples[i] = tensor.data = calloc(hr_tensor_bytes(&tensor) + 1, 1);
        CHECK(tensor.data != NULL);
        fill_sample(&tensor, source->samples[i].values);
    }
    return hr_batch_create(&source->spec, count, (const void *const *)samples, shapes,
                           (hr_place){.device = HR_CPU}, batch);
}

static hr_status feed(hr_pipeline *pipeline, const scene *given, int node) {
    int count = given->options.batch_size;
    void *samples[MOST_SAMPLES] = {0};
    hr_batch *batch = NULL;
    hr_status status = make_batch(&given->nodes[node], count, samples, &batch);
    if (status == HR_OK) {
        status = hr_pipeline_feed(pipeline, name_source(node).text, batch);
    }
    hr_batch_release(batch);
    for (int i = 0; i < count; i++) {
        free(samples[i]);
    }
    return status;
}

/* Which of several NaNs an instruction passes on is the compiler's choice. */
static uint64_t digest_of(const hr_tensor *sample, uint64_t digest) {
    digest = hr_digest(sample->shape, sample->spec.ndim * sizeof(int64_t), digest);
    if (!hr_dtype_is_float(sample->spec.dtype)) {
        return hr_digest(sample->data, hr_tensor_bytes(sample), digest);
    }
    for (int64_t i = 0, count = hr_tensor_elements(sample); i < count; i++) {
        double value = hr_load_double(sample->data, sample->spec.dtype, i);
        uint64_t bits = 0;
        memcpy(&bits, &value, sizeof bits);
        digest = digest * 31 + (isnan(value) ? 1 : bits ^ bits >> 32);
    }
    return digest;
}

static hr_status take_batch(hr_pipeline *pipeline, uint64_t *digest) {
    hr_batch *outputs[MOST_OUTPUTS];
    CHECK(hr_pipeline_output_count(pipeline) <= MOST_OUTPUTS);
    HR_TRY(hr_pipeline_next(pipeline, -1, outputs));
    for (int k = 0; k < hr_pipeline_output_count(pipeline); k++) {
        for (int i = 0; i < hr_batch_size(outputs[k]); i++) {
            hr_tensor sample = {hr_batch_data(outputs[k], i), .spec = *hr_batch_spec(outputs[k])};
            CHECK_OK(hr_spec_check(&sample.spec));
            memcpy(sample.shape, hr_batch_shape(outputs[k], i), sample.spec.ndim * sizeof(int64_t));
            CHECK_OK(hr_tensor_check_shape(&sample));
            *digest = digest_of(&sample, *digest);
        }
        hr_batch_release(outputs[k]);
    }
    return HR_OK;
}

static hr_status drive(const scene *given, hr_pipeline *pipeline, uint64_t *digest) {
    if (given->checkpoint.size > 0) {
        HR_TRY(hr_pipeline_restore(pipeline, given->checkpoint, HR_RESTORE_ANY_GRAPH));
    }
    for (int batch = 0; batch < (given->file_count > 0 ? BATCHES_FROM_FILES : 1); batch++) {
        for (int i = 0; i < given->node_count; i++) {
            HR_TRY(is_fed(&given->nodes[i]) ? feed(pipeline, given, i) : HR_OK);
        }
        HR_TRY(take_batch(pipeline, digest));
    }
    hr_bytes checkpoint;
    return given->file_count > 0 ? hr_pipeline_checkpoint(pipeline, (hr_bytes){0}, &checkpoint)
                                 : HR_OK;
}

static hr_status perform(const scene *given, const hr_graph *graph, bool is_plain,
                         uint64_t *digest) {
    hr_pipeline_options options = given->options;
    options.threads = 1;
    options.prefetch_depth = 1;
    options.gpu_id = -1;
    options.seed = 1;
    options.disabled_rewrites =
        is_plain ? HR_REWRITE_REGIONS | HR_REWRITE_STORES | HR_REWRITE_EXPRESSIONS : 0;
    arena_filling = is_plain ? 0 : UINT8_MAX / 3;
    hr_pipeline *pipeline = NULL;
    hr_clear_message();
    hr_status status = hr_pipeline_build(graph, &options, &pipeline);
    if (status == HR_OK) {
        status = drive(given, pipeline, digest);
    }
    CHECK(status == HR_OK || hr_last_error()[0] != '\0');
    hr_pipeline_destroy(pipeline);
    return status;
}

static bool perform_twice(const scene *given, const hr_graph *graph) {
    for (int i = 0; i < given->file_count; i++) {
        if (!write_scratch_file(given->files[i].name, given->files[i].contents)) {
            return false;
        }
    }
    uint64_t digest = 0;
    uint64_t plain_digest = 0;
    if (perform(given, graph, false, &digest) != HR_OK) {
        return false;
    }
    /* Without rewrites there are more values to find room for. */
    hr_status status = perform(given, graph, true, &plain_digest);
    CHECK(status == HR_NO_MEMORY || (status == HR_OK && digest == plain_digest));
    return true;
}

bool play_scene(const uint8_t *bytes, size_t size) {
    static scene given;
    CHECK_OK(hr_limit_set("buffer_samples", MOST_BUFFERED_SAMPLES));
    hr_graph *graph = NULL;
    bool is_sound = read_scene((hr_bytes){bytes, size}, &given) == HR_OK &&
                    make_graph(&given, &graph) == HR_OK && graph_stays_inside(graph);
    if (is_sound && getenv("HEADRACE_FUZZ_PRINT")) {
        print_scene(&given);
    }
    is_sound = is_sound && perform_twice(&given, graph);
    empty_scratch();
    hr_graph_destroy(graph);
    free_scene(&given);
    return is_sound;
}
