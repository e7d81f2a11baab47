#include "headrace/shards.h"

#include <inttypes.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "base/random.h"
#include "io/braces.h"
#include "io/containers/format.h"

hr_status hr_shards_expand(const char *pattern, void (*visit)(void *context, const char *path),
                           void *context) {
    hr_array paths = {0};
    hr_status status = hr_braces_expand(pattern, &paths);
    for (int64_t i = 0; status == HR_OK && i < paths.count; i++) {
        visit(context, ((char **)paths.items)[i]);
    }
    hr_braces_free(&paths);
    return status;
}

static hr_status fail_to_write(const char *index_path) {
    return hr_fail(HR_IO_ERROR, "cannot write %s: %m", index_path);
}

static hr_status write_through(const char *draft, const char *index_path, const hr_format *format,
                               hr_scanner *shard, int64_t *samples) {
    FILE *index = fopen(draft, "wxe");
    if (!index) {
        return fail_to_write(index_path);
    }
    hr_status status = format->write_index(shard, index, samples);
    if (status == HR_OK && (fflush(index) != 0 || ferror(index) || fsync(fileno(index)) != 0 ||
                            rename(draft, index_path) != 0)) {
        status = fail_to_write(index_path);
    }
    fclose(index);
    if (status != HR_OK) {
        unlink(draft);
    }
    return status;
}

static hr_status write_index(hr_scanner *shard, const char *index_path, int64_t *samples) {
    const hr_format *format = NULL;
    HR_TRY(hr_format_detect(shard, &format));
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    char *draft = NULL;
    if (asprintf(&draft, "%s.%016" PRIx64, index_path, hr_mix(getpid(), now.tv_nsec)) < 0) {
        return hr_fail_no_memory();
    }
    hr_status status = write_through(draft, index_path, format, shard, samples);
    free(draft);
    return status;
}

hr_status hr_shard_write_index(const char *path, const char *index_path, int64_t *samples) {
    *samples = 0;
    hr_storage *storage = NULL;
    HR_TRY(hr_storage_open(NULL, &(hr_storage_options){0}, &storage));
    hr_scanner shard;
    hr_status status = hr_scanner_open(&shard, storage, path, HR_SCAN_HEADERS);
    if (status == HR_OK) {
        status = write_index(&shard, index_path, samples);
    }
    hr_scanner_close(&shard);
    hr_storage_close(storage);
    return status == HR_OK ? HR_OK : hr_annotate(status, "%s", path);
}
