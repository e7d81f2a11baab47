#include "ops/readers/caffe/database.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "io/file.h"

const hr_arg_info hr_database_rows[] = {
    {HR_FIELD(hr_database_args, path, HR_ARG_STRINGS), .flags = HR_ARG_REQUIRED | HR_ARG_UNRECORDED,
     .help = "The folder of each LMDB database, or its data file. They are read as one."},
    {HR_FIELD(hr_database_args, image_available, HR_ARG_BOOL), HR_DEFAULT(true),
     .help = "Whether the records have an image, which is then the first output."},
    {0},
};

static const hr_lmdb_record *record_at(const hr_databases *databases, int64_t index) {
    return (const hr_lmdb_record *)databases->index.records.items + index;
}

static const char *key_of(const hr_databases *databases, const hr_lmdb_record *record) {
    return (const char *)databases->index.keys.items + record->key;
}

static hr_extent locate(const void *state, int64_t index) {
    const hr_databases *databases = state;
    const hr_lmdb_record *record = record_at(databases, index);
    return (hr_extent){databases->files.entries[record->file].name, record->offset, record->size};
}

static uint64_t fingerprint(const hr_databases *databases) {
    uint64_t sum = 0;
    for (int64_t i = 0; i < databases->index.records.count; i++) {
        const hr_lmdb_record *record = record_at(databases, i);
        sum = hr_fingerprint_text(sum + (uint64_t)record->size, key_of(databases, record));
    }
    return sum;
}

static hr_status add_data_file(hr_file_set *files, const char *path) {
    if (hr_path_is_remote(path)) {
        return hr_fail(HR_INVALID, "an LMDB database must be a local file: copy it here first");
    }
    struct stat info;
    HR_TRY(hr_path_examine(AT_FDCWD, path, 0, &info));
    return S_ISDIR(info.st_mode) ? hr_file_set_add(files, path, "data.mdb", 0)
                                 : hr_file_set_add(files, "", path, 0);
}

hr_status hr_databases_setup(const hr_setup *setup) {
    const hr_database_args *args = setup->args;
    hr_databases *databases = setup->state;
    if (args->path.count == 0) {
        return hr_fail(HR_INVALID, "path is empty");
    }
    HR_TRY(hr_reader_open(&databases->reader, &args->reader, NULL));
    for (int64_t i = 0; i < args->path.count; i++) {
        HR_TRY(add_data_file(&databases->files, args->path.values[i]));
    }
    HR_TRY(hr_lmdb_scan(&databases->files, &databases->index));
    int64_t count = databases->index.records.count;
    if (count == 0) {
        return hr_fail(HR_INVALID, "the LMDB database \"%s\" has no records", args->path.values[0]);
    }
    hr_dataset dataset = {.count = count, .fingerprint = fingerprint(databases), .locate = locate};
    return hr_reader_start(&databases->reader, &args->reader, dataset, setup);
}

void hr_databases_teardown(void *state) {
    hr_databases *databases = state;
    hr_reader_close(&databases->reader);
    hr_file_set_free(&databases->files);
    hr_lmdb_index_free(&databases->index);
}

hr_status hr_databases_run(hr_sample *sample, hr_status (*parse)(hr_sample *, hr_proto record)) {
    const hr_database_args *args = sample->args;
    const hr_databases *databases = sample->state;
    int64_t index = hr_reader_pick(&databases->reader, sample);
    const hr_lmdb_record *record = record_at(databases, index);
    HR_TRY(hr_reader_format_name(sample, NULL, "%s at key %s", args->path.values[record->file],
                                 key_of(databases, record)));
    HR_TRY(hr_file_check_record(record->size));
    void *bytes = hr_arena_allocate(sample->scratch, record->size);
    if (!bytes) {
        return HR_NO_MEMORY;
    }
    HR_TRY(hr_storage_read(databases->reader.storage, locate(databases, index), bytes));
    hr_status status = parse(sample, hr_proto_over(bytes, record->size));
    return status == HR_INVALID ? HR_BAD_SAMPLE : status;
}

hr_status hr_databases_put_image(hr_sample *sample, hr_proto bytes, const int64_t *shape) {
    hr_tensor *image = sample->outputs[0];
    size_t size = hr_proto_size(bytes);
    image->spec = hr_spec_of(HR_UINT8, shape ? 3 : 1, "");
    image->shape[0] = (int64_t)size;
    if (shape) {
        memcpy(image->shape, shape, 3 * sizeof *shape);
        if (hr_tensor_check_shape(image) != HR_OK || hr_tensor_bytes(image) != size) {
            return hr_fail(HR_BAD_SAMPLE, "the record's image has %zu bytes, but the shape %s",
                           size, hr_format_shape(shape, 3).text);
        }
    }
    HR_TRY(hr_sample_allocate(sample, 0));
    memcpy(image->data, bytes.at, size);
    return HR_OK;
}
