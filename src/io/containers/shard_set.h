/* The shards of a data set, as its patterns name them. No file is looked at. */
#ifndef HR_IO_CONTAINERS_SHARD_SET_H
#define HR_IO_CONTAINERS_SHARD_SET_H

#include "base/texts.h"
#include "io/containers/format.h"

/* All zeros may be freed. */
typedef struct hr_shard_set {
    hr_storage *storage;
    const hr_format *format;
    const void *options;

    hr_vector paths;
    hr_vector names; /* for messages: the paths without their secrets */
    hr_vector ends;  /* an int64_t for each pattern: how many shards it and those before it give */
} hr_shard_set;

hr_status hr_shard_set_add(hr_shard_set *set, const char *pattern);
void hr_shard_set_free(hr_shard_set *set);

static inline const char *hr_shard_path(const hr_shard_set *set, int64_t shard) {
    return hr_texts_at(&set->paths, shard);
}

static inline const char *hr_shard_name(const hr_shard_set *set, int64_t shard) {
    return hr_texts_at(&set->names, shard);
}

#endif
