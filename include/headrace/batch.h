/* Batches: samples that share a type, a rank and a layout, each with its own shape. */
#ifndef HEADRACE_BATCH_H
#define HEADRACE_BATCH_H

#include "headrace/core.h"

/* Immutable and counted. Its memory lasts while it is held, even after its pipeline is gone. */
typedef struct hr_batch hr_batch;

/* What all samples of a batch share. */
typedef struct hr_spec {
    hr_dtype dtype;
    int ndim;
    char layout[HR_MAX_DIMS + 1]; /* one letter an axis, such as "HWC"; or empty */
} hr_spec;

/* Where memory is. gpu_id and stream matter for HR_GPU alone. */
typedef struct hr_place {
    hr_device device;
    int gpu_id;
    hr_stream stream; /* the copy is ordered after the work queued here */
} hr_place;

/* Copies `count` row-major samples into a new batch in the same place, and waits for the copy.
 * `shapes` holds spec->ndim extents for each sample in turn. */
HR_API hr_status hr_batch_create(const hr_spec *spec, int count, const void *const *samples,
                                 const int64_t *shapes, hr_place place, hr_batch **batch);

/* Makes batches on one device, and reuses the memory of those that are released: the quick way to
 * make many. Threads may share it, and its batches outlast it. Samples that are in GPU memory pass
 * through the GPU `gpu_id`, which is opened on first use. */
typedef struct hr_batch_maker hr_batch_maker;

HR_API hr_status hr_batch_maker_create(hr_device device, int gpu_id, hr_batch_maker **maker);
HR_API void hr_batch_maker_destroy(hr_batch_maker *maker);

/* As hr_batch_create(), from any place to the maker's device. `strides` is like `shapes` and counts
 * elements; it is NULL where all samples are row-major. A pipeline that is fed the batch may give
 * that same batch as an output. */
HR_API hr_status hr_batch_make(hr_batch_maker *maker, const hr_spec *spec, int count,
                               const void *const *samples, const int64_t *shapes,
                               const int64_t *strides, hr_place place, hr_batch **batch);

/* As hr_batch_make() for row-major samples, with a text for each, such as a file's name or a
 * request's number. Messages name it, and outputs that are made from the sample keep it. */
HR_API hr_status hr_batch_make_with_sources(hr_batch_maker *maker, const hr_spec *spec, int count,
                                            const void *const *samples, const int64_t *shapes,
                                            const char *const *sources, hr_place place,
                                            hr_batch **batch);

/* A batch for hr_pipeline_feed() that points to the caller's row-major samples in host memory, and
 * never counts as uniform. They must stay as they are until the pipeline has given the outputs
 * that they go into, or is destroyed. */
HR_API hr_status hr_batch_borrow(hr_batch_maker *maker, const hr_spec *spec, int count,
                                 const void *const *samples, const int64_t *shapes,
                                 hr_batch **batch);

/* Gives a copy on `device`, complete when the call returns. */
HR_API hr_status hr_batch_copy_to(const hr_batch *batch, hr_device device, int gpu_id,
                                  hr_batch **copy);

/* Copies `count` samples from `first` on, end to end, to the caller's memory. A GPU batch may go to
 * either device; its copy is queued on `stream`, and waited for if `wait` says so. */
HR_API hr_status hr_batch_copy_out(hr_batch *batch, int first, int count, void *to,
                                   hr_stream stream, bool wait);

HR_API hr_batch *hr_batch_retain(hr_batch *batch);
HR_API void hr_batch_release(hr_batch *batch);

HR_API const hr_spec *hr_batch_spec(const hr_batch *batch);
HR_API int hr_batch_size(const hr_batch *batch);
HR_API size_t hr_batch_bytes(const hr_batch *batch); /* of all samples together */
HR_API hr_device hr_batch_device(const hr_batch *batch);
HR_API int hr_batch_gpu_id(const hr_batch *batch);

/* `sample` must be below hr_batch_size(). The source is a file's name, or empty. */
HR_API const int64_t *hr_batch_shape(const hr_batch *batch, int sample);
HR_API void *hr_batch_data(const hr_batch *batch, int sample);
HR_API const char *hr_batch_source(const hr_batch *batch, int sample);

/* Whether all shapes are equal. The samples are then one dense array, starting at sample 0.
 * Otherwise they may lie apart, and in any order. */
HR_API bool hr_batch_is_uniform(const hr_batch *batch);

/* Declares that work on `stream` uses a GPU batch. Its memory is reused only after the work
 * that is queued there at its last release. The stream must exist until then. */
HR_API hr_status hr_batch_use_on_stream(hr_batch *batch, hr_stream stream);

#endif
