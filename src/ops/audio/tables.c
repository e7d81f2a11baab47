#include "ops/audio/tables.h"

#include <pthread.h>
#include <stdlib.h>

#include "device/jobs.h"

#define KEPT_TABLES 8

struct hr_table_cache {
    pthread_mutex_t lock;
    int count;
    int64_t extents[KEPT_TABLES];
    hr_audio_table tables[KEPT_TABLES];
};

hr_status hr_table_cache_create(hr_table_cache **cache) {
    *cache = calloc(1, sizeof **cache);
    if (!*cache) {
        return hr_fail_no_memory();
    }
    pthread_mutex_init(&(*cache)->lock, NULL);
    return HR_OK;
}

void hr_table_cache_destroy(hr_table_cache *cache) {
    if (!cache) {
        return;
    }
    for (int i = 0; i < cache->count; i++) {
        free((void *)cache->tables[i].data);
    }
    pthread_mutex_destroy(&cache->lock);
    free(cache);
}

/* Leaves the table empty if the cache is full of others. */
static hr_status find_or_keep(hr_table_cache *cache, const hr_table_recipe *recipe,
                              const hr_sample *sample, int64_t extent, hr_audio_table *table) {
    for (int i = 0; i < cache->count; i++) {
        if (cache->extents[i] == extent) {
            *table = cache->tables[i];
            return HR_OK;
        }
    }
    if (cache->count == KEPT_TABLES) {
        return HR_OK;
    }
    size_t size = recipe->measure(sample, extent);
    void *data = malloc(size);
    hr_status status = data ? recipe->make(sample, extent, data) : hr_fail_no_memory();
    if (status != HR_OK) {
        free(data);
        return status;
    }
    *table = (hr_audio_table){data, size};
    cache->extents[cache->count] = extent;
    cache->tables[cache->count++] = *table;
    return HR_OK;
}

hr_status hr_table_cache_get(hr_table_cache *cache, const hr_table_recipe *recipe,
                             hr_sample *sample, int64_t extent, hr_audio_table *table) {
    *table = (hr_audio_table){0};
    pthread_mutex_lock(&cache->lock);
    hr_status status = find_or_keep(cache, recipe, sample, extent, table);
    pthread_mutex_unlock(&cache->lock);
    if (status != HR_OK || table->data) {
        return status;
    }
    size_t size = recipe->measure(sample, extent);
    void *data = hr_sample_keep(sample, size);
    *table = (hr_audio_table){data, size};
    return data ? recipe->make(sample, extent, data) : HR_NO_MEMORY;
}

const void *hr_table_on_gpu(hr_table_upload *last, hr_queue *queue, hr_audio_table table) {
    if (last->host != table.data) {
        *last = (hr_table_upload){table.data, hr_queue_upload(queue, table.data, table.size)};
    }
    return last->device;
}
