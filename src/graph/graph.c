#include "graph/graph.h"

#include <inttypes.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>

#include "graph/call_copy.h"
#include "graph/expectation.h"

hr_node *hr_node_retain(hr_node *node) {
    atomic_fetch_add(&node->references, 1);
    return node;
}

void hr_node_release(hr_node *node) {
    if (node && atomic_fetch_sub(&node->references, 1) == 1) {
        hr_arguments_free(&node->arguments);
        free(node->name);
        free(node->location);
        free(node);
    }
}

static hr_status locate(const char *location, hr_status status) {
    if (status != HR_OK && location) {
        hr_set_message("%s\n  at %s", hr_last_error(), location);
    }
    return status;
}

hr_status hr_node_locate(const hr_node *node, hr_status status) {
    return locate(node->location, status);
}

hr_status hr_node_blame(const hr_node *node, hr_status status) {
    return status == HR_OK ? HR_OK
                           : hr_node_locate(node, hr_annotate(status, "%s", node->op->info.name));
}

static hr_status check_device(hr_device device) {
    bool known = device == HR_CPU || device == HR_GPU;
    return known ? HR_OK : hr_fail(HR_INVALID, "%d is not a device", device);
}

static hr_status check_input_count(const hr_operator_info *info, int count) {
    if (count >= info->min_inputs && count <= info->max_inputs) {
        return HR_OK;
    }
    if (info->min_inputs == info->max_inputs) {
        return hr_fail(HR_INVALID, "takes %d input%s, but got %d", info->min_inputs,
                       info->min_inputs == 1 ? "" : "s", count);
    }
    return hr_fail(HR_INVALID, "takes %d to %d inputs, but got %d", info->min_inputs,
                   info->max_inputs, count);
}

static hr_status parse_call(const hr_call *call, hr_node *node) {
    const hr_operator *op = node->op;
    node->location = call->location ? strdup(call->location) : NULL;
    if (call->location && !node->location) {
        return hr_fail_no_memory();
    }
    HR_TRY(check_device(call->device));
    HR_TRY(check_input_count(&op->info, call->input_count));
    HR_TRY(hr_arguments_parse(op, call->args, call->arg_count, &node->arguments));
    node->device = call->device;
    node->input_count = call->input_count;
    node->output_count =
        op->count_outputs ? op->count_outputs(node->arguments.values) : op->info.outputs;
    if (op->optional_inputs_add_outputs) {
        node->output_count += call->input_count - op->info.min_inputs;
    }
    if (op->count_from_inputs) {
        return op->count_from_inputs(node->arguments.values, call->input_count,
                                     &node->output_count);
    }
    return HR_OK;
}

/* The node has no name or edges yet. */
static hr_status create_node(const hr_call *call, hr_node **node) {
    const hr_operator *op = NULL;
    HR_TRY(locate(call->location, hr_operator_find(call->op, &op)));
    hr_node *created = malloc(sizeof *created);
    if (!created) {
        return hr_fail_no_memory();
    }
    *created = (hr_node){.references = 1, .op = op};
    hr_status status = hr_node_blame(created, parse_call(call, created));
    if (status != HR_OK) {
        hr_node_release(created);
        return status;
    }
    *node = created;
    return HR_OK;
}

hr_status hr_call_check(const hr_call *call, int *output_count) {
    hr_node *node = NULL;
    HR_TRY(create_node(call, &node));
    *output_count = node->output_count;
    hr_node_release(node);
    return HR_OK;
}

hr_status hr_graph_create(hr_graph **graph) {
    *graph = calloc(1, sizeof **graph);
    return *graph ? HR_OK : hr_fail_no_memory();
}

static void leave_name(void *name) {
    (void)name;
}

void hr_graph_destroy(hr_graph *graph) {
    if (!graph) {
        return;
    }
    tdestroy(graph->names, leave_name);
    for (int i = 0; i < graph->node_count; i++) {
        hr_node_release(graph->nodes[i]);
        free(graph->calls[i]);
    }
    free((void *)graph->calls);
    free((void *)graph->nodes);
    free(graph->outputs);
    free(graph);
}

static hr_status check_edge(const hr_graph *graph, hr_edge edge) {
    if (edge.node < 0 || edge.node >= graph->node_count || edge.output < 0 ||
        edge.output >= graph->nodes[edge.node]->output_count) {
        return hr_fail(HR_INVALID, "the graph has no output %d of node %d", edge.output, edge.node);
    }
    return HR_OK;
}

static hr_status connect_node(const hr_graph *graph, const hr_call *call, hr_node *node) {
    for (int i = 0; i < call->input_count; i++) {
        HR_TRY(check_edge(graph, call->inputs[i]));
        node->inputs[i] = call->inputs[i];
    }
    for (int i = 0; i < call->arg_count; i++) {
        if (call->args[i].per_sample) {
            HR_TRY(check_edge(graph, call->args[i].edge));
        }
    }
    return HR_OK;
}

static int compare_names(const void *first, const void *second) {
    return strcmp(first, second);
}

static hr_status name_node(const hr_graph *graph, const char *name, hr_node *node) {
    int length = name ? asprintf(&node->name, "%s", name)
                      : asprintf(&node->name, "__%s_%d", node->op->info.name, graph->node_count);
    if (length < 0) {
        node->name = NULL;
        return hr_fail_no_memory();
    }
    if (tfind(node->name, &graph->names, compare_names)) {
        return hr_fail(HR_INVALID, "another operator is already named \"%s\"", node->name);
    }
    return HR_OK;
}

static hr_status keep_call(hr_graph *graph, const hr_call *call) {
    void *calls = reallocarray((void *)graph->calls, graph->node_count + 1, sizeof(hr_call *));
    if (!calls) {
        return hr_fail_no_memory();
    }
    graph->calls = (hr_call **)calls;
    graph->calls[graph->node_count] = hr_call_copy(call);
    return graph->calls[graph->node_count] ? HR_OK : hr_fail_no_memory();
}

hr_status hr_graph_check_size(int64_t node_count) {
    if (node_count > hr_limit(HR_LIMIT_GRAPH_NODES)) {
        return hr_fail_limit(HR_INVALID, HR_LIMIT_GRAPH_NODES,
                             "the pipeline has %" PRId64 " operators or more", node_count);
    }
    return HR_OK;
}

static hr_status append_node(hr_graph *graph, const hr_call *call, hr_node *node) {
    HR_TRY(hr_graph_check_size(graph->node_count + 1));
    HR_TRY(connect_node(graph, call, node));
    HR_TRY(name_node(graph, call->name, node));
    void *nodes = reallocarray((void *)graph->nodes, graph->node_count + 1, sizeof(hr_node *));
    if (!nodes) {
        return hr_fail_no_memory();
    }
    graph->nodes = (hr_node **)nodes;
    HR_TRY(keep_call(graph, call));
    if (!tsearch(node->name, &graph->names, compare_names)) {
        free(graph->calls[graph->node_count]);
        return hr_fail_no_memory();
    }
    graph->nodes[graph->node_count++] = node;
    return HR_OK;
}

hr_status hr_graph_add(hr_graph *graph, const hr_call *call, hr_edge *first) {
    hr_node *node = NULL;
    HR_TRY(create_node(call, &node));
    hr_status status = hr_node_blame(node, append_node(graph, call, node));
    if (status != HR_OK) {
        hr_node_release(node);
        return status;
    }
    *first = (hr_edge){graph->node_count - 1, 0};
    return HR_OK;
}

hr_status hr_graph_add_output(hr_graph *graph, hr_edge edge, hr_device device) {
    HR_TRY(check_edge(graph, edge));
    HR_TRY(check_device(device));
    hr_graph_output *outputs =
        reallocarray(graph->outputs, graph->output_count + 1, sizeof *outputs);
    if (!outputs) {
        return hr_fail_no_memory();
    }
    graph->outputs = outputs;
    outputs[graph->output_count++] = (hr_graph_output){edge, device, HR_EXPECT_ANYTHING};
    return HR_OK;
}

const hr_call *hr_graph_call_at(const hr_graph *graph, int index) {
    return index >= 0 && index < graph->node_count ? graph->calls[index] : NULL;
}

const hr_graph_output *hr_graph_output_at(const hr_graph *graph, int index) {
    return index >= 0 && index < graph->output_count ? &graph->outputs[index] : NULL;
}
