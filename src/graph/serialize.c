#include <endian.h>

#include "base/digest.h"
#include "graph/format.h"
#include "graph/graph.h"

/* Without bytes, it only counts. */
typedef struct writer {
    char *bytes;
    size_t size;
} writer;

static void put_bytes(writer *out, const void *bytes, size_t size) {
    if (out->bytes) {
        memcpy(out->bytes + out->size, bytes, size);
    }
    out->size += size;
}

static void put_word(writer *out, int64_t value) {
    uint64_t stored = htole64((uint64_t)value);
    put_bytes(out, &stored, sizeof stored);
}

static void put_float(writer *out, double value) {
    int64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    put_word(out, bits);
}

static void put_text(writer *out, const char *text) {
    if (!text) {
        put_word(out, HR_FORMAT_NO_TEXT);
        return;
    }
    size_t length = strlen(text);
    put_word(out, (int64_t)length);
    put_bytes(out, text, length + 1);
}

static void put_edge(writer *out, hr_edge edge) {
    put_word(out, edge.node);
    put_word(out, edge.output);
}

static void put_argument(writer *out, const hr_arg *arg) {
    put_text(out, arg->name);
    if (arg->per_sample) {
        put_word(out, HR_FORMAT_EDGE);
        put_edge(out, arg->edge);
        return;
    }
    hr_format_values numbers = arg->floats ? HR_FORMAT_FLOATS : HR_FORMAT_INTS;
    put_word(out, arg->strings ? HR_FORMAT_TEXTS : numbers);
    put_word(out, (int64_t)arg->count);
    for (size_t i = 0; i < arg->count; i++) {
        if (arg->strings) {
            put_text(out, arg->strings[i]);
        } else if (arg->floats) {
            put_float(out, arg->floats[i]);
        } else {
            put_word(out, arg->ints[i]);
        }
    }
}

static void put_call(writer *out, const hr_call *call) {
    put_text(out, call->op);
    put_text(out, call->name);
    put_word(out, call->device);
    put_word(out, call->input_count);
    for (int i = 0; i < call->input_count; i++) {
        put_edge(out, call->inputs[i]);
    }
    put_word(out, call->arg_count);
    for (int i = 0; i < call->arg_count; i++) {
        put_argument(out, &call->args[i]);
    }
}

static void put_output(writer *out, const hr_graph_output *output) {
    put_edge(out, output->edge);
    put_word(out, output->device);
    put_word(out, output->expected.dtype);
    put_word(out, output->expected.ndim);
    put_text(out, output->expected.layout);
}

/* The earliest version that can hold the options is written, so that more libraries can read it. */
static void put_version_and_options(writer *out, const hr_pipeline_options *options) {
    bool sets_on_error = hr_format_has_on_error(options) &&
                         (options->on_error != HR_ON_ERROR_RAISE || options->max_bad_samples >= 0);
    put_word(out, sets_on_error ? HR_FORMAT_ON_ERROR_VERSION : HR_FORMAT_FIRST_VERSION);
    put_word(out, options->batch_size);
    put_word(out, options->threads);
    put_word(out, options->gpu_id);
    put_word(out, options->prefetch_depth);
    put_word(out, options->seed);
    put_word(out, options->disabled_rewrites);
    if (sets_on_error) {
        put_word(out, options->on_error);
        put_word(out, options->max_bad_samples);
    }
}

static void put_pipeline(writer *out, const hr_graph *graph, const hr_pipeline_options *options) {
    put_bytes(out, HR_FORMAT_MAGIC, HR_FORMAT_MAGIC_BYTES);
    put_version_and_options(out, options);
    put_word(out, graph->node_count);
    for (int i = 0; i < graph->node_count; i++) {
        put_call(out, graph->calls[i]);
    }
    put_word(out, graph->output_count);
    for (int i = 0; i < graph->output_count; i++) {
        put_output(out, &graph->outputs[i]);
    }
    put_word(out, out->bytes ? (int64_t)hr_digest(out->bytes, out->size, 0) : 0);
}

hr_status hr_graph_serialize(const hr_graph *graph, const hr_pipeline_options *options,
                             void *buffer, size_t capacity, size_t *size) {
    HR_TRY(hr_format_check_options(options));
    writer counter = {0};
    put_pipeline(&counter, graph, options);
    *size = counter.size;
    if (!buffer) {
        return HR_OK;
    }
    if (capacity < *size) {
        return hr_fail(HR_INVALID, "the pipeline takes %zu bytes, but the buffer has %zu", *size,
                       capacity);
    }
    put_pipeline(&(writer){.bytes = buffer}, graph, options);
    return HR_OK;
}
