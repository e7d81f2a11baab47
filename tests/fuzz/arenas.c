#include "arenas.h"

#include <string.h>

#include "base/allowance.h"
#include "base/common.h"

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)(start), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION ASAN_POISON_MEMORY_REGION
#endif

#define LARGEST_PIECE ((size_t)2 << 20)
#define LARGEST_BLOCK ((size_t)32 << 20)
#define MEMORY_BYTES ((int64_t)1 << 30)
#define GUARD_BYTES 256
/* AddressSanitizer maps and unmaps each larger one, which would take half of the time. */
#define USUAL_BLOCK ((size_t)16 << 10)

uint8_t arena_filling;

// NOLINTBEGIN(bugprone-reserved-identifier)
void *__real_hr_arena_allocate(hr_arena *arena, size_t size);
hr_status __real_hr_pool_acquire(hr_pool *pool, size_t size, hr_stream stream, hr_block **block);

void *__wrap_hr_arena_allocate(hr_arena *arena, size_t size) {
    if (size > LARGEST_PIECE) {
        return hr_fail(NULL, "out of host memory");
    }
    arena->block_size = HR_MIN(arena->block_size, USUAL_BLOCK);
    size_t readable = size + HR_MEMORY_SLACK;
    char *piece = __real_hr_arena_allocate(arena, readable + GUARD_BYTES);
    if (piece) {
        ASAN_UNPOISON_MEMORY_REGION(piece, readable);
        ASAN_POISON_MEMORY_REGION(piece + readable, GUARD_BYTES);
        memset(piece, arena_filling, size);
    }
    return piece;
}

hr_status __wrap_hr_pool_acquire(hr_pool *pool, size_t size, hr_stream stream, hr_block **block) {
    if (size > LARGEST_BLOCK) {
        return hr_fail_no_memory();
    }
    HR_TRY(__real_hr_pool_acquire(pool, size, stream, block));
    ASAN_UNPOISON_MEMORY_REGION((*block)->data, (*block)->size + HR_MEMORY_SLACK);
    return HR_OK;
}

/* The real one reads the control groups' files, for each pipeline. */
hr_allowance __wrap_hr_allowance_find(void) {
    return (hr_allowance){.cores = 1, .memory_bytes = MEMORY_BYTES};
}
// NOLINTEND(bugprone-reserved-identifier)
