#include "io/remote/quota.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

enum {
    DISK_BLOCK_BYTES = 4096,
    LOCK_TRIES = 200,
    LOCK_PAUSE_US = 500,
    BIN_NAME_SIZE = 16,
};

typedef struct ledger {
    int64_t bytes[HR_CACHE_BINS];
} ledger;

bool hr_quota_is_recent(const hr_quota *quota, const struct stat *file) {
    struct timespec time = file->st_mtim;
    return time.tv_sec != quota->start.tv_sec ? time.tv_sec > quota->start.tv_sec
                                              : time.tv_nsec >= quota->start.tv_nsec;
}

static int64_t on_disk(int64_t size) {
    return HR_ROUND_UP(size, DISK_BLOCK_BYTES);
}

/* Gives the bytes that remain in the bin. */
static int64_t sweep(const hr_quota *quota, int bin, bool removes_old) {
    char name[BIN_NAME_SIZE];
    snprintf(name, sizeof name, HR_BIN_FORMAT, bin);
    int folder = openat(quota->folder, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder < 0) {
        return errno == ENOENT ? 0 : quota->limit;
    }
    DIR *stream = fdopendir(folder);
    if (!stream) {
        close(folder);
        return quota->limit;
    }
    int64_t bytes = 0;
    for (const struct dirent *entry = readdir(stream); entry; entry = readdir(stream)) {
        struct stat file;
        if (fstatat(folder, entry->d_name, &file, AT_SYMLINK_NOFOLLOW) != 0 ||
            !S_ISREG(file.st_mode)) {
            continue;
        }
        bool goes = removes_old && !hr_quota_is_recent(quota, &file);
        if (!goes || unlinkat(folder, entry->d_name, 0) != 0) {
            bytes += on_disk(file.st_size);
        }
    }
    closedir(stream);
    return bytes;
}

static ledger read_ledger(const hr_quota *quota, int file) {
    ledger sizes;
    bool is_whole = pread(file, &sizes, sizeof sizes, 0) == sizeof sizes;
    for (int bin = 0; bin < HR_CACHE_BINS; bin++) {
        if (!is_whole || sizes.bytes[bin] < 0 || sizes.bytes[bin] > INT64_MAX / HR_CACHE_BINS) {
            sizes.bytes[bin] = sweep(quota, bin, false);
        }
    }
    return sizes;
}

static bool fits(const hr_quota *quota, const ledger *sizes, int64_t size) {
    int64_t total = 0;
    for (int bin = 0; bin < HR_CACHE_BINS; bin++) {
        total += sizes->bytes[bin];
    }
    return total <= quota->limit - size;
}

static bool reserve(hr_quota *quota, int ledger_file, int bin, int64_t size) {
    ledger sizes = read_ledger(quota, ledger_file);
    while (!fits(quota, &sizes, size) && quota->swept_bins < HR_CACHE_BINS) {
        sizes.bytes[quota->swept_bins] = sweep(quota, quota->swept_bins, true);
        quota->swept_bins++;
    }
    bool has_room = fits(quota, &sizes, size);
    sizes.bytes[bin] += has_room ? size : 0;
    return pwrite(ledger_file, &sizes, sizeof sizes, 0) == sizeof sizes && has_room;
}

/* The file has its full size at once, so that a sweep counts it. */
static int create(const hr_quota *quota, int bin, const char *path, int64_t size) {
    char name[BIN_NAME_SIZE];
    snprintf(name, sizeof name, HR_BIN_FORMAT, bin);
    mkdirat(quota->folder, name, S_IRWXU);
    int file =
        openat(quota->folder, path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file >= 0 && ftruncate(file, size) != 0) {
        close(file);
        unlinkat(quota->folder, path, 0);
        return -1;
    }
    return file;
}

/* A process that is stopped while it has the lock must not stop the others. */
static bool lock_soon(int file) {
    for (int tries = 0; tries < LOCK_TRIES; tries++) {
        if (flock(file, LOCK_EX | LOCK_NB) == 0) {
            return true;
        }
        if (errno != EWOULDBLOCK) {
            return false;
        }
        usleep(LOCK_PAUSE_US);
    }
    return false;
}

int hr_quota_create(hr_quota *quota, int bin, const char *path, int64_t size) {
    if (on_disk(size) > quota->limit) {
        return -1;
    }
    int ledger_file =
        openat(quota->folder, "ledger", O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (ledger_file < 0) {
        return -1;
    }
    int file = -1;
    pthread_mutex_lock(&quota->lock);
    if (lock_soon(ledger_file) && reserve(quota, ledger_file, bin, on_disk(size))) {
        file = create(quota, bin, path, size);
    }
    flock(ledger_file, LOCK_UN); /* closing would not, if a child has inherited it */
    pthread_mutex_unlock(&quota->lock);
    close(ledger_file);
    return file;
}
