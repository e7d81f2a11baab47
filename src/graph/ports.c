/* Describes a graph's inputs and outputs, for a program that did not build it. */
#include <stdio.h>
#include <string.h>

#include "graph/expectation.h"
#include "graph/graph.h"

/* The call has been checked, so an argument that is no list has one value at most. */
static int64_t number_of(const hr_arg *arg) {
    return arg->floats ? (int64_t)arg->floats[0] : arg->ints[0];
}

static void note_argument(const hr_arg *arg, hr_graph_input *input) {
    hr_spec *expected = &input->expected;
    if (arg->strings) {
        if (strcmp(arg->name, "layout") == 0) {
            snprintf(expected->layout, sizeof expected->layout, "%s", arg->strings[0]);
        }
    } else if (strcmp(arg->name, "dtype") == 0) {
        expected->dtype = (hr_dtype)number_of(arg);
    } else if (strcmp(arg->name, "ndim") == 0) {
        expected->ndim = (int)number_of(arg);
    } else if (strcmp(arg->name, "blocking") == 0) {
        input->blocking = number_of(arg) != 0;
    } else if (strcmp(arg->name, "repeat_last") == 0) {
        input->repeat_last = number_of(arg) != 0;
    }
}

static hr_graph_input describe_input(const hr_node *node, const hr_call *call) {
    hr_graph_input input = {node->name, node->device, HR_EXPECT_ANYTHING, false, false};
    for (int i = 0; i < call->arg_count; i++) {
        if (call->args[i].count > 0) {
            note_argument(&call->args[i], &input);
        }
    }
    if (input.expected.layout[0]) {
        input.expected.ndim = (int)strlen(input.expected.layout);
    }
    return input;
}

bool hr_graph_input_at(const hr_graph *graph, int index, hr_graph_input *input) {
    for (int i = 0; i < graph->node_count; i++) {
        if (graph->nodes[i]->op->info.flags & HR_OP_FED && index-- == 0) {
            *input = describe_input(graph->nodes[i], graph->calls[i]);
            return true;
        }
    }
    return false;
}

int hr_graph_output_name(const hr_graph *graph, int index, char *name, size_t capacity) {
    const hr_graph_output *output = hr_graph_output_at(graph, index);
    if (!output) {
        return -1;
    }
    const hr_node *node = graph->nodes[output->edge.node];
    return node->output_count == 1
               ? snprintf(name, capacity, "%s", node->name)
               : snprintf(name, capacity, "%s[%d]", node->name, output->edge.output);
}
