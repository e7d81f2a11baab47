#include "device/queue.h"

#include <stdlib.h>
#include <string.h>

#include "device/driver.h"

#define SCRATCH_BLOCK_BYTES ((size_t)16 << 20)
#define TABLE_PAGE_BYTES ((size_t)256 << 10)
#define POISON 0xA5

/* A launch where it has a kernel, a call where it has a function, and otherwise a copy. */
typedef struct command {
    struct command *next;
    hr_kernel kernel;
    hr_queue_function *function;
    unsigned blocks;
    void *to;
    const void *from; /* or the kernel's parameters, or the function's context */
    size_t size;
} command;

/* Tables lie side by side in pages, each of which goes up in one copy. */
typedef struct table_page {
    struct table_page *next;
    char *host;
    char *device;
    size_t size, used;
} table_page;

struct hr_queue {
    hr_gpu *gpu;
    hr_arena scratch;
    hr_arena tables;

    char *loan;
    size_t loan_size;

    hr_arena *pinned;
    table_page *pages;
    command *commands;
    command **tail;
    hr_status status;
};

hr_status hr_queue_create(hr_pool *gpu_pool, hr_queue **queue) {
    hr_gpu *gpu = hr_pool_gpu(gpu_pool);
    hr_queue *created = malloc(sizeof *created);
    if (!created) {
        return hr_fail_no_memory();
    }
    hr_stream stream = NULL;
    hr_status status = hr_gpu_enter(gpu);
    if (status == HR_OK) {
        status = HR_CU(stream_create, &stream, HR_CU_STREAM_NON_BLOCKING);
        hr_gpu_leave();
    }
    if (status != HR_OK) {
        free(created);
        return status;
    }
    *created = (hr_queue){
        .gpu = gpu,
        .scratch = {.pool = gpu_pool, .stream = stream, .block_size = SCRATCH_BLOCK_BYTES},
        .tables = {.pool = gpu_pool, .stream = stream, .block_size = TABLE_PAGE_BYTES},
    };
    *queue = created;
    return HR_OK;
}

void hr_queue_destroy(hr_queue *queue) {
    if (!queue) {
        return;
    }
    hr_arena_release(&queue->scratch);
    hr_arena_release(&queue->tables);
    if (hr_gpu_enter_quietly(queue->gpu)) {
        hr_cu.stream_destroy(hr_queue_stream(queue));
        hr_gpu_leave();
    }
    free(queue);
}

hr_stream hr_queue_stream(const hr_queue *queue) {
    return queue->scratch.stream;
}

hr_arena *hr_queue_arena(hr_queue *queue) {
    return &queue->scratch;
}

void hr_queue_begin(hr_queue *queue, hr_arena *pinned) {
    hr_arena_reset(&queue->scratch);
    hr_arena_reset(&queue->tables);
    hr_queue_lend(queue, NULL, 0);
    queue->pinned = pinned;
    queue->pages = NULL;
    queue->commands = NULL;
    queue->tail = &queue->commands;
    queue->status = HR_OK;
}

static void *allocate(hr_queue *queue, hr_arena *arena, size_t size) {
    if (queue->status != HR_OK) {
        return NULL;
    }
    void *memory = hr_arena_allocate(arena, size);
    if (!memory) {
        queue->status = HR_NO_MEMORY;
    }
    return memory;
}

void hr_queue_lend(hr_queue *queue, void *memory, size_t size) {
    queue->loan = memory;
    queue->loan_size = hr_pool_is_exact(queue->scratch.pool) ? 0 : size;
}

void *hr_queue_scratch(hr_queue *queue, size_t size) {
    if (size < queue->loan_size && queue->loan_size - size >= HR_MEMORY_SLACK) {
        char *piece = queue->loan;
        size_t taken = HR_ROUND_UP(size, HR_MEMORY_SLACK);
        hr_queue_lend(queue, piece + taken, queue->loan_size - taken);
        return piece;
    }
    return allocate(queue, &queue->scratch, size);
}

void *hr_queue_host_scratch(hr_queue *queue, size_t size) {
    return allocate(queue, queue->pinned, size);
}

static table_page *add_page(hr_queue *queue, size_t size) {
    table_page *page = hr_queue_host_scratch(queue, sizeof *page);
    char *host = hr_queue_host_scratch(queue, size);
    char *device = allocate(queue, &queue->tables, size);
    if (!page || !host || !device) {
        return NULL;
    }
    *page = (table_page){.next = queue->pages, .host = host, .device = device, .size = size};
    queue->pages = page;
    return page;
}

hr_table hr_queue_table(hr_queue *queue, size_t size) {
    size = HR_ROUND_UP(size, HR_MEMORY_SLACK);
    table_page *page = queue->pages;
    if (!page || page->size - page->used < size) {
        page = add_page(queue, HR_MAX(size, TABLE_PAGE_BYTES));
    }
    if (!page) {
        return (hr_table){0};
    }
    hr_table table = {page->host + page->used, page->device + page->used};
    page->used += size;
    memset(table.host, 0, size);
    return table;
}

hr_status hr_tiling_start(hr_tiling *tiling, hr_queue *queue, int max_jobs) {
    hr_table table = hr_queue_table(queue, max_jobs * sizeof(uint32_t));
    *tiling = (hr_tiling){.tiles = {.starts = table.device}, .starts = table.host};
    return table.host ? HR_OK : HR_NO_MEMORY;
}

void hr_tiling_add(hr_tiling *tiling, int64_t tile_count) {
    tiling->starts[tiling->tiles.job_count++] = (uint32_t)tiling->total;
    tiling->total += tile_count;
}

static void append(hr_queue *queue, command next) {
    command *stored = hr_queue_host_scratch(queue, sizeof *stored);
    if (stored) {
        *stored = next;
        *queue->tail = stored;
        queue->tail = &stored->next;
    }
}

void hr_queue_launch(hr_queue *queue, const hr_kernel *kernel, int64_t blocks, const void *params,
                     size_t params_size) {
    if (blocks > INT32_MAX && queue->status == HR_OK) {
        queue->status = hr_fail(HR_INVALID, "the batch is too large for kernel %s", kernel->name);
    }
    void *copy = blocks > 0 ? hr_queue_host_scratch(queue, params_size) : NULL;
    if (copy) {
        memcpy(copy, params, params_size);
        append(queue, (command){.kernel = *kernel, .blocks = (unsigned)blocks, .from = copy});
    }
}

void hr_queue_copy(hr_queue *queue, void *to, const void *from, size_t size) {
    if (size > 0) {
        append(queue, (command){.to = to, .from = from, .size = size});
    }
}

void hr_queue_allow_stray_loads(hr_queue *queue, void *memory, size_t size) {
    void *poison =
        hr_pool_is_exact(queue->scratch.pool) ? hr_queue_host_scratch(queue, size) : NULL;
    if (poison) {
        hr_queue_copy(queue, memory, memset(poison, POISON, size), size);
    }
}

void hr_queue_call(hr_queue *queue, hr_queue_function *function, const void *context, size_t size) {
    void *copy = hr_queue_host_scratch(queue, size);
    if (copy) {
        append(queue, (command){.function = function, .from = memcpy(copy, context, size)});
    }
}

static hr_status issue(const hr_queue *queue, const command *next) {
    hr_stream stream = hr_queue_stream(queue);
    if (next->function) {
        return next->function(next->from, (hr_place){HR_GPU, hr_gpu_id(queue->gpu), stream});
    }
    if (!next->kernel.name) {
        return HR_CU(copy, next->to, next->from, next->size, stream);
    }
    void *function = NULL;
    HR_TRY(hr_gpu_function(queue->gpu, &next->kernel, &function));
    void *params[] = {(void *)next->from};
    return HR_CU(launch, function, next->blocks, 1, 1, next->kernel.threads, 1, 1, 0, stream,
                 params, NULL);
}

static hr_status issue_all(const hr_queue *queue, void *done) {
    hr_stream stream = hr_queue_stream(queue);
    for (const table_page *page = queue->pages; page; page = page->next) {
        HR_TRY(HR_CU(copy, page->device, page->host, page->used, stream));
    }
    for (const command *next = queue->commands; next; next = next->next) {
        HR_TRY(issue(queue, next));
    }
    return HR_CU(event_record, done, stream);
}

void hr_queue_copy_now(hr_queue *queue, void *to, const void *from, size_t size) {
    if (queue->status == HR_OK) {
        queue->status = hr_gpu_enter(queue->gpu);
    }
    if (queue->status == HR_OK) {
        queue->status = HR_CU(copy, to, from, size, hr_queue_stream(queue));
        hr_gpu_leave();
    }
}

void hr_queue_abandon(hr_queue *queue) {
    if (hr_gpu_enter_quietly(queue->gpu)) {
        hr_cu.stream_synchronize(hr_queue_stream(queue));
        hr_gpu_leave();
    }
}

hr_status hr_queue_submit(hr_queue *queue, void *done) {
    HR_TRY(queue->status);
    HR_TRY(hr_gpu_enter(queue->gpu));
    hr_status status = issue_all(queue, done);
    hr_gpu_leave();
    return status;
}
