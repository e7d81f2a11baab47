/* An input is a byte that chooses a parser, and a .npy file, a list or a JPEG index. */
#include "codecs/jpeg/index_file.h"
#include "codecs/npy.h"
#include "io/list_file.h"
#include "scratch.h"
#include "target.h"

#define NAME "file"
#define INDEX_HEADER_BYTES 24 /* before its checksum */
#define INDEX_LIMIT (1 << 20)

static bool try_npy(uint8_t *bytes, size_t size) {
    uint8_t *start = copy_of(bytes, HR_MIN(size, HR_NPY_MAX_HEADER_BYTES));
    hr_npy_header header;
    bool is_sound = hr_npy_parse((const char *)start, (int64_t)size, &header) == HR_OK;
    free(start);
    if (is_sound) {
        double needed = (double)hr_dtype_size(header.dtype);
        for (int axis = 0; axis < header.ndim; axis++) {
            CHECK(header.shape[axis] >= 0);
            needed *= (double)header.shape[axis];
        }
        CHECK(header.size > 0 && (double)header.size + needed <= (double)size);
    }
    return is_sound;
}

/* A list names no more files than it has bytes, and no name has more than one line. */
static bool finish_list(hr_status status, hr_file_set *files, size_t size) {
    CHECK(status == HR_OK || status == HR_INVALID);
    CHECK(files->count <= (int64_t)size);
    for (int64_t i = 0; i < files->count; i++) {
        CHECK(!strpbrk(files->entries[i].name, "\r\n"));
    }
    hr_file_set_free(files);
    return status == HR_OK;
}

static bool try_labelled_list(uint8_t *bytes, size_t size) {
    CHECK(write_scratch_file(NAME, (hr_bytes){bytes, size}));
    hr_file_set files = {0};
    return finish_list(hr_list_file_read(NAME, NULL, &files, NULL), &files, size);
}

static bool try_ranged_list(uint8_t *bytes, size_t size) {
    CHECK(write_scratch_file(NAME, (hr_bytes){bytes, size}));
    hr_file_set files = {0};
    hr_vector ranges = {0};
    hr_status status = hr_list_file_read(NAME, NULL, &files, &ranges);
    CHECK(ranges.count == files.count);
    free(ranges.items);
    return finish_list(status, &files, size);
}

static bool try_name_list(uint8_t *bytes, size_t size) {
    CHECK(write_scratch_file(NAME, (hr_bytes){bytes, size}));
    hr_file_set files = {0};
    return finish_list(hr_name_list_read(NAME, NULL, &files), &files, size);
}

static void mend_index_checksums(uint8_t *bytes, size_t size) {
    for (size_t part = INDEX_HEADER_BYTES; part + sizeof(uint64_t) <= size;) {
        seal(bytes, part);
        bytes += part + sizeof(uint64_t);
        size -= part + sizeof(uint64_t);
        hr_jpeg_identity identity = {0};
        memcpy(&identity, bytes, HR_MIN(size, sizeof identity));
        part = sizeof identity + identity.entry_count * sizeof(hr_jpeg_entry);
    }
}

/* Each record that is loaded must be one of the file's. */
static bool try_jpeg_index(uint8_t *bytes, size_t size) {
    mend_index_checksums(bytes, size);
    CHECK(write_scratch_file(NAME, (hr_bytes){bytes, size}));
    hr_jpeg_index *index = NULL;
    CHECK_OK(hr_jpeg_index_create(INDEX_LIMIT, &index));
    bool is_sound = hr_jpeg_index_load(index, NAME) == HR_OK;
    const hr_jpeg_record **records = NULL;
    size_t count = 0;
    CHECK_OK(hr_jpeg_index_list(index, &records, &count));
    for (size_t i = 0; i < count; i++) {
        size_t entry_bytes = records[i]->identity.entry_count * sizeof(hr_jpeg_entry);
        CHECK(memmem(bytes, size, records[i], sizeof(hr_jpeg_record) + entry_bytes) != NULL);
    }
    free((void *)records);
    hr_jpeg_index_destroy(index);
    return is_sound;
}

static bool run(const uint8_t *bytes, size_t size) {
    static bool (*const parsers[])(uint8_t *, size_t) = {
        try_npy, try_labelled_list, try_ranged_list, try_name_list, try_jpeg_index};
    if (size == 0) {
        return false;
    }
    uint8_t *file = copy_of(bytes + 1, size - 1);
    bool is_sound = parsers[bytes[0] % HR_COUNT(parsers)](file, size - 1);
    free(file);
    return is_sound;
}

const fuzz_target files_target = {"files", run, mutate_bytes};
