#include "kernels/move/gather.h"

/* A last axis shorter than this makes lines that are not worth their set-up. */
#define SHORT_AXIS 16

/* Elements that are evenly spaced on both sides, and of one channel. */
typedef struct line {
    const void *in;
    void *out;
    int64_t in_step, out_step;
    int64_t count;
    hr_gather_channel channel;
} line;

static bool can_merge(const hr_gather *gather, int outer_number) {
    const hr_gather_axis *outer = &gather->axes[outer_number];
    const hr_gather_axis *inner = outer + 1;
    bool has_channels =
        gather->channel_axis == outer_number || gather->channel_axis == outer_number + 1;
    bool inner_is_whole = inner->first == 0 && inner->step == 1 && inner->extent == inner->limit;
    return !has_channels && inner_is_whole && outer->step == 1 &&
           outer->stride == inner->limit * inner->stride;
}

void hr_gather_merge_axes(hr_gather *gather) {
    for (int number = gather->ndim - 2; number >= 0; number--) {
        if (!can_merge(gather, number)) {
            continue;
        }
        hr_gather_axis *outer = &gather->axes[number];
        hr_gather_axis *inner = outer + 1;
        outer->extent *= inner->extent;
        outer->first *= inner->extent;
        outer->limit *= inner->extent;
        outer->stride = inner->stride;
        gather->ndim--;
        memmove(inner, inner + 1, (gather->ndim - 1 - number) * sizeof *inner);
        if (gather->channel_axis > number) {
            gather->channel_axis--;
        }
    }
}

/* Inlined with constant types or sizes, these become loops with no switch in them. */

HR_INLINE void copy_line(line run, int size) {
    if (run.in_step == 1 && run.out_step == 1) {
        memcpy(run.out, run.in, run.count * size);
        return;
    }
    for (int64_t i = 0; i < run.count; i++) {
        hr_copy_value(run.in, i * run.in_step, run.out, i * run.out_step, size);
    }
}

HR_INLINE void normalize_line(line run, hr_dtype from, hr_dtype to) {
    for (int64_t i = 0; i < run.count; i++) {
        float value = hr_load_float(run.in, from, i * run.in_step);
        value = value * run.channel.multiply + run.channel.add;
        hr_store_float(run.out, to, i * run.out_step, value);
    }
}

HR_INLINE void convert_line(line run, hr_dtype from, hr_dtype to) {
    for (int64_t i = 0; i < run.count; i++) {
        hr_cast_value(run.in, from, i * run.in_step, run.out, to, i * run.out_step);
    }
}

static void transfer_line(const hr_gather *gather, line run) {
    hr_dtype from = gather->from;
    hr_dtype to = gather->to;
    if (gather->normalize && from == HR_UINT8 && to == HR_FLOAT32) {
        normalize_line(run, HR_UINT8, HR_FLOAT32);
    } else if (gather->normalize && from == HR_FLOAT32 && to == HR_FLOAT32) {
        normalize_line(run, HR_FLOAT32, HR_FLOAT32);
    } else if (gather->normalize) {
        normalize_line(run, from, to);
    } else if (from != to) {
        convert_line(run, from, to);
    } else if (gather->element_size == sizeof(uint8_t)) {
        copy_line(run, sizeof(uint8_t));
    } else if (gather->element_size == sizeof(uint32_t)) {
        copy_line(run, sizeof(uint32_t));
    } else {
        copy_line(run, gather->element_size);
    }
}

static void fill_line(const hr_gather *gather, int64_t start, int64_t step, int64_t count,
                      float fill) {
    for (int64_t i = 0; i < count; i++) {
        hr_store_float(gather->out, gather->to, start + i * step, fill);
    }
}

/* The line along `line_axis` that starts at output element `start`. */
static void gather_line(const hr_gather *gather, int line_axis, int64_t start, int64_t out_step) {
    const hr_gather_axis *axis = &gather->axes[line_axis];
    hr_gather_source source = hr_gather_locate(gather, start, line_axis);
    int64_t entry = axis->step > 0 ? -axis->first : axis->first - (axis->limit - 1);
    int64_t begin = HR_CLAMP(entry, 0, axis->extent);
    int64_t end = source.inside ? HR_CLAMP(entry + axis->limit, begin, axis->extent) : begin;
    float fill = source.channel->fill;
    fill_line(gather, start, out_step, begin, fill);
    fill_line(gather, start + end * out_step, out_step, axis->extent - end, fill);
    if (begin == end) {
        return;
    }
    int64_t in_index = source.index + (axis->first + begin * axis->step) * axis->stride;
    line run = {
        .in = (const char *)gather->in + in_index * hr_dtype_size(gather->from),
        .out = (char *)gather->out + (start + begin * out_step) * gather->element_size,
        .in_step = axis->step * axis->stride,
        .out_step = out_step,
        .count = end - begin,
        .channel = *source.channel,
    };
    transfer_line(gather, run);
}

static int choose_line_axis(const hr_gather *gather) {
    int last = gather->ndim - 1;
    bool has_other = last > 0 && gather->channel_axis != last - 1;
    bool is_short = gather->axes[last].extent < SHORT_AXIS;
    return gather->channel_axis == last || (is_short && has_other) ? last - 1 : last;
}

void hr_gather_run(const hr_gather *gather) {
    int last = gather->ndim - 1;
    int line_axis = choose_line_axis(gather);
    int64_t interleaved_lines = line_axis == last ? 1 : gather->axes[last].extent;
    int64_t group_size = gather->axes[line_axis].extent * interleaved_lines;
    int64_t count = hr_gather_elements(gather);
    for (int64_t group = 0; group < count; group += group_size) {
        for (int64_t offset = 0; offset < interleaved_lines; offset++) {
            gather_line(gather, line_axis, group + offset, interleaved_lines);
        }
    }
}
