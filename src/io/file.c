#include "io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

/* Within a larger file, the system's own read-ahead takes over. */
#define MAX_PREFETCH_BYTES ((int64_t)2 << 20)

hr_status hr_folder_open(const char *path, int *folder) {
    *folder = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (*folder < 0) {
        return hr_fail(HR_INVALID, "cannot open the folder \"%s\": %m", path);
    }
    return HR_OK;
}

/* Is the one file at fault, or the storage and the process? */
static hr_status status_of_open_error(int error) {
    switch (error) {
    case EACCES:
    case ELOOP:
    case ENAMETOOLONG:
    case ENOENT:
    case ENOTDIR:
    case ENXIO:
    case EPERM:
        return HR_BAD_SAMPLE;
    default:
        return HR_IO_ERROR;
    }
}

static hr_status measure(hr_file *file) {
    struct stat info;
    if (fstat(file->descriptor, &info) != 0) {
        return hr_fail(HR_IO_ERROR, "cannot get the file's size: %m");
    }
    if (S_ISDIR(info.st_mode)) {
        return hr_fail(HR_BAD_SAMPLE, "this is a folder, not a file");
    }
    if (!S_ISREG(info.st_mode)) {
        return hr_fail(HR_BAD_SAMPLE, "this is a pipe or a device, not a regular file");
    }
    file->size = info.st_size;
    if (file->size == 0) {
        return hr_fail(HR_BAD_SAMPLE, "the file is empty");
    }
    if (file->size > HR_MAX_FILE_BYTES) {
        return hr_fail(HR_BAD_SAMPLE, "the file has %" PRId64 " bytes; the limit is %" PRId64,
                       file->size, HR_MAX_FILE_BYTES);
    }
    return HR_OK;
}

/* Recording the time of access would write to the disk for each file. Only a file's owner may
 * decline that, so the first refusal ends the asking. */
static int open_quietly(int folder, const char *name, int flags) {
    static atomic_bool refused;
    if (!refused) {
        int descriptor = TEMP_FAILURE_RETRY(openat(folder, name, flags | O_NOATIME));
        if (descriptor >= 0 || errno != EPERM) {
            return descriptor;
        }
        refused = true;
    }
    return TEMP_FAILURE_RETRY(openat(folder, name, flags));
}

hr_status hr_file_open(int folder, const char *name, hr_file *file) {
    /* Without O_NONBLOCK, opening a pipe would wait for a writer. */
    file->descriptor = open_quietly(folder, name, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (file->descriptor < 0) {
        hr_status status = status_of_open_error(errno);
        return hr_fail(status, "cannot open the file: %m");
    }
    hr_status status = measure(file);
    if (status != HR_OK) {
        hr_file_close(file);
    }
    return status;
}

hr_status hr_file_read(const hr_file *file, void *data) {
    int64_t done = 0;
    while (done < file->size) {
        ssize_t count = TEMP_FAILURE_RETRY(
            pread(file->descriptor, (char *)data + done, file->size - done, done));
        if (count < 0) {
            return hr_fail(HR_IO_ERROR, "cannot read the file: %m");
        }
        if (count == 0) {
            return hr_fail(HR_BAD_SAMPLE,
                           "the file shrank while it was read: it ends after %" PRId64
                           " of %" PRId64 " bytes",
                           done, file->size);
        }
        done += count;
    }
    return HR_OK;
}

bool hr_file_is_uncached(const hr_file *file) {
    char byte = 0;
    const struct iovec buffer = {&byte, 1};
    return preadv2(file->descriptor, &buffer, 1, 0, RWF_NOWAIT) < 0 && errno == EAGAIN;
}

void hr_file_prefetch(const hr_file *file) {
    posix_fadvise(file->descriptor, 0, HR_MIN(file->size, MAX_PREFETCH_BYTES), POSIX_FADV_WILLNEED);
}

void hr_file_close(const hr_file *file) {
    close(file->descriptor);
}
