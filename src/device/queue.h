/* Collects one batch's GPU work, so that all operators' tables go up in one copy before it.
 *
 * The first failure sticks and is reported when the queue is submitted. Callers need only return
 * HR_NO_MEMORY where they are given NULL. */
#ifndef HR_DEVICE_QUEUE_H
#define HR_DEVICE_QUEUE_H

#include "device/arena.h"
#include "device/tiles.h"
#include "headrace/batch.h"

typedef struct hr_queue hr_queue;

/* The same bytes on both sides: the host fills them in, and kernels are given `device`. */
typedef struct hr_table {
    void *host;
    void *device;
} hr_table;

/* Builds an hr_tiles, one job at a time. */
typedef struct hr_tiling {
    hr_tiles tiles;
    uint32_t *starts;
    int64_t total;
} hr_tiling;

/* Zeroed. The host may write to it until the queue is submitted. */
hr_table hr_queue_table(hr_queue *queue, size_t size);

/* Uninitialised GPU memory, for this operator's kernels alone. */
void *hr_queue_scratch(hr_queue *queue, size_t size);

/* Uninitialised pinned memory, which lasts until the batch is complete. */
void *hr_queue_host_scratch(hr_queue *queue, size_t size);

hr_status hr_tiling_start(hr_tiling *tiling, hr_queue *queue, int max_jobs);
void hr_tiling_add(hr_tiling *tiling, int64_t tile_count);

/* `params` is copied. A launch of no blocks, or a copy of no bytes, does nothing. */
void hr_queue_launch(hr_queue *queue, const hr_kernel *kernel, int64_t blocks, const void *params,
                     size_t params_size);

/* Copies in any direction. Host memory must last until the batch is complete. */
void hr_queue_copy(hr_queue *queue, void *to, const void *from, size_t size);

/* For memory whose unwritten parts vector loads touch and discard. In an exact pool it is filled,
 * so that the sanitizer passes over them, while a result that used them would be wrong. */
void hr_queue_allow_stray_loads(hr_queue *queue, void *memory, size_t size);

/* Has `function` put work of its own on the stream at this point. It gets a copy of `context`. */
typedef hr_status hr_queue_function(const void *context, hr_place place);
void hr_queue_call(hr_queue *queue, hr_queue_function *function, const void *context, size_t size);

/* The rest is for the executor. A queue owns a stream and scratch memory, and takes one batch at
 * a time from hr_queue_begin() to hr_queue_submit(). */

hr_status hr_queue_create(hr_pool *gpu_pool, hr_queue **queue);
void hr_queue_destroy(hr_queue *queue);
hr_stream hr_queue_stream(const hr_queue *queue);
hr_arena *hr_queue_arena(hr_queue *queue);

/* Tables come from `pinned`, which must last until the batch is complete. */
void hr_queue_begin(hr_queue *queue, hr_arena *pinned);

/* Makes scratch come from this memory first, which starts a block. It replaces any earlier loan. */
void hr_queue_lend(hr_queue *queue, void *memory, size_t size);

/* Starts a copy at once, ahead of all that is queued, so that it runs while tables are made. */
void hr_queue_copy_now(hr_queue *queue, void *to, const void *from, size_t size);

/* After any failure: waits for the work that is under way. */
void hr_queue_abandon(hr_queue *queue);

/* Issues the work, then records `done`. */
hr_status hr_queue_submit(hr_queue *queue, void *done);

#endif
