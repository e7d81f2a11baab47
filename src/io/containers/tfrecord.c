#include "io/containers/tfrecord.h"

#include <inttypes.h>

#include "io/containers/crc32c.h"

#define FRAME (HR_TFRECORD_HEADER + HR_TFRECORD_FOOTER)
/* No protocol buffer is larger. */
#define MAX_DATA INT32_MAX
#define MASK_ROTATION 15
#define MASK_DELTA 0xA282EAD8U

static bool is_followed_by_checksum(const uint8_t *bytes, int64_t size) {
    uint32_t crc = hr_crc32c(bytes, size);
    uint32_t masked = (crc >> MASK_ROTATION | crc << (32 - MASK_ROTATION)) + MASK_DELTA;
    return hr_load_u32(bytes + size) == masked;
}

static bool begins(const uint8_t *bytes, int64_t size) {
    return size >= HR_TFRECORD_HEADER && is_followed_by_checksum(bytes, sizeof(uint64_t));
}

static hr_status measure(const hr_tfrecord_options *options, const uint8_t *header, int64_t offset,
                         int64_t *size) {
    uint64_t length = hr_load_u64(header);
    if (length > MAX_DATA && begins(header, HR_TFRECORD_HEADER)) {
        return hr_fail(HR_BAD_SAMPLE,
                       "the record at byte %" PRId64 " has %" PRIu64
                       " bytes, past the limit of %d for a protocol buffer",
                       offset, length, MAX_DATA);
    }
    if (length > MAX_DATA || (options->verifies_checksums && !begins(header, HR_TFRECORD_HEADER))) {
        return hr_fail(HR_BAD_SAMPLE, "there is no valid record header at byte %" PRId64, offset);
    }
    *size = (int64_t)length + FRAME;
    return HR_OK;
}

static hr_status compare_size(hr_record listed, int64_t size) {
    if (size != listed.size) {
        return hr_fail(HR_BAD_SAMPLE,
                       "the record at byte %" PRId64 " has %" PRId64 " bytes, not %" PRId64
                       ": the shard has changed, or its index is wrong",
                       listed.offset, size, listed.size);
    }
    return HR_OK;
}

hr_status hr_tfrecord_check(const hr_tfrecord_options *options, hr_record record,
                            const uint8_t *bytes) {
    int64_t size = 0;
    HR_TRY(measure(options, bytes, record.offset, &size));
    HR_TRY(compare_size(record, size));
    if (options->verifies_checksums &&
        !is_followed_by_checksum(bytes + HR_TFRECORD_HEADER, size - FRAME)) {
        return hr_fail(HR_BAD_SAMPLE, "the record is damaged: its checksum does not match");
    }
    return HR_OK;
}

static hr_status next(const void *options, hr_scanner *shard, int64_t offset, hr_record *record) {
    *record = (hr_record){.offset = offset};
    if (offset == shard->size) {
        return HR_OK;
    }
    const uint8_t *header = NULL;
    HR_TRY(hr_scanner_view(shard, offset, HR_TFRECORD_HEADER, &header));
    HR_TRY(measure(options, header, offset, &record->size));
    if (record->size > shard->size - offset) {
        return hr_fail(HR_BAD_SAMPLE, "the file is cut short in the record at byte %" PRId64,
                       offset);
    }
    return HR_OK;
}

static hr_status verify(const void *options, hr_scanner *shard, hr_record *record) {
    hr_record found;
    HR_TRY(next(options, shard, record->offset, &found));
    return compare_size(*record, found.size);
}

static hr_status read_index(const void *options, hr_line_reader *index, int64_t size,
                            hr_vector *records) {
    (void)options;
    (void)size;
    for (;;) {
        hr_text_span line;
        HR_TRY(hr_lines_next(index, &line));
        if (line.start == line.end) {
            return HR_OK;
        }
        hr_record record = {0};
        if (!hr_span_take_number(&line, &record.offset) ||
            !hr_span_take_number(&line, &record.size) || line.start < line.end ||
            record.size < FRAME || record.size - FRAME > MAX_DATA) {
            return hr_lines_fail(index, "<offset> <size>");
        }
        HR_TRY(hr_vector_append(records, &record, 1, sizeof record));
    }
}

static hr_status write_index(hr_scanner *shard, FILE *index, int64_t *samples) {
    const hr_tfrecord_options options = {.verifies_checksums = true};
    for (hr_record record = {0}; hr_record_end(record) < shard->size; ++*samples) {
        HR_TRY(next(&options, shard, hr_record_end(record), &record));
        fprintf(index, "%" PRId64 " %" PRId64 "\n", record.offset, record.size);
    }
    return HR_OK;
}

const hr_format hr_tfrecord_format = {
    .name = "TFRecord",
    .begins = begins,
    .next = next,
    .read_index = read_index,
    .verify = verify,
    .write_index = write_index,
};
