/* The parts of PNG that are read without libpng. */
#ifndef HR_CODECS_PLAIN_PNG_H
#define HR_CODECS_PLAIN_PNG_H

#include <string.h>

#include "codecs/image.h"

#define HR_PNG_NAME_BYTES 4

/* Its name lies before its data, and its checksum after. */
typedef struct hr_png_chunk {
    const uint8_t *data;
    size_t size;
} hr_png_chunk;

/* A zeroed chunk moves to the first. False if no whole chunk follows. */
bool hr_png_next_chunk(const hr_image *image, hr_png_chunk *chunk);

static inline bool hr_png_chunk_is(const hr_png_chunk *chunk, const char *name) {
    return memcmp(chunk->data - HR_PNG_NAME_BYTES, name, HR_PNG_NAME_BYTES) == 0;
}

/* Decodes a sound file of 8-bit grey, RGB or RGBA that is not interlaced, to bytes. Any other file
 * is left to libpng, which is the reference. The header must have been read. */
hr_status hr_png_decode_plain(const hr_image *image, const hr_image_target *target,
                              hr_arena *scratch, bool *decoded);

#endif
