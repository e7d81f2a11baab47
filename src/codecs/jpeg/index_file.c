#include "codecs/jpeg/index_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/vector.h"
#include "io/replace.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "structs are stored as they are");

#define MAGIC "HRINDEX"
#define VERSION 1

/* Every version begins so, to tell a newer file from a damaged one. */
typedef struct file_header {
    char magic[sizeof MAGIC];
    uint64_t version;
    uint64_t record_count;
    uint64_t checksum;
} file_header;

/* Damage is HR_BAD_SAMPLE here, and a file that must be left alone is HR_INVALID. */
typedef struct reader {
    FILE *file;
    uint64_t records_left;
    hr_jpeg_record *record; /* the latest */
} reader;

static hr_status fail_io(const char *action) {
    return hr_fail(HR_IO_ERROR, "cannot %s: %m", action);
}

static hr_status fail_damaged(void) {
    return hr_fail(HR_BAD_SAMPLE, "the file is damaged, or is no index");
}

static file_header make_header(uint64_t version, uint64_t record_count) {
    file_header header = {MAGIC, version, record_count, 0};
    header.checksum = hr_digest(&header, offsetof(file_header, checksum), 0);
    return header;
}

static hr_status read_bytes(reader *self, void *bytes, size_t size) {
    if (fread(bytes, 1, size, self->file) == size) {
        return HR_OK;
    }
    return ferror(self->file) ? fail_io("read it") : fail_damaged();
}

static hr_status open_reader(const char *path, reader *self) {
    struct stat status;
    if (stat(path, &status) != 0) {
        return errno == ENOENT ? HR_OK : fail_io("open it");
    }
    if (!S_ISREG(status.st_mode)) {
        return hr_fail(HR_INVALID, "it is not a regular file");
    }
    self->file = fopen(path, "rbe");
    if (!self->file) {
        return fail_io("open it");
    }
    file_header header;
    HR_TRY(read_bytes(self, &header, sizeof header));
    file_header expected = make_header(header.version, header.record_count);
    if (memcmp(&header, &expected, sizeof header) != 0) {
        return fail_damaged();
    }
    if (header.version != VERSION) {
        return hr_fail(HR_INVALID,
                       "it has format version %" PRIu64
                       ", from a later Headrace: this one reads up to version %d",
                       header.version, VERSION);
    }
    self->records_left = header.record_count;
    return HR_OK;
}

static void close_reader(reader *self) {
    if (self->file) {
        fclose(self->file);
    }
    free(self->record);
}

static hr_status read_record(reader *self) {
    hr_jpeg_identity identity;
    HR_TRY(read_bytes(self, &identity, sizeof identity));
    if (identity.size > HR_JPEG_MAX_FILE_BYTES || !hr_jpeg_index_admits(&identity)) {
        return fail_damaged();
    }
    hr_jpeg_record *record = realloc(self->record, hr_jpeg_record_bytes(&identity));
    if (!record) {
        return hr_fail_no_memory();
    }
    self->record = record;
    self->records_left--;
    record->identity = identity;
    uint64_t checksum;
    HR_TRY(read_bytes(self, record->entries, identity.entry_count * sizeof *record->entries));
    HR_TRY(read_bytes(self, &checksum, sizeof checksum));
    return checksum == hr_digest(record, hr_jpeg_record_bytes(&identity), 0) ? HR_OK
                                                                             : fail_damaged();
}

static hr_status load(hr_jpeg_index *index, const char *path, reader *stored) {
    HR_TRY(open_reader(path, stored));
    for (bool has_room = true; has_room && stored->records_left > 0;) {
        HR_TRY(read_record(stored));
        has_room = hr_jpeg_index_restore(index, stored->record);
    }
    return HR_OK;
}

hr_status hr_jpeg_index_load(hr_jpeg_index *index, const char *path) {
    reader stored = {0};
    hr_status status = load(index, path, &stored);
    close_reader(&stored);
    return status;
}

typedef struct writer {
    const char *path;
    const hr_jpeg_record **own; /* by key */
    size_t own_count;
    FILE *file;
    uint64_t record_count;
} writer;

static int compare_keys(const void *left, const void *right) {
    uint64_t first = (*(const hr_jpeg_record *const *)left)->identity.key;
    uint64_t second = (*(const hr_jpeg_record *const *)right)->identity.key;
    return HR_COMPARE(first, second);
}

static hr_status write_bytes(writer *self, const void *bytes, size_t size) {
    return fwrite(bytes, 1, size, self->file) == size ? HR_OK : fail_io("write it");
}

static hr_status write_record(writer *self, const hr_jpeg_record *record) {
    uint64_t checksum = hr_digest(record, hr_jpeg_record_bytes(&record->identity), 0);
    self->record_count++;
    HR_TRY(write_bytes(self, record, hr_jpeg_record_bytes(&record->identity)));
    return write_bytes(self, &checksum, sizeof checksum);
}

static hr_status write_header(writer *self) {
    file_header header = make_header(VERSION, self->record_count);
    if (fseek(self->file, 0, SEEK_SET) != 0) {
        return fail_io("write it");
    }
    return write_bytes(self, &header, sizeof header);
}

static hr_status copy_others(writer *self, reader *stored) {
    HR_TRY(open_reader(self->path, stored));
    while (stored->records_left > 0) {
        HR_TRY(read_record(stored));
        if (!bsearch(&stored->record, self->own, self->own_count, sizeof(hr_jpeg_record *),
                     compare_keys)) {
            HR_TRY(write_record(self, stored->record));
        }
    }
    return HR_OK;
}

static hr_status write_merged(void *context, FILE *file) {
    writer *self = context;
    self->file = file;
    HR_TRY(write_header(self));
    reader stored = {0};
    hr_status status = copy_others(self, &stored);
    close_reader(&stored);
    if (status != HR_OK && status != HR_BAD_SAMPLE) {
        return status;
    }
    for (size_t i = 0; i < self->own_count; i++) {
        HR_TRY(write_record(self, self->own[i]));
    }
    return write_header(self);
}

/* Savers take turns, so that each merges what the one before it wrote. On a file system without
 * locks the file stays sound, but may lack the records of a saver that ran at the same time. */
static hr_status replace_in_turn(writer *self) {
    char lock_path[PATH_MAX + sizeof ".lock"];
    snprintf(lock_path, sizeof lock_path, "%s.lock", self->path);
    int lock = open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, DEFFILEMODE);
    if (lock < 0) {
        return fail_io("create a file beside it");
    }
    TEMP_FAILURE_RETRY(flock(lock, LOCK_EX));
    hr_status status = hr_file_replace(self->path, write_merged, self);
    /* Closing would not unlock it if the process has forked meanwhile. */
    flock(lock, LOCK_UN);
    close(lock);
    return status;
}

hr_status hr_jpeg_index_save(hr_jpeg_index *index, const char *path) {
    writer self = {.path = path};
    HR_TRY(hr_jpeg_index_list(index, &self.own, &self.own_count));
    qsort(self.own, self.own_count, sizeof(hr_jpeg_record *), compare_keys);
    hr_status status = replace_in_turn(&self);
    free(self.own);
    return status;
}
