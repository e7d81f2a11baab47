#include "device/jobs.h"

#include <string.h>

hr_job_list hr_job_list_of(hr_queue *queue, size_t job_size, int capacity) {
    return (hr_job_list){.queue = queue, .job_size = job_size, .capacity = capacity};
}

hr_status hr_job_list_add(hr_job_list *list, const void *job, int64_t tile_count) {
    if (list->count == 0) {
        HR_TRY(hr_tiling_start(&list->tiling, list->queue, list->capacity));
        list->table = hr_queue_table(list->queue, list->capacity * list->job_size);
        if (!list->table.host) {
            return HR_NO_MEMORY;
        }
    }
    memcpy((char *)list->table.host + list->count * list->job_size, job, list->job_size);
    list->count++;
    hr_tiling_add(&list->tiling, tile_count);
    return HR_OK;
}

void hr_job_list_launch(const hr_job_list *list, const hr_kernel *kernel) {
    struct {
        const void *jobs;
        hr_tiles tiles;
    } params = {list->table.device, list->tiling.tiles};
    hr_queue_launch(list->queue, kernel, list->tiling.total, &params, sizeof params);
}

const void *hr_queue_upload(hr_queue *queue, const void *data, size_t size) {
    hr_table table = hr_queue_table(queue, size);
    if (!table.host) {
        return NULL;
    }
    memcpy(table.host, data, size);
    return table.device;
}
