/* Hands out pieces of pooled blocks, and takes them all back at once. One thread at a time. */
#ifndef HR_DEVICE_ARENA_H
#define HR_DEVICE_ARENA_H

#include "device/memory.h"

typedef struct hr_arena {
    hr_pool *pool;
    hr_stream stream;  /* orders the use of GPU memory */
    size_t block_size; /* the least that is taken from the pool, slack included */
    hr_block *blocks;  /* newest first */
    hr_block *spare;   /* emptied by a rewind or a reset */
    uint64_t resets;
} hr_arena;

typedef struct hr_arena_mark {
    hr_block *block;
    size_t used;
} hr_arena_mark;

/* Uninitialised memory on a 64-byte boundary, or NULL with the thread's message set. */
void *hr_arena_allocate(hr_arena *arena, size_t size);

/* Rewinding frees what was allocated since the mark. */
hr_arena_mark hr_arena_tell(const hr_arena *arena);
void hr_arena_rewind(hr_arena *arena, hr_arena_mark mark);

/* Frees everything, but keeps the blocks that have been used lately. */
void hr_arena_reset(hr_arena *arena);

/* Gives all blocks back to the pool. */
void hr_arena_release(hr_arena *arena);

#endif
