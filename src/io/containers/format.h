/* What tar, TFRecord and RecordIO files share: a shard is a row of records, one for each sample.
 *
 * Only a record's place is kept. Its headers are parsed whenever it is read, so an index that is
 * wrong cannot give wrong bytes. Damage is HR_BAD_SAMPLE, and its message lacks the path. */
#ifndef HR_IO_CONTAINERS_FORMAT_H
#define HR_IO_CONTAINERS_FORMAT_H

#include <stdio.h>

#include "base/vector.h"
#include "io/containers/lines.h"

typedef struct hr_record {
    int64_t offset, size;

    /* For tar. */
    uint32_t check;     /* a hash of the members' places and names */
    uint16_t lead;      /* blocks before the first member's own header, to look for its name in */
    bool lacks_names;   /* `check` covers only their extensions */
    bool is_abrupt_end; /* with size 0: the archive lacks its end mark, so it may be cut short */
} hr_record;

static inline int64_t hr_record_end(hr_record record) {
    return record.offset + record.size;
}

/* `options` are the format's own, as its header describes them. */
typedef struct hr_format {
    const char *name;

    /* Whether these are the first bytes of such a file. There are up to 512. */
    bool (*begins)(const uint8_t *bytes, int64_t size);

    /* The record that follows `offset`, which is 0 or another's end. Size 0 is the shard's end. */
    hr_status (*next)(const void *options, hr_scanner *shard, int64_t offset, hr_record *record);

    /* Appends an hr_record for each sample, of shards that have `size` bytes. */
    hr_status (*read_index)(const void *options, hr_line_reader *index, int64_t size,
                            hr_vector *records);

    /* Compares a record from an index with the shard's headers, and may make its size exact. */
    hr_status (*verify)(const void *options, hr_scanner *shard, hr_record *record);

    hr_status (*write_index)(hr_scanner *shard, FILE *index, int64_t *samples);
} hr_format;

/* format->next, but a file that is compressed or of another format is called so. */
hr_status hr_format_next(const hr_format *format, const void *options, hr_scanner *shard,
                         int64_t offset, hr_record *record);

hr_status hr_format_detect(hr_scanner *shard, const hr_format **format);

#endif
