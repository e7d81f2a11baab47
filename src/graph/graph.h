/* A graph as its user wrote it. Each node's edges come from earlier nodes. */
#ifndef HR_GRAPH_GRAPH_H
#define HR_GRAPH_GRAPH_H

#include <stdatomic.h>

#include "operator/call.h"

/* Immutable, and shared by the graph and the pipelines built from it. */
typedef struct hr_node {
    atomic_int references;
    const hr_operator *op;
    char *name;     /* the user's, or one made from the operator and the node's index */
    char *location; /* or NULL */
    hr_device device;
    int input_count;
    int output_count;
    hr_edge inputs[HR_MAX_INPUTS];
    hr_arguments arguments;
} hr_node;

struct hr_graph {
    hr_node **nodes;
    hr_call **calls; /* of each node */
    int node_count;
    void *names; /* a tsearch tree of the nodes' own */
    hr_graph_output *outputs;
    int output_count;
};

/* Refuses a graph of that size, if it is past the limit. */
hr_status hr_graph_check_size(int64_t node_count);

hr_node *hr_node_retain(hr_node *node);
void hr_node_release(hr_node *node);

/* For a failure that is being passed on. The first puts the node's location after the message, and
 * the second also puts its operator before it. Both let HR_OK through. */
hr_status hr_node_locate(const hr_node *node, hr_status status);
hr_status hr_node_blame(const hr_node *node, hr_status status);

#endif
