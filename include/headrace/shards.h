/* Tar, TFRecord and RecordIO shards, and their index files. See docs/containers.md. */
#ifndef HEADRACE_SHARDS_H
#define HEADRACE_SHARDS_H

#include "headrace/core.h"

/* Calls `visit` with each path that a pattern such as "train-{000..127}.tar" gives the readers. */
HR_API hr_status hr_shards_expand(const char *pattern,
                                  void (*visit)(void *context, const char *path), void *context);

/* Scans a shard, which may be remote, and writes its index, which is local, in DALI's format. The
 * shard's first bytes tell its kind. An older index is replaced in one step. */
HR_API hr_status hr_shard_write_index(const char *path, const char *index_path, int64_t *samples);

#endif
