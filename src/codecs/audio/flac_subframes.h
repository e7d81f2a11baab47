/* FLAC's subframes, eight at a time. Each sample is predicted from those before it, so one
 * subframe cannot be vectorised; but residuals are written to a lane each, and restored together.
 */
#ifndef HR_CODECS_AUDIO_FLAC_SUBFRAMES_H
#define HR_CODECS_AUDIO_FLAC_SUBFRAMES_H

#include "codecs/audio/flac_bits.h"
#include "kernels/audio/lanes.h"

#define FLAC_LANES LANES
#define FLAC_MAX_ORDER 32
#define FLAC_WIDEST_SAMPLE 17 /* the difference of two channels */

enum {
    SUBFRAME_CONSTANT = 0,
    SUBFRAME_VERBATIM = 1,
    SUBFRAME_FIXED = 8, /* plus the order */
    SUBFRAME_LAST_FIXED = 12,
    SUBFRAME_LINEAR = 32, /* plus the order, less one */
};

typedef int32_t flac_row __attribute__((vector_size(FLAC_LANES * sizeof(int32_t))));
typedef uint32_t flac_wrapping_row __attribute__((vector_size(sizeof(flac_row))));

/* It starts as zeros, but for `rows`. */
typedef struct flac_subframes {
    flac_wrapping_row weights[FLAC_MAX_ORDER]; /* the nearest sample's first */
    flac_row orders, shifts;
    flac_row *rows; /* in whole squares; FLAC_MAX_ORDER more lie before them */
    unsigned wasted_bits[FLAC_LANES];
    int longest, highest_order;
} flac_subframes;

/* `out` is a lane, whose values are FLAC_LANES apart. */
static void take_plain_run(flac_bits *bits, unsigned width, int count, int32_t *out) {
    for (int i = 0; i < count; i++) {
        out[i * FLAC_LANES] = take_signed(bits, width);
    }
}

static void take_rice_run(flac_bits *shared, unsigned width, int count, int32_t *out) {
    const int codes_per_refill = 3;
    flac_bits bits = *shared; /* so that it stays in registers */
    for (; count >= codes_per_refill; count -= codes_per_refill) {
        refill(&bits);
#pragma GCC unroll 3
        for (int i = 0; i < codes_per_refill; i++, out += FLAC_LANES) {
            *out = take_rice(&bits, width);
        }
    }
    for (; count > 0; count--, out += FLAC_LANES) {
        refill(&bits);
        *out = take_rice(&bits, width);
    }
    *shared = bits;
}

static bool take_residuals(flac_bits *bits, int length, int order, int32_t *out) {
    unsigned method = take_bits(bits, 2);
    unsigned parameter_bits = method == 0 ? 4 : 5;
    int partitions = 1 << take_bits(bits, 4);
    int size = length / partitions;
    if (method > 1 || length % partitions != 0 || size < order) {
        return false;
    }
    for (int partition = 0; partition < partitions; partition++) {
        int first = partition == 0 ? order : partition * size;
        int count = (partition + 1) * size - first;
        unsigned width = take_bits(bits, parameter_bits);
        if (width == (1U << parameter_bits) - 1) {
            take_plain_run(bits, take_bits(bits, 5), count, out + first * FLAC_LANES);
        } else {
            take_rice_run(bits, width, count, out + first * FLAC_LANES);
        }
    }
    return true;
}

static bool take_predictor(flac_bits *bits, unsigned type, flac_subframes *group, int lane) {
    static const int32_t fixed[][4] = {{0}, {1}, {2, -1}, {3, -3, 1}, {4, -6, 4, -1}};
    const unsigned forbidden_precision = 16;
    int order = group->orders[lane];
    if (type < SUBFRAME_LINEAR) {
        for (int i = 0; i < order; i++) {
            group->weights[i][lane] = (uint32_t)fixed[order][i];
        }
        return true;
    }
    unsigned precision = take_bits(bits, 4) + 1;
    group->shifts[lane] = take_signed(bits, 5);
    for (int i = 0; i < order; i++) {
        group->weights[i][lane] = (uint32_t)take_signed(bits, precision);
    }
    return precision != forbidden_precision && group->shifts[lane] >= 0;
}

/* Fills a lane with the first samples and the residuals of the rest. */
static bool take_subframe(flac_bits *bits, unsigned width, int length, flac_subframes *group,
                          int lane) {
    int32_t *out = (int32_t *)group->rows + lane;
    bool is_padded = take_bits(bits, 1) == 0;
    unsigned type = take_bits(bits, 6);
    unsigned wasted = take_bits(bits, 1) ? take_unary(bits) + 1 : 0;
    if (!is_padded || wasted >= width) {
        return false;
    }
    width -= wasted;
    group->wasted_bits[lane] = wasted;
    group->longest = HR_MAX(group->longest, length);
    if (type == SUBFRAME_CONSTANT) {
        int32_t value = take_signed(bits, width);
        for (int i = 0; i < length; i++) {
            out[i * FLAC_LANES] = value;
        }
        return true;
    }
    if (type == SUBFRAME_VERBATIM) {
        take_plain_run(bits, width, length, out);
        return true;
    }
    int order = (int)type - (type < SUBFRAME_LINEAR ? SUBFRAME_FIXED : SUBFRAME_LINEAR - 1);
    if (order < 0 || order > length || (type > SUBFRAME_LAST_FIXED && type < SUBFRAME_LINEAR)) {
        return false;
    }
    group->orders[lane] = order;
    group->highest_order = HR_MAX(group->highest_order, order);
    take_plain_run(bits, width, order, out);
    return take_predictor(bits, type, group, lane) && take_residuals(bits, length, order, out);
}

/* Sums may wrap: a shift is at most 15, so the 17 bits of a sample still come out right. */
HR_INLINE void restore_with(const flac_subframes *group, int order) {
    const int spare_bits = 32 - FLAC_WIDEST_SAMPLE;
    flac_wrapping_row *rows = (flac_wrapping_row *)group->rows;
    flac_wrapping_row latest = {0};
    for (int i = 0, count = group->longest; i < count; i++) {
        flac_wrapping_row sum = {0};
        for (int back = order - 1; back > 0; back--) {
            sum += group->weights[back] * rows[i - 1 - back];
        }
        sum += group->weights[0] * latest;
        flac_row prediction = (flac_row)sum >> group->shifts & (group->orders <= i);
        flac_wrapping_row sample = rows[i] + (flac_wrapping_row)prediction;
        rows[i] = latest = (flac_wrapping_row)((flac_row)(sample << spare_bits) >> spare_bits);
    }
}

/* Encoders' usual orders get loops of their own. Weights past a lane's order are zeros. */
static void restore_samples(const flac_subframes *group) {
    if (group->highest_order <= 8) {
        restore_with(group, 8);
    } else if (group->highest_order <= 12) {
        restore_with(group, 12);
    } else {
        restore_with(group, group->highest_order);
    }
}

/* Afterwards, row `first + lane` holds that lane's samples from `first` on. */
static void transpose_squares(const flac_subframes *group) {
    for (int first = 0; first < group->longest; first += FLAC_LANES) {
        lanes square[FLAC_LANES];
        lanes transposed[FLAC_LANES];
        for (int i = 0; i < FLAC_LANES; i++) {
            square[i] = (lanes)group->rows[first + i];
        }
        transpose_lanes(square, transposed);
        for (int lane = 0; lane < FLAC_LANES; lane++) {
            group->rows[first + lane] =
                (flac_row)((flac_wrapping_row)transposed[lane] << group->wasted_bits[lane]);
        }
    }
}

#endif
