/* Decodes segments, the MCUs from one entry point to the next, into the planes. */
#ifndef HR_CODECS_JPEG_CPU_SEGMENTS_H
#define HR_CODECS_JPEG_CPU_SEGMENTS_H

#include "codecs/jpeg/cpu/planes.h"

#define HR_JPEG_LANE_VALUES (HR_JPEG_ENTRY_MCUS * HR_JPEG_MAX_MCU_BLOCKS * HR_JPEG_BLOCK_VALUES)

typedef struct hr_jpeg_segments {
    const hr_jpeg_tables *tables;
    const hr_jpeg_stream *stream;
    const hr_jpeg_planes *planes;
    const hr_jpeg_entry *entries;
    /* The entries come from elsewhere, so each segment must end where the next begins. Otherwise
     * a segment is left after the last MCU that is needed. */
    bool checks_entries;
    int16_t *coefficients; /* HR_JPEG_LANE_VALUES zeros for each lane, before and after */
} hr_jpeg_segments;

/* Fills the planes from the MCU rows `top` up to `bottom`. False declines the file. */
bool hr_jpeg_decode_band(const hr_jpeg_segments *segments, int32_t top, int32_t bottom);

#endif
