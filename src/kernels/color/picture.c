#include "kernels/color/picture.h"

#include <math.h>

#include "base/cpu.h"

/* The limited range, in 8-bit levels. */
#define BLACK 16
#define LUMA_LEVELS 219.0
#define CHROMA_LEVELS 224.0
#define NEUTRAL 128

typedef struct matrix {
    double rows[HR_PICTURE_COMPONENTS][HR_PICTURE_COMPONENTS];
} matrix;

static const matrix identity = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
static const matrix luma_alone = {{{1, 0, 0}, {0, 0, 0}, {0, 0, 0}}};
static const matrix rgb_to_bt601 = {{{0.256788, 0.504129, 0.097906},
                                     {-0.148223, -0.290993, 0.439216},
                                     {0.439216, -0.367788, -0.071427}}};

/* From the shares of red and blue in luma. */
static matrix ycbcr_to_rgb(double red, double blue) {
    double green = 1 - red - blue;
    return (matrix){{
        {1, 0, 2 * (1 - red)},
        {1, -2 * blue * (1 - blue) / green, -2 * red * (1 - red) / green},
        {1, 2 * (1 - blue), 0},
    }};
}

static matrix to_rgb(hr_matrix kind) {
    switch (kind) {
    case HR_MATRIX_GRAY:
        return (matrix){{{1, 0, 0}, {1, 0, 0}, {1, 0, 0}}};
    case HR_MATRIX_YCGCO:
        return (matrix){{{1, -1, 1}, {1, 1, 0}, {1, -1, -1}}};
    case HR_MATRIX_BT709:
        return ycbcr_to_rgb(0.2126, 0.0722);
    case HR_MATRIX_FCC:
        return ycbcr_to_rgb(0.30, 0.11);
    case HR_MATRIX_SMPTE240:
        return ycbcr_to_rgb(0.212, 0.087);
    case HR_MATRIX_BT2020:
    case HR_MATRIX_BT2020_CONSTANT:
        return ycbcr_to_rgb(0.2627, 0.0593);
    default:
        return ycbcr_to_rgb(0.299, 0.114);
    }
}

static void set_weights(hr_picture_job *job, matrix weights, double first_gain, double other_gain) {
    for (int channel = 0; channel < HR_PICTURE_COMPONENTS; channel++) {
        for (int i = 0; i < HR_PICTURE_COMPONENTS; i++) {
            double weight = weights.rows[channel][i] * (i == 0 ? first_gain : other_gain);
            job->weights[channel][i] = (int16_t)lrint(ldexp(weight, HR_PICTURE_WEIGHT_BITS));
        }
    }
}

static void set_levels(int16_t *levels, int first, int others, int fraction_bits) {
    levels[0] = (int16_t)(first << fraction_bits);
    levels[1] = levels[2] = (int16_t)(others << fraction_bits);
}

hr_picture_job hr_picture_job_of(const hr_picture *picture, hr_pixel_format format, void *out) {
    hr_picture_job job = {.picture = *picture, .out = out, .format = format};
    hr_picture_coding coding = picture->coding;
    /* The highest of 10 bits is not 255 times four. */
    double gain = ldexp(UINT8_MAX, picture->depth - 8) / (ldexp(1, picture->depth) - 1);
    if (coding.matrix == HR_MATRIX_RGB && format.keeps_ycbcr) {
        set_weights(&job, rgb_to_bt601, gain, gain);
        set_levels(job.offsets, BLACK, NEUTRAL, HR_PICTURE_SUM_BITS);
    } else if (coding.matrix == HR_MATRIX_RGB) {
        set_weights(&job, identity, gain, gain);
    } else if (format.keeps_ycbcr) {
        bool is_gray = coding.matrix == HR_MATRIX_GRAY;
        set_weights(&job, is_gray ? luma_alone : identity, 1, 1);
        set_levels(job.offsets, 0, is_gray ? NEUTRAL : 0, HR_PICTURE_SUM_BITS);
    } else {
        bool full = coding.is_full_range;
        set_weights(&job, to_rgb(coding.matrix), full ? gain : UINT8_MAX / LUMA_LEVELS,
                    full ? gain : UINT8_MAX / CHROMA_LEVELS);
        set_levels(job.zeros, full ? 0 : BLACK, NEUTRAL, HR_PICTURE_SAMPLE_BITS - 8);
    }
    return job;
}

hr_picture_job hr_picture_fill_of(int32_t width, int32_t height, const uint8_t *color,
                                  hr_pixel_format format, void *out) {
    hr_picture_job job = {
        .picture = {.width = width, .height = height}, .out = out, .format = format};
    for (int channel = 0; channel < HR_PICTURE_COMPONENTS; channel++) {
        job.offsets[channel] = (int16_t)(color[channel] << HR_PICTURE_SUM_BITS);
    }
    return job;
}

/* How many of the row's pixels a fast path has done. */
static int32_t convert_quickly(const hr_picture_job *job, int32_t y) {
#ifdef __x86_64__
    const hr_picture *picture = &job->picture;
    bool suits = hr_cpu_features() & HR_CPU_AVX2 && picture->chroma_shift_x <= 1;
    for (int i = 0; i < HR_PICTURE_COMPONENTS; i++) {
        suits = suits && picture->components[i].step == (picture->bits > 8 ? 2 : 1);
    }
    return suits ? hr_picture_convert_row_avx2(job, y) : 0;
#else
    (void)job, (void)y;
    return 0;
#endif
}

void hr_picture_convert(const hr_picture_job *job) {
    const hr_picture_job local = *job; /* which the pixels cannot alias */
    for (int32_t y = 0; y < local.picture.height; y++) {
        for (int32_t x = convert_quickly(job, y); x < local.picture.width; x++) {
            hr_picture_convert_pixel(&local, y, x);
        }
    }
}
