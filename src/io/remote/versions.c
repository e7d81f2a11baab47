#include "io/remote/versions.h"

#include <search.h>
#include <stdlib.h>

#include "base/vector.h"
#include "io/remote/url.h"

typedef struct record {
    uint64_t url_hash;
    hr_object_version version;
} record;

static int compare(const void *left, const void *right) {
    return HR_COMPARE(((const record *)left)->url_hash, ((const record *)right)->url_hash);
}

void hr_versions_free(hr_versions *versions) {
    tdestroy(versions->tree, free);
}

bool hr_versions_find(hr_versions *versions, const char *url, hr_object_version *version) {
    record key = {.url_hash = hr_url_hash(url)};
    pthread_mutex_lock(&versions->lock);
    record **found = (record **)tfind(&key, &versions->tree, compare);
    if (found) {
        *version = (*found)->version;
    }
    pthread_mutex_unlock(&versions->lock);
    return found != NULL;
}

hr_status hr_versions_check(hr_versions *versions, const char *url,
                            const hr_object_version *version) {
    record *candidate = malloc(sizeof *candidate);
    if (!candidate) {
        return hr_fail_no_memory();
    }
    *candidate = (record){hr_url_hash(url), *version};
    pthread_mutex_lock(&versions->lock);
    record **node = (record **)tsearch(candidate, &versions->tree, compare);
    const record *first = node ? *node : NULL;
    pthread_mutex_unlock(&versions->lock);
    if (first != candidate) {
        free(candidate);
    }
    if (!first) {
        return hr_fail_no_memory();
    }
    if (!hr_same_version(&first->version, version)) {
        return hr_fail(HR_IO_ERROR, "the file has changed on the server since it was first read");
    }
    return HR_OK;
}
