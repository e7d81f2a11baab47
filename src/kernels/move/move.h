/* Copies, converts or fills a box of elements, between any two strided arrays. Slicing, padding,
 * joining and transposing are all made of such moves. */
#ifndef HR_KERNELS_MOVE_MOVE_H
#define HR_KERNELS_MOVE_MOVE_H

#include "kernels/math/cast.h"

/* The GPU may add an axis, for the parts of a cell. */
#define HR_MOVE_MAX_AXES (HR_MAX_DIMS + 1)

/* From this size up, a cell is worth a wide copy of its own. */
#define HR_MOVE_LONG_CELL 32

typedef struct hr_move_axis {
    int64_t extent;
    int64_t in_stride, out_stride; /* in bytes; the first may be zero or negative */
} hr_move_axis;

typedef struct hr_move {
    const char *in; /* NULL for a fill, whose input strides are those of its output */
    char *out;
    uint64_t pattern; /* of a fill: the element, repeated */
    int64_t cell;     /* the bytes at each place of the output: at first, one element */
    hr_dtype from, to;
    int32_t ndim;
    hr_move_axis axes[HR_MOVE_MAX_AXES]; /* in the output's order */
} hr_move;

typedef struct hr_move_offsets {
    int64_t in, out;
} hr_move_offsets;

HR_INLINE int64_t hr_move_places(const hr_move_axis *axes, int ndim) {
    int64_t count = 1;
    for (int number = 0; number < ndim; number++) {
        count *= axes[number].extent;
    }
    return count;
}

/* Where the place with this row-major index lies on both sides. */
HR_INLINE hr_move_offsets hr_move_locate(const hr_move_axis *axes, int ndim, uint64_t index) {
    hr_move_offsets offsets = {0, 0};
    for (int number = ndim - 1; number >= 0; number--) {
        uint64_t rest = number > 0 ? index / axes[number].extent : 0;
        int64_t position = (int64_t)(index - rest * axes[number].extent);
        offsets.in += position * axes[number].in_stride;
        offsets.out += position * axes[number].out_stride;
        index = rest;
    }
    return offsets;
}

/* Gives the same result with as few axes and as large a cell as possible. */
void hr_move_simplify(hr_move *move);

/* The largest power of two, up to `limit`, that divides the cell's size and all its addresses. */
int32_t hr_move_alignment(const hr_move *move, bool of_input, uint64_t limit);

/* Takes an axis out of the move, and gives it. */
hr_move_axis hr_move_take_axis(hr_move *move, int number);

/* The axis, other than the last, along which the input is densest. There must be two axes. */
int hr_move_densest_input_axis(const hr_move *move);

/* On the host: repeats the pattern, whose element's size divides `size`. */
void hr_fill_bytes(char *out, int64_t size, uint64_t pattern);

/* On the host. The reference is the definition, for a move that has not been simplified. */
void hr_move_run(const hr_move *move);
void hr_move_run_reference(const hr_move *move);

#endif
