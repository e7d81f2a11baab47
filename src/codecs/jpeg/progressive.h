/* Decodes a region of a progressive JPEG file on the CPU, with libjpeg-turbo's pixels. Each scan
 * is read only down to the region's last row, and only the region's blocks keep their values. */
#ifndef HR_CODECS_JPEG_PROGRESSIVE_H
#define HR_CODECS_JPEG_PROGRESSIVE_H

#include "codecs/image.h"

/* Fails only for lack of memory. It declines, with `decoded` false and the pixels undefined, a file
 * that hr_jpeg_parse_progression() does not accept, and any damage. */
hr_status hr_jpeg_decode_progressive(const uint8_t *file, size_t size,
                                     const hr_image_target *target, hr_arena *scratch,
                                     bool *decoded);

#endif
