/* An input is a byte of options, a tar, TFRecord or RecordIO shard, INDEX_MARK and an index. */
#include "io/containers/example.h"
#include "io/containers/recordio.h"
#include "io/containers/tar_samples.h"
#include "io/containers/tfrecord.h"
#include "target.h"

#define INDEX_MARK "\nINDEX\n"

enum {
    FORMAT_BITS = 3,
    STRICT = 1 << 2, /* checksums count, and incomplete samples are left out */

    TAR_CHECKSUM = 148,
    TAR_CHECKSUM_SIZE = 8,
    TAR_MAGIC = 257,

    INDEX_GROWTH = 16, /* no index that we write is so many times its shard's size */
};

typedef struct shard {
    const hr_format *format;
    const void *options;
    hr_status (*read)(struct shard *self, hr_record record);
    hr_scanner scanner;
} shard;

static hr_scanner scanner_over(const void *bytes, size_t size) {
    return hr_scanner_for_bytes(bytes, (hr_extent){"", 0, (int64_t)size}, (int64_t)size);
}

static hr_status read_member(void *context, const hr_tar_member *member, const char *extension) {
    const shard *self = context;
    CHECK(member->size >= 0 && member->offset + member->size <= self->scanner.size);
    CHECK(extension > member->name && extension < member->name + strlen(member->name));
    return HR_OK;
}

static hr_status read_tar(shard *self, hr_record record) {
    return hr_tar_visit(&self->scanner, record, read_member, self);
}

static hr_status read_feature(hr_feature feature) {
    if (feature.kind == HR_BYTES_LIST) {
        hr_proto string;
        HR_TRY(hr_feature_first_string(feature, &string));
        CHECK(string.at >= feature.list.at && string.end <= feature.list.end);
        return HR_OK;
    }
    int64_t count = 0;
    HR_TRY(hr_feature_read(feature, NULL, &count));
    size_t item = feature.kind == HR_FLOAT_LIST ? sizeof(float) : sizeof(int64_t);
    void *values = malloc(HR_MAX(count * item, 1));
    int64_t written = 0;
    CHECK(values && hr_feature_read(feature, values, &written) == HR_OK && written == count);
    free(values);
    return HR_OK;
}

static hr_status read_tfrecord(shard *self, hr_record record) {
    static const char *const names[] = {"data", "label", "box"};
    const uint8_t *bytes = NULL;
    HR_TRY(hr_scanner_view(&self->scanner, record.offset, record.size, &bytes));
    HR_TRY(hr_tfrecord_check(self->options, record, bytes));
    size_t size = record.size - HR_TFRECORD_HEADER - HR_TFRECORD_FOOTER;
    uint8_t *example = copy_of(bytes + HR_TFRECORD_HEADER, size);
    hr_feature features[HR_COUNT(names)];
    hr_status status =
        hr_example_find(hr_proto_over(example, size), names, HR_COUNT(names), features);
    for (int i = 0; i < HR_COUNT(names) && status == HR_OK; i++) {
        status = read_feature(features[i]);
    }
    free(example);
    return status;
}

static hr_status read_recordio(shard *self, hr_record record) {
    int64_t size = 0;
    HR_TRY(hr_recordio_measure(&self->scanner, record, &size));
    uint8_t *whole = malloc(size + 1);
    uint8_t *tail = malloc(size / 2 + 1);
    CHECK(whole && tail);
    CHECK_OK(hr_recordio_copy(&self->scanner, record, 0, size, whole));
    CHECK_OK(hr_recordio_copy(&self->scanner, record, size - size / 2, size / 2, tail));
    CHECK(memcmp(whole + size - size / 2, tail, size / 2) == 0);
    free(whole);
    free(tail);
    return HR_OK;
}

/* Gives the records up to the shard's end, or up to the damage that hides the rest. */
static hr_status scan(shard *self, hr_vector *records) {
    for (hr_record record = {0};;) {
        int64_t end = hr_record_end(record);
        HR_TRY(hr_format_next(self->format, self->options, &self->scanner, end, &record));
        if (record.size == 0) {
            return HR_OK;
        }
        CHECK(record.size > 0 && record.offset >= end);
        CHECK(hr_record_end(record) <= self->scanner.size);
        CHECK_OK(hr_vector_append(records, &record, 1, sizeof record));
    }
}

static hr_status read_index(shard *self, hr_bytes text, hr_vector *records) {
    uint8_t *copy = copy_of(text.data, text.size);
    hr_line_reader lines = {.scanner = scanner_over(copy, text.size)};
    hr_status status = self->format->read_index(self->options, &lines, self->scanner.size, records);
    free(copy);
    return status;
}

static bool read_each(shard *self, const hr_vector *records) {
    bool are_sound = true;
    for (int64_t i = 0; i < records->count; i++) {
        hr_record record = ((const hr_record *)records->items)[i];
        are_sound &= self->read(self, record) == HR_OK;
        are_sound &= self->format->verify(self->options, &self->scanner, &record) == HR_OK;
    }
    return are_sound;
}

/* The index that we write of a shard must list what a scan finds. */
static void check_own_index(shard *self, const hr_vector *scanned) {
    size_t capacity = INDEX_GROWTH * (self->scanner.size + 1);
    char *text = calloc(capacity + 1, 1);
    FILE *file = fmemopen(text, capacity, "w");
    CHECK(text && file);
    int64_t samples = 0;
    hr_status status = self->format->write_index(&self->scanner, file, &samples);
    fclose(file);
    hr_vector listed = {0};
    if (status == HR_OK) {
        CHECK_OK(read_index(self, (hr_bytes){text, strlen(text)}, &listed));
        CHECK(listed.count == scanned->count);
    }
    for (int64_t i = 0; i < listed.count; i++) {
        hr_record *record = &((hr_record *)listed.items)[i];
        CHECK_OK(self->format->verify(self->options, &self->scanner, record));
        CHECK(hr_record_end(*record) == hr_record_end(((const hr_record *)scanned->items)[i]));
    }
    free(listed.items);
    free(text);
}

static bool try_shard(shard *self, hr_bytes index) {
    hr_vector scanned = {0};
    hr_vector listed = {0};
    bool is_sound = scan(self, &scanned) == HR_OK;
    if (is_sound) {
        check_own_index(self, &scanned);
    }
    is_sound &= read_each(self, &scanned);
    if (index.size > 0) {
        is_sound &= read_index(self, index, &listed) == HR_OK && read_each(self, &listed);
    }
    free(scanned.items);
    free(listed.items);
    return is_sound;
}

/* Otherwise hardly any change to a header would be read. */
static void mend_tar_checksums(uint8_t *bytes, size_t size) {
    for (uint8_t *block = bytes; bytes + size - block >= HR_TAR_BLOCK; block += HR_TAR_BLOCK) {
        if (block[TAR_MAGIC] == 'u') {
            memset(block + TAR_CHECKSUM, ' ', TAR_CHECKSUM_SIZE);
            unsigned sum = 0;
            for (int i = 0; i < HR_TAR_BLOCK; i++) {
                sum += block[i];
            }
            char digits[2 * TAR_CHECKSUM_SIZE];
            snprintf(digits, sizeof digits, "%07o", sum);
            memcpy(block + TAR_CHECKSUM, digits, TAR_CHECKSUM_SIZE);
        }
    }
}

static bool run(const uint8_t *bytes, size_t size) {
    if (size == 0) {
        return false;
    }
    static const char *const components[] = {"jpg;png", "cls"};
    bool is_strict = bytes[0] & STRICT;
    const hr_tar_options for_tar = {components, HR_COUNT(components), !is_strict, is_strict};
    const hr_tfrecord_options for_tfrecord = {is_strict};
    const shard kinds[] = {
        {&hr_tar_format, &for_tar, .read = read_tar},
        {&hr_tfrecord_format, &for_tfrecord, .read = read_tfrecord},
        {&hr_recordio_format, NULL, .read = read_recordio},
    };
    shard self = kinds[(bytes[0] & FORMAT_BITS) % HR_COUNT(kinds)];

    const uint8_t *start = bytes + 1;
    const uint8_t *end = bytes + size;
    const uint8_t *mark = memmem(start, end - start, INDEX_MARK, strlen(INDEX_MARK));
    const uint8_t *index = mark ? mark + strlen(INDEX_MARK) : end;
    size_t shard_size = (mark ? mark : end) - start;
    uint8_t *copy = copy_of(start, shard_size);
    if (self.format == &hr_tar_format) {
        mend_tar_checksums(copy, shard_size);
    }
    self.scanner = scanner_over(copy, shard_size);
    bool is_sound = try_shard(&self, (hr_bytes){index, end - index});
    free(copy);
    return is_sound;
}

const fuzz_target shards_target = {"shards", run, mutate_bytes};
