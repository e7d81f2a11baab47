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

bool hr_is_outage(int error) {
    switch (error) {
    case EACCES:
    case ELOOP:
    case ENAMETOOLONG:
    case ENOENT:
    case ENOTDIR:
    case ENXIO:
    case EPERM:
        return false;
    default:
        return true;
    }
}

hr_status hr_path_examine(int folder, const char *path, int flags, struct stat *info) {
    if (fstatat(folder, path, info, flags) == 0) {
        return HR_OK;
    }
    *info = (struct stat){0};
    return hr_is_outage(errno) ? hr_fail(HR_IO_ERROR, "cannot look at \"%s\": %m", path) : HR_OK;
}

hr_status hr_folder_open(const char *path, int *folder) {
    *folder = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (*folder < 0) {
        hr_status status = hr_is_outage(errno) ? HR_IO_ERROR : HR_INVALID;
        return hr_fail(status, "cannot open the folder \"%s\": %m", path);
    }
    return HR_OK;
}

hr_status hr_folder_check(int folder) {
    struct stat info;
    if (fstatat(folder, ".", &info, 0) != 0) {
        return hr_fail(HR_IO_ERROR, "the data set's folder cannot be reached: %m");
    }
    if (info.st_nlink == 0) {
        return hr_fail(HR_IO_ERROR, "the data set's folder has been removed");
    }
    return HR_OK;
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
    return HR_OK;
}

hr_status hr_file_check_size(int64_t size) {
    if (size == 0) {
        return hr_fail(HR_BAD_SAMPLE, "the file is empty");
    }
    if (size > hr_limit(HR_LIMIT_FILE_BYTES)) {
        return hr_fail_limit(HR_BAD_SAMPLE, HR_LIMIT_FILE_BYTES, "the file has %" PRId64 " bytes",
                             size);
    }
    return HR_OK;
}

hr_status hr_file_check_record(int64_t size) {
    if (size > hr_limit(HR_LIMIT_RECORD_BYTES)) {
        return hr_fail_limit(HR_BAD_SAMPLE, HR_LIMIT_RECORD_BYTES,
                             "the record has %" PRId64 " bytes", size);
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

hr_status hr_file_open_container(int folder, const char *name, hr_file *file) {
    /* Without O_NONBLOCK, opening a pipe would wait for a writer. */
    file->descriptor = open_quietly(folder, name, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (file->descriptor < 0) {
        hr_status status = hr_is_outage(errno) ? HR_IO_ERROR : HR_BAD_SAMPLE;
        return hr_fail(status, "cannot open the file: %m");
    }
    hr_status status = measure(file);
    if (status != HR_OK) {
        hr_file_close(file);
    }
    return status;
}

hr_status hr_file_open(int folder, const char *name, hr_file *file) {
    HR_TRY(hr_file_open_container(folder, name, file));
    hr_status status = hr_file_check_size(file->size);
    if (status != HR_OK) {
        hr_file_close(file);
    }
    return status;
}

hr_status hr_file_check_range(int64_t file_size, int64_t offset, int64_t size) {
    if (offset < 0 || size < 0 || size > file_size - offset) {
        return hr_fail(HR_BAD_SAMPLE,
                       "the file is cut short: it has %" PRId64 " bytes, but %" PRId64
                       " are needed from byte %" PRId64,
                       file_size, size, offset);
    }
    return HR_OK;
}

hr_status hr_file_read_range(const hr_file *file, int64_t offset, int64_t size, void *data) {
    HR_TRY(hr_file_check_range(file->size, offset, size));
    int64_t done = 0;
    while (done < size) {
        ssize_t count = TEMP_FAILURE_RETRY(
            pread(file->descriptor, (char *)data + done, size - done, offset + done));
        if (count < 0) {
            return hr_fail(HR_IO_ERROR, "cannot read the file: %m");
        }
        if (count == 0) {
            return hr_fail(HR_BAD_SAMPLE,
                           "the file shrank while it was read: it ends after %" PRId64
                           " of %" PRId64 " bytes",
                           (int64_t)lseek(file->descriptor, 0, SEEK_END), file->size);
        }
        done += count;
    }
    return HR_OK;
}

hr_status hr_file_read(const hr_file *file, void *data) {
    return hr_file_read_range(file, 0, file->size, data);
}

bool hr_file_is_uncached(const hr_file *file, int64_t offset) {
    char byte = 0;
    const struct iovec buffer = {&byte, 1};
    return preadv2(file->descriptor, &buffer, 1, offset, RWF_NOWAIT) < 0 && errno == EAGAIN;
}

void hr_file_prefetch(const hr_file *file, int64_t offset, int64_t size) {
    posix_fadvise(file->descriptor, offset, HR_MIN(size, MAX_PREFETCH_BYTES), POSIX_FADV_WILLNEED);
}

void hr_file_close(const hr_file *file) {
    close(file->descriptor);
}
