/* Blocks of host, pinned and GPU memory, and pools that keep them for reuse. */
#ifndef HR_DEVICE_MEMORY_H
#define HR_DEVICE_MEMORY_H

#include "device/gpu.h"

/* Blocks start on such a boundary and have this many more bytes than their size, so a vector
 * load may begin at any element, or at the aligned address below it. */
#define HR_MEMORY_SLACK 64

typedef enum hr_memory_kind {
    HR_MEMORY_HOST,
    HR_MEMORY_PINNED,
    HR_MEMORY_GPU,
    /* Pinned by hr_block_pin(). The threads that first fill it then take its page faults side by
     * side, which the driver would take one by one. */
    HR_MEMORY_PINNED_LATE,
} hr_memory_kind;

typedef struct hr_pool hr_pool;

typedef struct hr_fence {
    void *event;
    struct hr_fence *next;
} hr_fence;

typedef struct hr_block {
    char *data;
    size_t size;
    size_t used; /* for the holder to keep */
    struct hr_block *next;
    hr_pool *pool;
    struct hr_reservation *reservation; /* that it was cut from, or NULL */
    hr_fence *fences;                   /* GPU work that may still touch it */
    uint64_t released_at;               /* on the clock of the pool or arena that keeps it idle */
    bool was_offered_for_pinning;
} hr_block;

/* `gpu` may be NULL for HR_MEMORY_HOST. */
hr_status hr_pool_create(hr_memory_kind kind, hr_gpu *gpu, hr_pool **pool);

/* Frees the idle blocks. Blocks in use stay valid, and the last one takes the pool with it. */
void hr_pool_close(hr_pool *pool);

/* Advances the pool's clock by one batch, and frees blocks that have long been idle. */
void hr_pool_tick(hr_pool *pool);

/* Allocates memory that new blocks are cut from. Those never count as long idle. */
hr_status hr_pool_reserve(hr_pool *pool, size_t size);

/* Frees the idle blocks, and each reservation that no block in use was cut from. */
void hr_pool_trim(hr_pool *pool);

/* In use, idle and reserved. NULL has none. */
int64_t hr_pool_bytes(const hr_pool *pool);

/* Under HEADRACE_EXACT_GPU_MEMORY, each piece of GPU memory is a new allocation of just its size.
 * compute-sanitizer then sees overruns and stale reads that pooling would hide. */
bool hr_pool_is_exact(const hr_pool *pool);

hr_memory_kind hr_pool_kind(const hr_pool *pool);
hr_gpu *hr_pool_gpu(const hr_pool *pool);

/* GPU memory is ready for work that is queued on `stream` after this call. */
hr_status hr_pool_acquire(hr_pool *pool, size_t size, hr_stream stream, hr_block **block);

/* Unlinks the smallest block of the list whose size is in that range, if there is one. */
hr_block *hr_block_take_best(hr_block **list, size_t least, size_t most);

/* For HR_MEMORY_PINNED_LATE, once. Where the system refuses, copies are only slower. */
void hr_block_pin(hr_block *block);

/* Delays a GPU block's next use until the work now queued on `stream` has ended. */
void hr_block_fence(hr_block *block, hr_stream stream);
void hr_block_release(hr_block *block);

#endif
