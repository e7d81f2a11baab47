/* Buffered reading of one file of a storage, for parsers that move forwards through it. */
#ifndef HR_IO_CONTAINERS_SCANNER_H
#define HR_IO_CONTAINERS_SCANNER_H

#include <string.h>

#include "io/storage.h"

/* Any scanner can show this many bytes at once. */
#define HR_MAX_VIEW ((int64_t)64 << 10)

typedef enum hr_scan {
    HR_SCAN_SPOTS,   /* a few headers */
    HR_SCAN_HEADERS, /* all headers; a remote file is fetched whole, as that beats a request each */
    HR_SCAN_STREAM,  /* all headers, and the bytes between them will be wanted soon */
    HR_SCAN_TEXT,    /* all bytes */
} hr_scan;

typedef struct hr_scanner {
    hr_storage *storage; /* NULL where the buffer holds all that may be read */
    const char *path;
    int64_t size; /* of the file */

    uint8_t *buffer;
    int64_t capacity;
    int64_t start, end; /* the part of the file that it holds */
    int64_t mark;       /* bytes from here on stay in it */

    int64_t step, stop; /* a read takes `step` bytes, though none unasked from `stop` on */
    bool reads_ahead;
    int64_t reach;    /* how far it reads ahead; the caller may raise it */
    int64_t expected; /* how far the storage has been told to read ahead */
} hr_scanner;

/* All zeros may be closed, and so may a scanner that failed to open. */
hr_status hr_scanner_open(hr_scanner *scanner, hr_storage *storage, const char *path, hr_scan scan);
void hr_scanner_close(hr_scanner *scanner);

/* For one extent of a file whose size is known. The caller then sets `buffer`, to `capacity` bytes
 * of its own, and does not close the scanner. */
hr_scanner hr_scanner_for_extent(hr_storage *storage, hr_extent extent, int64_t file_size);

/* The same, for an extent that is in memory. */
hr_scanner hr_scanner_for_bytes(const void *bytes, hr_extent extent, int64_t file_size);

static inline bool hr_scanner_holds(const hr_scanner *scanner, int64_t offset, int64_t size) {
    return offset >= scanner->start && size <= scanner->end - offset;
}

/* Whether the storage has been told of all that is left of a remote file. */
bool hr_scanner_nears_end(const hr_scanner *scanner);

/* Has the storage fetch the start of the remote file that comes next. Its size is not known yet, so
 * it is taken to be like this one's. */
void hr_scanner_announce(const hr_scanner *scanner, const char *next_path);

/* The caller will come back to the bytes from here on. Those of a remote file that is fetched whole
 * are kept, up to 64 MiB. */
void hr_scanner_mark(hr_scanner *scanner, int64_t offset);

/* The bytes last until the next call. Any past the file's end are HR_BAD_SAMPLE. */
hr_status hr_scanner_view(hr_scanner *scanner, int64_t offset, int64_t size, const uint8_t **bytes);

/* For any size. What the buffer lacks goes straight from the storage to `data`. */
hr_status hr_scanner_copy(hr_scanner *scanner, int64_t offset, int64_t size, void *data);

/* The formats are little-endian, as are all processors that we run on. */
static inline uint32_t hr_load_u32(const uint8_t *bytes) {
    uint32_t value = 0;
    memcpy(&value, bytes, sizeof value);
    return value;
}

static inline uint64_t hr_load_u64(const uint8_t *bytes) {
    uint64_t value = 0;
    memcpy(&value, bytes, sizeof value);
    return value;
}

#endif
