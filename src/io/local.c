#include "io/local.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "io/file_pool.h"

/* Reading ahead doubles the system calls, so it is done only while occasional probes miss the page
 * cache. */
enum {
    DISTANCE = 128,
    /* In samples. A prime, so that readers which take turns on a thread are all probed. */
    PROBE_INTERVAL = 251,
    /* More than one, so that a few cached files do not stop it. */
    ACTIVE_INTERVALS = 4,
};

struct hr_local {
    int root;
    hr_file_pool *containers;
    atomic_int intervals_left; /* read for each sample, but written about once an interval */
};

hr_status hr_local_open(const char *root, hr_local **local) {
    int folder = -1;
    HR_TRY(hr_folder_open(root, &folder));
    *local = calloc(1, sizeof **local);
    if (!*local || hr_file_pool_create(folder, &(*local)->containers) != HR_OK) {
        close(folder);
        free(*local);
        *local = NULL;
        return hr_fail_no_memory();
    }
    (*local)->root = folder;
    return HR_OK;
}

void hr_local_close(hr_local *local) {
    if (local) {
        hr_file_pool_destroy(local->containers);
        close(local->root);
        free(local);
    }
}

/* Where the root itself has gone, a file that cannot be opened is not at fault. */
static hr_status blame(const hr_local *local, const char *path, hr_status status) {
    if (status == HR_BAD_SAMPLE && path[0] != '/') {
        HR_TRY(hr_folder_check(local->root));
    }
    return status;
}

static hr_status borrow(hr_local *local, const char *path, hr_file_loan *loan) {
    return blame(local, path, hr_file_pool_borrow(local->containers, path, loan));
}

hr_status hr_local_measure(hr_local *local, const char *path, int64_t *size) {
    hr_file_loan loan;
    HR_TRY(borrow(local, path, &loan));
    *size = loan.file.size;
    hr_file_pool_return(local->containers, &loan, false);
    return HR_OK;
}

hr_status hr_local_read(hr_local *local, hr_extent extent, void *data) {
    hr_file_loan loan;
    HR_TRY(borrow(local, extent.path, &loan));
    hr_status status = hr_file_read_range(&loan.file, extent.offset, extent.size, data);
    hr_file_pool_return(local->containers, &loan, status != HR_OK);
    return status;
}

hr_status hr_local_read_whole(hr_local *local, const char *path, hr_allocate_function *allocate,
                              void *context) {
    hr_file file;
    HR_TRY(blame(local, path, hr_file_open(local->root, path, &file)));
    void *data = NULL;
    hr_status status = allocate(context, file.size, &data);
    if (status == HR_OK) {
        status = hr_file_read(&file, data);
    }
    hr_file_close(&file);
    return status;
}

hr_status hr_local_open_file(hr_local *local, const char *path, hr_file *file) {
    return blame(local, path, hr_file_open_container(local->root, path, file));
}

int hr_local_lookahead(hr_local *local) {
    static _Thread_local uint64_t samples;
    int left = local->intervals_left;
    if (samples++ % PROBE_INTERVAL != 0) {
        return left > 0 ? DISTANCE : 0;
    }
    if (left > 0) {
        local->intervals_left = left - 1; /* a lost race only shifts the end a little */
    }
    return DISTANCE;
}

static void prefetch(hr_local *local, const hr_file *file, int64_t offset, int64_t size) {
    if (local->intervals_left < ACTIVE_INTERVALS && hr_file_is_uncached(file, offset)) {
        local->intervals_left = ACTIVE_INTERVALS;
    }
    hr_file_prefetch(file, offset, size);
}

/* A failure is reported in the sample's own turn. */
void hr_local_expect(hr_local *local, hr_extent extent) {
    hr_file_loan loan;
    if (extent.size == HR_WHOLE_FILE) {
        if (hr_file_open(local->root, extent.path, &loan.file) == HR_OK) {
            prefetch(local, &loan.file, 0, loan.file.size);
            hr_file_close(&loan.file);
        }
    } else if (extent.size > 0 &&
               hr_file_pool_borrow(local->containers, extent.path, &loan) == HR_OK) {
        prefetch(local, &loan.file, extent.offset, extent.size);
        hr_file_pool_return(local->containers, &loan, false);
    }
}
