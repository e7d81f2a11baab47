/* Builds, feeds and reads one pipeline at a time, through the public API. */
#ifndef HR_TESTS_GRAPHS_H
#define HR_TESTS_GRAPHS_H

#include "check.h"

#include "base/common.h"
#include "headrace/headrace.h"

enum {
    BATCH = 6,
    MOST_OUTPUTS = 4
};

static hr_graph *graph;
static hr_pipeline *pipeline;
static hr_batch *outputs[MOST_OUTPUTS]; /* the latest, on the host */
static const void *delivered_at;        /* where output 0's first sample was */

static inline void release_outputs(void) {
    for (int i = 0; i < MOST_OUTPUTS; i++) {
        hr_batch_release(outputs[i]);
        outputs[i] = NULL;
    }
}

static inline void end_graph(void) {
    release_outputs();
    hr_pipeline_destroy(pipeline);
    hr_graph_destroy(graph);
    pipeline = NULL;
    graph = NULL;
}

static inline void begin_graph(void) {
    end_graph();
    CHECK_OK(hr_graph_create(&graph));
}

#define INPUTS(...)                                                                                \
    .inputs = (hr_edge[]){__VA_ARGS__}, .input_count = HR_COUNT(((hr_edge[]){__VA_ARGS__}))
#define ARGS(...) .args = (hr_arg[]){__VA_ARGS__}, .arg_count = HR_COUNT(((hr_arg[]){__VA_ARGS__}))
#define NODE(op_name, on, ...) add_node((hr_call){.op = (op_name), .device = (on), __VA_ARGS__})

static inline hr_edge add_node(hr_call call) {
    hr_edge edge;
    CHECK_OK(hr_graph_add(graph, &call, &edge));
    return edge;
}

static inline hr_edge source(const char *name, hr_device device) {
    return NODE("external_source", device, .name = name);
}

static inline hr_edge false_side(hr_edge split) {
    return (hr_edge){split.node, 1};
}

static inline void output(hr_edge edge, hr_device device) {
    CHECK_OK(hr_graph_add_output(graph, edge, device));
}

static inline hr_status build(void) {
    hr_pipeline_options options = HR_PIPELINE_DEFAULTS;
    options.batch_size = BATCH;
    options.threads = 3;
    options.seed = 1;
    return hr_pipeline_build(graph, &options, &pipeline);
}

/* The samples lie end to end in `data`. */
static inline hr_status feed(const char *name, hr_spec spec, int count, const void *data,
                             const int64_t *shapes) {
    const void *samples[BATCH];
    const char *next = data;
    for (int i = 0; i < count; i++) {
        size_t size = hr_dtype_size(spec.dtype);
        for (int axis = 0; axis < spec.ndim; axis++) {
            size *= shapes[i * spec.ndim + axis];
        }
        samples[i] = next;
        next += size;
    }
    hr_batch *batch = NULL;
    CHECK_OK(hr_batch_create(&spec, count, samples, shapes, (hr_place){.device = HR_CPU}, &batch));
    hr_status status = hr_pipeline_feed(pipeline, name, batch);
    hr_batch_release(batch);
    return status;
}

static inline void feed_numbers(const char *name, int count, const int32_t *numbers) {
    CHECK_OK(feed(name, (hr_spec){HR_INT32, 0, ""}, count, numbers, (int64_t[]){0}));
}

static inline hr_status next_batch(void) {
    release_outputs();
    hr_batch *delivered[MOST_OUTPUTS];
    hr_status status = hr_pipeline_next(pipeline, -1, delivered);
    for (int i = 0; status == HR_OK && i < hr_pipeline_output_count(pipeline); i++) {
        delivered_at = i == 0 ? hr_batch_data(delivered[0], 0) : delivered_at;
        CHECK_OK(hr_batch_copy_to(delivered[i], HR_CPU, -1, &outputs[i]));
        hr_batch_release(delivered[i]);
    }
    return status;
}

static inline const int32_t *result(int index, int sample) {
    return hr_batch_data(outputs[index], sample);
}

#endif
