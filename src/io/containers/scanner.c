#include "io/containers/scanner.h"

#include <inttypes.h>
#include <stdlib.h>

/* Enough for a small member of a tar file, and the headers on both sides of it. */
#define HEADER_STEP ((int64_t)4 << 10)
/* A system call costs about as much as copying this. */
#define SMALL_EXTENT ((int64_t)16 << 10)
/* Reading ahead goes by aligned chunks. */
#define CHUNK ((int64_t)2 << 20)
#define USUAL_REACH (4 * CHUNK)
#define MOST_KEPT (32 * CHUNK)
#define LARGEST_REQUEST (8 * CHUNK)

hr_status hr_scanner_open(hr_scanner *scanner, hr_storage *storage, const char *path,
                          hr_scan scan) {
    bool is_remote = hr_path_is_remote(path);
    *scanner =
        (hr_scanner){.storage = storage, .path = path, .mark = INT64_MAX, .reach = USUAL_REACH};
    HR_TRY(hr_storage_measure(storage, path, &scanner->size));
    scanner->stop = scanner->size;
    if (is_remote && scan != HR_SCAN_SPOTS) {
        scanner->step = CHUNK;
        scanner->reads_ahead = true;
    } else {
        scanner->step = is_remote || scan == HR_SCAN_TEXT ? HR_MAX_VIEW : HEADER_STEP;
        scanner->reads_ahead = scan == HR_SCAN_STREAM;
    }
    scanner->capacity = 2 * HR_MAX(scanner->step, HR_MAX_VIEW);
    scanner->buffer = malloc(scanner->capacity);
    return scanner->buffer ? HR_OK : hr_fail_no_memory();
}

void hr_scanner_close(hr_scanner *scanner) {
    free(scanner->buffer);
    *scanner = (hr_scanner){0};
}

hr_scanner hr_scanner_for_extent(hr_storage *storage, hr_extent extent, int64_t file_size) {
    bool at_once = extent.size <= SMALL_EXTENT || hr_path_is_remote(extent.path);
    int64_t step = at_once ? HR_MIN(extent.size, LARGEST_REQUEST) : HEADER_STEP;
    return (hr_scanner){
        .storage = storage,
        .path = extent.path,
        .size = file_size,
        .capacity = HR_MAX(step, HR_MAX_VIEW),
        .mark = INT64_MAX,
        .step = step,
        .stop = HR_MIN(extent.offset + extent.size, file_size),
    };
}

hr_scanner hr_scanner_for_bytes(const void *bytes, hr_extent extent, int64_t file_size) {
    return (hr_scanner){
        .path = extent.path,
        .size = file_size,
        .buffer = (uint8_t *)bytes,
        .mark = INT64_MAX,
        .start = extent.offset,
        .end = extent.offset + extent.size,
    };
}

void hr_scanner_mark(hr_scanner *scanner, int64_t offset) {
    if (scanner->reads_ahead && scanner->step == CHUNK) {
        scanner->mark = offset;
    }
}

static hr_status check_readable(const hr_scanner *scanner, int64_t offset, int64_t size) {
    if (size > scanner->size - offset) {
        return hr_fail(HR_BAD_SAMPLE, "the file is cut short, at byte %" PRId64, scanner->size);
    }
    return scanner->storage ? HR_OK : hr_fail(HR_BAD_SAMPLE, "the file changed while it was read");
}

static void read_ahead(hr_scanner *scanner, int64_t offset) {
    int64_t chunk = offset / CHUNK * CHUNK;
    int64_t until = HR_MIN(chunk + CHUNK + scanner->reach, scanner->size);
    for (chunk = HR_MAX(chunk, scanner->expected); chunk < until; chunk += CHUNK) {
        hr_extent extent = {scanner->path, chunk, HR_MIN(CHUNK, scanner->size - chunk)};
        hr_storage_expect(scanner->storage, extent);
        scanner->expected = chunk + CHUNK;
    }
}

bool hr_scanner_nears_end(const hr_scanner *scanner) {
    return scanner->step == CHUNK && scanner->expected >= scanner->size;
}

void hr_scanner_announce(const hr_scanner *scanner, const char *next_path) {
    int64_t until = HR_MIN(CHUNK + scanner->reach, scanner->size);
    for (int64_t chunk = 0; chunk < until && hr_path_is_remote(next_path); chunk += CHUNK) {
        hr_storage_expect(scanner->storage, (hr_extent){next_path, chunk, CHUNK});
    }
}

/* Makes the buffer start at `start`, with all that it has from there on. */
static void slide(hr_scanner *scanner, int64_t start) {
    if (hr_scanner_holds(scanner, start, 1)) {
        memmove(scanner->buffer, scanner->buffer + (start - scanner->start), scanner->end - start);
    } else {
        scanner->end = start;
    }
    scanner->start = start;
}

static bool can_keep_mark(const hr_scanner *scanner, int64_t offset, int64_t size) {
    return scanner->mark <= offset && offset + size - scanner->mark <= MOST_KEPT;
}

static hr_status grow(hr_scanner *scanner, int64_t capacity) {
    if (capacity > scanner->capacity) {
        uint8_t *buffer = realloc(scanner->buffer, capacity);
        if (!buffer) {
            return hr_fail_no_memory();
        }
        scanner->buffer = buffer;
        scanner->capacity = capacity;
    }
    return HR_OK;
}

static hr_status fill(hr_scanner *scanner, int64_t offset, int64_t size) {
    int64_t needed = offset + size;
    bool keeps_mark = can_keep_mark(scanner, offset, size);
    if (keeps_mark) {
        HR_TRY(grow(scanner, HR_ROUND_UP(needed - scanner->mark, CHUNK) + CHUNK));
    }
    slide(scanner, keeps_mark ? scanner->mark : offset);
    while (scanner->end < needed) {
        int64_t end = HR_MAX(needed, HR_MIN(scanner->end + scanner->step, scanner->stop));
        end = HR_MIN(end, scanner->start + scanner->capacity);
        if (scanner->reads_ahead) {
            read_ahead(scanner, scanner->end);
            end = HR_MIN(end, HR_ROUND_UP(scanner->end + 1, CHUNK));
        }
        hr_extent extent = {scanner->path, scanner->end, end - scanner->end};
        uint8_t *free_part = scanner->buffer + (scanner->end - scanner->start);
        HR_TRY(hr_storage_read(scanner->storage, extent, free_part));
        scanner->end = end;
    }
    return HR_OK;
}

hr_status hr_scanner_view(hr_scanner *scanner, int64_t offset, int64_t size,
                          const uint8_t **bytes) {
    if (!hr_scanner_holds(scanner, offset, size)) {
        HR_TRY(check_readable(scanner, offset, size));
        HR_TRY(fill(scanner, offset, size));
    }
    *bytes = scanner->buffer + (offset - scanner->start);
    return HR_OK;
}

hr_status hr_scanner_copy(hr_scanner *scanner, int64_t offset, int64_t size, void *data) {
    if (size > 0 && (size <= scanner->step || can_keep_mark(scanner, offset, size))) {
        const uint8_t *bytes = NULL;
        HR_TRY(hr_scanner_view(scanner, offset, size, &bytes));
    }
    int64_t held = hr_scanner_holds(scanner, offset, 1) ? HR_MIN(size, scanner->end - offset) : 0;
    if (held > 0) {
        memcpy(data, scanner->buffer + (offset - scanner->start), held);
    }
    if (held == size) {
        return HR_OK;
    }
    HR_TRY(check_readable(scanner, offset, size));
    hr_extent rest = {scanner->path, offset + held, size - held};
    return hr_storage_read(scanner->storage, rest, (uint8_t *)data + held);
}
