/* Decodes a region of a JPEG file on the CPU, with libjpeg-turbo's pixels.
 *
 * Without entry points, a first pass finds them. Then the segments between entry points that the
 * region touches are decoded, several at a time, and no others. */
#ifndef HR_CODECS_JPEG_CPU_H
#define HR_CODECS_JPEG_CPU_H

#include "codecs/image.h"
#include "codecs/jpeg/entry.h"

/* Below this, building our tables takes longer than libjpeg-turbo does for the whole file. */
#define HR_JPEG_MIN_CPU_SCAN_BYTES 1536

typedef struct hr_jpeg_job {
    const hr_jpeg_header *header;
    const uint8_t *file;
    hr_image_target target;       /* whose colour is not HR_COLOR_ANY */
    const hr_jpeg_entry *entries; /* all of the file's, or NULL */
    hr_jpeg_entry *found;         /* where it has none: room for them all, if they are wanted */
} hr_jpeg_job;

/* Fails only for lack of memory. It declines, with `decoded` false and the pixels and entries
 * undefined, where entries are wrong or do not fit, and on damage that it does not reproduce. */
hr_status hr_jpeg_decode_on_cpu(const hr_jpeg_job *job, hr_arena *scratch, bool *decoded);

#endif
