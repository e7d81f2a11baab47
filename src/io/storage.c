#include "io/storage.h"

#include <stdlib.h>
#include <string.h>

#include "io/local.h"

struct hr_storage {
    hr_local *local;
};

bool hr_path_is_remote(const char *path) {
    return strstr(path, "://") != NULL;
}

hr_status hr_storage_open(const char *root, const hr_storage_options *options,
                          hr_storage **storage) {
    (void)options;
    hr_local *local = NULL;
    HR_TRY(hr_local_open(root ? root : ".", &local));
    *storage = calloc(1, sizeof **storage);
    if (!*storage) {
        hr_local_close(local);
        return hr_fail_no_memory();
    }
    (*storage)->local = local;
    return HR_OK;
}

void hr_storage_close(hr_storage *storage) {
    if (storage) {
        hr_local_close(storage->local);
        free(storage);
    }
}

void hr_storage_interrupt(hr_storage *storage) {
    (void)storage;
}

hr_status hr_storage_measure(hr_storage *storage, const char *path, int64_t *size) {
    return hr_local_measure(storage->local, path, size);
}

hr_status hr_storage_read(hr_storage *storage, hr_extent extent, void *data) {
    return hr_local_read(storage->local, extent, data);
}

hr_status hr_storage_read_whole(hr_storage *storage, const char *path,
                                hr_allocate_function *allocate, void *context) {
    return hr_local_read_whole(storage->local, path, allocate, context);
}

hr_status hr_storage_open_local(hr_storage *storage, const char *path, struct hr_file *file) {
    return hr_local_open_file(storage->local, path, file);
}

int hr_storage_lookahead(hr_storage *storage) {
    return hr_local_lookahead(storage->local);
}

void hr_storage_expect(hr_storage *storage, hr_extent extent) {
    hr_local_expect(storage->local, extent);
}
