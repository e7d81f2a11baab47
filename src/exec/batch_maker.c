/* Batches made from a caller's memory, one after another. */
#include "exec/batch_maker.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

#include "device/driver.h"
#include "device/event.h"
#include "exec/staging.h"
#include "kernels/move/pack.h"
#include "tensor/batch.h"

/* Memory is mapped in pieces of at least this size. */
#define SMALLEST_PAGE 4096
#define PINNED_BLOCK_BYTES ((size_t)1 << 20)

/* Copies go on a stream of our own, so they do not wait for a framework's kernels. */
typedef struct gpu_side {
    hr_gpu *gpu;
    hr_pool *pool;
    hr_arena pinned;
    hr_queue *queue;
    void *done;
} gpu_side;

struct hr_batch_maker {
    hr_device device;
    int gpu_id;
    hr_pool *host_pool;
    pthread_mutex_t lock; /* guards the GPU side */
    gpu_side side;
};

typedef struct source {
    const hr_tensor *samples;
    int count;
    const int64_t *strides;
    hr_place place;
} source;

hr_status hr_batch_maker_create(hr_device device, int gpu_id, hr_batch_maker **maker) {
    hr_pool *pool = NULL;
    HR_TRY(hr_pool_create(HR_MEMORY_HOST, NULL, &pool));
    *maker = malloc(sizeof **maker);
    if (!*maker) {
        hr_pool_close(pool);
        return hr_fail_no_memory();
    }
    **maker = (hr_batch_maker){device, gpu_id, pool, PTHREAD_MUTEX_INITIALIZER, {0}};
    return HR_OK;
}

static void close_gpu_side(gpu_side *side) {
    hr_event_destroy(side->gpu, side->done);
    hr_queue_destroy(side->queue);
    hr_arena_release(&side->pinned);
    hr_pool_close(side->pinned.pool);
    hr_pool_close(side->pool);
    *side = (gpu_side){0};
}

void hr_batch_maker_destroy(hr_batch_maker *maker) {
    if (maker) {
        close_gpu_side(&maker->side);
        hr_pool_close(maker->host_pool);
        free(maker);
    }
}

static hr_status open_gpu_side(gpu_side *side, int gpu_id) {
    HR_TRY(hr_gpu_open(gpu_id, &side->gpu));
    HR_TRY(hr_pool_create(HR_MEMORY_GPU, side->gpu, &side->pool));
    HR_TRY(hr_pool_create(HR_MEMORY_PINNED, side->gpu, &side->pinned.pool));
    side->pinned.block_size = PINNED_BLOCK_BYTES;
    HR_TRY(hr_queue_create(side->pool, &side->queue));
    return hr_event_create(side->gpu, &side->done);
}

static hr_status wait_for_stream(hr_place place) {
    hr_gpu *gpu = NULL;
    HR_TRY(hr_gpu_open(place.gpu_id, &gpu));
    HR_TRY(hr_gpu_enter(gpu));
    hr_status status = HR_CU(stream_synchronize, place.stream);
    hr_gpu_leave();
    return status;
}

static hr_status queue_download(hr_queue *queue, const source *from, const hr_batch *batch) {
    void *packed = hr_queue_scratch(queue, hr_batch_bytes(batch));
    if (!packed) {
        return HR_NO_MEMORY;
    }
    HR_TRY(hr_pack_on_gpu(queue, from->samples, from->count, from->strides, packed));
    hr_queue_copy(queue, hr_batch_data(batch, 0), packed, hr_batch_bytes(batch));
    return HR_OK;
}

static hr_status queue_copies(hr_queue *queue, const source *from, const hr_batch *batch) {
    if (from->place.device == HR_CPU) {
        return hr_stage_upload(queue, from->samples, from->count, from->strides, batch);
    }
    HR_TRY(wait_for_stream(from->place));
    if (hr_batch_device(batch) == HR_CPU) {
        return queue_download(queue, from, batch);
    }
    return hr_pack_on_gpu(queue, from->samples, from->count, from->strides,
                          hr_batch_data(batch, 0));
}

/* The lock is held. The caller releases a batch that was not filled. */
static hr_status make_through_gpu(hr_batch_maker *maker, const source *from, hr_batch **batch) {
    if (from->strides && from->place.device == HR_GPU && from->place.gpu_id != maker->gpu_id) {
        return hr_fail(HR_INVALID, "strided data must be on GPU %d, but is on GPU %d",
                       maker->gpu_id, from->place.gpu_id);
    }
    gpu_side *side = &maker->side;
    hr_status status = side->gpu ? HR_OK : open_gpu_side(side, maker->gpu_id);
    if (status != HR_OK) {
        close_gpu_side(side);
        return status;
    }
    hr_pool_tick(side->pool);
    hr_pool_tick(side->pinned.pool);
    hr_arena_reset(&side->pinned);
    hr_queue_begin(side->queue, &side->pinned);
    hr_pool *pool = maker->device == HR_GPU ? side->pool : maker->host_pool;
    HR_TRY(
        hr_batch_allocate(from->samples, from->count, pool, hr_queue_stream(side->queue), batch));
    HR_TRY(queue_copies(side->queue, from, *batch));
    HR_TRY(hr_queue_submit(side->queue, side->done));
    /* Sleeping on the event would take longer than most copies. */
    return wait_for_stream((hr_place){HR_GPU, maker->gpu_id, hr_queue_stream(side->queue)});
}

static hr_status make(hr_batch_maker *maker, const source *from, hr_batch **batch) {
    hr_pool_tick(maker->host_pool);
    if (maker->device == HR_CPU && from->place.device == HR_CPU) {
        HR_TRY(hr_batch_allocate(from->samples, from->count, maker->host_pool, NULL, batch));
        return hr_pack_on_host(from->samples, from->count, from->strides, hr_batch_data(*batch, 0));
    }
    pthread_mutex_lock(&maker->lock);
    hr_status status = make_through_gpu(maker, from, batch);
    if (status != HR_OK && maker->side.queue) {
        hr_queue_abandon(maker->side.queue);
    }
    pthread_mutex_unlock(&maker->lock);
    return status;
}

hr_status hr_batch_make_from(hr_batch_maker *maker, const hr_tensor *samples, int count,
                             const int64_t *strides, hr_place place, hr_batch **batch) {
    hr_batch *made = NULL;
    hr_status status = make(maker, &(source){samples, count, strides, place}, &made);
    if (status != HR_OK) {
        hr_batch_release(made);
        return status;
    }
    hr_batch_offer(made);
    *batch = made;
    return HR_OK;
}

hr_status hr_batch_make(hr_batch_maker *maker, const hr_spec *spec, int count,
                        const void *const *samples, const int64_t *shapes, const int64_t *strides,
                        hr_place place, hr_batch **batch) {
    hr_tensor *tensors = NULL;
    HR_TRY(hr_batch_describe(spec, count, samples, shapes, &tensors));
    hr_status status = hr_batch_make_from(maker, tensors, count, strides, place, batch);
    free(tensors);
    return status;
}

hr_status hr_batch_make_with_sources(hr_batch_maker *maker, const hr_spec *spec, int count,
                                     const void *const *samples, const int64_t *shapes,
                                     const char *const *sources, hr_place place, hr_batch **batch) {
    hr_tensor *tensors = NULL;
    HR_TRY(hr_batch_describe(spec, count, samples, shapes, &tensors));
    for (int i = 0; i < count; i++) {
        tensors[i].origin.name = sources[i];
    }
    hr_status status = hr_batch_make_from(maker, tensors, count, NULL, place, batch);
    free(tensors);
    return status;
}

/* Kernels read up to HR_MEMORY_SLACK bytes past a sample. That is harmless within the sample's last
 * page, or where the next sample takes over. */
static bool can_be_borrowed(const hr_tensor *samples, int count, int index) {
    uintptr_t begin = (uintptr_t)samples[index].data;
    uintptr_t end = begin + hr_tensor_bytes(&samples[index]);
    if (begin == end || begin % hr_dtype_size(samples->spec.dtype) != 0) {
        return false;
    }
#ifdef __SANITIZE_ADDRESS__
    size_t before = begin % HR_MEMORY_SLACK;
    if (__asan_region_is_poisoned((char *)samples[index].data - before,
                                  before + end - begin + HR_MEMORY_SLACK)) {
        return false;
    }
#endif
    if (HR_ROUND_UP(end, SMALLEST_PAGE) - end >= HR_MEMORY_SLACK) {
        return true;
    }
    const hr_tensor *next = &samples[index + 1];
    return index + 1 < count && (uintptr_t)next->data - end < HR_MEMORY_SLACK &&
           hr_tensor_bytes(next) >= HR_MEMORY_SLACK;
}

static hr_status borrow(hr_pool *pool, hr_tensor *samples, int count, hr_batch **batch) {
    size_t size = 0;
    for (int i = 0; i < count; i++) {
        size += can_be_borrowed(samples, count, i) ? 0 : hr_tensor_bytes(&samples[i]);
    }
    hr_block *block = NULL;
    hr_pool_tick(pool);
    HR_TRY(hr_pool_acquire(pool, size, NULL, &block));
    char *copy = block->data;
    for (int i = 0; i < count; i++) {
        if (!can_be_borrowed(samples, count, i)) {
            size_t bytes = hr_tensor_bytes(&samples[i]);
            samples[i].data = bytes > 0 ? memcpy(copy, samples[i].data, bytes) : copy;
            copy += bytes;
        }
    }
    return hr_batch_point_to(samples, count, block, batch);
}

hr_status hr_batch_borrow(hr_batch_maker *maker, const hr_spec *spec, int count,
                          const void *const *samples, const int64_t *shapes, hr_batch **batch) {
    hr_tensor *tensors = NULL;
    HR_TRY(hr_batch_describe(spec, count, samples, shapes, &tensors));
    hr_status status = borrow(maker->host_pool, tensors, count, batch);
    free(tensors);
    return status;
}
