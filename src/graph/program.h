/* A graph made ready to run: its operators are set up, and it is known where and when each value
 * is made and used.
 *
 * Steps are grouped into stages. In a stage, workers first take each sample through all the steps'
 * host work, and then the GPU steps are launched for the whole batch. A step that needs a GPU
 * result on the host starts a new stage. */
#ifndef HR_GRAPH_PROGRAM_H
#define HR_GRAPH_PROGRAM_H

#include "graph/graph.h"
#include "operator/warnings.h"

#define HR_DEVICE_KINDS 2

typedef struct hr_step hr_step;

/* One output of one step. Arrays are indexed by hr_device. */
typedef struct hr_value {
    int index; /* in the program */
    const hr_step *producer;
    hr_spec spec;                    /* HR_NO_TYPE where only the data can tell */
    int reader_count;                /* inputs and arguments that read its data */
    bool read_on[HR_DEVICE_KINDS];   /* by a step */
    bool output_on[HR_DEVICE_KINDS]; /* of the pipeline */
    bool outlives_stage;             /* a later stage reads it */
} hr_value;

struct hr_step {
    int index; /* in the program */
    hr_node *node;
    const hr_operator *op;
    void *state;
    uint64_t key;
    hr_device device; /* where it runs: a GPU node with no kernel runs on the host */
    int stage;
    bool infers_late; /* an input's spec is known only for each sample */
    hr_value *inputs[HR_MAX_INPUTS];
    hr_value *outputs; /* node->output_count of them */

    /* Set by the rewrites. A step with a follower waits until that one has been planned too. */
    const hr_step *follower;
    const hr_step *leader;
    bool may_narrow; /* to what the follower reads */
    bool may_fold;   /* the follower's store */
};

typedef struct hr_program_output {
    hr_value *value;
    hr_device device;
} hr_program_output;

typedef struct hr_program {
    hr_step *steps; /* one for each node, in the graph's order */
    int step_count;
    hr_value *values;
    int value_count;
    hr_program_output *outputs;
    int output_count;
    int stage_count;
    hr_warnings warnings;
} hr_program;

/* Names what makes the graph need a GPU, or gives NULL where nothing does. */
const char *hr_graph_gpu_user(const hr_graph *graph);

/* The options' seed and thread count are definite. hr_program_free() follows, even on failure. */
hr_status hr_program_compile(const hr_graph *graph, const hr_pipeline_options *options,
                             hr_program *program);
void hr_program_free(hr_program *program);

static inline hr_value *hr_program_value(const hr_program *program, hr_edge edge) {
    return &program->steps[edge.node].outputs[edge.output];
}

static inline bool hr_step_has(const hr_step *step, unsigned operator_flag) {
    return (step->op->info.flags & operator_flag) != 0;
}

/* Calls the operator's infer, once the caller has set the inputs. */
hr_status hr_step_infer(const hr_step *step, hr_inference *inference);

#endif
