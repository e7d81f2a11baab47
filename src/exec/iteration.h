/* The work and the memory of one batch, on its way through a program. */
#ifndef HR_EXEC_ITERATION_H
#define HR_EXEC_ITERATION_H

#include <pthread.h>

#include "base/vector.h"
#include "exec/course.h"
#include "exec/resources.h"

/* One value, for all samples. Arrays are indexed by hr_device; the producer's entry has the
 * shapes, and the other is filled in where the value is copied. */
typedef struct hr_column {
    hr_tensor *samples[HR_DEVICE_KINDS];
    hr_batch *batches[HR_DEVICE_KINDS];
    hr_block *slots;   /* an output being written in place */
    size_t slot_bytes; /* for each sample in turn; 0 where they lie in the order of their making */
    hr_batch *given;   /* by a feed, or by `process` */
    hr_spec given_spec;
    hr_batch *fed; /* as it came, before any replacement */
} hr_column;

/* Whether the given batch itself serves as the output on that device. */
static inline bool hr_column_passes_on(const hr_column *column, hr_device device) {
    return column->given && column->given == column->batches[device];
}

/* What one sample adds to a step's launch: itself, its frames, or nothing. */
typedef struct hr_share {
    int count;
    char *frame_plans; /* NULL unless it adds frames */
} hr_share;

/* One step, for all samples. */
typedef struct hr_step_work {
    char *plans;
    hr_share *shares;

    const hr_whole_batch *whole_batch;
    int *ranks; /* each sample's index in whole_batch */

    /* What verify needs of the latest launch. */
    void *launched_plans;
    int launched_count;
    void *report;

    void *timer; /* after its kernels */
} hr_step_work;

/* Which sample fills one place of the batch. See exec/replacement.h. */
typedef struct hr_slot {
    int attempt;
    int source;       /* the place whose data it takes: its own, unless that was fed and is bad */
    bool is_bad;      /* what was fed for this place */
    bool is_rejected; /* by the step that has just failed */
    bool is_read;     /* the first stage's values for this attempt are there */
} hr_slot;

typedef struct hr_iteration {
    const hr_resources *resources;
    hr_column *columns;  /* by value */
    hr_step_work *works; /* by step */
    void *gpu_done;      /* an event */
    void *gpu_begun;     /* a timer */

    int count;
    hr_batch_span span;
    hr_slot *slots;
    int stage;
    bool repeating; /* the stage's kernels declined samples, so only prepare runs again */

    atomic_bool cancelled; /* nobody will take the batch */
    int restarts;

    pthread_mutex_t lock; /* guards the rest, and the outputs' memory, while workers run */
    hr_vector findings;   /* of hr_finding */
    int rejections;
    bool must_restart;
    hr_arena kept;
    hr_arena kept_on_gpu;
    hr_arena uploads; /* its blocks are copied to the GPU whole */

    /* The failure of the lowest sample, so that it does not depend on the threads' timing. */
    atomic_int failed_sample;
    hr_status status;
    char message[HR_MESSAGE_SIZE];
} hr_iteration;

/* hr_iteration_free() follows, even on failure. */
hr_status hr_iteration_init(hr_iteration *iteration, const hr_resources *resources);
void hr_iteration_free(hr_iteration *iteration);

void hr_iteration_begin(hr_iteration *iteration, hr_batch_span span);

/* Releases what its stages have made, so that they can run again. The `kept` arena may stay. */
void hr_iteration_rewind(hr_iteration *iteration, bool keeps_memory);

/* Releases all but the outputs, and those too if the iteration has failed. */
void hr_iteration_end(hr_iteration *iteration);

/* Hands the outputs over, or reports the failure. */
hr_status hr_iteration_deliver(hr_iteration *iteration, hr_batch **outputs);

/* Releases the outputs of an iteration that has ended, and its findings. */
void hr_iteration_discard(hr_iteration *iteration);

/* Records this thread's message. A failure of the whole batch is given as sample 0's. */
void hr_iteration_fail(hr_iteration *iteration, int sample, hr_status status);

/* For workers: memory from one of the iteration's arenas. */
void *hr_iteration_allocate(hr_iteration *iteration, hr_arena *arena, size_t size);

static inline int64_t hr_iteration_step(const hr_iteration *iteration) {
    return iteration->span.end.step - 1;
}

static inline int64_t hr_iteration_position(const hr_iteration *iteration, int sample) {
    return iteration->span.first + sample * iteration->span.stride;
}

/* Where a reader reads for that sample. False if it is in a mixture, and another set's turn. */
bool hr_iteration_read_position(const hr_iteration *iteration, const hr_step *reader, int sample,
                                int64_t *position);

/* A value's samples where they are made. */
static inline hr_tensor *hr_iteration_samples(const hr_iteration *iteration,
                                              const hr_value *value) {
    return iteration->columns[value->index].samples[value->producer->device];
}

/* The host's copy where the step reads that, and otherwise the one that has the shapes. */
static inline const hr_tensor *hr_iteration_operand(const hr_iteration *iteration,
                                                    const hr_step_operand *operand) {
    const hr_value *value = operand->value;
    hr_device device = operand->read_on[HR_CPU] ? HR_CPU : value->producer->device;
    return iteration->columns[value->index].samples[device];
}

/* These ask about one sample, once the step's operands have been planned for it. Has it taken the
 * step's branch? Does the step see it as frames? Whose bytes does the step, a view, give? */
bool hr_iteration_reaches(const hr_iteration *iteration, const hr_step *step, int sample);
bool hr_iteration_has_frames(const hr_iteration *iteration, const hr_step *step, int sample);
const hr_value *hr_iteration_viewed(const hr_iteration *iteration, const hr_step *step, int sample);

#endif
