/* The version at which each object was first met, so that its parts are known to fit together. */
#ifndef HR_IO_REMOTE_VERSIONS_H
#define HR_IO_REMOTE_VERSIONS_H

#include <pthread.h>

#include "io/remote/request.h"

typedef struct hr_versions {
    pthread_mutex_t lock;
    void *tree;
} hr_versions;

#define HR_NO_VERSIONS ((hr_versions){.lock = PTHREAD_MUTEX_INITIALIZER})

void hr_versions_free(hr_versions *versions);

bool hr_versions_find(hr_versions *versions, const char *url, hr_object_version *version);

/* Notes the first version of an object, and fails with HR_IO_ERROR for any other. */
hr_status hr_versions_check(hr_versions *versions, const char *url,
                            const hr_object_version *version);

#endif
