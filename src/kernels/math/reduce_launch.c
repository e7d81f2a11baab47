/* The first kernel cuts each output's elements into slices and leaves a total for each. The second
 * joins those and finishes them. Outputs with few elements need only one kernel.
 * No step depends on the order in which blocks run. */
#include "base/status.h"
#include "device/jobs.h"
#include "kernels/math/reduce_run.h"

enum {
    LEAST_FOR_A_THREAD = 8,
    USUAL_FOR_A_THREAD = 64,
    WIDEST_NEEDED_GROUP = 64, /* neighbouring outputs, for coalesced reads */
    MOST_SLICES = 1024,
    MOST_FOR_ONE_THREAD = 2 * LEAST_FOR_A_THREAD - 1,
    SHORTEST_RUN_FOR_A_WARP = 256,
    LONGEST_RUN_FOR_A_WARP = 4096,
    LEAST_RUNS_FOR_WARPS = 8,
    PIXELS_IN_A_SLICE = 8192, /* the squares of their bytes must fit 32 bits */
};

/* In the order of their launches. */
typedef enum stage {
    STAGE_SLICES,
    STAGE_RUNS,
    STAGE_PIXELS,
    STAGE_SHORT,
    STAGE_FINISH,
    STAGE_COUNT,
} stage;

static const hr_kernel kernels[STAGE_COUNT] = {
    [STAGE_SLICES] = {"reduce", "reduce_slices", HR_REDUCE_THREADS},
    [STAGE_RUNS] = {"reduce", "reduce_runs", HR_REDUCE_RUN_THREADS},
    [STAGE_PIXELS] = {"reduce", "reduce_pixels", HR_REDUCE_PIXEL_THREADS},
    [STAGE_SHORT] = {"reduce", "reduce_short", HR_REDUCE_THREADS},
    [STAGE_FINISH] = {"reduce", "reduce_finish", HR_REDUCE_THREADS},
};

static void arrange_threads(hr_reduce_pass *pass, int64_t length, int64_t least_columns) {
    int64_t most_rows = HR_REDUCE_THREADS / HR_CLAMP(least_columns, 1, WIDEST_NEEDED_GROUP);
    uint32_t rows = (uint32_t)HR_MIN(length / LEAST_FOR_A_THREAD, most_rows);
    pass->rows = HR_MAX(rows, 1);
    pass->columns = HR_REDUCE_THREADS / pass->rows;
}

static int64_t elements_to_read(const hr_reduction *reduction, const hr_reduce_job *job) {
    return hr_reduction_is_given(reduction) ? 0 : job->reduced_count;
}

static stage slicing_stage(const hr_reduction *reduction, const hr_reduce_job *job) {
    int64_t length = elements_to_read(reduction, job);
    hr_total_kind kind = hr_total_kind_of(reduction);
    if (job->reduced.axis_count > 1 || length < SHORTEST_RUN_FOR_A_WARP) {
        return STAGE_SLICES;
    }
    if (reduction->in == HR_UINT8 && kind != HR_TOTAL_MIN && kind != HR_TOTAL_MAX &&
        job->output_count <= HR_REDUCE_MAX_CHANNELS &&
        job->reduced.strides[0] == job->output_count) {
        return STAGE_PIXELS;
    }
    bool has_runs = reduction->in == HR_FLOAT32 && job->reduced.strides[0] == 1 &&
                    length <= LONGEST_RUN_FOR_A_WARP && job->output_count >= LEAST_RUNS_FOR_WARPS;
    return has_runs ? STAGE_RUNS : STAGE_SLICES;
}

static hr_reduce_pass slicing_pass(const hr_reduction *reduction, const hr_reduce_job *job) {
    int64_t length = elements_to_read(reduction, job);
    if (slicing_stage(reduction, job) == STAGE_PIXELS) {
        return (hr_reduce_pass){
            .element_count = length,
            .slice_length = PIXELS_IN_A_SLICE,
            .slice_count = HR_DIVIDE_UP(length, PIXELS_IN_A_SLICE),
            .columns = (uint32_t)job->output_count,
        };
    }
    hr_reduce_pass pass = {.element_count = length, .rows_adjoin = job->kept.strides[0] != 1};
    arrange_threads(&pass, length, pass.rows_adjoin ? 1 : job->kept.extents[0]);
    int64_t usual_length = (int64_t)pass.rows * USUAL_FOR_A_THREAD;
    pass.slice_length = HR_MAX(usual_length, HR_DIVIDE_UP(length, MOST_SLICES));
    pass.slice_count = HR_DIVIDE_UP(length, HR_MAX(pass.slice_length, 1));
    return pass;
}

/* Adds the passes for `count` jobs that make one set of results. */
static hr_status add_passes(const hr_reduction *reduction, const hr_reduce_job *jobs,
                            const hr_reduce_job *uploaded, int count, hr_job_list *stages) {
    int64_t outputs = jobs->output_count;
    if (count == 1 && elements_to_read(reduction, jobs) <= MOST_FOR_ONE_THREAD) {
        hr_reduce_pass pass = {.job = uploaded, .element_count = elements_to_read(reduction, jobs)};
        return hr_job_list_add(&stages[STAGE_SHORT], &pass,
                               HR_DIVIDE_UP(outputs, HR_REDUCE_SHORT_TILE));
    }
    hr_reduce_pass finish = {.job = uploaded};
    for (int i = 0; i < count; i++) {
        hr_reduce_pass pass = slicing_pass(reduction, &jobs[i]);
        finish.slice_count += pass.slice_count;
        finish.element_count += pass.element_count;
    }
    finish.totals =
        hr_queue_scratch(stages->queue, finish.slice_count * outputs * sizeof(hr_total));
    if (!finish.totals) {
        return HR_NO_MEMORY;
    }
    hr_total *totals = finish.totals;
    for (int i = 0; i < count; i++) {
        hr_reduce_pass pass = slicing_pass(reduction, &jobs[i]);
        pass.job = &uploaded[i];
        pass.totals = totals;
        totals += pass.slice_count * outputs;
        stage slicing = slicing_stage(reduction, &jobs[i]);
        int64_t outputs_in_a_block = slicing == STAGE_RUNS ? HR_REDUCE_RUNS : pass.columns;
        int64_t blocks = pass.slice_count * HR_DIVIDE_UP(outputs, outputs_in_a_block);
        HR_TRY(hr_job_list_add(&stages[slicing], &pass, blocks));
    }
    arrange_threads(&finish, finish.slice_count, outputs);
    return hr_job_list_add(&stages[STAGE_FINISH], &finish, HR_DIVIDE_UP(outputs, finish.columns));
}

static void launch(const hr_reduction *reduction, const hr_job_list *list,
                   const hr_kernel *kernel) {
    hr_reduce_params params = {list->table.device, list->tiling.tiles, *reduction};
    hr_queue_launch(list->queue, kernel, list->tiling.total, &params, sizeof params);
}

hr_status hr_reduce_launch(const hr_reduction *reduction, const hr_reduce_job *jobs, int count,
                           bool together, hr_queue *queue) {
    const hr_reduce_job *uploaded = hr_queue_upload(queue, jobs, count * sizeof *jobs);
    if (!uploaded) {
        return HR_NO_MEMORY;
    }
    hr_job_list stages[STAGE_COUNT];
    for (int i = 0; i < STAGE_COUNT; i++) {
        stages[i] = hr_job_list_of(queue, sizeof(hr_reduce_pass), count);
    }
    int set = together ? count : 1;
    for (int first = 0; first < count; first += set) {
        HR_TRY(add_passes(reduction, &jobs[first], &uploaded[first], set, stages));
    }
    for (int i = 0; i < STAGE_COUNT; i++) {
        launch(reduction, &stages[i], &kernels[i]);
    }
    return HR_OK;
}
