#include "io/replace.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/random.h"

static hr_status fail_to_write(const char *path) {
    return hr_fail(HR_IO_ERROR, "cannot write %s: %m", path);
}

static hr_status write_through(const char *draft, const char *path, hr_file_writer *write,
                               void *context) {
    FILE *file = fopen(draft, "wbxe");
    if (!file) {
        return fail_to_write(path);
    }
    hr_status status = write(context, file);
    if (ferror(file) || (status == HR_OK && (fflush(file) != 0 || fsync(fileno(file)) != 0))) {
        status = fail_to_write(path);
    }
    if (fclose(file) != 0 && status == HR_OK) {
        status = fail_to_write(path);
    }
    if (status == HR_OK && rename(draft, path) != 0) {
        status = fail_to_write(path);
    }
    if (status != HR_OK) {
        unlink(draft);
    }
    return status;
}

hr_status hr_file_replace(const char *path, hr_file_writer *write, void *context) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    uint64_t unique = hr_mix(hr_mix(getpid(), (uintptr_t)&now), now.tv_nsec);
    const char *slash = strrchr(path, '/');
    int folder_length = slash ? (int)(slash + 1 - path) : 0;
    char *draft = NULL;
    if (asprintf(&draft, "%.*s.%016" PRIx64 ".tmp", folder_length, path, unique) < 0) {
        return hr_fail_no_memory();
    }
    hr_status status = write_through(draft, path, write, context);
    free(draft);
    return status;
}
