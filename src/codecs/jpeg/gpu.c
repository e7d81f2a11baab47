/* Gives each image its memory, and queues the kernels that cuda/job.h describes. */
#include "codecs/jpeg/gpu.h"

#include <string.h>

#include "codecs/jpeg/cuda/layout.h"

#define MAX_LUMA_BLOCKS 4
#define RUN_TILES 8

/* In the order of their launches. */
enum {
    TABLES,
    SURVEY,
    UNSTUFF,
    LOCATE,
    SUM_DC,
    WALK,
    BLOCKS,
    COLOR,
    KERNEL_COUNT
};

static const hr_kernel kernels[KERNEL_COUNT] = {
    [TABLES] = {"jpeg_tables", "jpeg_tables", HR_JPEG_TABLES_THREADS},
    [SURVEY] = {"jpeg_unstuff", "jpeg_survey", HR_JPEG_UNSTUFF_THREADS},
    [UNSTUFF] = {"jpeg_unstuff", "jpeg_unstuff", HR_JPEG_UNSTUFF_THREADS},
    [LOCATE] = {"jpeg_locate", "jpeg_locate", HR_JPEG_LOCATE_THREADS},
    [SUM_DC] = {"jpeg_starts", "jpeg_sum_dc", HR_JPEG_SUM_DC_THREADS},
    [WALK] = {"jpeg_starts", "jpeg_walk", HR_JPEG_WALK_THREADS},
    [BLOCKS] = {"jpeg_blocks", "jpeg_blocks", HR_JPEG_BLOCKS_THREADS},
    [COLOR] = {"jpeg_color", "jpeg_color", HR_JPEG_COLOR_THREADS},
};

typedef struct launch_list {
    hr_queue *queue;
    hr_table jobs, progress,
        outcomes; /* the last has one for each request, the rest for each job */
    int job_count;
    hr_tiling tilings[KERNEL_COUNT];
    /* The entry points that the kernels find come down in one copy. */
    hr_jpeg_entry *found_on_gpu, *found_on_host;
    size_t found_count;
} launch_list;

static uint32_t scan_bytes(const hr_jpeg_gpu_job *job) {
    return job->header.scan_end - job->header.scan_begin;
}

static uint32_t locate_tiles(const hr_jpeg_gpu_job *job) {
    uint32_t tile_bytes = HR_JPEG_LOCATE_TILE_WORDS * sizeof(uint32_t);
    return hr_jpeg_is_walked(job) ? 0 : HR_DIVIDE_UP(scan_bytes(job), tile_bytes);
}

static int64_t color_tiles(const hr_jpeg_gpu_job *job) {
    int64_t quads = (int64_t)job->region.height * hr_jpeg_quads_across(job);
    return HR_DIVIDE_UP(quads, HR_JPEG_COLOR_TILE_QUADS);
}

static void count_tiles(const hr_jpeg_gpu_job *job, int64_t tiles[KERNEL_COUNT]) {
    bool walked = hr_jpeg_is_walked(job);
    int64_t walkers = (int64_t)job->mcus.height * job->segments_across;
    tiles[TABLES] = 2 * job->header.component_count;
    tiles[SURVEY] =
        (job->header.scan_end - hr_jpeg_unstuff_origin(job)) / HR_JPEG_UNSTUFF_TILE_BYTES + 1;
    tiles[UNSTUFF] = tiles[SURVEY];
    tiles[LOCATE] = locate_tiles(job);
    tiles[SUM_DC] = walked ? 0 : 1;
    tiles[WALK] = HR_DIVIDE_UP(walkers, HR_JPEG_WALK_THREADS);
    tiles[BLOCKS] = 0;
    for (int component = 0; component < job->plane_count; component++) {
        tiles[BLOCKS] += hr_jpeg_plane_tiles(&job->planes[component]);
    }
    tiles[COLOR] = color_tiles(job);
}

/* A failure sticks in the queue, which then launches nothing. */
static void give_scratch(hr_queue *queue, hr_jpeg_gpu_job *job, const int64_t tiles[KERNEL_COUNT]) {
    job->codes = hr_queue_scratch(queue, job->header.component_count * sizeof *job->codes);
    job->tile_counts = hr_queue_scratch(queue, tiles[SURVEY] * sizeof *job->tile_counts);
    job->stream = hr_queue_scratch(queue, scan_bytes(job) + HR_JPEG_STREAM_PADDING);
    job->interval_starts = hr_queue_scratch(queue, (job->interval_count + 1) * sizeof(uint32_t));
    if (!hr_jpeg_is_walked(job)) {
        size_t blocks = (size_t)job->located_mcus * hr_jpeg_mcu_blocks(&job->header);
        job->positions = hr_queue_scratch(queue, (blocks + 1) * sizeof *job->positions);
        job->handovers = hr_queue_table(queue, tiles[LOCATE] * sizeof *job->handovers).device;
    }
    for (int component = 0; component < job->plane_count; component++) {
        hr_jpeg_plane *plane = &job->planes[component];
        size_t blocks = (size_t)plane->blocks.height * plane->blocks.width;
        plane->starts = hr_queue_scratch(queue, blocks * sizeof *plane->starts);
        plane->samples = hr_queue_scratch(queue, blocks * HR_JPEG_BLOCK_VALUES);
    }
}

static hr_status give_entries(hr_queue *queue, hr_jpeg_gpu_job *job, const hr_jpeg_entry *entries) {
    size_t size = hr_jpeg_entries_read(job) * sizeof *entries;
    if (size == 0) {
        return HR_OK;
    }
    hr_table table = hr_queue_table(queue, size);
    if (!table.host) {
        return HR_NO_MEMORY;
    }
    memcpy(table.host, entries + job->first_entry, size);
    job->entries = table.device;
    return HR_OK;
}

static void ask_for_entries(launch_list *list, hr_jpeg_gpu_job *job, hr_jpeg_outcome *outcome) {
    if (hr_jpeg_is_walked(job)) {
        outcome->flags |= HR_JPEG_NO_ENTRIES;
        return;
    }
    job->found_entries = list->found_on_gpu + list->found_count;
    outcome->entries = list->found_on_host + list->found_count;
    list->found_count += hr_jpeg_entry_count(&job->header);
}

/* Of a file that is declined from its header, the last kernel still blanks the pixels. */
static void add_declined(launch_list *list, const hr_jpeg_request *request, int index) {
    hr_jpeg_gpu_job *job = (hr_jpeg_gpu_job *)list->jobs.host + list->job_count++;
    ((hr_jpeg_outcome *)list->outcomes.host)[index].flags = HR_JPEG_DECLINED;
    *job = (hr_jpeg_gpu_job){
        .outcome = (hr_jpeg_outcome *)list->outcomes.device + index,
        .region = request->region,
        .pixels = request->pixels,
        .row_stride = request->row_stride,
    };
    for (int kernel = 0; kernel < KERNEL_COUNT; kernel++) {
        hr_tiling_add(&list->tilings[kernel], kernel == COLOR ? color_tiles(job) : 0);
    }
}

static hr_status add_request(launch_list *list, const hr_jpeg_request *request, int index,
                             hr_color color) {
    hr_jpeg_gpu_job *job = (hr_jpeg_gpu_job *)list->jobs.host + list->job_count;
    hr_jpeg_outcome *outcome = (hr_jpeg_outcome *)list->outcomes.host + index;
    if (!hr_jpeg_lay_out(request, color, job)) {
        add_declined(list, request, index);
        return HR_OK;
    }
    job->outcome = (hr_jpeg_outcome *)list->outcomes.device + index;
    job->progress = (hr_jpeg_progress *)list->progress.device + list->job_count;
    ((hr_jpeg_progress *)list->progress.host)[list->job_count++].scan_end = job->header.scan_end;

    int64_t tiles[KERNEL_COUNT];
    count_tiles(job, tiles);
    for (int kernel = 0; kernel < KERNEL_COUNT; kernel++) {
        hr_tiling_add(&list->tilings[kernel], tiles[kernel]);
    }
    give_scratch(list->queue, job, tiles);
    if (request->wants_entries) {
        ask_for_entries(list, job, outcome);
    }
    return give_entries(list->queue, job, request->entries);
}

/* Each of jpeg_locate's tiles waits for the one before it. So large files take turns, a run of
 * tiles at a time, rather than fill the GPU with the tiles of one. */
static hr_status deal_runs(launch_list *list, const hr_tile **runs_on_gpu) {
    const hr_jpeg_gpu_job *jobs = list->jobs.host;
    hr_tiling *tiling = &list->tilings[LOCATE];
    int64_t total = tiling->total;
    int most_runs = list->job_count + (int)(total / RUN_TILES);
    hr_table table = hr_queue_table(list->queue, most_runs * sizeof(hr_tile));
    hr_tile *runs = table.host;
    if (!runs) {
        return HR_NO_MEMORY;
    }
    HR_TRY(hr_tiling_start(tiling, list->queue, most_runs));
    for (uint32_t first = 0; tiling->total < total; first += RUN_TILES) {
        for (int job = 0; job < list->job_count; job++) {
            uint32_t tiles = locate_tiles(&jobs[job]);
            if (first < tiles) {
                *runs++ = (hr_tile){job, first};
                hr_tiling_add(tiling, HR_MIN(tiles - first, RUN_TILES));
            }
        }
    }
    *runs_on_gpu = table.device;
    return HR_OK;
}

static hr_status start_list(launch_list *list, const hr_jpeg_request *requests, int count) {
    hr_queue *queue = list->queue;
    for (int kernel = 0; kernel < KERNEL_COUNT; kernel++) {
        HR_TRY(hr_tiling_start(&list->tilings[kernel], queue, count));
    }
    size_t wanted = 0;
    for (int i = 0; i < count; i++) {
        wanted += requests[i].wants_entries ? hr_jpeg_entry_count(requests[i].header) : 0;
    }
    list->found_on_gpu = hr_queue_scratch(queue, wanted * sizeof(hr_jpeg_entry));
    list->found_on_host = hr_queue_host_scratch(queue, wanted * sizeof(hr_jpeg_entry));
    list->jobs = hr_queue_table(queue, count * sizeof(hr_jpeg_gpu_job));
    list->progress = hr_queue_table(queue, count * sizeof(hr_jpeg_progress));
    list->outcomes = hr_queue_table(queue, count * sizeof(hr_jpeg_outcome));
    bool complete = list->found_on_gpu && list->found_on_host && list->jobs.host &&
                    list->progress.host && list->outcomes.host;
    return complete ? HR_OK : HR_NO_MEMORY;
}

hr_status hr_jpeg_decode_on_gpu(hr_queue *queue, const hr_jpeg_request *requests, int count,
                                hr_color color, hr_jpeg_outcome **outcomes) {
    launch_list list = {.queue = queue};
    HR_TRY(start_list(&list, requests, count));
    /* Subsampled files take longest to fall into step, so their tiles start first. */
    for (int luma_blocks = MAX_LUMA_BLOCKS; luma_blocks >= 1; luma_blocks /= 2) {
        for (int i = 0; i < count; i++) {
            if (hr_jpeg_luma_blocks(requests[i].header) == luma_blocks) {
                HR_TRY(add_request(&list, &requests[i], i, color));
            }
        }
    }
    hr_jpeg_params params = {
        .jobs = list.jobs.device,
        .next_ticket = hr_queue_table(queue, sizeof(uint32_t)).device,
        .color = color,
    };
    HR_TRY(deal_runs(&list, &params.runs));
    for (int kernel = 0; kernel < KERNEL_COUNT; kernel++) {
        params.tiles = list.tilings[kernel].tiles;
        hr_queue_launch(queue, &kernels[kernel], list.tilings[kernel].total, &params,
                        sizeof params);
    }
    hr_queue_copy(queue, list.found_on_host, list.found_on_gpu,
                  list.found_count * sizeof(hr_jpeg_entry));
    hr_queue_copy(queue, list.outcomes.host, list.outcomes.device, count * sizeof **outcomes);
    *outcomes = list.outcomes.host;
    return HR_OK;
}
