/* The samples that a region needs, a band of MCU rows at a time, and their way to pixels. */
#ifndef HR_CODECS_JPEG_CPU_PLANES_H
#define HR_CODECS_JPEG_CPU_PLANES_H

#include "codecs/image.h"
#include "codecs/jpeg/cpu/routines.h"

/* Ends are exclusive. */
typedef struct hr_jpeg_box {
    int32_t top, left, bottom, right;
} hr_jpeg_box;

typedef struct hr_jpeg_plane {
    _Alignas(32) int16_t quantization[HR_JPEG_BLOCK_VALUES]; /* by slot */
    int32_t across, down;                                    /* blocks in an MCU */
    hr_jpeg_box blocks;                                      /* those that are needed */
    uint8_t *samples; /* a ring of rows, which begin with the first block that is needed */
    int32_t ring_rows;
    int64_t row_stride;
} hr_jpeg_plane;

typedef struct hr_jpeg_planes {
    const hr_jpeg_header *header;
    const hr_image_target *target;
    const hr_jpeg_routines *routines;
    int count; /* 1 where luma is enough */
    hr_jpeg_plane planes[HR_JPEG_MAX_COMPONENTS];
    hr_jpeg_box mcus;        /* those that hold a block that is needed */
    int32_t band_mcu_rows;   /* the rings hold a band and the MCU row before it */
    uint8_t *full_chroma[2]; /* a row of each, upsampled */
    int32_t next_row;        /* of the image, to be written */
} hr_jpeg_planes;

hr_status hr_jpeg_plan_planes(const hr_jpeg_header *header, const uint8_t *file,
                              const hr_image_target *target, hr_arena *scratch,
                              hr_jpeg_planes *planes);

/* Writes the rows of the target that the MCU rows above `mcu_bottom` complete. */
void hr_jpeg_write_rows(hr_jpeg_planes *planes, int32_t mcu_bottom);

/* The address of a sample, from its place in the whole component. */
HR_INLINE uint8_t *hr_jpeg_plane_at(const hr_jpeg_plane *plane, int32_t y, int32_t x) {
    int32_t row = (y - plane->blocks.top * HR_JPEG_BLOCK_SIDE) & (plane->ring_rows - 1);
    return plane->samples + row * plane->row_stride + (x - plane->blocks.left * HR_JPEG_BLOCK_SIDE);
}

#endif
