#include "io/storage.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io/file.h"

/* In samples. Reading ahead doubles the system calls, so it is done only while occasional probes
 * miss the page cache. */
enum {
    DISTANCE = 128,
    PROBE_INTERVAL = 256,
    /* Longer than the interval, so that a few cached files do not stop it. */
    ACTIVE_SPAN = 4 * PROBE_INTERVAL,
};

struct hr_storage {
    int root;
    atomic_int_fast64_t samples, active_until;
};

bool hr_path_is_remote(const char *path) {
    return strstr(path, "://") != NULL;
}

hr_status hr_storage_open(const char *root, const hr_storage_options *options,
                          hr_storage **storage) {
    (void)options;
    int folder = -1;
    HR_TRY(hr_folder_open(root ? root : ".", &folder));
    *storage = calloc(1, sizeof **storage);
    if (!*storage) {
        close(folder);
        return hr_fail_no_memory();
    }
    (*storage)->root = folder;
    return HR_OK;
}

void hr_storage_close(hr_storage *storage) {
    if (storage) {
        close(storage->root);
        free(storage);
    }
}

void hr_storage_interrupt(hr_storage *storage) {
    (void)storage;
}

hr_status hr_storage_measure(hr_storage *storage, const char *path, int64_t *size) {
    hr_file file;
    HR_TRY(hr_file_open(storage->root, path, &file));
    *size = file.size;
    hr_file_close(&file);
    return HR_OK;
}

hr_status hr_storage_read(hr_storage *storage, hr_extent extent, void *data) {
    hr_file file;
    HR_TRY(hr_file_open(storage->root, extent.path, &file));
    ssize_t count = pread(file.descriptor, data, extent.size, extent.offset);
    hr_file_close(&file);
    if (count != extent.size) {
        return hr_fail(HR_BAD_SAMPLE, "the file is cut short: it ends before byte %" PRId64,
                       extent.offset + extent.size);
    }
    return HR_OK;
}

hr_status hr_storage_read_whole(hr_storage *storage, const char *path,
                                hr_allocate_function *allocate, void *context) {
    hr_file file;
    HR_TRY(hr_file_open(storage->root, path, &file));
    void *data = NULL;
    hr_status status = allocate(context, file.size, &data);
    if (status == HR_OK) {
        status = hr_file_read(&file, data);
    }
    hr_file_close(&file);
    return status;
}

int hr_storage_lookahead(hr_storage *storage) {
    int64_t number = storage->samples++;
    return number % PROBE_INTERVAL == 0 || number < storage->active_until ? DISTANCE : 0;
}

void hr_storage_expect(hr_storage *storage, hr_extent extent) {
    hr_file file;
    if (hr_file_open(storage->root, extent.path, &file) != HR_OK) {
        return; /* it is reported in its turn */
    }
    if (hr_file_is_uncached(&file)) {
        storage->active_until = storage->samples + ACTIVE_SPAN;
    }
    hr_file_prefetch(&file);
    hr_file_close(&file);
}
