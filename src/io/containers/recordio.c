#include "io/containers/recordio.h"

#include <inttypes.h>

#define LENGTH_BITS 29
#define WORD 4
#define HEADER 8

static const uint8_t magic[WORD] = {0x0A, 0x23, 0xD7, 0xCE};

enum {
    WHOLE,
    FIRST_PART,
    MIDDLE_PART,
    LAST_PART,
};

typedef struct part {
    int64_t offset, size; /* of its data */
    int64_t end;          /* past its padding */
    bool has_sequel;
} part;

static bool begins(const uint8_t *bytes, int64_t size) {
    return size >= HEADER && memcmp(bytes, magic, WORD) == 0;
}

/* Moves on from a part of the record at `start` to the next one. */
static hr_status next_part(hr_scanner *shard, int64_t start, part *current) {
    int64_t offset = current->end;
    const uint8_t *header = NULL;
    HR_TRY(hr_scanner_view(shard, offset, HEADER, &header));
    uint32_t kind = hr_load_u32(header + WORD) >> LENGTH_BITS;
    bool fits = current->has_sequel ? kind == MIDDLE_PART || kind == LAST_PART : kind <= FIRST_PART;
    if (!begins(header, HEADER) || !fits) {
        return hr_fail(HR_BAD_SAMPLE, "there is no valid record header at byte %" PRId64, offset);
    }
    current->offset = offset + HEADER;
    current->size = hr_load_u32(header + WORD) & ((1U << LENGTH_BITS) - 1);
    current->end = current->offset + HR_ROUND_UP(current->size, WORD);
    current->has_sequel = kind == FIRST_PART || kind == MIDDLE_PART;
    if (current->end > shard->size) {
        return hr_fail(HR_BAD_SAMPLE, "the file is cut short in the record at byte %" PRId64,
                       start);
    }
    return HR_OK;
}

static hr_status walk(hr_scanner *shard, int64_t start, int64_t *end, int64_t *data_size) {
    part current = {.end = start};
    *data_size = 0;
    do {
        HR_TRY(next_part(shard, start, &current));
        *data_size += current.size + (current.has_sequel ? WORD : 0);
    } while (current.has_sequel);
    *end = current.end;
    return HR_OK;
}

hr_status hr_recordio_measure(hr_scanner *shard, hr_record record, int64_t *size) {
    int64_t end = 0;
    HR_TRY(walk(shard, record.offset, &end, size));
    if (end > hr_record_end(record)) {
        return hr_fail(HR_BAD_SAMPLE,
                       "the record at byte %" PRId64 " runs into the next: the shard is damaged "
                       "or has changed, or its index is wrong",
                       record.offset);
    }
    return HR_OK;
}

hr_status hr_recordio_copy(hr_scanner *shard, hr_record record, int64_t skip, int64_t size,
                           void *data) {
    uint8_t *next_byte = data;
    part current = {.end = record.offset};
    while (size > 0) {
        HR_TRY(next_part(shard, record.offset, &current));
        /* The number that was left out is the one that begins the next part. */
        int64_t length = current.size + (current.has_sequel ? WORD : 0);
        int64_t count = HR_CLAMP(length - skip, 0, size);
        if (count < size && !current.has_sequel) {
            return hr_fail(HR_BAD_SAMPLE, "the file changed while it was read");
        }
        HR_TRY(hr_scanner_copy(shard, current.offset + skip, count, next_byte));
        next_byte += count;
        size -= count;
        skip = HR_MAX(skip - length, 0);
    }
    return HR_OK;
}

static hr_status next(const void *options, hr_scanner *shard, int64_t offset, hr_record *record) {
    (void)options;
    int64_t end = offset;
    int64_t data_size = 0;
    if (offset != shard->size) {
        HR_TRY(walk(shard, offset, &end, &data_size));
    }
    *record = (hr_record){.offset = offset, .size = end - offset};
    return HR_OK;
}

static hr_status verify(const void *options, hr_scanner *shard, hr_record *record) {
    int64_t data_size = 0;
    HR_TRY(hr_recordio_measure(shard, *record, &data_size));
    return next(options, shard, record->offset, record);
}

static int compare_offsets(const void *first, const void *second) {
    return HR_COMPARE(((const hr_record *)first)->offset, ((const hr_record *)second)->offset);
}

static hr_status read_offsets(hr_line_reader *index, hr_vector *records, bool *is_sorted) {
    for (int64_t previous = 0;;) {
        hr_text_span line;
        HR_TRY(hr_lines_next(index, &line));
        if (line.start == line.end) {
            return HR_OK;
        }
        hr_record record = {0};
        hr_span_take_word(&line);
        if (!hr_span_take_number(&line, &record.offset) || line.start < line.end) {
            return hr_lines_fail(index, "<key> <offset>");
        }
        *is_sorted &= record.offset >= previous;
        previous = record.offset;
        HR_TRY(hr_vector_append(records, &record, 1, sizeof record));
    }
}

/* As in DALI, the records come in the file's order, whatever the lines' is. */
static hr_status read_index(const void *options, hr_line_reader *index, int64_t size,
                            hr_vector *records) {
    (void)options;
    bool is_sorted = true;
    HR_TRY(read_offsets(index, records, &is_sorted));
    if (!is_sorted) {
        hr_vector_sort(records, sizeof(hr_record), compare_offsets);
    }
    hr_record *items = records->items;
    int64_t end = size;
    for (int64_t i = records->count - 1; i >= 0; i--) {
        if (items[i].offset >= end) {
            return hr_fail(HR_INVALID, "it lists byte %" PRId64 " %s", items[i].offset,
                           end == size ? "although the data ends sooner" : "twice");
        }
        items[i].size = end - items[i].offset;
        end = items[i].offset;
    }
    return HR_OK;
}

static hr_status write_index(hr_scanner *shard, FILE *index, int64_t *samples) {
    for (hr_record record = {0}; hr_record_end(record) < shard->size; ++*samples) {
        HR_TRY(next(NULL, shard, hr_record_end(record), &record));
        fprintf(index, "%" PRId64 "\t%" PRId64 "\n", *samples, record.offset);
    }
    return HR_OK;
}

const hr_format hr_recordio_format = {
    .name = "RecordIO",
    .begins = begins,
    .next = next,
    .read_index = read_index,
    .verify = verify,
    .write_index = write_index,
};
