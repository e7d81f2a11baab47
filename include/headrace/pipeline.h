/* Pipelines: a graph that runs ahead of its consumer, on threads of its own. */
#ifndef HEADRACE_PIPELINE_H
#define HEADRACE_PIPELINE_H

#include "headrace/batch.h"
#include "headrace/graph.h"

typedef struct hr_pipeline hr_pipeline;

typedef enum hr_on_error {
    HR_ON_ERROR_RAISE = 0,   /* a bad sample costs its batch */
    HR_ON_ERROR_REPLACE = 1, /* another sample takes its slot */
} hr_on_error;

/* Start from HR_PIPELINE_DEFAULTS, so that later versions can add members. */
typedef struct hr_pipeline_options {
    size_t struct_size;
    int batch_size;
    int threads;        /* 0: hr_default_threads() */
    int gpu_id;         /* -1: the graph may not use a GPU; or HR_CURRENT_GPU */
    int prefetch_depth; /* batches kept ready; a GPU pipeline has two more under way */
    int64_t seed;       /* negative: another one for each build */
    unsigned disabled_rewrites;
    /* Replacing stops past this many distinct bad samples. Negative: when most recent ones are. */
    int64_t max_bad_samples;
    hr_on_error on_error;
} hr_pipeline_options;

/* The cores that this process may use, by its affinity and control groups. Ranks that torchrun,
 * Ray, MPI or Slurm has started on one host get equal shares. */
HR_API int hr_default_threads(void);

/* What hr_gpu_current() gives when the pipeline is built. */
#define HR_CURRENT_GPU (-2)

#define HR_PIPELINE_DEFAULTS {sizeof(hr_pipeline_options), 1, 0, 0, 2, -1, 0, -1, HR_ON_ERROR_RAISE}

/* Rewrites save work and never change an output byte. */
enum {
    HR_REWRITE_REGIONS = 1 << 0, /* an operator computes only the region that the next one reads */
    HR_REWRITE_STORES = 1 << 1,  /* mirror, normalise, cast and layout fold into the step before */
    HR_REWRITE_EXPRESSIONS = 1 << 2, /* a chain of arithmetic and casts makes one pass */
};

typedef struct hr_reader_meta {
    int64_t epoch_size;
    int64_t epoch_size_padded;
    int64_t shard_count;
    int64_t shard_id;
    bool pad_last_batch;
    bool stick_to_shard;
} hr_reader_meta;

/* Lists files, opens the GPU and starts threads. The graph may be destroyed afterwards. */
HR_API hr_status hr_pipeline_build(const hr_graph *graph, const hr_pipeline_options *options,
                                   hr_pipeline **pipeline);
HR_API void hr_pipeline_destroy(hr_pipeline *pipeline);

HR_API int hr_pipeline_output_count(const hr_pipeline *pipeline);

/* The type is HR_NO_TYPE where it follows from data that has yet to be fed. */
HR_API hr_status hr_pipeline_output_spec(const hr_pipeline *pipeline, int output, hr_spec *spec);

/* Queues a batch for the external_source of that name, taking a reference of its own. */
HR_API hr_status hr_pipeline_feed(hr_pipeline *pipeline, const char *name, hr_batch *batch);

/* Random draws are a function of the seed and of a sample's position in the stream. This sets the
 * position, from 0 to 2^62, at which the next batch to be fed begins. A reader forbids it. */
HR_API hr_status hr_pipeline_set_position(hr_pipeline *pipeline, int64_t position);

/* Starts work without waiting for it. The first hr_pipeline_next() does so too. */
HR_API hr_status hr_pipeline_prefetch(hr_pipeline *pipeline);

/* Gives one complete batch for each output; the caller releases them. A negative timeout waits
 * without limit. A batch that fails is skipped, and the next call gives the next one. But after
 * HR_IO_ERROR, a pipeline that is not fed tries the same batch again.
 * With NULL for `outputs`, it waits for the batch and leaves it to the next call. */
HR_API hr_status hr_pipeline_next(hr_pipeline *pipeline, int timeout_ms, hr_batch **outputs);

/* The strings last as long as the pipeline. */
typedef struct hr_bad_sample {
    const char *source; /* the file, and the member or record in it */
    const char *reason; /* the operator and the cause */
} hr_bad_sample;

/* The index-th distinct bad sample of the batches taken so far, or false past the last. */
HR_API bool hr_pipeline_bad_sample(const hr_pipeline *pipeline, int64_t index, hr_bad_sample *bad);

/* The name of the index-th reader, or NULL past the last. Unnamed readers get a name. A mixture
 * counts in place of its sets' readers. */
HR_API const char *hr_pipeline_reader_name(const hr_pipeline *pipeline, int index);
HR_API hr_status hr_pipeline_reader_meta(const hr_pipeline *pipeline, const char *name,
                                         hr_reader_meta *meta);

/* Writes the entry-point index of each decoder that was given a path for one. */
HR_API hr_status hr_pipeline_save_index(hr_pipeline *pipeline);

/* The index-th warning that building raised, or NULL past the last. */
HR_API const char *hr_pipeline_warning(const hr_pipeline *pipeline, int index);

#endif
