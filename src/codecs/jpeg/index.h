/* Remembers the entry points of files. Any number of threads may use one index at once. */
#ifndef HR_CODECS_JPEG_INDEX_H
#define HR_CODECS_JPEG_INDEX_H

#include "codecs/jpeg/entry.h"
#include "tensor/tensor.h"

/* The index takes at most this share of the size of the files in it. One file's record may take up
 * to the second share of that file's, where the others leave room. */
#define HR_JPEG_INDEX_PERCENT 4
#define HR_JPEG_RECORD_PERCENT 25

typedef struct hr_jpeg_index hr_jpeg_index;

/* Which file entries belong to, and in which state. */
typedef struct hr_jpeg_identity {
    uint64_t key;    /* of its folder and name */
    uint64_t digest; /* of its bytes */
    uint32_t size;
    uint32_t entry_count;
} hr_jpeg_identity;

typedef struct hr_jpeg_record {
    hr_jpeg_identity identity;
    hr_jpeg_entry entries[];
} hr_jpeg_record;

static inline size_t hr_jpeg_record_bytes(const hr_jpeg_identity *identity) {
    return sizeof(hr_jpeg_record) + identity->entry_count * sizeof(hr_jpeg_entry);
}

typedef struct hr_jpeg_lookup {
    const hr_jpeg_entry *entries; /* NULL, or valid as long as the index is */
    bool wants_entries;           /* it has none, and would keep them under `identity` */
    hr_jpeg_identity identity;
} hr_jpeg_lookup;

/* The index grows up to `limit` bytes, and then keeps what it has. */
hr_status hr_jpeg_index_create(size_t limit, hr_jpeg_index **index);
void hr_jpeg_index_destroy(hr_jpeg_index *index);

/* Data with no name is never indexed. */
hr_jpeg_lookup hr_jpeg_index_look_up(hr_jpeg_index *index, hr_origin origin, const uint8_t *file,
                                     size_t size, const hr_jpeg_header *header);

/* Copies the entries, in place of any for the same key. False where there is no room for them. */
bool hr_jpeg_index_add(hr_jpeg_index *index, const hr_jpeg_identity *identity,
                       const hr_jpeg_entry *entries);

/* The same for a saved record, which was within the index's share among the files of its time. */
bool hr_jpeg_index_restore(hr_jpeg_index *index, const hr_jpeg_record *record);

/* Whether the record is within HR_JPEG_RECORD_PERCENT. */
bool hr_jpeg_index_admits(const hr_jpeg_identity *identity);

/* The records of this moment, in no order. The caller frees the array. */
hr_status hr_jpeg_index_list(hr_jpeg_index *index, const hr_jpeg_record ***records, size_t *count);

#endif
