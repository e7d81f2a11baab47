/* The contract between an operator and the executor.
 *
 *   setup   once, when the pipeline is built: files are listed, constant arguments are checked
 *   infer   types, ranks and layouts; at build time, or for each sample where data is fed
 *   plan    for each sample, on a worker: checks, random draws and output shapes
 *   run     on the CPU, for each sample; or launch on the GPU, once for the batch
 *
 * Both devices share plan. Samples run at once and in any order, so only setup changes the state
 * (a cache that it points to has a lock of its own).
 * A failure's message gives the cause; the executor adds the operator and the file.
 *
 * With HR_OP_FRAMES, a sample is a sequence if input 0 is, or another input that is no parameter;
 * for an operator that needs no input, also if an HR_ARG_PER_FRAME argument is. Each frame then
 * goes through plan and run as a sample would, and a launch has all the batch's frames as its
 * samples. An operand that is no sequence, or has one frame, serves every frame. Such an operator
 * has a plan, and no verify. */
#ifndef HR_OPERATOR_OPERATOR_H
#define HR_OPERATOR_OPERATOR_H

#include "base/random.h"
#include "device/queue.h"
#include "headrace/pipeline.h"
#include "kernels/store/store.h"
#include "operator/arguments.h"
#include "tensor/tensor.h"

#define HR_MAX_INPUTS 64
#define HR_MAX_OUTPUTS 32
#define HR_MAX_ARG_GROUPS 6
#define HR_RANK_FROM_PLAN (-1)
#define HR_LAYOUT_FROM_DATA "?"

typedef struct hr_setup {
    const struct hr_operator *op;
    const void *args; /* per-sample arguments hold their defaults; lasts as long as the state */
    void *state;      /* state_size bytes, zeroed */
    int input_count;
    int batch_size;
    int threads;
    const struct hr_arguments *arguments;
    struct hr_warnings *warnings;
    const struct hr_member *members; /* with HR_MIXES; they last for this call */
    int member_count;
} hr_setup;

/* Whether the user gave the argument, as a constant or for each sample. */
bool hr_setup_given(const hr_setup *setup, const char *name);
bool hr_setup_per_sample(const hr_setup *setup, const char *name);
hr_status hr_setup_warn(const hr_setup *setup, const char *format, ...) HR_PRINTF(2, 3);

typedef struct hr_inference {
    const void *args;
    const void *state;
    int input_count;
    hr_spec inputs[HR_MAX_INPUTS];
    /* An ndim of HR_RANK_FROM_PLAN leaves the rank to plan, which sets outputs[k]->spec.ndim.
     * It must come out the same for all samples of a batch. With HR_OP_FED, output 0 comes in as
     * the fed batch's spec, to be checked and completed; at build time its type is HR_NO_TYPE,
     * and a source that knows all but the layout gives HR_LAYOUT_FROM_DATA for that. */
    hr_spec outputs[HR_MAX_OUTPUTS];
} hr_inference;

typedef struct hr_sample {
    const void *args; /* with this sample's own values, in plan and run */
    const void *state;
    void *plan; /* plan_size bytes, zeroed before plan */
    int input_count, output_count;
    const hr_tensor *inputs[HR_MAX_INPUTS]; /* plan sees data only with HR_OP_HOST_INPUT */
    hr_tensor *outputs[HR_MAX_OUTPUTS];     /* spec and origin are set; plan sets the shape */
    hr_device device;
    /* In and of the batch. In a conditional's branch, an operator that takes_whole_batch has only
     * the branch's samples counted. */
    int index, count;
    const struct hr_whole_batch *batch; /* where the operator takes_whole_batch */
    int64_t position;                   /* in the pipeline's stream; see operator/pace.h */
    int attempt;       /* for a reader: how many samples have been bad at this position */
    hr_rng rng;        /* a function of the operator's key, the position and the frame */
    hr_arena *scratch; /* host memory that lasts until the worker is done with this sample */
    const struct hr_sample_memory *memory;
} hr_sample;

/* For an operator with no plan, whose run learns the shape: set it, then call this for the data. */
hr_status hr_sample_allocate(hr_sample *sample, int output);

/* The same, after setting the first two extents, or as many of them as the output has. */
static inline hr_status hr_sample_allocate_rows(hr_sample *sample, int output, int64_t rows,
                                                int64_t columns) {
    hr_tensor *tensor = sample->outputs[output];
    tensor->shape[0] = tensor->spec.ndim > 0 ? rows : 0;
    tensor->shape[1] = tensor->spec.ndim > 1 ? columns : 0;
    return hr_sample_allocate(sample, output);
}

/* In place of those: makes bytes that lie in sample->scratch the output's data, with no copy.
 * False means that the output needs memory of its own. */
bool hr_sample_adopt(hr_sample *sample, int output, void *scratch_data);

/* Host memory that lasts until the batch is complete, so a plan may point to it. Pinned where the
 * pipeline has a GPU. NULL means HR_NO_MEMORY, with the message set. */
void *hr_sample_keep(hr_sample *sample, size_t size);

/* For a worker that drives one of the GPU's engines itself: the pipeline's GPU, and memory there
 * that is ready for any stream and lasts until the batch is complete. NULL is as above. */
hr_gpu *hr_sample_gpu(const hr_sample *sample);
void *hr_sample_keep_on_gpu(hr_sample *sample, size_t size);

/* For a step to return, where the sample is sound but not wanted. Another takes its place whatever
 * on_error says, and it does not count as bad. */
hr_status hr_sample_reject(hr_sample *sample);

/* The start of a stream that all frames of this sample share, for draws that they must agree on.
 * For a sample that is no sequence it is the start of sample->rng, so use one or the other. */
hr_rng hr_sample_shared_rng(const hr_sample *sample);

/* What an operator that takes_whole_batch sees of the other samples. */
typedef struct hr_whole_batch {
    const void *args; /* the constant ones */
    const void *state;
    int count;
    int input_count;
    /* [input][sample]. All have shapes, and data where the node reads it on the host. */
    const hr_tensor *inputs[HR_MAX_INPUTS];
    hr_device device;
    hr_rng rng;       /* for summarize: the stream of the batch's first position */
    hr_arena *memory; /* for summarize; lasts until the batch is complete */
    void *summary;    /* what summarize leaves for plan and run */
    /* summarize may give count + 1 offsets in bytes, from 0, for output 0 on the host. If that is
     * an output of the pipeline, its samples are then written end to end. */
    const int64_t *offsets;
} hr_whole_batch;

typedef struct hr_launch {
    const void *args;
    const void *state;
    int count; /* of samples; at least one */
    int input_count;
    const hr_tensor *inputs[HR_MAX_INPUTS];   /* [input][sample], in GPU memory */
    const hr_tensor *outputs[HR_MAX_OUTPUTS]; /* [output][sample], allocated */
    void *plans;                              /* an array of the operator's plan struct */
    hr_queue *queue;
    void *report; /* for verify: launch may leave the host side of a table here */
} hr_launch;

typedef struct hr_batch_call {
    const void *args;
    const void *state;
    int count; /* of samples; at least one */
    int input_count;
    hr_place place;
    hr_batch *inputs[HR_MAX_INPUTS];
    hr_batch *outputs[HR_MAX_OUTPUTS]; /* the executor releases them */
} hr_batch_call;

/* The part that a view plays in a conditional. */
typedef enum hr_branching {
    HR_STRAIGHT,
    HR_SPLITS, /* each sample reaches one of its two outputs, and is absent from the other */
    HR_MERGES, /* each sample comes from one of its two inputs */
    HR_MIXES,  /* no view, but a reader whose inputs are the outputs of one set after another */
} hr_branching;

struct hr_formula;

typedef struct hr_operator {
    hr_operator_info info;
    hr_arg_group arg_groups[HR_MAX_ARG_GROUPS];
    size_t args_size, state_size, plan_size;

    /* Bit k: input k is a small parameter. plan sees its data, on the host; launch does not. */
    uint64_t parameter_inputs;

    hr_branching branching;

    /* It takes sample->position apart, which needs readers that have a pace. */
    bool needs_pace;

    /* Optional, for an operator whose samples depend on each other: all its inputs are then
     * complete before any sample is planned. summarize, optional too, runs once at that point. */
    bool (*takes_whole_batch)(const void *args);
    hr_status (*summarize)(hr_whole_batch *batch);

    /* Optional, where arguments change info.outputs. */
    int (*count_outputs)(const void *args);
    bool optional_inputs_add_outputs; /* one each, for inputs past info.min_inputs */
    hr_status (*count_from_inputs)(const void *args, int input_count, int *output_count);

    /* Optional. teardown also follows a setup that failed. */
    hr_status (*setup)(const hr_setup *setup);
    void (*teardown)(void *state);

    hr_status (*infer)(hr_inference *inference);
    hr_status (*plan)(hr_sample *sample);
    hr_status (*run)(hr_sample *sample);

    /* Optional: without it, a GPU node runs on the host and its outputs are copied. */
    hr_status (*launch)(hr_launch *launch);

    /* Optional: is this call's output so small that it runs on the host in spite of launch? It can
     * then be an argument with no round trip. Comes before setup, and has no state. */
    bool (*stays_on_host)(const hr_setup *setup);

    /* For users' code, in place of plan, run and launch. It is called for one batch after another,
     * on a thread that is no worker. */
    hr_status (*process)(hr_batch_call *call);

    /* Optional, for kernels that may decline a sample. prepare does a GPU node's host work for
     * one sample, from its plan alone. verify is called once the kernels have ended; to have
     * prepare and launch repeated, it changes some plans and returns false. */
    hr_status (*prepare)(hr_sample *sample);
    bool (*verify)(const void *state, void *plans, int count, const void *report);

    /* Optional, for HR_REWRITE_REGIONS. They are called between plan and run, on samples of three
     * axes, with regions that are not empty. narrow: only this region of the first two axes of
     * output 0 will be read, so the rest may stay unwritten. input_region: which part of input 0
     * does run depend on, after any narrowing? False means all of it. */
    void (*narrow)(hr_sample *sample, hr_region needed);
    bool (*input_region)(const hr_sample *sample, hr_region *region);

    /* Optional, for HR_REWRITE_STORES; called between plan and run, before narrow. as_store: is
     * this sample's work exactly such a store of input 0? fold_store: take that store over, or
     * return false. If it is taken, output 0 keeps its shape but its data is the store's output,
     * and the next operator never sees the sample. One launch may have samples of both kinds. */
    bool (*as_store)(const hr_sample *sample, hr_store *store);
    bool (*fold_store)(hr_sample *sample, const hr_store *store);

    /* Optional, for HR_REWRITE_EXPRESSIONS: is the operator's work exactly a formula of its inputs?
     * It comes in empty. */
    bool (*as_formula)(const void *args, const void *state, struct hr_formula *formula);

    /* Optional: writes what the operator has learnt of its files, while samples may be running. */
    hr_status (*save_index)(const void *state);

    /* Optional: the pipeline is about to be destroyed, so calls that wait for storage should fail
     * at once, now and from now on. It is called while samples may be running. */
    void (*interrupt)(const void *state);

    /* Optional, for an operator that reports on samples, and gives its stage's only outputs. A
     * sample that any operator of the stage finds bad then stays in its batch, and comes here in
     * place of run, with no inputs and no specs. Where kernels found it out, output 0 has data. */
    hr_status (*note_fault)(hr_sample *sample, hr_bad_sample bad);

    /* Readers alone. */
    const struct hr_reader_hooks *reader;
} hr_operator;

/* An infer and a plan that give output 0 the spec and the shape of input 0. */
hr_status hr_infer_same_spec(hr_inference *inference);
hr_status hr_plan_same_shape(hr_sample *sample);

/* Opens a descriptor, at the start of a line of a file under src/ops. The build finds it there. */
#define HR_OPERATOR(identifier) const hr_operator hr_operator_##identifier

#endif
