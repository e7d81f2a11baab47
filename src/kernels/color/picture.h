/* Turns a video's decoded picture into interleaved pixels, in 16-bit integers on every device.
 * A pixel takes the chroma sample that covers it, as in FFmpeg's usual conversion. */
#ifndef HR_KERNELS_COLOR_PICTURE_H
#define HR_KERNELS_COLOR_PICTURE_H

#include "base/common.h"
#include "device/tiles.h"

#define HR_PICTURE_COMPONENTS 3
#define HR_PICTURE_THREADS 256
#define HR_PICTURE_TILE_ROWS 4

/* A sample is widened to 15 bits, and a product loses 15, so sums have five bits of fraction. */
#define HR_PICTURE_SAMPLE_BITS 15
#define HR_PICTURE_WEIGHT_BITS 13
#define HR_PICTURE_SUM_BITS 5

/* ITU-T H.273's numbers, which streams carry. */
typedef enum hr_matrix {
    HR_MATRIX_GRAY = -1,
    HR_MATRIX_RGB = 0,
    HR_MATRIX_BT709 = 1,
    HR_MATRIX_FCC = 4,
    HR_MATRIX_BT470 = 5,
    HR_MATRIX_BT601 = 6,
    HR_MATRIX_SMPTE240 = 7,
    HR_MATRIX_YCGCO = 8,
    HR_MATRIX_BT2020 = 9,
    HR_MATRIX_BT2020_CONSTANT = 10,
} hr_matrix;

typedef struct hr_picture_coding {
    hr_matrix matrix;
    bool is_full_range;
} hr_picture_coding;

/* What a stream says of YCbCr pictures, completed from `otherwise`. */
HR_INLINE hr_picture_coding hr_picture_coding_of(int matrix, bool is_full_range,
                                                 hr_picture_coding otherwise) {
    if (matrix == HR_MATRIX_BT709 ||
        (matrix >= HR_MATRIX_FCC && matrix <= HR_MATRIX_BT2020_CONSTANT)) {
        otherwise.matrix = (hr_matrix)matrix;
    }
    otherwise.is_full_range |= is_full_range;
    return otherwise;
}

typedef struct hr_component {
    const uint8_t *data;
    int32_t pitch, step; /* in bytes, to the next row and to the next sample */
} hr_component;

typedef struct hr_picture {
    hr_component components[HR_PICTURE_COMPONENTS];
    int32_t width, height;
    int32_t bits;  /* up to a sample's highest; more than 8 take two bytes */
    int32_t depth; /* how many of those count */
    int32_t chroma_shift_x, chroma_shift_y;
    hr_picture_coding coding;
} hr_picture;

typedef struct hr_pixel_format {
    bool keeps_ycbcr;
    bool is_float;
    bool is_normalized; /* floats end at 1, and not at 255 */
} hr_pixel_format;

typedef struct hr_picture_job {
    hr_picture picture; /* without data, all its samples count as 0 */
    void *out;
    hr_pixel_format format;
    int16_t zeros[HR_PICTURE_COMPONENTS];
    int16_t weights[HR_PICTURE_COMPONENTS][HR_PICTURE_COMPONENTS]; /* [channel][component] */
    int16_t offsets[HR_PICTURE_COMPONENTS];
} hr_picture_job;

typedef struct hr_picture_params {
    const hr_picture_job *jobs;
    hr_tiles tiles;
} hr_picture_params;

HR_INLINE const uint8_t *hr_picture_sample(const hr_picture *picture, int component, int32_t y,
                                           int32_t x) {
    hr_component from = picture->components[component];
    int64_t row = component > 0 ? y >> picture->chroma_shift_y : y;
    int64_t column = component > 0 ? x >> picture->chroma_shift_x : x;
    return from.data + row * from.pitch + column * from.step;
}

HR_INLINE int32_t hr_picture_load(const hr_picture *picture, int component, int32_t y, int32_t x) {
    if (!picture->components[component].data) {
        return 0;
    }
    const uint8_t *sample = hr_picture_sample(picture, component, y, x);
    uint32_t value = picture->bits > 8 ? sample[0] | sample[1] << 8 : sample[0];
    return (uint16_t)(value << (16 - picture->bits)) >> (16 - HR_PICTURE_SAMPLE_BITS);
}

HR_INLINE void hr_picture_convert_pixel(const hr_picture_job *job, int32_t y, int32_t x) {
    const int32_t white = UINT8_MAX << HR_PICTURE_SUM_BITS;
    int32_t samples[HR_PICTURE_COMPONENTS];
    for (int i = 0; i < HR_PICTURE_COMPONENTS; i++) {
        samples[i] = hr_picture_load(&job->picture, i, y, x) - job->zeros[i];
    }
    int64_t first = ((int64_t)y * job->picture.width + x) * HR_PICTURE_COMPONENTS;
    for (int channel = 0; channel < HR_PICTURE_COMPONENTS; channel++) {
        int32_t sum = job->offsets[channel];
        for (int i = 0; i < HR_PICTURE_COMPONENTS; i++) {
            int32_t product = samples[i] * job->weights[channel][i];
            sum += (product + (1 << (HR_PICTURE_SAMPLE_BITS - 1))) >> HR_PICTURE_SAMPLE_BITS;
        }
        sum = HR_CLAMP(sum, 0, white);
        if (job->format.is_float) {
            int32_t unit = job->format.is_normalized ? white : 1 << HR_PICTURE_SUM_BITS;
            ((float *)job->out)[first + channel] = (float)sum / (float)unit;
        } else {
            sum += 1 << (HR_PICTURE_SUM_BITS - 1);
            ((uint8_t *)job->out)[first + channel] = (uint8_t)(sum >> HR_PICTURE_SUM_BITS);
        }
    }
}

hr_picture_job hr_picture_job_of(const hr_picture *picture, hr_pixel_format format, void *out);

/* A job that gives a frame of one colour. */
hr_picture_job hr_picture_fill_of(int32_t width, int32_t height, const uint8_t *color,
                                  hr_pixel_format format, void *out);

void hr_picture_convert(const hr_picture_job *job);

/* For components in planes. Converts the start of a row, and says how many pixels that is. */
int32_t hr_picture_convert_row_avx2(const hr_picture_job *job, int32_t y);

#endif
