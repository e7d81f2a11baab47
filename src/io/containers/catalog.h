/* Where every record of a set of shards lies, from their indexes or from scans: 24 bytes each. */
#ifndef HR_IO_CONTAINERS_CATALOG_H
#define HR_IO_CONTAINERS_CATALOG_H

#include "io/containers/shard_set.h"

typedef struct hr_catalog_shard {
    int64_t size;
    int64_t first; /* how many records the shards before it have */
    hr_vector records;
    uint64_t fingerprint;
    /* With an index: there is more after its last sample. Without: the end mark is missing. */
    bool has_doubtful_end;
} hr_catalog_shard;

/* All zeros may be freed. */
typedef struct hr_catalog {
    hr_catalog_shard *shards;
    int64_t shard_count, record_count;
    uint64_t fingerprint; /* the same with and without indexes */
} hr_catalog;

typedef struct hr_place_in_set {
    int64_t shard, shard_size;
    hr_record record;
} hr_place_in_set;

/* There are no indexes, or one for each shard, or one whose offsets run on through all shards.
 * Each shard's first and last records are compared with their index at once. */
hr_status hr_catalog_build(hr_catalog *catalog, const hr_shard_set *set,
                           const hr_shard_set *indexes);
void hr_catalog_free(hr_catalog *catalog);

hr_place_in_set hr_catalog_find(const hr_catalog *catalog, int64_t index);

#endif
