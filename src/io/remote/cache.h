/* Remote extents on a local disk, a file for each, which processes may share. Any thread may use
 * it. Once it is open nothing fails: what cannot be written, or is damaged, is not in the cache. */
#ifndef HR_IO_REMOTE_CACHE_H
#define HR_IO_REMOTE_CACHE_H

#include "io/remote/request.h"

typedef struct hr_cache hr_cache;

typedef struct hr_cache_key {
    uint64_t high, low;
} hr_cache_key;

typedef struct hr_cached {
    hr_object_version version;
    bool is_recent; /* written or confirmed since the cache was opened */
    char *data;     /* for the caller to free */
    int64_t size;
} hr_cached;

hr_status hr_cache_open(const char *path, int64_t limit, hr_cache **cache);
void hr_cache_close(hr_cache *cache);

/* `server` tells apart what has one URL at different endpoints. */
hr_cache_key hr_cache_key_of(const char *server, hr_extent extent);

/* The first leaves out the data. */
bool hr_cache_peek(const hr_cache *cache, hr_cache_key key, hr_cached *entry);
bool hr_cache_load(const hr_cache *cache, hr_cache_key key, hr_cached *entry);

void hr_cache_confirm(const hr_cache *cache, hr_cache_key key);
void hr_cache_store(hr_cache *cache, hr_cache_key key, const hr_object_version *version,
                    const void *data, int64_t size);

#endif
