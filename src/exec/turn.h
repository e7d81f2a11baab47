/* One sample's turn on a worker, and the things that every kind of step does in it. */
#ifndef HR_EXEC_TURN_H
#define HR_EXEC_TURN_H

#include "exec/iteration.h"
#include "graph/rewrites.h"

/* A worker's own memory. Arrays are indexed by step. */
typedef struct hr_workspace {
    hr_arena scratch;
    hr_sample *samples;
    hr_progress *progress;
    hr_meter meter;
    /* Of the latest failure. */
    char source[HR_MESSAGE_SIZE], reason[HR_MESSAGE_SIZE];
} hr_workspace;

/* hr_workspace_free() follows, even on failure. */
hr_status hr_workspace_init(hr_workspace *workspace, const hr_resources *resources, int worker);
void hr_workspace_free(hr_workspace *workspace);

/* Operators hold it by the struct's name, and cannot see into it. */
typedef struct hr_sample_memory {
    hr_iteration *iteration;
    int index;
    hr_workspace *workspace;
} hr_turn;

static inline hr_sample *hr_turn_sample(const hr_turn *turn, const hr_step *step) {
    return &turn->workspace->samples[step->index];
}

static inline hr_tensor *hr_turn_tensor(const hr_turn *turn, const hr_value *value) {
    return &hr_iteration_samples(turn->iteration, value)[turn->index];
}

static inline const hr_tensor *hr_turn_operand(const hr_turn *turn,
                                               const hr_step_operand *operand) {
    return &hr_iteration_operand(turn->iteration, operand)[turn->index];
}

/* Points the step's hr_sample at this sample, with the constant arguments. */
hr_sample *hr_turn_open(const hr_turn *turn, const hr_step *step);

/* Binds the per-sample arguments, describes the outputs and calls plan. For a frame, the caller has
 * pointed the inputs and outputs at frames; `frame` is HR_WHOLE_SAMPLE otherwise. */
#define HR_WHOLE_SAMPLE (-1)
hr_status hr_turn_plan(const hr_turn *turn, const hr_step *step, int64_t frame);

/* Gives a host value, whose shape is set, its memory. */
hr_status hr_turn_place(const hr_turn *turn, const hr_value *value);

/* Puts the operator and the sample's file before the cause. Lets HR_OK through. */
hr_status hr_turn_blame(const hr_turn *turn, const hr_step *step, hr_status status);

#endif
