#include "device/arena.h"

#include "base/common.h"

#define SPARE_RESETS 256

/* A large arena grows by this fraction of itself, as each block costs a slow call to the driver. */
#define GROWTH_DIVISOR 8

/* A spare block that is this many times larger than a new one would be may serve, but goes on
 * ageing unless it is half filled. Otherwise any small need would keep a huge sample's block. */
#define OVERSIZE_FACTOR 4

static size_t next_block_size(const hr_arena *arena) {
    size_t held = 0;
    for (const hr_block *block = arena->blocks; block; block = block->next) {
        held += block->size;
    }
    return HR_MAX(arena->block_size, held / GROWTH_DIVISOR);
}

static hr_status add_block(hr_arena *arena, size_t size) {
    size_t wanted = HR_MAX(size + HR_MEMORY_SLACK, next_block_size(arena)) - HR_MEMORY_SLACK;
    hr_block *block = hr_block_take_best(&arena->spare, size, SIZE_MAX);
    if (!block) {
        HR_TRY(hr_pool_acquire(arena->pool, wanted, arena->stream, &block));
        block->released_at = arena->resets;
    } else if (block->size / OVERSIZE_FACTOR <= wanted) {
        block->released_at = arena->resets;
    }
    block->next = arena->blocks;
    arena->blocks = block;
    return HR_OK;
}

static void *allocate_alone(hr_arena *arena, size_t size) {
    hr_block *block = NULL;
    if (hr_pool_acquire(arena->pool, size, arena->stream, &block) != HR_OK) {
        return NULL;
    }
    block->used = size;
    block->next = arena->blocks;
    arena->blocks = block;
    return block->data;
}

void *hr_arena_allocate(hr_arena *arena, size_t size) {
    if (size > SIZE_MAX / 4) {
        hr_set_message("%zu bytes cannot be allocated", size);
        return NULL;
    }
    if (hr_pool_is_exact(arena->pool)) {
        return allocate_alone(arena, size);
    }
    size = HR_ROUND_UP(size, HR_MEMORY_SLACK);
    bool fits = arena->blocks && arena->blocks->size - arena->blocks->used >= size;
    if (!fits && add_block(arena, size) != HR_OK) {
        return NULL;
    }
    hr_block *block = arena->blocks;
    void *piece = block->data + block->used;
    block->used += size;
    return piece;
}

hr_arena_mark hr_arena_tell(const hr_arena *arena) {
    return (hr_arena_mark){arena->blocks, arena->blocks ? arena->blocks->used : 0};
}

static void note_use(const hr_arena *arena, hr_block *block) {
    if (block->used >= block->size / 2) {
        block->released_at = arena->resets;
    }
}

void hr_arena_rewind(hr_arena *arena, hr_arena_mark mark) {
    while (arena->blocks != mark.block) {
        hr_block *block = arena->blocks;
        arena->blocks = block->next;
        note_use(arena, block);
        block->next = arena->spare;
        arena->spare = block;
    }
    if (mark.block) {
        note_use(arena, mark.block);
        mark.block->used = mark.used;
    }
}

/* Empties the arena, and gives back the blocks that have not been needed for `resets` or more. */
static void empty(hr_arena *arena, uint64_t resets) {
    hr_arena_rewind(arena, (hr_arena_mark){0});
    hr_block **link = &arena->spare;
    while (*link) {
        hr_block *block = *link;
        if (arena->resets - block->released_at < resets) {
            link = &block->next;
            continue;
        }
        *link = block->next;
        if (hr_pool_kind(arena->pool) == HR_MEMORY_GPU) {
            hr_block_fence(block, arena->stream);
        }
        hr_block_release(block);
    }
}

void hr_arena_reset(hr_arena *arena) {
    arena->resets++;
    empty(arena, hr_pool_is_exact(arena->pool) ? 0 : SPARE_RESETS);
}

void hr_arena_release(hr_arena *arena) {
    empty(arena, 0);
}
