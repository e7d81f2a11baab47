/* Where a pipeline's time and memory go. Any thread may ask while it runs.
 *
 * Counts and times add up from the build; take differences for a span. Set struct_size before a
 * call, so that later versions can add members. */
#ifndef HEADRACE_STATISTICS_H
#define HEADRACE_STATISTICS_H

#include "headrace/pipeline.h"

typedef struct hr_run_statistics {
    size_t struct_size;
    int threads;
    int batches_under_way;    /* at most; fewer than the prefetch depth where memory is short */
    int64_t batches, samples; /* that were delivered */
    double seconds;           /* since the build */
    double waiting_seconds;   /* of the consumer, in hr_pipeline_next() */
    double batching_seconds;  /* of workers, in gathering batches and launching kernels */
    int64_t host_bytes, pinned_bytes, gpu_bytes; /* in its pools now, outputs that are held too */
} hr_run_statistics;

HR_API hr_status hr_pipeline_statistics(const hr_pipeline *pipeline, hr_run_statistics *statistics);

typedef enum hr_work_kind {
    HR_WORK_COMPUTES = 0,
    HR_WORK_READS = 1,  /* from storage; its time includes the wait for that */
    HR_WORK_CALLS = 2,  /* users' code, on one thread of its own */
    HR_WORK_IS_FED = 3, /* by the caller */
} hr_work_kind;

/* Of the graph's node of that index. The strings last as long as the pipeline. */
typedef struct hr_operator_statistics {
    size_t struct_size;
    const char *op, *name;
    const char *location; /* or NULL */
    hr_work_kind kind;
    hr_device device; /* where it really runs */
    int stage;        /* -1 where it has become part of a later expression */
    /* The node that it may share its work with, or -1; and under which HR_REWRITE flags. */
    int partner;
    unsigned rewrites;
    double host_seconds;          /* summed over the threads */
    double gpu_seconds_per_batch; /* the mean over one batch in sixteen; 0 before the third */
    int64_t output_bytes;         /* in a recent batch, whether or not a rewrite spares them */
} hr_operator_statistics;

/* HR_UNKNOWN_NAME past the last node. */
HR_API hr_status hr_pipeline_operator_statistics(const hr_pipeline *pipeline, int node,
                                                 hr_operator_statistics *statistics);

/* Values of hr_trace_event's node and thread, beside the indices of nodes and workers. */
enum {
    HR_TRACE_BATCHING = -1,
    HR_TRACE_WAITING = -2,
};
enum {
    HR_TRACE_CALLER_THREAD = -1,
    HR_TRACE_CONSUMER_THREAD = -2,
    HR_TRACE_GPU = -3, /* nodes of the batches that are timed; placed by when the batch ended */
};

typedef struct hr_trace_event {
    int32_t node, thread;
    int64_t step;             /* the batch */
    int64_t begin_ns, end_ns; /* on CLOCK_MONOTONIC */
} hr_trace_event;

/* Starts to record up to `most` events, in place of any earlier ones; 0 ends that. */
HR_API void hr_pipeline_trace(hr_pipeline *pipeline, int64_t most);

/* Copies up to `room` of the events so far, from the `first` on, and gives their number. A forked
 * child has none. */
HR_API int64_t hr_pipeline_trace_events(const hr_pipeline *pipeline, int64_t first,
                                        hr_trace_event *events, int64_t room);

#endif
