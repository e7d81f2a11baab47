/* An operator's tables that depend on one extent of a sample, such as a mel matrix on the number of
 * bins. The first few extents keep theirs; any other has its table made for each sample. */
#ifndef HR_OPS_AUDIO_TABLES_H
#define HR_OPS_AUDIO_TABLES_H

#include "operator/operator.h"

/* It holds no address, so a copy serves the GPU. */
typedef struct hr_audio_table {
    const void *data;
    size_t size;
} hr_audio_table;

typedef struct hr_table_recipe {
    size_t (*measure)(const hr_sample *sample, int64_t extent);
    hr_status (*make)(const hr_sample *sample, int64_t extent, void *data);
} hr_table_recipe;

typedef struct hr_table_cache hr_table_cache;

hr_status hr_table_cache_create(hr_table_cache **cache);
void hr_table_cache_destroy(hr_table_cache *cache);

/* For plan. The table lasts until the batch is complete. */
hr_status hr_table_cache_get(hr_table_cache *cache, const hr_table_recipe *recipe,
                             hr_sample *sample, int64_t extent, hr_audio_table *table);

/* Remembers the last upload of a launch, which the next sample mostly shares. Starts as zeros. */
typedef struct hr_table_upload {
    const void *host, *device;
} hr_table_upload;

/* The table's address on the GPU. NULL means HR_NO_MEMORY. */
const void *hr_table_on_gpu(hr_table_upload *last, hr_queue *queue, hr_audio_table table);

#endif
