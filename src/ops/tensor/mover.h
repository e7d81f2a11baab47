/* For operators that only move elements. Such an operator describes a sample's output once, as
 * copies and fills. The host does them at once; the GPU does a whole batch's together, in no
 * order, so they may overlap only where they write the same values. */
#ifndef HR_OPS_TENSOR_MOVER_H
#define HR_OPS_TENSOR_MOVER_H

#include "kernels/move/move_job.h"
#include "operator/operator.h"
#include "tensor/strided.h"

/* Kernels with small jobs for the commonest moves. Their numbers follow hr_move_method's. */
enum {
    HR_MOVER_PLACE = HR_MOVE_METHODS,
    HR_MOVER_WEAVE,
    HR_MOVER_PAINT,
    HR_MOVER_TRANSPOSE,
    HR_MOVER_KERNELS,
};

/* One kernel's jobs so far. */
typedef struct hr_mover_pile {
    char *jobs;
    int64_t *tiles; /* of each job */
    int count, capacity;
} hr_mover_pile;

/* Zeroed, it works on the host. Its first failure sticks, and hr_mover_finish() reports it. */
typedef struct hr_mover {
    hr_queue *queue;
    hr_mover_pile piles[HR_MOVER_KERNELS];
    hr_status status;
} hr_mover;

/* What an operator fills with, in the output's type. */
typedef struct hr_fill {
    uint64_t pattern;     /* one value, repeated */
    const void *channels; /* or a value for each index of `channel_axis` */
    int channel_axis;
} hr_fill;

/* Integer types drop a value's fraction and saturate; a bool is whether it is not 0. */
hr_fill hr_fill_of(hr_dtype dtype, float value);

/* For plan, once the output has its shape. `name` is the argument with the values. */
hr_status hr_fill_plan(hr_sample *sample, const char *name, hr_floats values, int channel_axis,
                       hr_fill *fill);

/* Both have the shape of `to`. If their types differ, values are converted as by cast. */
void hr_mover_copy(hr_mover *mover, const hr_strided *to, const hr_strided *from);

/* `to` has all the output's axes. Its first channel has that index in the output. */
void hr_mover_fill(hr_mover *mover, const hr_strided *to, const hr_fill *fill,
                   int64_t first_channel);

/* Copies the input to the output's indices from `offsets` on, as far as both reach, and fills the
 * rest of the output. */
void hr_mover_place(hr_mover *mover, const hr_tensor *out, const hr_tensor *in,
                    const int64_t *offsets, const hr_fill *fill);

/* Joins inputs along an axis of the output if the GPU can weave them, and says whether it did. */
bool hr_mover_try_weave(hr_mover *mover, const hr_tensor *out, const hr_tensor *const *inputs,
                        int input_count, int axis);

/* Launches what a mover with a queue has collected. */
hr_status hr_mover_finish(hr_mover *mover);

/* One sample, with its data on the device that does the moves. */
typedef struct hr_operands {
    const void *args; /* only the constant ones may be read */
    const void *plan;
    int input_count;
    const hr_tensor *const *inputs;
    const hr_tensor *out;
} hr_operands;

typedef void hr_describe_moves(hr_mover *mover, const hr_operands *sample);

/* The bodies of run and launch, for an operator with one output. */
hr_status hr_moves_run(const hr_sample *sample, hr_describe_moves *describe);
hr_status hr_moves_launch(const hr_launch *batch, size_t plan_size, hr_describe_moves *describe);

/* Describes an output that has the elements of input 0. */
void hr_move_whole_input(hr_mover *mover, const hr_operands *sample);

#endif
