#include "codecs/video/index_cache.h"

#include <stdlib.h>
#include <string.h>

/* About 30 hours at 30 frames a second. */
#define MOST_BYTES ((size_t)128 << 20)

static void drop(hr_index_cache *cache, struct hr_cached_index *slot) {
    cache->bytes -= slot->index ? slot->index->bytes : 0;
    free(slot->index);
    slot->index = NULL;
}

void hr_index_cache_free(hr_index_cache *cache) {
    for (int i = 0; i < HR_INDEX_CACHE_SLOTS; i++) {
        drop(cache, &cache->slots[i]);
    }
}

static hr_status copy(const hr_video_index *from, hr_arena *memory, const hr_video_index **to) {
    void *room = hr_arena_allocate(memory, from->bytes);
    *to = room ? memcpy(room, from, from->bytes) : NULL;
    return room ? HR_OK : HR_NO_MEMORY;
}

static void keep(hr_index_cache *cache, struct hr_cached_index entry) {
    pthread_mutex_lock(&cache->lock);
    struct hr_cached_index *slot = &cache->slots[entry.key % HR_INDEX_CACHE_SLOTS];
    drop(cache, slot);
    while (cache->bytes > 0 && cache->bytes + entry.index->bytes > MOST_BYTES) {
        drop(cache, &cache->slots[cache->next_to_drop]);
        cache->next_to_drop = (cache->next_to_drop + 1) % HR_INDEX_CACHE_SLOTS;
    }
    *slot = entry;
    cache->bytes += entry.index->bytes;
    pthread_mutex_unlock(&cache->lock);
}

static hr_status recall(hr_index_cache *cache, int64_t key, int64_t file_size, hr_arena *memory,
                        const hr_video_index **index) {
    pthread_mutex_lock(&cache->lock);
    const struct hr_cached_index *slot = &cache->slots[key % HR_INDEX_CACHE_SLOTS];
    bool is_there = slot->index && slot->key == key && slot->file_size == file_size;
    hr_status status = is_there ? copy(slot->index, memory, index) : HR_OK;
    pthread_mutex_unlock(&cache->lock);
    return status;
}

hr_status hr_index_cache_get(hr_index_cache *cache, int64_t key, const hr_media_source *source,
                             hr_arena *memory, const hr_video_index **index) {
    *index = NULL;
    if (key >= 0) {
        HR_TRY(recall(cache, key, source->size, memory, index));
    }
    if (*index) {
        return HR_OK;
    }
    const hr_ffmpeg *ffmpeg = NULL;
    hr_video_index *made = NULL;
    HR_TRY(hr_ffmpeg_load(&ffmpeg));
    HR_TRY(ffmpeg->index_video(source, &made));
    hr_status status = copy(made, memory, index);
    if (key >= 0 && made->was_costly) {
        keep(cache, (struct hr_cached_index){key, source->size, made});
    } else {
        free(made);
    }
    return status;
}
