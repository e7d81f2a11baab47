/* Trusts nothing that it reads: the checksum finds accidents, not malice. */
#include <endian.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

#include "base/digest.h"
#include "graph/dali/import.h"
#include "graph/format.h"
#include "graph/graph.h"

/* Far more than any operator has. */
#define MAX_ARGUMENTS 256

typedef struct reader {
    const char *bytes;
    size_t left;
} reader;

static hr_status malformed(const char *cause) {
    return hr_fail(HR_INVALID, "the serialized pipeline is damaged: %s", cause);
}

static hr_status get_word(reader *in, int64_t *value) {
    uint64_t stored = 0;
    if (in->left < sizeof stored) {
        return malformed("it ends early");
    }
    memcpy(&stored, in->bytes, sizeof stored);
    *in = (reader){in->bytes + sizeof stored, in->left - sizeof stored};
    *value = (int64_t)le64toh(stored);
    return HR_OK;
}

static hr_status get_bounded(reader *in, int low, int high, int *value) {
    int64_t word = 0;
    HR_TRY(get_word(in, &word));
    if (word < low || word > high) {
        return malformed("a number is out of range");
    }
    *value = (int)word;
    return HR_OK;
}

static hr_status get_int(reader *in, int *value) {
    return get_bounded(in, INT_MIN, INT_MAX, value);
}

/* Every item takes a word or more, which bounds what a count can make us allocate. */
static hr_status get_count(reader *in, int *count) {
    return get_bounded(in, 0, (int)HR_MIN(in->left / HR_FORMAT_WORD_BYTES, INT_MAX), count);
}

static hr_status get_device(reader *in, hr_device *device) {
    int number = 0;
    HR_TRY(get_bounded(in, HR_CPU, HR_GPU, &number));
    *device = (hr_device)number;
    return HR_OK;
}

static hr_status get_edge(reader *in, hr_edge *edge) {
    HR_TRY(get_int(in, &edge->node));
    return get_int(in, &edge->output);
}

/* The text stays in the input. */
static hr_status get_optional_text(reader *in, const char **text) {
    int length = 0;
    HR_TRY(get_bounded(in, HR_FORMAT_NO_TEXT, INT_MAX, &length));
    *text = NULL;
    if (length == HR_FORMAT_NO_TEXT) {
        return HR_OK;
    }
    size_t size = (size_t)length + 1;
    if (size > in->left || strnlen(in->bytes, size) != (size_t)length) {
        return malformed("a text does not have its stated length");
    }
    *text = in->bytes;
    *in = (reader){in->bytes + size, in->left - size};
    return HR_OK;
}

static hr_status get_text(reader *in, const char **text) {
    HR_TRY(get_optional_text(in, text));
    return *text ? HR_OK : malformed("a text is absent");
}

static hr_status get_float(reader *in, double *value) {
    int64_t bits = 0;
    HR_TRY(get_word(in, &bits));
    memcpy(value, &bits, sizeof *value);
    return HR_OK;
}

/* The caller frees `memory`, whether or not this fails. */
static hr_status get_values(reader *in, hr_format_values kind, hr_arg *arg, void **memory) {
    int count = 0;
    HR_TRY(get_count(in, &count));
    arg->count = (size_t)count;
    *memory = calloc(HR_MAX(count, 1), HR_FORMAT_WORD_BYTES);
    if (!*memory) {
        return hr_fail_no_memory();
    }
    int64_t *ints = kind == HR_FORMAT_INTS ? *memory : NULL;
    double *floats = kind == HR_FORMAT_FLOATS ? *memory : NULL;
    const char **texts = kind == HR_FORMAT_TEXTS ? (const char **)*memory : NULL;
    arg->ints = ints;
    arg->floats = floats;
    arg->strings = texts;
    for (int i = 0; i < count; i++) {
        if (texts) {
            HR_TRY(get_text(in, &texts[i]));
        } else {
            HR_TRY(floats ? get_float(in, &floats[i]) : get_word(in, &ints[i]));
        }
    }
    return HR_OK;
}

static hr_status get_argument(reader *in, hr_arg *arg, void **memory) {
    int kind = 0;
    HR_TRY(get_text(in, &arg->name));
    HR_TRY(get_bounded(in, HR_FORMAT_INTS, HR_FORMAT_EDGE, &kind));
    arg->per_sample = kind == HR_FORMAT_EDGE;
    return arg->per_sample ? get_edge(in, &arg->edge)
                           : get_values(in, (hr_format_values)kind, arg, memory);
}

/* A call, and all that it points to but its texts. */
typedef struct read_call {
    hr_call call;
    hr_edge inputs[HR_MAX_INPUTS];
    hr_arg args[MAX_ARGUMENTS];
    void *values[MAX_ARGUMENTS];
} read_call;

static hr_status get_call(reader *in, read_call *read) {
    hr_call *call = &read->call;
    *call = (hr_call){.inputs = read->inputs, .args = read->args};
    HR_TRY(get_text(in, &call->op));
    HR_TRY(get_optional_text(in, &call->name));
    HR_TRY(get_device(in, &call->device));
    HR_TRY(get_bounded(in, 0, HR_MAX_INPUTS, &call->input_count));
    for (int i = 0; i < call->input_count; i++) {
        HR_TRY(get_edge(in, &read->inputs[i]));
    }
    HR_TRY(get_bounded(in, 0, MAX_ARGUMENTS, &call->arg_count));
    for (int i = 0; i < call->arg_count; i++) {
        HR_TRY(get_argument(in, &read->args[i], &read->values[i]));
    }
    return HR_OK;
}

static hr_status add_node(reader *in, hr_graph *graph) {
    read_call read = {0};
    hr_edge first;
    hr_status status = get_call(in, &read);
    if (status == HR_OK) {
        status = hr_graph_add(graph, &read.call, &first);
    }
    for (int i = 0; i < read.call.arg_count; i++) {
        free(read.values[i]);
    }
    return status;
}

static hr_status get_expectation(reader *in, hr_spec *expected) {
    int dtype = 0;
    const char *layout = NULL;
    HR_TRY(get_int(in, &dtype));
    HR_TRY(get_int(in, &expected->ndim));
    HR_TRY(get_text(in, &layout));
    if (strlen(layout) > HR_MAX_DIMS) {
        return malformed("a layout is too long");
    }
    expected->dtype = (hr_dtype)dtype;
    memcpy(expected->layout, layout, strlen(layout) + 1);
    return HR_OK;
}

static hr_status add_output(reader *in, hr_graph *graph) {
    hr_graph_output output = {0};
    HR_TRY(get_edge(in, &output.edge));
    HR_TRY(get_device(in, &output.device));
    HR_TRY(get_expectation(in, &output.expected));
    HR_TRY(hr_graph_add_output(graph, output.edge, output.device));
    return hr_graph_expect_output(graph, graph->output_count - 1, &output.expected);
}

static hr_status fill_graph(reader *in, hr_graph *graph) {
    int node_count = 0;
    HR_TRY(get_count(in, &node_count));
    HR_TRY(hr_graph_check_size(node_count));
    for (int i = 0; i < node_count; i++) {
        HR_TRY(add_node(in, graph));
    }
    int output_count = 0;
    HR_TRY(get_count(in, &output_count));
    for (int i = 0; i < output_count; i++) {
        HR_TRY(add_output(in, graph));
    }
    return HR_OK;
}

/* Building the pipeline checks their ranges. */
static hr_status get_options(reader *in, hr_pipeline_options *options) {
    int rewrites = 0;
    HR_TRY(get_int(in, &options->batch_size));
    HR_TRY(get_int(in, &options->threads));
    HR_TRY(get_int(in, &options->gpu_id));
    HR_TRY(get_int(in, &options->prefetch_depth));
    HR_TRY(get_word(in, &options->seed));
    HR_TRY(get_bounded(in, 0, INT_MAX, &rewrites));
    options->disabled_rewrites = (unsigned)rewrites;
    return HR_OK;
}

static hr_status get_on_error(reader *in, int64_t version, hr_pipeline_options *options) {
    bool is_stored = version >= HR_FORMAT_ON_ERROR_VERSION;
    if (!hr_format_has_on_error(options)) {
        return is_stored ? hr_fail(HR_INVALID, "the serialized pipeline sets on_error: compile "
                                               "this program again, with newer Headrace headers")
                         : HR_OK;
    }
    int on_error = HR_ON_ERROR_RAISE;
    options->max_bad_samples = -1;
    if (is_stored) {
        HR_TRY(get_bounded(in, HR_ON_ERROR_RAISE, HR_ON_ERROR_REPLACE, &on_error));
        HR_TRY(get_word(in, &options->max_bad_samples));
    }
    options->on_error = (hr_on_error)on_error;
    return HR_OK;
}

/* Checks the version and the checksum, and gives what lies between them. */
static hr_status open_body(const char *bytes, size_t size, int64_t *version, reader *body) {
    *body = (reader){bytes + HR_FORMAT_MAGIC_BYTES, size - HR_FORMAT_MAGIC_BYTES};
    HR_TRY(get_word(body, version));
    if (*version > HR_FORMAT_VERSION) {
        return hr_fail(HR_INVALID,
                       "the serialized pipeline is of format version %" PRId64
                       ", from a newer Headrace: this one reads up to version %d",
                       *version, HR_FORMAT_VERSION);
    }
    if (*version < HR_FORMAT_FIRST_VERSION) {
        return malformed("it has no version");
    }
    if (body->left < HR_FORMAT_WORD_BYTES) {
        return malformed("it ends early");
    }
    body->left -= HR_FORMAT_WORD_BYTES;
    int64_t checksum = 0;
    HR_TRY(get_word(&(reader){body->bytes + body->left, HR_FORMAT_WORD_BYTES}, &checksum));
    if ((uint64_t)checksum != hr_digest(bytes, size - HR_FORMAT_WORD_BYTES, 0)) {
        return malformed("it does not match its checksum");
    }
    return HR_OK;
}

static hr_status read_ours(const char *bytes, size_t size, hr_graph *graph,
                           hr_pipeline_options *options) {
    reader in;
    int64_t version = 0;
    HR_TRY(open_body(bytes, size, &version, &in));
    HR_TRY(get_options(&in, options));
    HR_TRY(get_on_error(&in, version, options));
    HR_TRY(fill_graph(&in, graph));
    return in.left == 0 ? HR_OK : malformed("bytes follow its last output");
}

/* In a Python process that operator takes a number, which could name any pipeline's function. */
static hr_status refuse_python_calls(const hr_graph *graph) {
    for (int i = 0; i < graph->node_count; i++) {
        if (strcmp(graph->nodes[i]->op->info.name, "python_function") == 0) {
            return hr_fail(HR_INVALID, "a serialized pipeline may not call a Python function");
        }
    }
    return HR_OK;
}

hr_status hr_graph_deserialize(const void *bytes, size_t size, hr_graph **graph,
                               hr_pipeline_options *options) {
    HR_TRY(hr_format_check_options(options));
    hr_graph *read = NULL;
    HR_TRY(hr_graph_create(&read));
    bool is_ours =
        size >= HR_FORMAT_MAGIC_BYTES && memcmp(bytes, HR_FORMAT_MAGIC, HR_FORMAT_MAGIC_BYTES) == 0;
    hr_status status = is_ours ? read_ours(bytes, size, read, options)
                               : hr_dali_import(bytes, size, read, options);
    if (status == HR_OK) {
        status = refuse_python_calls(read);
    }
    if (status != HR_OK) {
        hr_graph_destroy(read);
        return status;
    }
    *graph = read;
    return HR_OK;
}
