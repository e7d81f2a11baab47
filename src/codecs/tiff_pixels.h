/* From the samples in a TIFF file's strips or tiles to pixels. */
#ifndef HR_CODECS_TIFF_PIXELS_H
#define HR_CODECS_TIFF_PIXELS_H

#include "codecs/codec.h"

/* The fields have the values of libtiff's tags. */
typedef struct hr_tiff_format {
    uint16_t photometric, sample_format, bits, samples;
    bool is_planar, is_premultiplied;
    const uint16_t *palette[3];
} hr_tiff_format;

/* A decompressed strip or tile, with all its planes. */
typedef struct hr_tiff_block {
    const uint8_t *data;
    size_t row_bytes, plane_bytes;
    hr_region region; /* it may reach past the image */
} hr_tiff_block;

/* Stores what the block has of the target's region. */
void hr_tiff_store_block(const hr_tiff_format *format, const hr_tiff_block *block,
                         const hr_image_target *target);

#endif
