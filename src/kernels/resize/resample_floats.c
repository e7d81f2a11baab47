#include "kernels/resize/resample_floats.h"

#include "kernels/resize/resample.h"

/* The part of a dense array that is still of use: `extent` indices from `offset` on each axis. */
typedef struct box {
    int64_t size[HR_RESAMPLED_AXES];
    int64_t offset[HR_RESAMPLED_AXES];
    int64_t extent[HR_RESAMPLED_AXES];
    int64_t origin[HR_RESAMPLED_AXES]; /* the input's index that `offset` stands for */
} box;

static box input_box(const hr_resampling *resampling) {
    box input = {.size[HR_DEPTH] = 1, .extent[HR_DEPTH] = 1};
    for (int axis = resampling->first_axis; axis < HR_RESAMPLED_AXES; axis++) {
        hr_span reach = hr_filter_reach(&resampling->filters[axis]);
        input.size[axis] = resampling->filters[axis].input_size;
        input.offset[axis] = reach.first;
        input.origin[axis] = reach.first;
        input.extent[axis] = reach.count;
    }
    return input;
}

/* The axis that shrinks most goes first, so no buffer outgrows both the input and the output. */
static int next_axis(const hr_resampling *resampling, const box *data, const bool *done) {
    int best = HR_WIDTH;
    for (int axis = HR_HEIGHT; axis >= HR_DEPTH; axis--) {
        bool shrinks_more = resampling->output_size[axis] * data->extent[best] <=
                            resampling->output_size[best] * data->extent[axis];
        if (!done[axis] && (done[best] || shrinks_more)) {
            best = axis;
        }
    }
    return best;
}

/* Also changes `data` from the pass's input to its output. */
static hr_pass pass_along(const hr_resampling *resampling, int axis, box *data) {
    int64_t strides[HR_RESAMPLED_AXES];
    strides[HR_WIDTH] = resampling->channels;
    strides[HR_HEIGHT] = strides[HR_WIDTH] * data->size[HR_WIDTH];
    strides[HR_DEPTH] = strides[HR_HEIGHT] * data->size[HR_HEIGHT];
    hr_pass pass = {
        .from = HR_FLOAT32,
        .to = HR_FLOAT32,
        .channels = (uint32_t)resampling->channels,
        .start = -data->origin[axis] * strides[axis],
        .frame_stride = strides[HR_DEPTH] * data->size[HR_DEPTH],
        .depth_stride = strides[HR_DEPTH],
        .height_stride = strides[HR_HEIGHT],
        .tap_stride = strides[axis],
        .along_depth = axis == HR_DEPTH,
        .along_width = axis == HR_WIDTH,
        .taps = resampling->filters[axis].taps,
    };
    data->extent[axis] = resampling->output_size[axis];
    for (int other = 0; other < HR_RESAMPLED_AXES; other++) {
        pass.start += data->offset[other] * strides[other];
        data->offset[other] = 0;
        data->size[other] = data->extent[other];
    }
    pass.depth = (uint32_t)data->size[HR_DEPTH];
    pass.height = (uint32_t)data->size[HR_HEIGHT];
    pass.rows = resampling->frames * pass.depth * pass.height;
    pass.row_values = (uint32_t)(data->size[HR_WIDTH] * resampling->channels);
    return pass;
}

int hr_plan_passes(const hr_resampling *resampling, const hr_tap_table *weights, hr_pass *passes) {
    int count = HR_RESAMPLED_AXES - resampling->first_axis;
    box data = input_box(resampling);
    bool done[HR_RESAMPLED_AXES] = {[HR_DEPTH] = resampling->first_axis != HR_DEPTH};
    for (int step = 0; step < count; step++) {
        int axis = next_axis(resampling, &data, done);
        done[axis] = true;
        passes[step] = pass_along(resampling, axis, &data);
        passes[step].weights = weights[axis];
    }
    passes[0].in = resampling->in;
    passes[0].from = resampling->from;
    passes[count - 1].out = resampling->out;
    passes[count - 1].to = resampling->to;
    return count;
}

size_t hr_pass_size(const hr_pass *pass) {
    return pass->rows * pass->row_values * sizeof(float);
}

/* From here on, a constant type in an inlined call gives a loop with no switch in it. */

/* A whole row for each tap, which the compiler vectorises. */
HR_INLINE void sum_rows(hr_pass pass, hr_dtype from, hr_pass_source source, float *restrict sums) {
    memset(sums, 0, pass.row_values * sizeof *sums);
    for (int32_t tap = 0; tap < pass.taps; tap++) {
        int64_t start = source.index + tap * pass.tap_stride;
        float weight = source.weights[tap];
        for (int64_t value = 0; value < pass.row_values; value++) {
            sums[value] += weight * hr_load_float(pass.in, from, start + value);
        }
    }
}

/* Neighbouring channels share their weights, and their sums do not wait for each other. */
HR_INLINE void sum_channels(const hr_pass *pass, hr_dtype from, hr_pass_source source, int count,
                            float *sums) {
    float group[3] = {0};
    for (int32_t tap = 0; tap < pass->taps; tap++) {
        int64_t start = source.index + tap * pass->tap_stride;
        for (int channel = 0; channel < count; channel++) {
            group[channel] += source.weights[tap] * hr_load_float(pass->in, from, start + channel);
        }
    }
    memcpy(sums, group, count * sizeof *sums);
}

HR_INLINE void sum_columns(hr_pass pass, hr_dtype from, int64_t row_start, float *restrict sums) {
    uint32_t width = pass.row_values / pass.channels;
    for (uint32_t x = 0; x < width; x++) {
        hr_pass_source source = hr_pass_taps(&pass, row_start, x);
        if (pass.channels == 3) {
            sum_channels(&pass, from, source, 3, sums);
            sums += 3;
            continue;
        }
        for (uint32_t channel = 0; channel < pass.channels; channel++) {
            sum_channels(&pass, from, source, 1, sums++);
            source.index++;
        }
    }
}

HR_INLINE void sum_row_as(const hr_pass *pass, hr_dtype from, uint32_t row, float *sums) {
    hr_pass_source source = hr_pass_row(pass, row);
    if (pass->along_width) {
        sum_columns(*pass, from, source.index, sums);
    } else {
        sum_rows(*pass, from, source, sums);
    }
}

static void sum_row(const hr_pass *pass, uint32_t row, float *sums) {
    if (pass->from == HR_FLOAT32) {
        sum_row_as(pass, HR_FLOAT32, row, sums);
    } else if (pass->from == HR_UINT8) {
        sum_row_as(pass, HR_UINT8, row, sums);
    } else {
        sum_row_as(pass, pass->from, row, sums);
    }
}

HR_INLINE void convert_row(hr_pass pass, hr_dtype to, int64_t row, const float *restrict sums) {
    for (int64_t value = 0; value < pass.row_values; value++) {
        hr_store_float(pass.out, to, row * pass.row_values + value, sums[value]);
    }
}

bool hr_run_pass(const hr_pass *pass, hr_arena *scratch) {
    float *sums = hr_arena_allocate(scratch, pass->row_values * sizeof *sums);
    if (!sums) {
        return false;
    }
    for (int64_t row = 0; row < pass->rows; row++) {
        if (pass->to == HR_FLOAT32) {
            sum_row(pass, (uint32_t)row, (float *)pass->out + row * pass->row_values);
            continue;
        }
        sum_row(pass, (uint32_t)row, sums);
        if (pass->to == HR_UINT8) {
            convert_row(*pass, HR_UINT8, row, sums);
        } else {
            convert_row(*pass, pass->to, row, sums);
        }
    }
    return true;
}
