#include "io/remote/cache.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "io/file.h"
#include "io/remote/quota.h"

/* Each version of the format has a folder of its own, so releases can share a cache_dir. */
#define FOLDER_NAME "headrace-cache-1"
#define NAME_SIZE 64

struct hr_cache {
    hr_quota quota;
};

/* Before the data. Files are not synchronised, so a crash of the system can leave anything. */
typedef struct header {
    uint64_t checksum; /* of the key, the version and the data */
    hr_object_version version;
} header;

typedef struct file_name {
    char text[NAME_SIZE];
} file_name;

static hr_status make_folders(char *path) {
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, ACCESSPERMS);
        *slash = '/';
    }
    if ((mkdir(path, S_IRWXU) != 0 && errno != EEXIST) || access(path, R_OK | W_OK | X_OK) != 0) {
        return hr_fail(HR_INVALID, "cache_dir: cannot write to \"%s\": %m", path);
    }
    return HR_OK;
}

hr_status hr_cache_open(const char *path, int64_t limit, hr_cache **cache) {
    char own_path[PATH_MAX];
    if (snprintf(own_path, sizeof own_path, "%s/" FOLDER_NAME, path) >= PATH_MAX) {
        return hr_fail(HR_INVALID, "cache_dir is too long");
    }
    hr_quota quota = {.limit = limit, .lock = PTHREAD_MUTEX_INITIALIZER};
    clock_gettime(CLOCK_REALTIME, &quota.start);
    HR_TRY(make_folders(own_path));
    HR_TRY(hr_folder_open(own_path, &quota.folder));
    *cache = malloc(sizeof **cache);
    if (!*cache) {
        close(quota.folder);
        return hr_fail_no_memory();
    }
    (*cache)->quota = quota;
    return HR_OK;
}

void hr_cache_close(hr_cache *cache) {
    if (cache) {
        close(cache->quota.folder);
        free(cache);
    }
}

hr_cache_key hr_cache_key_of(const char *server, hr_extent extent) {
    const uint64_t rest[] = {XXH3_64bits(server, strlen(server)), extent.offset, extent.size};
    XXH128_hash_t hash = XXH128(extent.path, strlen(extent.path), XXH3_64bits(rest, sizeof rest));
    return (hr_cache_key){hash.high64, hash.low64};
}

static int bin_of(hr_cache_key key) {
    return (int)(key.high % HR_CACHE_BINS);
}

static file_name name_of(hr_cache_key key) {
    file_name name;
    snprintf(name.text, NAME_SIZE, HR_BIN_FORMAT "/%016" PRIx64 "%016" PRIx64, bin_of(key),
             key.high, key.low);
    return name;
}

static uint64_t checksum(hr_cache_key key, const hr_object_version *version, const void *data,
                         int64_t size) {
    return XXH3_64bits_withSeed(data, size,
                                XXH3_64bits_withSeed(version, sizeof *version, key.low));
}

static bool read_entry(const hr_cache *cache, const hr_file *file, header *head, hr_cached *entry) {
    struct stat info;
    if (fstat(file->descriptor, &info) != 0 ||
        hr_file_read_range(file, 0, sizeof *head, head) != HR_OK) {
        return false;
    }
    head->version.tag[HR_TAG_SIZE - 1] = '\0';
    *entry = (hr_cached){
        .version = head->version,
        .is_recent = hr_quota_is_recent(&cache->quota, &info),
        .size = file->size - (int64_t)sizeof *head,
    };
    return entry->size > 0 && entry->size <= HR_MAX_BODY_BYTES &&
           !strpbrk(head->version.tag, "\r\n");
}

bool hr_cache_peek(const hr_cache *cache, hr_cache_key key, hr_cached *entry) {
    hr_file file;
    if (hr_file_open(cache->quota.folder, name_of(key).text, &file) != HR_OK) {
        return false;
    }
    header head;
    bool is_found = read_entry(cache, &file, &head, entry);
    hr_file_prefetch(&file, 0, file.size);
    hr_file_close(&file);
    return is_found;
}

bool hr_cache_load(const hr_cache *cache, hr_cache_key key, hr_cached *entry) {
    hr_file file;
    if (hr_file_open(cache->quota.folder, name_of(key).text, &file) != HR_OK) {
        return false;
    }
    header head;
    char *data = read_entry(cache, &file, &head, entry) ? malloc(entry->size) : NULL;
    bool is_sound = data && hr_file_read_range(&file, sizeof head, entry->size, data) == HR_OK &&
                    checksum(key, &head.version, data, entry->size) == head.checksum;
    hr_file_close(&file);
    if (!is_sound) {
        free(data);
    }
    entry->data = is_sound ? data : NULL;
    return is_sound;
}

/* The file system's own clock is coarser than the one that the run's start was read from. */
static void mark(const hr_cache *cache, const char *name) {
    struct timespec times[2] = {{.tv_nsec = UTIME_OMIT}};
    clock_gettime(CLOCK_REALTIME, &times[1]);
    utimensat(cache->quota.folder, name, times, 0);
}

void hr_cache_confirm(const hr_cache *cache, hr_cache_key key) {
    mark(cache, name_of(key).text);
}

void hr_cache_store(hr_cache *cache, hr_cache_key key, const hr_object_version *version,
                    const void *data, int64_t size) {
    uint64_t unique = 0;
    if (getrandom(&unique, sizeof unique, GRND_NONBLOCK) != sizeof unique) {
        return;
    }
    header head = {checksum(key, version, data, size), *version};
    const struct iovec parts[] = {{&head, sizeof head}, {(void *)data, size}};
    int64_t total = (int64_t)sizeof head + size;
    file_name draft = name_of((hr_cache_key){key.high, unique});
    int folder = cache->quota.folder;
    int file = hr_quota_create(&cache->quota, bin_of(key), draft.text, total);
    if (file < 0) {
        return;
    }
    bool is_written = writev(file, parts, HR_COUNT(parts)) == total;
    is_written &= close(file) == 0;
    mark(cache, draft.text);
    if (!is_written || renameat(folder, draft.text, folder, name_of(key).text) != 0) {
        unlinkat(folder, draft.text, 0);
    }
}
