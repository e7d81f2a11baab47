#include "kernels/move/move.h"

#include <stdlib.h>

#include "base/cpu.h"
#include "kernels/move/move_simd.h"

/* A last axis shorter than this makes lines that are not worth their set-up. */
#define SHORT_AXIS 16
#define CACHE_LINE 64

/* Lines that share cache lines are moved in strips, which stay in the first-level cache. */
#define DENSE_STRIP 512
#define SPARSE_STRIP 64

hr_move_axis hr_move_take_axis(hr_move *move, int number) {
    hr_move_axis axis = move->axes[number];
    move->ndim--;
    memmove(&move->axes[number], &move->axes[number + 1], (move->ndim - number) * sizeof axis);
    return axis;
}

static bool continues(const hr_move_axis *outer, const hr_move_axis *inner) {
    return outer->in_stride == inner->extent * inner->in_stride &&
           outer->out_stride == inner->extent * inner->out_stride;
}

void hr_move_simplify(hr_move *move) {
    int kept = 0;
    for (int number = 0; number < move->ndim; number++) {
        hr_move_axis axis = move->axes[number];
        if (axis.extent == 1) {
            continue;
        }
        if (kept > 0 && continues(&move->axes[kept - 1], &axis)) {
            axis.extent *= move->axes[--kept].extent;
        }
        move->axes[kept++] = axis;
    }
    move->ndim = kept;
    if (kept == 0 || move->from != move->to) {
        return;
    }
    const hr_move_axis *last = &move->axes[kept - 1];
    if (last->in_stride == move->cell && last->out_stride == move->cell) {
        move->cell *= last->extent;
        move->ndim--;
    }
}

int32_t hr_move_alignment(const hr_move *move, bool of_input, uint64_t limit) {
    uint64_t bits = limit | move->cell | (uintptr_t)(of_input ? move->in : move->out);
    for (int number = 0; number < move->ndim; number++) {
        bits |= of_input ? move->axes[number].in_stride : move->axes[number].out_stride;
    }
    return (int32_t)(bits & -bits);
}

int hr_move_densest_input_axis(const hr_move *move) {
    int densest = move->ndim - 2;
    for (int number = densest - 1; number >= 0; number--) {
        if (llabs(move->axes[number].in_stride) < llabs(move->axes[densest].in_stride)) {
            densest = number;
        }
    }
    return densest;
}

void hr_move_run_reference(const hr_move *move) {
    for (int64_t index = 0; index < hr_move_places(move->axes, move->ndim); index++) {
        hr_move_offsets offsets = hr_move_locate(move->axes, move->ndim, index);
        char *out = move->out + offsets.out;
        if (!move->in) {
            memcpy(out, &move->pattern, move->cell);
        } else if (move->from == move->to) {
            memcpy(out, move->in + offsets.in, move->cell);
        } else {
            hr_cast_value(move->in + offsets.in, move->from, 0, out, move->to, 0);
        }
    }
}

void hr_fill_bytes(char *out, int64_t size, uint64_t pattern) {
    bool is_one_byte = pattern == (pattern >> 8 | pattern << 56);
    if (is_one_byte) {
        memset(out, (uint8_t)pattern, size);
        return;
    }
    int64_t words = size / (int64_t)sizeof pattern;
    for (int64_t i = 0; i < words; i++) {
        memcpy(out + i * sizeof pattern, &pattern, sizeof pattern);
    }
    memcpy(out + words * sizeof pattern, &pattern, size % sizeof pattern);
}

static void repeat_cell(char *out, const char *in, int64_t cell, int64_t count) {
    int64_t size = cell * count;
    memcpy(out, in, cell);
    for (int64_t done = cell; done < size; done *= 2) {
        memcpy(out + done, out, HR_MIN(done, size - done));
    }
}

/* Inlined with constant sizes or types, these become loops with no call or switch in them. */

HR_INLINE void copy_cells(char *out, const char *in, hr_move_axis line, int64_t cell) {
#pragma GCC unroll 4
    for (int64_t i = 0; i < line.extent; i++) {
        memcpy(out + i * line.out_stride, in + i * line.in_stride, cell);
    }
}

HR_INLINE void convert_dense(char *out, const char *in, int64_t count, hr_dtype from, hr_dtype to) {
    for (int64_t i = 0; i < count; i++) {
        hr_cast_value(in, from, i, out, to, i);
    }
}

static void convert_line(const hr_move *move, char *out, const char *in, hr_move_axis line) {
    hr_dtype from = move->from;
    hr_dtype to = move->to;
    bool dense = line.out_stride == move->cell && line.in_stride == (int64_t)hr_dtype_size(from);
    if (dense && from == HR_UINT8 && to == HR_FLOAT32) {
        convert_dense(out, in, line.extent, HR_UINT8, HR_FLOAT32);
    } else if (dense && from == HR_FLOAT32 && to == HR_UINT8) {
        convert_dense(out, in, line.extent, HR_FLOAT32, HR_UINT8);
    } else {
        for (int64_t i = 0; i < line.extent; i++) {
            hr_cast_value(in + i * line.in_stride, from, 0, out + i * line.out_stride, to, 0);
        }
    }
}

static void copy_line(char *out, const char *in, hr_move_axis line, int64_t cell) {
#if defined(__x86_64__)
    bool mirrors = line.in_stride == -cell && line.out_stride == cell && line.extent >= SHORT_AXIS;
    if (mirrors && cell <= (int64_t)sizeof(uint32_t) && cell != sizeof(uint16_t) &&
        hr_cpu_features() & HR_CPU_AVX2) {
        hr_reverse_cells_avx2(out, in, cell, line.extent);
        return;
    }
#endif
    switch (cell) {
    case sizeof(uint8_t):
        copy_cells(out, in, line, sizeof(uint8_t));
        break;
    case sizeof(uint16_t):
        copy_cells(out, in, line, sizeof(uint16_t));
        break;
    case sizeof(uint8_t[HR_MOVE_PLANES]):
        copy_cells(out, in, line, sizeof(uint8_t[HR_MOVE_PLANES]));
        break;
    case sizeof(uint32_t):
        copy_cells(out, in, line, sizeof(uint32_t));
        break;
    case sizeof(uint64_t):
        copy_cells(out, in, line, sizeof(uint64_t));
        break;
    case sizeof(uint32_t[HR_MOVE_PLANES]):
        copy_cells(out, in, line, sizeof(uint32_t[HR_MOVE_PLANES]));
        break;
    default:
        copy_cells(out, in, line, cell);
    }
}

static void move_line(const hr_move *move, hr_move_offsets start, hr_move_axis line) {
    char *out = move->out + start.out;
    if (!move->in) {
        for (int64_t i = 0; i < line.extent; i++) {
            hr_fill_bytes(out + i * line.out_stride, move->cell, move->pattern);
        }
    } else if (move->from != move->to) {
        convert_line(move, out, move->in + start.in, line);
    } else if (line.in_stride == 0 && line.out_stride == move->cell) {
        repeat_cell(out, move->in + start.in, move->cell, line.extent);
    } else {
        copy_line(out, move->in + start.in, line, move->cell);
    }
}

/* The two axes that the inner loops run over. */
typedef struct sheet {
    hr_move_axis line, across;
    int64_t strip;
} sheet;

static sheet take_sheet(hr_move *move) {
    static const hr_move_axis single = {.extent = 1};
    if (move->ndim < 2) {
        hr_move_axis line = move->ndim == 1 ? hr_move_take_axis(move, 0) : single;
        return (sheet){line, single, line.extent};
    }
    int last = move->ndim - 1;
    int densest = hr_move_densest_input_axis(move);
    hr_move_axis line = hr_move_take_axis(move, last);
    if (move->cell < HR_MOVE_LONG_CELL && line.extent < SHORT_AXIS &&
        move->axes[last - 1].extent > line.extent) {
        return (sheet){hr_move_take_axis(move, last - 1), line, DENSE_STRIP};
    }
    int64_t step = llabs(line.in_stride);
    if (llabs(move->axes[densest].in_stride) >= step) {
        return (sheet){line, hr_move_take_axis(move, last - 1), line.extent};
    }
    return (sheet){line, hr_move_take_axis(move, densest),
                   step < CACHE_LINE ? DENSE_STRIP : SPARSE_STRIP};
}

static void move_planes(const hr_move_planes *planes) {
#if defined(__x86_64__)
    if (hr_cpu_features() & HR_CPU_AVX2) {
        hr_move_planes_avx2(planes);
        return;
    }
#endif
    hr_move_planes_reference(*planes);
}

/* Does the sheet if it splits pixels into planes, or weaves planes into pixels. */
static bool try_planes(const hr_move *move, hr_move_offsets start, const sheet *axes) {
    int64_t cell = move->cell;
    hr_move_axis line = axes->line;
    hr_move_axis across = axes->across;
    if (!move->in || move->from != move->to || across.extent != HR_MOVE_PLANES ||
        (cell != sizeof(uint8_t) && cell != sizeof(uint32_t))) {
        return false;
    }
    int64_t pixel = cell * HR_MOVE_PLANES;
    bool splits = line.in_stride == pixel && across.in_stride == cell && line.out_stride == cell;
    bool weaves = line.out_stride == pixel && across.out_stride == cell && line.in_stride == cell;
    if (splits || weaves) {
        move_planes(&(hr_move_planes){
            .in = move->in + start.in,
            .out = move->out + start.out,
            .pixels = line.extent,
            .plane_stride = splits ? across.out_stride : across.in_stride,
            .element_size = cell,
            .splits = splits,
        });
    }
    return splits || weaves;
}

/* Does the sheet if it transposes a matrix of words, and the processor has shuffles for that. */
static bool try_words(const hr_move *move, hr_move_offsets start, const sheet *axes) {
#if defined(__x86_64__)
    hr_move_axis rows = axes->line;
    hr_move_axis columns = axes->across;
    if (move->in && move->from == move->to && move->cell == sizeof(uint32_t) &&
        rows.out_stride == move->cell && columns.in_stride == move->cell &&
        HR_MIN(rows.extent, columns.extent) >= HR_MOVE_WORD_BLOCK &&
        hr_cpu_features() & HR_CPU_AVX2) {
        hr_transpose_words_avx2((hr_move_words){move->in + start.in, move->out + start.out,
                                                rows.extent, columns.extent, rows.in_stride,
                                                columns.out_stride});
        return true;
    }
#else
    (void)move, (void)start, (void)axes;
#endif
    return false;
}

static void move_sheet(const hr_move *move, hr_move_offsets start, const sheet *axes) {
    hr_move_axis line = axes->line;
    for (int64_t first = 0; first < axes->line.extent; first += axes->strip) {
        line.extent = HR_MIN(axes->strip, axes->line.extent - first);
        for (int64_t i = 0; i < axes->across.extent; i++) {
            hr_move_offsets offsets = {
                start.in + first * line.in_stride + i * axes->across.in_stride,
                start.out + first * line.out_stride + i * axes->across.out_stride,
            };
            move_line(move, offsets, line);
        }
    }
}

void hr_move_run(const hr_move *move) {
    if (hr_move_places(move->axes, move->ndim) == 0) {
        return;
    }
    hr_move outer = *move;
    hr_move_simplify(&outer);
    sheet axes = take_sheet(&outer);
    int64_t sheets = hr_move_places(outer.axes, outer.ndim);
    for (int64_t index = 0; index < sheets; index++) {
        hr_move_offsets start = hr_move_locate(outer.axes, outer.ndim, index);
        if (!try_planes(&outer, start, &axes) && !try_words(&outer, start, &axes)) {
            move_sheet(&outer, start, &axes);
        }
    }
}
