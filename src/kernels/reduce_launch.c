/* The first kernel cuts each output's elements into slices and leaves a total for each. The second
 * joins those and finishes them. No step depends on the order in which blocks run. */
#include "base/status.h"
#include "device/jobs.h"
#include "kernels/reduce_run.h"

enum {
    LEAST_FOR_A_THREAD = 8,
    USUAL_FOR_A_THREAD = 64,
    WIDEST_NEEDED_GROUP = 64, /* neighbouring outputs, for coalesced reads */
    MOST_SLICES = 1024,
};

static void arrange_threads(hr_reduce_pass *pass, int64_t length, int64_t least_columns) {
    int64_t most_rows = HR_REDUCE_THREADS / HR_CLAMP(least_columns, 1, WIDEST_NEEDED_GROUP);
    uint32_t rows = (uint32_t)HR_MIN(length / LEAST_FOR_A_THREAD, most_rows);
    pass->rows = HR_MAX(rows, 1);
    pass->columns = HR_REDUCE_THREADS / pass->rows;
}

static hr_reduce_pass slicing_pass(const hr_reduction *reduction, const hr_reduce_job *job) {
    int64_t length = hr_reduction_is_given(reduction) ? 0 : job->reduced_count;
    hr_reduce_pass pass = {.element_count = length, .rows_adjoin = job->kept.strides[0] != 1};
    arrange_threads(&pass, length, pass.rows_adjoin ? 1 : job->kept.extents[0]);
    int64_t usual_length = (int64_t)pass.rows * USUAL_FOR_A_THREAD;
    pass.slice_length = HR_MAX(usual_length, HR_DIVIDE_UP(length, MOST_SLICES));
    pass.slice_count = HR_DIVIDE_UP(length, HR_MAX(pass.slice_length, 1));
    return pass;
}

/* Adds the passes for `count` jobs that make one set of results. */
static hr_status add_passes(const hr_reduction *reduction, const hr_reduce_job *jobs,
                            const hr_reduce_job *uploaded, int count, hr_job_list *slicing,
                            hr_job_list *finishing) {
    int64_t outputs = jobs->output_count;
    hr_reduce_pass finish = {.job = uploaded};
    for (int i = 0; i < count; i++) {
        hr_reduce_pass pass = slicing_pass(reduction, &jobs[i]);
        finish.slice_count += pass.slice_count;
        finish.element_count += pass.element_count;
    }
    finish.totals =
        hr_queue_scratch(slicing->queue, finish.slice_count * outputs * sizeof(hr_total));
    if (!finish.totals) {
        return HR_NO_MEMORY;
    }
    hr_total *totals = finish.totals;
    for (int i = 0; i < count; i++) {
        hr_reduce_pass pass = slicing_pass(reduction, &jobs[i]);
        pass.job = &uploaded[i];
        pass.totals = totals;
        totals += pass.slice_count * outputs;
        int64_t blocks = pass.slice_count * HR_DIVIDE_UP(outputs, pass.columns);
        HR_TRY(hr_job_list_add(slicing, &pass, blocks));
    }
    arrange_threads(&finish, finish.slice_count, outputs);
    return hr_job_list_add(finishing, &finish, HR_DIVIDE_UP(outputs, finish.columns));
}

static void launch(const hr_reduction *reduction, const hr_job_list *list,
                   const hr_kernel *kernel) {
    hr_reduce_params params = {list->table.device, list->tiling.tiles, *reduction};
    hr_queue_launch(list->queue, kernel, list->tiling.total, &params, sizeof params);
}

hr_status hr_reduce_launch(const hr_reduction *reduction, const hr_reduce_job *jobs, int count,
                           bool together, hr_queue *queue) {
    static const hr_kernel slice_kernel = {"reduce", "reduce_slices", HR_REDUCE_THREADS};
    static const hr_kernel finish_kernel = {"reduce", "reduce_finish", HR_REDUCE_THREADS};
    const hr_reduce_job *uploaded = hr_queue_upload(queue, jobs, count * sizeof *jobs);
    if (!uploaded) {
        return HR_NO_MEMORY;
    }
    hr_job_list slicing = hr_job_list_of(queue, sizeof(hr_reduce_pass), count);
    hr_job_list finishing = slicing;
    int set = together ? count : 1;
    for (int first = 0; first < count; first += set) {
        HR_TRY(add_passes(reduction, &jobs[first], &uploaded[first], set, &slicing, &finishing));
    }
    launch(reduction, &slicing, &slice_kernel);
    launch(reduction, &finishing, &finish_kernel);
    return HR_OK;
}
