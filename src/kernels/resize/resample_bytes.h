/* Resampling of 8-bit images in integers, so that every form gives the same bytes.
 *
 * Rows are blended first, into signed 16-bit values with HR_BLEND_BITS fractional bits, which are
 * not clamped. Columns of those are then blended into bytes. Both steps round half up. */
#ifndef HR_KERNELS_RESIZE_RESAMPLE_BYTES_H
#define HR_KERNELS_RESIZE_RESAMPLE_BYTES_H

#include "kernels/resize/filter.h"
#include "kernels/store/store.h"

#define HR_BLEND_BITS 6
#define HR_ROW_SHIFT (HR_WEIGHT_BITS - HR_BLEND_BITS)
#define HR_ROW_HALF (1 << (HR_ROW_SHIFT - 1))
#define HR_COLUMN_SHIFT (HR_WEIGHT_BITS + HR_BLEND_BITS)
#define HR_COLUMN_HALF (1 << (HR_COLUMN_SHIFT - 1))

/* With more taps than this, the weights would be too coarse. */
#define HR_BYTES_MAX_TAPS 256

HR_INLINE uint8_t hr_column_result(int32_t sum) {
    int32_t value = sum >> HR_COLUMN_SHIFT;
    return (uint8_t)HR_CLAMP(value, 0, UINT8_MAX);
}

/* On the host. */

/* The bytes past the end of a row that blend_columns may read or write. */
#define HR_BLEND_SLACK 32

typedef struct hr_row_blend {
    const uint8_t *in; /* the first of `taps` rows */
    int64_t pitch;
    const int16_t *weights;
    int32_t taps;
    int32_t count; /* of values in a row */
} hr_row_blend;

/* Two rows at once, which share the loads of their weights. */
typedef struct hr_column_blend {
    const int16_t *in[2];
    uint8_t *out[2];
    int32_t first_column; /* the one that `in` starts with */
    const int32_t *first;
    const int16_t *weights;
    int32_t taps;
    int32_t count; /* of output pixels in a row */
    int32_t channels;
} hr_column_blend;

typedef struct hr_blenders {
    void (*blend_rows)(hr_row_blend blend, int16_t *out);
    void (*blend_columns)(hr_column_blend blend);
} hr_blenders;

extern const hr_blenders hr_blenders_reference, hr_blenders_avx2, hr_blenders_neon;

/* The fastest that this processor runs. */
const hr_blenders *hr_choose_blenders(void);

struct hr_arena;
struct hr_resampling;

/* `weights` has an entry for each axis. False means no memory, with the message set. */
bool hr_resample_bytes(const struct hr_resampling *resampling, const hr_tap_table *weights,
                       const hr_blenders *blenders, struct hr_arena *scratch);

/* On the GPU. */

#define HR_BYTES_THREADS 128

/* A block goes down its tile a band at a time. A band's blended rows lie in shared memory. */
#define HR_BAND_ROWS 4
#define HR_BAND_VALUES 1536

/* An axis, from the first wanted output. */
typedef struct hr_bytes_axis {
    const int32_t *first;
    const int16_t *weights;
    int32_t taps;
    int32_t count;
    int32_t tile_size, tiles;
} hr_bytes_axis;

/* Where and how results are stored. Strides are in elements. */
typedef struct hr_bytes_target {
    void *data;
    int64_t frame_stride;
    int32_t start; /* of the first wanted pixel */
    int32_t row_stride, pixel_stride, channel_stride;
    int32_t channels;
    hr_dtype dtype; /* HR_NO_TYPE for the bytes as they are */
    float multiply[HR_STORE_MAX_CHANNELS];
    float add[HR_STORE_MAX_CHANNELS];
} hr_bytes_target;

typedef struct hr_bytes_job {
    const uint8_t *in;
    uint32_t frame_stride, pitch;
    int32_t channels;
    hr_bytes_axis rows, columns;
    hr_bytes_target target;
} hr_bytes_job;

typedef struct hr_bytes_params {
    const hr_bytes_job *jobs;
    hr_tiles tiles;
} hr_bytes_params;

#endif
