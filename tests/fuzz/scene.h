/* A scene is a small pipeline with all that it needs: batches to feed, files, and a checkpoint.
 *
 * It is stored in the numbers and runs of bytes of exec/checkpoint_format.h: the serialized
 * pipeline; the checkpoint; for each external source a type, a rank, a layout, and the extents and
 * values of MOST_SAMPLES samples; and to the end, the name and the contents of each file. */
#ifndef HR_TESTS_FUZZ_SCENE_H
#define HR_TESTS_FUZZ_SCENE_H

#include "base/vector.h"
#include "device/arena.h"
#include "headrace/headrace.h"
#include "target.h"

enum {
    MOST_NODES = 48,
    MOST_INPUTS = 32,
    MOST_ARGS = 32,
    MOST_SAMPLES = 4,
    MOST_FILES = 12,
};

typedef struct fed_sample {
    int64_t shape[HR_MAX_DIMS];
    hr_bytes values; /* repeated until they fill the shape */
} fed_sample;

typedef struct scene_node {
    const hr_operator_info *op;
    const char *name; /* or NULL */
    hr_edge inputs[MOST_INPUTS];
    hr_arg args[MOST_ARGS];
    int input_count, arg_count;

    /* Of an external source. */
    hr_spec spec;
    fed_sample samples[MOST_SAMPLES];
} scene_node;

typedef struct scene_file {
    const char *name;
    hr_bytes contents;
} scene_file;

/* The pipeline's outputs are all those of its last node. */
typedef struct scene {
    hr_pipeline_options options;
    scene_node nodes[MOST_NODES];
    scene_file files[MOST_FILES];
    int node_count, file_count;
    hr_bytes checkpoint; /* or empty */

    hr_graph *stored; /* what the nodes point into */
    hr_arena memory;  /* for what is put in their place */
} scene;

static inline bool is_fed(const scene_node *node) {
    return node->op->flags & HR_OP_FED;
}

/* An external source is named after its place among the nodes. */
typedef struct source_name {
    char text[sizeof "source -2147483648"];
} source_name;
source_name name_source(int node);

/* The scene points into the bytes. free_scene() follows, whether or not this fails. */
hr_status read_scene(hr_bytes bytes, scene *read);
void free_scene(scene *done);

/* Fails where the library refuses a node. The caller destroys the graph, or frees the array. */
hr_status make_graph(const scene *given, hr_graph **graph);
hr_status write_scene(const scene *given, hr_vector *bytes);

/* For whoever looks into a finding. */
void print_scene(const scene *given);

/* The caller frees the bytes. */
hr_bytes serialize(const hr_graph *graph, const hr_pipeline_options *options);

#endif
