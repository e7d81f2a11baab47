#include "device/memory.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "device/driver.h"

/* Freeing GPU or pinned memory stalls the device, so a block is kept for this many batches. */
#define IDLE_TICKS 256
#define SMALLEST_BLOCK 4096

/* Its holders are the blocks that were cut from it, and the pool's list. */
typedef struct hr_reservation {
    hr_block whole;
    atomic_int holders;
    struct hr_reservation *next;
} hr_reservation;

struct hr_pool {
    hr_memory_kind kind;
    hr_gpu *gpu;
    pthread_mutex_t lock;
    hr_block *idle; /* newest first */
    hr_reservation *reservations;
    int64_t blocks_in_use;
    atomic_int_fast64_t bytes; /* of all that it has allocated */
    uint64_t clock;
    bool closed;
    bool is_exact;
};

hr_status hr_pool_create(hr_memory_kind kind, hr_gpu *gpu, hr_pool **pool) {
    *pool = malloc(sizeof **pool);
    if (!*pool) {
        return hr_fail_no_memory();
    }
    **pool = (hr_pool){.kind = kind, .gpu = gpu, .lock = PTHREAD_MUTEX_INITIALIZER};
    (*pool)->is_exact = kind == HR_MEMORY_GPU && getenv("HEADRACE_EXACT_GPU_MEMORY");
    return HR_OK;
}

bool hr_pool_is_exact(const hr_pool *pool) {
    return pool->is_exact;
}

int64_t hr_pool_bytes(const hr_pool *pool) {
    return pool ? pool->bytes : 0;
}

hr_memory_kind hr_pool_kind(const hr_pool *pool) {
    return pool->kind;
}

hr_gpu *hr_pool_gpu(const hr_pool *pool) {
    return pool->gpu;
}

/* Sixteen sizes for each power of two, so that a block suits the next request of about its size.
 * They are round with the slack, as the driver gives out whole pages of 2 MiB. */
static size_t size_class(size_t size) {
    size_t step = SMALLEST_BLOCK;
    while (step * 32 <= size) {
        step *= 2;
    }
    return HR_ROUND_UP(size + HR_MEMORY_SLACK, step) - HR_MEMORY_SLACK;
}

static hr_status map_pages(size_t size, void **data) {
    *data = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (*data == MAP_FAILED) {
        return hr_fail_no_memory();
    }
    madvise(*data, size, MADV_HUGEPAGE);
    /* After a fork, a write would otherwise move a page away from where the GPU reads it. */
    madvise(*data, size, MADV_DONTFORK);
    return HR_OK;
}

void hr_block_pin(hr_block *block) {
    if (!block->was_offered_for_pinning && hr_gpu_enter_quietly(block->pool->gpu)) {
        hr_cu.pin(block->data, block->size + HR_MEMORY_SLACK, HR_CU_PINNED_PORTABLE);
        block->was_offered_for_pinning = true;
        hr_gpu_leave();
    }
}

static void unmap_pages(const hr_block *block) {
    if (block->was_offered_for_pinning && hr_gpu_enter_quietly(block->pool->gpu)) {
        hr_cu.unpin(block->data);
        hr_gpu_leave();
    }
    munmap(block->data, block->size + HR_MEMORY_SLACK);
}

static hr_status allocate_data(const hr_pool *pool, size_t size, void **data) {
    if (pool->kind == HR_MEMORY_HOST) {
        *data = aligned_alloc(HR_MEMORY_SLACK, size);
        return *data ? HR_OK : hr_fail_no_memory();
    }
    if (pool->kind == HR_MEMORY_PINNED_LATE) {
        return map_pages(size, data);
    }
    HR_TRY(hr_gpu_enter(pool->gpu));
    hr_status status = pool->kind == HR_MEMORY_GPU
                           ? HR_CU(allocate, data, size)
                           : HR_CU(allocate_pinned, data, size, HR_CU_PINNED_PORTABLE);
    hr_gpu_leave();
    return status;
}

static void drop_fence(hr_block *block) {
    hr_fence *fence = block->fences;
    block->fences = fence->next;
    hr_cu.event_destroy(fence->event);
    free(fence);
}

static void finish_fences(hr_block *block) {
    if (block->fences && hr_gpu_enter_quietly(block->pool->gpu)) {
        while (block->fences) {
            hr_cu.event_synchronize(block->fences->event);
            drop_fence(block);
        }
        hr_gpu_leave();
    }
    while (block->fences) { /* the context is lost, and its events with it */
        hr_fence *fence = block->fences;
        block->fences = fence->next;
        free(fence);
    }
}

static void free_data(const hr_block *block) {
    hr_pool *pool = block->pool;
    if (pool->kind == HR_MEMORY_HOST) {
        free(block->data);
    } else if (pool->kind == HR_MEMORY_PINNED_LATE) {
        unmap_pages(block);
    } else if (hr_gpu_enter_quietly(pool->gpu)) {
        (pool->kind == HR_MEMORY_GPU ? hr_cu.free : hr_cu.free_pinned)(block->data);
        hr_gpu_leave();
    }
    pool->bytes -= (int64_t)block->size;
}

static void leave_reservation(hr_reservation *reservation) {
    if (atomic_fetch_sub(&reservation->holders, 1) == 1) {
        free_data(&reservation->whole);
        free(reservation);
    }
}

static void free_block(hr_block *block) {
    finish_fences(block);
    if (block->reservation) {
        leave_reservation(block->reservation);
    } else {
        free_data(block);
    }
    free(block);
}

/* Frees the blocks that have been idle for at least `ticks`, reserved ones only if asked to. */
static void free_idle(hr_pool *pool, uint64_t ticks, bool reserved_too) {
    hr_block *stale = NULL;
    pthread_mutex_lock(&pool->lock);
    for (hr_block **link = &pool->idle; *link;) {
        hr_block *block = *link;
        if (pool->clock - block->released_at < ticks || (block->reservation && !reserved_too)) {
            link = &block->next;
            continue;
        }
        *link = block->next;
        block->next = stale;
        stale = block;
    }
    pthread_mutex_unlock(&pool->lock);
    while (stale) {
        hr_block *next = stale->next;
        free_block(stale);
        stale = next;
    }
}

static hr_status allocate_block(hr_pool *pool, size_t size, hr_block *block) {
    void *data = NULL;
    hr_status status = allocate_data(pool, size + HR_MEMORY_SLACK, &data);
    if (status == HR_NO_MEMORY) {
        free_idle(pool, 0, false);
        status = allocate_data(pool, size + HR_MEMORY_SLACK, &data);
    }
    if (status != HR_OK) {
        return hr_annotate(status, "allocating %zu bytes", size);
    }
    pool->bytes += (int64_t)size;
    *block = (hr_block){.data = data, .size = size, .pool = pool};
    return HR_OK;
}

static bool cut_block(hr_pool *pool, size_t size, hr_block *block) {
    pthread_mutex_lock(&pool->lock);
    hr_reservation *from = pool->reservations;
    while (from && from->whole.used + size > from->whole.size) {
        from = from->next;
    }
    if (from) {
        char *data = from->whole.data + from->whole.used;
        *block = (hr_block){.data = data, .size = size, .pool = pool, .reservation = from};
        block->was_offered_for_pinning = from->whole.was_offered_for_pinning;
        from->whole.used += size + HR_MEMORY_SLACK;
        from->holders++;
    }
    pthread_mutex_unlock(&pool->lock);
    return from != NULL;
}

static hr_status new_block(hr_pool *pool, size_t size, hr_block **block) {
    hr_block *made = malloc(sizeof *made);
    if (!made) {
        return hr_fail_no_memory();
    }
    bool is_cut = !pool->is_exact && cut_block(pool, size, made);
    hr_status status = is_cut ? HR_OK : allocate_block(pool, size, made);
    if (status != HR_OK) {
        free(made);
        return status;
    }
    *block = made;
    return HR_OK;
}

hr_status hr_pool_reserve(hr_pool *pool, size_t size) {
    hr_reservation *made = size <= PTRDIFF_MAX ? malloc(sizeof *made) : NULL;
    if (!made) {
        return hr_fail_no_memory();
    }
    size_t pages = HR_ROUND_UP(HR_MAX(size, 1), SMALLEST_BLOCK);
    hr_status status = allocate_block(pool, pages - HR_MEMORY_SLACK, &made->whole);
    if (status != HR_OK) {
        free(made);
        return status;
    }
    if (pool->kind == HR_MEMORY_PINNED_LATE) {
        hr_block_pin(&made->whole);
    }
    atomic_init(&made->holders, 1);
    pthread_mutex_lock(&pool->lock);
    made->next = pool->reservations;
    pool->reservations = made;
    pthread_mutex_unlock(&pool->lock);
    return HR_OK;
}

void hr_pool_trim(hr_pool *pool) {
    pthread_mutex_lock(&pool->lock);
    hr_reservation *reservation = pool->reservations;
    pool->reservations = NULL;
    pthread_mutex_unlock(&pool->lock);
    while (reservation) {
        hr_reservation *next = reservation->next;
        leave_reservation(reservation);
        reservation = next;
    }
    free_idle(pool, 0, true);
}

hr_block *hr_block_take_best(hr_block **list, size_t least, size_t most) {
    hr_block **best = NULL;
    for (hr_block **link = list; *link; link = &(*link)->next) {
        size_t size = (*link)->size;
        if (size >= least && size <= most && (!best || size < (*best)->size)) {
            best = link;
        }
    }
    if (!best) {
        return NULL;
    }
    hr_block *block = *best;
    *best = block->next;
    block->next = NULL;
    block->used = 0;
    return block;
}

/* Kernels load the slack and discard it, so only that counts as written. */
static hr_status clear_slack(hr_block *block, hr_stream stream) {
    static const char zeros[HR_MEMORY_SLACK];
    HR_TRY(hr_gpu_enter(block->pool->gpu));
    hr_status status = HR_CU(copy, block->data + block->size, zeros, sizeof zeros, stream);
    hr_gpu_leave();
    return status;
}

static hr_status wait_for_fences(hr_block *block, hr_stream stream) {
    HR_TRY(hr_gpu_enter(block->pool->gpu));
    hr_status status = HR_OK;
    while (block->fences && status == HR_OK) {
        status = HR_CU(stream_wait, stream, block->fences->event, 0);
        if (status == HR_OK) {
            drop_fence(block);
        }
    }
    hr_gpu_leave();
    return status;
}

static hr_status find_block(hr_pool *pool, size_t size, hr_block **block) {
    if (pool->is_exact) {
        return new_block(pool, size, block);
    }
    size_t rounded = size_class(size);
    pthread_mutex_lock(&pool->lock);
    *block = hr_block_take_best(&pool->idle, size, 2 * rounded);
    pthread_mutex_unlock(&pool->lock);
    return *block ? HR_OK : new_block(pool, rounded, block);
}

hr_status hr_pool_acquire(hr_pool *pool, size_t size, hr_stream stream, hr_block **block) {
    hr_block *found = NULL;
    HR_TRY(find_block(pool, size, &found));
    pthread_mutex_lock(&pool->lock);
    pool->blocks_in_use++;
    pthread_mutex_unlock(&pool->lock);

    hr_status status = HR_OK;
    if (pool->is_exact) {
        status = clear_slack(found, stream);
    } else if (found->fences) {
        status = wait_for_fences(found, stream);
    }
    if (status != HR_OK) {
        hr_block_release(found);
        return status;
    }
    *block = found;
    return HR_OK;
}

void hr_block_fence(hr_block *block, hr_stream stream) {
    if (!hr_gpu_enter_quietly(block->pool->gpu)) {
        return;
    }
    hr_fence *fence = malloc(sizeof *fence);
    bool fenced = fence && hr_cu.event_create(&fence->event, HR_CU_EVENT_DISABLE_TIMING) == 0;
    if (fenced) {
        fence->next = block->fences;
        block->fences = fence;
        fenced = hr_cu.event_record(fence->event, stream) == 0;
    } else {
        free(fence);
    }
    if (!fenced) {
        hr_cu.stream_synchronize(stream);
    }
    hr_gpu_leave();
}

/* Counts one holder out of a closed pool, which the last one frees. */
static void leave_closed(hr_pool *pool) {
    pthread_mutex_lock(&pool->lock);
    bool last = --pool->blocks_in_use == 0;
    pthread_mutex_unlock(&pool->lock);
    if (last) {
        free(pool);
    }
}

void hr_block_release(hr_block *block) {
    hr_pool *pool = block->pool;
    pthread_mutex_lock(&pool->lock);
    bool closed = pool->closed;
    if (!closed) {
        block->released_at = pool->clock;
        block->next = pool->idle;
        pool->idle = block;
        pool->blocks_in_use--;
    }
    pthread_mutex_unlock(&pool->lock);
    if (closed) {
        free_block(block);
        leave_closed(pool);
    }
}

void hr_pool_tick(hr_pool *pool) {
    pthread_mutex_lock(&pool->lock);
    pool->clock++;
    pthread_mutex_unlock(&pool->lock);
    free_idle(pool, pool->is_exact ? 0 : IDLE_TICKS, false);
}

void hr_pool_close(hr_pool *pool) {
    if (!pool) {
        return;
    }
    pthread_mutex_lock(&pool->lock);
    pool->closed = true;
    pool->blocks_in_use++; /* keeps the pool until its idle blocks are freed */
    pthread_mutex_unlock(&pool->lock);
    hr_pool_trim(pool);
    leave_closed(pool);
}
