#include "io/lmdb.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <lmdb.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "io/file.h"

#define MAX_KEY_BYTES 512 /* one more than LMDB's own limit */
#define SMALLEST_RECORD_BYTES 8

/* What the child leaves in memory that both share. Its records go into a file, each followed by
 * its key, whose size stands in for its place. */
typedef struct outcome {
    int64_t file; /* being scanned */
    bool has_finished;
    hr_status status;
    char message[HR_MESSAGE_SIZE];
} outcome;

typedef struct scan {
    FILE *records;
    int64_t file, file_size;
    uintptr_t map; /* where the file's first byte is */
} scan;

static hr_status check(int code) {
    if (code == MDB_SUCCESS) {
        return HR_OK;
    }
    if (code == ENOMEM) {
        return hr_fail_no_memory();
    }
    if (code == EIO || code == EMFILE || code == ENFILE || code == ESTALE) {
        return hr_fail(HR_IO_ERROR, "%s", mdb_strerror(code));
    }
    return hr_fail(HR_INVALID, "it is damaged, cut short or no database: %s", mdb_strerror(code));
}

/* The library does not tell where it has mapped the file, but the system does. */
static hr_status find_map(const void *inside, uintptr_t *map) {
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps) {
        return hr_fail(HR_IO_ERROR, "cannot open /proc/self/maps: %m");
    }
    char *line = NULL;
    size_t room = 0;
    while (!*map && getline(&line, &room, maps) > 0) {
        char *dash = NULL;
        uintptr_t begin = strtoull(line, &dash, 16);
        uintptr_t end = strtoull(dash + 1, NULL, 16);
        *map = begin <= (uintptr_t)inside && (uintptr_t)inside < end ? begin : 0;
    }
    int failure = feof(maps) ? MDB_CORRUPTED : errno;
    free(line);
    fclose(maps);
    return *map ? HR_OK : check(failure);
}

/* Gives the size, with the zero at the end. */
static int64_t spell_key(MDB_val key, char *text) {
    const uint8_t *bytes = key.mv_data;
    char *end = text;
    for (size_t i = 0; i < HR_MIN(key.mv_size, MAX_KEY_BYTES); i++) {
        if (bytes[i] >= ' ' && bytes[i] <= '~') {
            *end++ = (char)bytes[i];
        } else {
            end += snprintf(end, sizeof "\\xNN", "\\x%02x", bytes[i]);
        }
    }
    *end = '\0';
    return end - text + 1;
}

static hr_status write_record(scan *state, MDB_val key, MDB_val value) {
    if (!state->map) {
        HR_TRY(find_map(key.mv_data, &state->map));
    }
    char text[MAX_KEY_BYTES * sizeof "\\xNN"];
    hr_lmdb_record record = {
        .offset = (int64_t)((uintptr_t)value.mv_data - state->map),
        .size = (int64_t)value.mv_size,
        .key = spell_key(key, text),
        .file = state->file,
    };
    if (record.offset < 0 || record.size > state->file_size - record.offset) {
        return hr_fail(HR_INVALID, "it is cut short or damaged: it ends before the value of key %s",
                       text);
    }
    fwrite(&record, sizeof record, 1, state->records);
    fwrite(text, 1, record.key, state->records);
    return HR_OK;
}

static hr_status write_records(scan *state, MDB_cursor *cursor, size_t count) {
    MDB_val key;
    MDB_val value;
    if (count > (size_t)state->file_size / SMALLEST_RECORD_BYTES) {
        return check(MDB_CORRUPTED);
    }
    for (size_t i = 0; i < count; i++) {
        int code = mdb_cursor_get(cursor, &key, &value, MDB_NEXT);
        HR_TRY(check(code == MDB_NOTFOUND ? MDB_CORRUPTED : code));
        HR_TRY(write_record(state, key, value));
    }
    bool has_ended = mdb_cursor_get(cursor, &key, &value, MDB_NEXT) == MDB_NOTFOUND;
    return has_ended ? HR_OK : check(MDB_CORRUPTED);
}

/* After a failure the process ends, and so frees what is open. */
static hr_status scan_file(scan *state, const char *path) {
    hr_file file;
    HR_TRY(hr_file_open_container(AT_FDCWD, path, &file));
    state->file_size = file.size;
    hr_file_close(&file);

    MDB_env *environment = NULL;
    MDB_txn *transaction = NULL;
    MDB_cursor *cursor = NULL;
    MDB_dbi database = 0;
    MDB_stat statistics;
    HR_TRY(check(mdb_env_create(&environment)));
    /* Writers often reserve a terabyte. */
    HR_TRY(check(mdb_env_set_mapsize(environment, HR_MAX(state->file_size, 1))));
    HR_TRY(check(mdb_env_open(environment, path, MDB_RDONLY | MDB_NOSUBDIR | MDB_NOLOCK, 0)));
    HR_TRY(check(mdb_txn_begin(environment, NULL, MDB_RDONLY, &transaction)));
    HR_TRY(check(mdb_dbi_open(transaction, NULL, 0, &database)));
    HR_TRY(check(mdb_stat(transaction, database, &statistics)));
    HR_TRY(check(mdb_cursor_open(transaction, database, &cursor)));
    HR_TRY(write_records(state, cursor, statistics.ms_entries));
    mdb_cursor_close(cursor);
    mdb_txn_abort(transaction);
    mdb_env_close(environment);
    return HR_OK;
}

/* The program's own handlers would report a crash as theirs. */
static void prepare_to_die_quietly(void) {
    static const int faults[] = {SIGBUS, SIGSEGV, SIGABRT, SIGFPE, SIGILL};
    for (int i = 0; i < HR_COUNT(faults); i++) {
        signal(faults[i], SIG_DFL);
    }
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
}

static _Noreturn void run_child(const hr_file_set *files, FILE *records, outcome *result) {
    prepare_to_die_quietly();
    for (int64_t i = 0; i < files->count && result->status == HR_OK; i++) {
        result->file = i;
        result->status = scan_file(&(scan){.records = records, .file = i}, files->entries[i].name);
    }
    if (result->status == HR_OK && (fflush(records) != 0 || ferror(records))) {
        result->status = hr_fail_no_memory();
    }
    snprintf(result->message, sizeof result->message, "%s", hr_last_error());
    result->has_finished = true;
    _exit(0);
}

static hr_status scan_in_child(const hr_file_set *files, FILE *records, outcome *result) {
    pid_t child = fork();
    if (child < 0) {
        return hr_fail(HR_IO_ERROR, "cannot start the process that lists LMDB's records: %m");
    }
    if (child == 0) {
        run_child(files, records, result);
    }
    int ending = 0;
    while (waitpid(child, &ending, 0) < 0 && errno == EINTR) {
    }
    if (result->has_finished && result->status == HR_OK) {
        return HR_OK;
    }
    if (WIFSIGNALED(ending) && WTERMSIG(ending) == SIGKILL) {
        return hr_fail(HR_IO_ERROR, "the process that lists LMDB's records was killed");
    }
    bool is_file_at_fault = !result->has_finished || result->status == HR_BAD_SAMPLE;
    return hr_fail(is_file_at_fault ? HR_INVALID : result->status, "the LMDB database \"%s\": %s",
                   files->entries[result->file].name,
                   result->has_finished ? result->message
                                        : "it is cut short or damaged: its pages cannot be read");
}

static hr_status fail_to_read_records(void) {
    return hr_fail(HR_IO_ERROR, "cannot read the list of LMDB's records: %m");
}

static hr_status read_records(FILE *records, hr_lmdb_index *index) {
    hr_lmdb_record record;
    char key[MAX_KEY_BYTES * sizeof "\\xNN"];
    if (fseek(records, 0, SEEK_SET) != 0) {
        return fail_to_read_records();
    }
    while (fread(&record, sizeof record, 1, records) == 1 && fread(key, record.key, 1, records)) {
        int64_t key_size = record.key;
        record.key = index->keys.count;
        HR_TRY(hr_vector_append(&index->keys, key, key_size, 1));
        HR_TRY(hr_vector_append(&index->records, &record, 1, sizeof record));
    }
    return ferror(records) ? fail_to_read_records() : HR_OK;
}

hr_status hr_lmdb_scan(const hr_file_set *files, hr_lmdb_index *index) {
    int descriptor = memfd_create("lmdb-records", MFD_CLOEXEC);
    if (descriptor < 0) {
        return hr_fail(HR_IO_ERROR, "cannot make a list of LMDB's records: %m");
    }
    FILE *records = fdopen(descriptor, "w+");
    if (!records) {
        close(descriptor);
        return hr_fail_no_memory();
    }
    outcome *result =
        mmap(NULL, sizeof *result, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (result == MAP_FAILED) {
        fclose(records);
        return hr_fail_no_memory();
    }
    hr_status status = scan_in_child(files, records, result);
    status = status == HR_OK ? read_records(records, index) : status;
    munmap(result, sizeof *result);
    fclose(records);
    return status;
}

void hr_lmdb_index_free(hr_lmdb_index *index) {
    free(index->records.items);
    free(index->keys.items);
}
