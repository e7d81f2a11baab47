/* Graphs: the description that a pipeline is built from. No call here touches a file or a GPU. */
#ifndef HEADRACE_GRAPH_H
#define HEADRACE_GRAPH_H

#include "headrace/batch.h"

typedef struct hr_graph hr_graph;

/* One output of one node. Data is copied to whichever device its user runs on. */
typedef struct hr_edge {
    int node;
    int output;
} hr_edge;

/* A named argument: `count` values behind one of the three pointers, or else `edge`, which gives
 * each sample its own value. Booleans and enumerations are integers. */
typedef struct hr_arg {
    const char *name;
    size_t count;
    const int64_t *ints;
    const double *floats;
    const char *const *strings;
    bool per_sample;
    hr_edge edge;
} hr_arg;

/* Initialisers for an hr_arg array, in C. */
#define HR_LIST_(type, member, ...)                                                                \
    .count = sizeof((type[]){__VA_ARGS__}) / sizeof(type), .member = (type[]) {                    \
        __VA_ARGS__                                                                                \
    }
#define HR_INTS(arg, ...) {.name = (arg), HR_LIST_(int64_t, ints, __VA_ARGS__)}
#define HR_FLOATS(arg, ...) {.name = (arg), HR_LIST_(double, floats, __VA_ARGS__)}
#define HR_STRINGS(arg, ...) {.name = (arg), HR_LIST_(const char *, strings, __VA_ARGS__)}
#define HR_PER_SAMPLE(arg, source) {.name = (arg), .per_sample = true, .edge = (source)}

/* A `seed` that follows the pipeline's, and makes the operators of one group draw alike. */
#define HR_SEED_GROUPS ((int64_t)1 << 32)
#define HR_GROUP_SEED(group) (-HR_SEED_GROUPS - (group))

typedef struct hr_call {
    const char *op;
    const char *name; /* for feeding it or asking about it; may be NULL */
    hr_device device;
    const hr_edge *inputs;
    int input_count;
    const hr_arg *args;
    int arg_count;
    const char *location; /* such as "train.py:12"; ends this node's messages. May be NULL */
} hr_call;

HR_API hr_status hr_graph_create(hr_graph **graph);
HR_API void hr_graph_destroy(hr_graph *graph);

/* Checks a call's names and values without a graph, so its edges are not looked at. */
HR_API hr_status hr_call_check(const hr_call *call, int *output_count);

/* Adds a node, copying all of `call`. `first` is its output 0; the others share first->node. */
HR_API hr_status hr_graph_add(hr_graph *graph, const hr_call *call, hr_edge *first);

/* Appends an output of the pipeline, to be delivered on `device`. */
HR_API hr_status hr_graph_add_output(hr_graph *graph, hr_edge edge, hr_device device);

/* Says what an output must be; HR_NO_TYPE, a negative ndim and an empty layout each allow any.
 * Building checks what is known by then, and each batch is checked. */
HR_API hr_status hr_graph_expect_output(hr_graph *graph, int output, const hr_spec *expected);

typedef struct hr_graph_output {
    hr_edge edge;
    hr_device device;
    hr_spec expected;
} hr_graph_output;

/* Each gives NULL past the last index. What it gives lasts until the graph is next changed. */
HR_API const hr_call *hr_graph_call_at(const hr_graph *graph, int index);
HR_API const hr_graph_output *hr_graph_output_at(const hr_graph *graph, int index);

/* An external_source, as it was declared. */
typedef struct hr_graph_input {
    const char *name; /* for hr_pipeline_feed(); it lasts as long as the graph */
    hr_device device;
    hr_spec expected; /* HR_NO_TYPE, a negative ndim and an empty layout each allow any */
    bool blocking;
    bool repeat_last;
} hr_graph_input;

/* Describes the index-th input, or gives false past the last. */
HR_API bool hr_graph_input_at(const hr_graph *graph, int index, hr_graph_input *input);

/* An output has its node's name, followed by "[k]" if that node has several. As snprintf() does,
 * this writes at most `capacity` bytes and gives the whole name's length; or -1 past the last. */
HR_API int hr_graph_output_name(const hr_graph *graph, int index, char *name, size_t capacity);

#endif
