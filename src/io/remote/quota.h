/* Keeps a cache's folder within a number of bytes, among all the processes that share it.
 *
 * The files lie in 256 bins, and a ledger has the size of each bin. It is raised before a file is
 * made, so a kill can only make it too high, and that is corrected when the bin is swept. */
#ifndef HR_IO_REMOTE_QUOTA_H
#define HR_IO_REMOTE_QUOTA_H

#include <pthread.h>
#include <sys/stat.h>

#include "base/common.h"

#define HR_CACHE_BINS 256
#define HR_BIN_FORMAT "%02x"

typedef struct hr_quota {
    int folder;
    int64_t limit;
    struct timespec start; /* of this run */
    pthread_mutex_t lock;
    int swept_bins;
} hr_quota;

/* Whether this run, or one beside it, has written or marked the file. */
bool hr_quota_is_recent(const hr_quota *quota, const struct stat *file);

/* Makes a file of that size in a bin, and gives its descriptor, or -1 if there is no room. To make
 * room it removes files that are not recent. It spares the others: in epochs that are larger than
 * the cache, replacing them would lose each one just before its turn. */
int hr_quota_create(hr_quota *quota, int bin, const char *path, int64_t size);

#endif
