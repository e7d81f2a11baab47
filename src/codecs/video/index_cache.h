/* Keeps the indexes that were costly to make, up to a fixed size. Any thread may use it. */
#ifndef HR_CODECS_VIDEO_INDEX_CACHE_H
#define HR_CODECS_VIDEO_INDEX_CACHE_H

#include <pthread.h>

#include "codecs/ffmpeg/ffmpeg.h"
#include "device/arena.h"

#define HR_INDEX_CACHE_SLOTS 16384

/* The key of a video that is never met again. */
#define HR_UNKNOWN_VIDEO (-1)

/* All zeros is the empty one. */
typedef struct hr_index_cache {
    pthread_mutex_t lock;
    size_t bytes;
    int next_to_drop;
    struct hr_cached_index {
        int64_t key, file_size;
        hr_video_index *index;
    } slots[HR_INDEX_CACHE_SLOTS];
} hr_index_cache;

void hr_index_cache_free(hr_index_cache *cache);

/* Gives a copy in `memory` of a video's index, which is made if need be. */
hr_status hr_index_cache_get(hr_index_cache *cache, int64_t key, const hr_media_source *source,
                             hr_arena *memory, const hr_video_index **index);

#endif
