/* The decoder's hot loops: in plain C, and for each instruction set with the same results. */
#ifndef HR_CODECS_JPEG_CPU_ROUTINES_H
#define HR_CODECS_JPEG_CPU_ROUTINES_H

#include "codecs/jpeg/cpu/bands.h"
#include "codecs/jpeg/cpu/lanes.h"

/* Routines may read this many bytes past a row of samples, and write as many past one. Rows of
 * finished pixels are written exactly. */
#define HR_JPEG_ROW_SLACK 64

/* Where a block keeps the coefficient of row * 8 + column. Rows, and columns too, lie in the pairs
 * that the transform multiplies and adds: 0 with 4, 2 with 6, 1 with 3, and 5 with 7. */
HR_INLINE int hr_jpeg_slot(int index) {
    const uint8_t rank[HR_JPEG_BLOCK_SIDE] = {0, 4, 2, 5, 1, 6, 3, 7};
    int row = rank[index / HR_JPEG_BLOCK_SIDE];
    int column = rank[index % HR_JPEG_BLOCK_SIDE];
    return (row / 2 * HR_JPEG_BLOCK_SIDE + column) * 2 + row % 2;
}

typedef struct hr_jpeg_copy {
    const uint8_t *from, *end; /* the byte at `end` can be read */
    uint8_t *to;               /* has room for all, and for HR_JPEG_ROW_SLACK */
} hr_jpeg_copy;

/* The same block of neighbouring MCUs. */
typedef struct hr_jpeg_blocks {
    const int16_t *coefficients; /* by slot, and aligned to 32 bytes */
    const int16_t *quantization; /* likewise; none is negative */
    uint8_t *samples;
    int count;
    int coefficient_step, sample_step; /* from one block to the next */
    int64_t row_stride;
} hr_jpeg_blocks;

typedef struct hr_jpeg_routines {
    /* Copies without the stuffed zeros, up to the end or a marker, and moves `from` and `to`. */
    void (*unstuff)(hr_jpeg_copy *copy);

    void (*skip_in_lanes)(const hr_jpeg_tables *tables, hr_jpeg_skippers *lanes, int rounds);
    void (*decode_in_lanes)(const hr_jpeg_tables *tables, const uint8_t *bytes,
                            hr_jpeg_reader *lanes);

    /* For the AC scans of progressive files. False for damage. */
    bool (*start_band)(hr_jpeg_band_reader *reader, const hr_jpeg_block_row *row);
    bool (*refine_band)(hr_jpeg_band_reader *reader, const hr_jpeg_block_row *row);

    /* Dequantises and transforms. False where a block is out of range. */
    bool (*transform)(const hr_jpeg_blocks *blocks);

    /* Each of `count` samples gives two, and those at -1 and `count` are read too. `far` is the
     * other row to blend with for 4:2:0, and NULL for 4:2:2. */
    void (*upsample_across)(const uint8_t *near, const uint8_t *far, int count, uint8_t *output);

    /* For row y of a 4:4:0 image. */
    void (*upsample_down)(const uint8_t *near, const uint8_t *far, int32_t y, int count,
                          uint8_t *output);

    /* From rows of Y, Cb and Cr to pixels of three channels. */
    void (*convert)(const uint8_t *const rows[3], int count, hr_color color, uint8_t *pixels);
} hr_jpeg_routines;

extern const hr_jpeg_routines hr_jpeg_routines_reference;
extern const hr_jpeg_routines hr_jpeg_routines_avx2;
extern const hr_jpeg_routines hr_jpeg_routines_neon;

const hr_jpeg_routines *hr_jpeg_best_routines(void);

#endif
