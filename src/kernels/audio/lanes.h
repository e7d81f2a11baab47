/* Vectors of floats, as wide as the instruction set that the file is compiled for. Most audio
 * routines give each lane a line of its own, so that their arithmetic needs no shuffle. */
#ifndef HR_KERNELS_AUDIO_LANES_H
#define HR_KERNELS_AUDIO_LANES_H

#include <string.h>

#include "kernels/audio/lines.h"

#ifdef __AVX2__
#include <immintrin.h>
#define LANES 8
#else
#define LANES 4
#endif

typedef float lanes __attribute__((vector_size(LANES * sizeof(float))));

HR_INLINE lanes load_lanes(const float *from) {
    lanes value;
    memcpy(&value, from, sizeof value);
    return value;
}

HR_INLINE void store_lanes(float *to, lanes value) {
    memcpy(to, &value, sizeof value);
}

#ifdef __AVX2__
HR_INLINE void transpose_lanes(const lanes *in, lanes *out) {
    lanes quads[LANES];
    for (int half = 0; half < LANES; half += 4) {
        lanes low01 = _mm256_unpacklo_ps(in[half], in[half + 1]);
        lanes high01 = _mm256_unpackhi_ps(in[half], in[half + 1]);
        lanes low23 = _mm256_unpacklo_ps(in[half + 2], in[half + 3]);
        lanes high23 = _mm256_unpackhi_ps(in[half + 2], in[half + 3]);
        quads[half] = _mm256_shuffle_ps(low01, low23, _MM_SHUFFLE(1, 0, 1, 0));
        quads[half + 1] = _mm256_shuffle_ps(low01, low23, _MM_SHUFFLE(3, 2, 3, 2));
        quads[half + 2] = _mm256_shuffle_ps(high01, high23, _MM_SHUFFLE(1, 0, 1, 0));
        quads[half + 3] = _mm256_shuffle_ps(high01, high23, _MM_SHUFFLE(3, 2, 3, 2));
    }
    for (int i = 0; i < 4; i++) {
        out[i] = _mm256_permute2f128_ps(quads[i], quads[i + 4], 0x20);
        out[i + 4] = _mm256_permute2f128_ps(quads[i], quads[i + 4], 0x31);
    }
}
#else
HR_INLINE void transpose_lanes(const lanes *in, lanes *out) {
    for (int i = 0; i < LANES; i++) {
        out[i] = (lanes){in[0][i], in[1][i], in[2][i], in[3][i]};
    }
}
#endif

/* Gives each lane one row. The rows start `step` apart, and all of them must exist. */
static inline void load_rows(const float *in, int64_t step, int64_t length, lanes *values) {
    int64_t i = 0;
    for (; i + LANES <= length; i += LANES) {
        lanes rows[LANES];
        for (int lane = 0; lane < LANES; lane++) {
            rows[lane] = load_lanes(in + lane * step + i);
        }
        transpose_lanes(rows, values + i);
    }
    for (; i < length; i++) {
        for (int lane = 0; lane < LANES; lane++) {
            values[i][lane] = in[lane * step + i];
        }
    }
}

/* Writes each lane to one line, from line `first` on, as far as there are lines. */
static inline void store_lines(const lanes *values, hr_lines lines, int64_t first, float *out) {
    int count = (int)HR_MIN(LANES, lines.count - first);
    float *start = out + hr_line_start(lines, first);
    int64_t done = 0;
    if (first % lines.stride + LANES <= lines.stride) {
        for (; done < lines.length; done++) {
            store_lanes(start + done * lines.stride, values[done]);
        }
    } else if (lines.stride == 1) {
        for (; done + LANES <= lines.length; done += LANES) {
            lanes rows[LANES];
            transpose_lanes(values + done, rows);
            for (int lane = 0; lane < count; lane++) {
                store_lanes(start + lane * lines.length + done, rows[lane]);
            }
        }
    }
    for (int lane = 0; lane < count && done < lines.length; lane++) {
        float *line = out + hr_line_start(lines, first + lane);
        for (int64_t i = done; i < lines.length; i++) {
            line[i * lines.stride] = values[i][lane];
        }
    }
}

#endif
