/* A graph made ready to run: its operators are set up, and it is known where and when each value
 * is made and used.
 *
 * Steps are grouped into stages. In a stage, workers first take each sample through all the steps'
 * host work, and then the GPU steps are launched for the whole batch. A step that needs a GPU
 * result on the host, or that takes the whole batch, starts a new stage. */
#ifndef HR_GRAPH_PROGRAM_H
#define HR_GRAPH_PROGRAM_H

#include "graph/graph.h"
#include "operator/reader_hooks.h"
#include "operator/warnings.h"

#define HR_DEVICE_KINDS 2
#define HR_NO_STAGE (-1) /* of a step that never runs */

typedef struct hr_step hr_step;
typedef struct hr_value hr_value;

/* The samples of `parent` for which the predicate is true, or false; or else those that a mixer
 * deals to one of its sets. NULL is the whole batch. */
typedef struct hr_branch {
    const struct hr_branch *parent;
    const hr_value *predicate;
    bool side;
    const hr_step *mixer;
    int member;
} hr_branch;

/* One output of one step. Arrays are indexed by hr_device. */
struct hr_value {
    int index; /* in the program */
    const hr_step *producer;
    const hr_branch *branch;
    hr_spec spec;                    /* HR_NO_TYPE where only the data can tell */
    hr_spec outline;                 /* then the type and rank, if those at least are known */
    int reader_count;                /* operands that read its data */
    int use_count;                   /* those that want only its shape too; for fusion */
    bool read_on[HR_DEVICE_KINDS];   /* by a step */
    bool output_on[HR_DEVICE_KINDS]; /* of the pipeline, or for a step that takes batches */

    /* Where its data goes. These cover the needs of the views of it too. */
    bool outlives_stage;
    bool is_uploaded;
    int last_gpu_stage;         /* the latest in which a kernel reads it */
    const hr_value *owner;      /* whose batch it is written in: itself, a view of it, or NULL */
    int first_writer;           /* of an owner: the earliest step that may write to its batch */
    const hr_value *next_owner; /* of an owner */
};

/* An input of a step, or one of its per-sample arguments. */
typedef struct hr_step_operand {
    hr_value *value;
    const hr_arg_slot *argument;   /* NULL for an input */
    bool read_on[HR_DEVICE_KINDS]; /* on neither, where only its shape is read */
    bool may_have_frames;          /* if it is a sequence, the operator sees its frames */
    bool leads_frames;             /* and if so, the outputs are sequences */
} hr_step_operand;

struct hr_step {
    int index; /* in the program */
    hr_node *node;
    const hr_operator *op;
    void *state;
    uint64_t key;
    hr_device device; /* where it runs: on the host if it has no kernel, a view where its data is */
    int stage;
    hr_step_operand *operands; /* the inputs come first */
    int operand_count;
    hr_value *outputs; /* node->output_count of them */
    const hr_branch *branch;
    bool takes_whole_batch;
    bool infers_late;    /* an operand's spec is known only for each sample */
    bool may_see_frames; /* false where no sample can be a sequence */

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
    const hr_value *first_owner; /* of the few values that have batches of their own */
    hr_branch *branches;
    int branch_count;
    hr_program_output *outputs;
    int output_count;
    int stage_count;
    hr_warnings warnings;
    int64_t seed;
    const hr_pace *pace; /* or NULL */
    bool is_fed;
    char *facts; /* of its graph */
} hr_program;

/* Names what makes the graph need a GPU, or gives NULL where nothing does. */
const char *hr_graph_gpu_user(const hr_graph *graph);

/* The options' seed and thread count are definite. hr_program_free() follows, even on failure. */
hr_status hr_program_compile(const hr_graph *graph, const hr_pipeline_options *options,
                             hr_program *program);
void hr_program_free(hr_program *program);

/* Gives the key that each step has under that pipeline's seed. */
void hr_program_derive_keys(const hr_program *program, int64_t seed, uint64_t *keys);

/* No sample may be running. */
void hr_program_set_keys(hr_program *program, int64_t seed, const uint64_t *keys);

static inline bool hr_step_has(const hr_step *step, unsigned operator_flag) {
    return (step->op->info.flags & operator_flag) != 0;
}

static inline bool hr_step_is_launched_in(const hr_step *step, int stage) {
    return step->stage == stage && step->device == HR_GPU;
}

static inline bool hr_operand_has_frames(const hr_step_operand *operand, const hr_spec *spec) {
    return operand->may_have_frames && hr_spec_is_sequence(spec);
}

/* Whether its outputs come as whole batches, in memory that lasts as long as the iteration. */
static inline bool hr_step_is_given(const hr_step *step) {
    return hr_step_has(step, HR_OP_FED) || step->op->process;
}

/* The inputs whose bytes a view may give: its first, or either side of a merge. */
static inline int hr_step_viewed_count(const hr_step *step) {
    if (!hr_step_has(step, HR_OP_VIEW)) {
        return 0;
    }
    return step->op->branching == HR_MERGES ? step->node->input_count : 1;
}

static inline bool hr_value_is_output(const hr_value *value) {
    return value->output_on[HR_CPU] || value->output_on[HR_GPU];
}

#endif
