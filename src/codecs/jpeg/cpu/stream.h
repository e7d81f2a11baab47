/* The entropy-coded data as plain bits, without its stuffed zeros and restart markers. */
#ifndef HR_CODECS_JPEG_CPU_STREAM_H
#define HR_CODECS_JPEG_CPU_STREAM_H

#include <string.h>

#include "base/status.h"
#include "codecs/jpeg/entry.h"
#include "device/arena.h"

/* Zeros after the data: more than a lane's coefficients can take, so readers check their
 * position only between segments. */
#define HR_JPEG_STREAM_PADDING (13 << 10)

/* How many of the bits that hr_jpeg_peek() gives are the stream's, at the least. */
#define HR_JPEG_PEEK_BITS 57

typedef struct hr_jpeg_stream {
    const uint8_t *bytes;
    uint32_t bits;
    const uint32_t *interval_ends; /* in bits; a file without restart markers has one interval */
    int32_t interval_count;
} hr_jpeg_stream;

/* Reads until it has `wanted_bits`, or meets any marker but the restart marker that is due. */
hr_status hr_jpeg_read_stream(const hr_jpeg_header *header, const uint8_t *file,
                              uint32_t wanted_bits, hr_arena *scratch, hr_jpeg_stream *stream);

/* The bits from `position` on, with the first one highest. */
HR_INLINE uint64_t hr_jpeg_peek(const uint8_t *bytes, uint32_t position) {
    uint64_t word;
    memcpy(&word, bytes + position / 8, sizeof word);
    return __builtin_bswap64(word) << position % 8;
}

#endif
