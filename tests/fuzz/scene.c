#include "scene.h"

#include <inttypes.h>

#include "exec/checkpoint_format.h"
#include "operator/registry.h"

#define MOST_SHOWN 24

static hr_status require(bool holds) {
    return holds ? HR_OK : hr_fail(HR_INVALID, "this is no scene, or too large a one");
}

static hr_status take_feed(hr_bytes *bytes, scene_node *node) {
    int64_t dtype = 0;
    int64_t ndim = 0;
    const char *layout = NULL;
    HR_TRY(hr_body_take_number(bytes, &dtype));
    HR_TRY(hr_body_take_number(bytes, &ndim));
    HR_TRY(hr_body_take_text(bytes, &layout));
    HR_TRY(require(ndim >= 0 && ndim <= HR_MAX_DIMS && strlen(layout) <= HR_MAX_DIMS));
    node->spec = hr_spec_of((hr_dtype)dtype, (int)ndim, layout);
    HR_TRY(hr_spec_check(&node->spec));
    for (int i = 0; i < MOST_SAMPLES; i++) {
        for (int axis = 0; axis < ndim; axis++) {
            HR_TRY(hr_body_take_number(bytes, &node->samples[i].shape[axis]));
        }
        HR_TRY(hr_body_take_bytes(bytes, &node->samples[i].values));
    }
    return HR_OK;
}

static hr_status take_node(hr_bytes *bytes, const hr_call *call, scene_node *node) {
    const hr_operator *op = NULL;
    HR_TRY(hr_operator_find(call->op, &op));
    HR_TRY(require(call->input_count <= MOST_INPUTS && call->arg_count <= MOST_ARGS));
    *node = (scene_node){.op = &op->info, .name = call->name};
    for (; node->input_count < call->input_count; node->input_count++) {
        node->inputs[node->input_count] = call->inputs[node->input_count];
    }
    for (; node->arg_count < call->arg_count; node->arg_count++) {
        node->args[node->arg_count] = call->args[node->arg_count];
    }
    return is_fed(node) ? take_feed(bytes, node) : HR_OK;
}

hr_status read_scene(hr_bytes bytes, scene *read) {
    *read = (scene){.options = HR_PIPELINE_DEFAULTS};
    HR_TRY(hr_pool_create(HR_MEMORY_HOST, NULL, &read->memory.pool));
    hr_bytes pipeline;
    HR_TRY(hr_body_take_bytes(&bytes, &pipeline));
    HR_TRY(hr_graph_deserialize(pipeline.data, pipeline.size, &read->stored, &read->options));
    HR_TRY(require(read->options.batch_size <= MOST_SAMPLES));
    HR_TRY(hr_body_take_bytes(&bytes, &read->checkpoint));
    for (const hr_call *call; (call = hr_graph_call_at(read->stored, read->node_count));) {
        HR_TRY(require(read->node_count < MOST_NODES));
        HR_TRY(take_node(&bytes, call, &read->nodes[read->node_count++]));
    }
    while (bytes.size > 0) {
        HR_TRY(require(read->file_count < MOST_FILES));
        scene_file *file = &read->files[read->file_count++];
        HR_TRY(hr_body_take_text(&bytes, &file->name));
        HR_TRY(hr_body_take_bytes(&bytes, &file->contents));
    }
    return require(read->node_count > 0);
}

void free_scene(scene *done) {
    hr_graph_destroy(done->stored);
    hr_arena_release(&done->memory);
    hr_pool_close(done->memory.pool);
}

source_name name_source(int node) {
    source_name name;
    snprintf(name.text, sizeof name.text, "source %d", node);
    return name;
}

hr_status make_graph(const scene *given, hr_graph **graph) {
    HR_TRY(hr_graph_create(graph));
    hr_edge last = {0};
    for (int i = 0; i < given->node_count; i++) {
        const scene_node *node = &given->nodes[i];
        source_name name = name_source(i);
        hr_call call = {
            .op = node->op->name,
            .name = is_fed(node) ? name.text : node->name,
            .inputs = node->inputs,
            .input_count = node->input_count,
            .args = node->args,
            .arg_count = node->arg_count,
        };
        HR_TRY(hr_graph_add(*graph, &call, &last));
    }
    while (hr_graph_add_output(*graph, last, HR_CPU) == HR_OK) {
        last.output++;
    }
    return HR_OK;
}

hr_bytes serialize(const hr_graph *graph, const hr_pipeline_options *options) {
    size_t size = 0;
    CHECK_OK(hr_graph_serialize(graph, options, NULL, 0, &size));
    void *bytes = malloc(size);
    CHECK(bytes != NULL);
    CHECK_OK(hr_graph_serialize(graph, options, bytes, size, &size));
    return (hr_bytes){bytes, size};
}

static hr_status put_pipeline(hr_vector *bytes, const scene *given) {
    hr_graph *graph = NULL;
    hr_status status = make_graph(given, &graph);
    if (status == HR_OK) {
        hr_bytes pipeline = serialize(graph, &given->options);
        status = hr_body_put_bytes(bytes, pipeline);
        free((void *)pipeline.data);
    }
    hr_graph_destroy(graph);
    return status;
}

static hr_status put_feed(hr_vector *bytes, const scene_node *node) {
    HR_TRY(hr_body_put_number(bytes, node->spec.dtype));
    HR_TRY(hr_body_put_number(bytes, node->spec.ndim));
    HR_TRY(hr_body_put_text(bytes, node->spec.layout));
    for (int i = 0; i < MOST_SAMPLES; i++) {
        for (int axis = 0; axis < node->spec.ndim; axis++) {
            HR_TRY(hr_body_put_number(bytes, node->samples[i].shape[axis]));
        }
        HR_TRY(hr_body_put_bytes(bytes, node->samples[i].values));
    }
    return HR_OK;
}

hr_status write_scene(const scene *given, hr_vector *bytes) {
    HR_TRY(put_pipeline(bytes, given));
    HR_TRY(hr_body_put_bytes(bytes, given->checkpoint));
    for (int i = 0; i < given->node_count; i++) {
        HR_TRY(is_fed(&given->nodes[i]) ? put_feed(bytes, &given->nodes[i]) : HR_OK);
    }
    for (int i = 0; i < given->file_count; i++) {
        HR_TRY(hr_body_put_text(bytes, given->files[i].name));
        HR_TRY(hr_body_put_bytes(bytes, given->files[i].contents));
    }
    return HR_OK;
}

static void print_argument(const hr_arg *arg) {
    printf(" %s=", arg->name);
    if (arg->per_sample) {
        printf("node %d.%d", arg->edge.node, arg->edge.output);
    }
    for (size_t i = 0; i < HR_MIN(arg->count, MOST_SHOWN); i++) {
        if (arg->strings) {
            printf("\"%s\",", arg->strings[i]);
        } else if (arg->ints) {
            printf("%" PRId64 ",", arg->ints[i]);
        } else {
            printf("%.9g,", arg->floats[i]);
        }
    }
}

void print_scene(const scene *given) {
    for (int i = 0; i < given->node_count; i++) {
        const scene_node *node = &given->nodes[i];
        printf("node %d: %s", i, node->op->name);
        for (int k = 0; k < node->input_count; k++) {
            printf(" %d.%d", node->inputs[k].node, node->inputs[k].output);
        }
        for (int k = 0; k < node->arg_count; k++) {
            print_argument(&node->args[k]);
        }
        printf(" %s", is_fed(node) ? hr_format_spec(&node->spec).text : "");
        for (int k = 0; is_fed(node) && k < given->options.batch_size; k++) {
            printf(" %s", hr_format_shape(node->samples[k].shape, node->spec.ndim).text);
        }
        printf("\n");
    }
    fflush(stdout);
}
