#include "ops/tensor/mover.h"

#include "device/jobs.h"
#include "kernels/move/matrix.h"
#include "kernels/move/paint.h"
#include "kernels/move/place.h"
#include "kernels/move/weave.h"

#define FIRST_CAPACITY 256

static const struct {
    hr_kernel kernel;
    size_t job_size;
} kernels[HR_MOVER_KERNELS] = {
    [HR_MOVE_BY_VECTORS] = {{"move", "move_by_vectors", HR_MOVE_THREADS}, sizeof(hr_move_job)},
    [HR_MOVE_BY_SQUARES] = {{"move", "move_by_squares", HR_MOVE_THREADS}, sizeof(hr_move_job)},
    [HR_MOVE_BY_WALKS] = {{"move", "move_by_walks", HR_MOVE_THREADS}, sizeof(hr_move_job)},
    [HR_MOVE_BY_CONVERSION] = {{"move", "move_by_conversion", HR_MOVE_THREADS},
                               sizeof(hr_move_job)},
    [HR_MOVER_PLACE] = {{"place", "place_box", HR_PLACE_THREADS}, sizeof(hr_place_job)},
    [HR_MOVER_WEAVE] = {{"weave", "weave_channels", HR_WEAVE_THREADS}, sizeof(hr_weave_job)},
    [HR_MOVER_PAINT] = {{"paint", "paint_rectangle", HR_PAINT_THREADS}, sizeof(hr_paint_job)},
    [HR_MOVER_TRANSPOSE] = {{"matrix", "transpose_matrix", HR_MATRIX_THREADS},
                            sizeof(hr_matrix_job)},
};

static void store_fill(void *data, hr_dtype dtype, int64_t index, float value) {
    if (dtype == HR_BOOL) {
        value = value != 0 ? 1.0F : 0.0F;
    }
    hr_store_float(data, dtype, index, hr_dtype_is_float(dtype) ? value : truncf(value));
}

hr_fill hr_fill_of(hr_dtype dtype, float value) {
    union {
        uint8_t bytes[sizeof(uint64_t)];
        uint64_t pattern;
    } elements = {{0}};
    size_t size = hr_dtype_size(dtype);
    store_fill(&elements, dtype, 0, value);
    for (size_t byte = size; byte < sizeof elements; byte++) {
        elements.bytes[byte] = elements.bytes[byte - size];
    }
    return (hr_fill){.pattern = elements.pattern};
}

hr_status hr_fill_plan(hr_sample *sample, const char *name, hr_floats values, int channel_axis,
                       hr_fill *fill) {
    const hr_tensor *out = sample->outputs[0];
    hr_dtype dtype = out->spec.dtype;
    if (values.count <= 1) {
        *fill = hr_fill_of(dtype, values.count == 1 ? values.values[0] : 0);
        return HR_OK;
    }
    if (channel_axis < 0) {
        return hr_fail(HR_INVALID, "`%s` has several numbers, but the layout \"%s\" has no C", name,
                       out->spec.layout);
    }
    if (values.count != out->shape[channel_axis]) {
        return hr_fail(HR_INVALID, "`%s` has %lld numbers for %lld channels", name,
                       (long long)values.count, (long long)out->shape[channel_axis]);
    }
    void *channels = hr_sample_keep(sample, values.count * hr_dtype_size(dtype));
    if (!channels) {
        return HR_NO_MEMORY;
    }
    for (int64_t i = 0; i < values.count; i++) {
        store_fill(channels, dtype, i, values.values[i]);
    }
    *fill = (hr_fill){.channels = channels, .channel_axis = channel_axis};
    return HR_OK;
}

static hr_status make_room(hr_queue *queue, hr_mover_pile *pile, size_t job_size) {
    int capacity = HR_MAX(2 * pile->capacity, FIRST_CAPACITY);
    char *jobs = hr_queue_host_scratch(queue, capacity * job_size);
    int64_t *tiles = hr_queue_host_scratch(queue, capacity * sizeof *tiles);
    if (!jobs || !tiles) {
        return HR_NO_MEMORY;
    }
    if (pile->count > 0) {
        memcpy(jobs, pile->jobs, pile->count * job_size);
        memcpy(tiles, pile->tiles, pile->count * sizeof *tiles);
    }
    *pile = (hr_mover_pile){jobs, tiles, pile->count, capacity};
    return HR_OK;
}

/* Takes the job unless it has no tiles, which is how a kernel's planner declines. */
static bool offer(hr_mover *mover, int kernel, const void *job, int64_t tiles) {
    if (tiles == 0) {
        return false;
    }
    hr_mover_pile *pile = &mover->piles[kernel];
    size_t job_size = kernels[kernel].job_size;
    if (mover->status == HR_OK && pile->count == pile->capacity) {
        mover->status = make_room(mover->queue, pile, job_size);
    }
    if (mover->status == HR_OK) {
        memcpy(pile->jobs + pile->count * job_size, job, job_size);
        pile->tiles[pile->count++] = tiles;
    }
    return true;
}

static bool has_dense_output(const hr_move *move) {
    int64_t stride = move->cell;
    for (int number = move->ndim - 1; number >= 0; number--) {
        if (move->axes[number].out_stride != stride) {
            return false;
        }
        stride *= move->axes[number].extent;
    }
    return true;
}

static bool try_dense_copy(hr_mover *mover, const hr_move *move) {
    if (!move->in || move->from != move->to || !has_dense_output(move)) {
        return false;
    }
    hr_place_job place;
    hr_weave_job weave;
    hr_matrix_job matrix;
    return offer(mover, HR_MOVER_PLACE, &place, hr_place_plan_move(&place, move)) ||
           offer(mover, HR_MOVER_WEAVE, &weave, hr_weave_plan_move(&weave, move)) ||
           offer(mover, HR_MOVER_TRANSPOSE, &matrix, hr_matrix_plan_move(&matrix, move));
}

static void submit(hr_mover *mover, hr_move *move) {
    if (!mover->queue) {
        hr_move_run(move);
        return;
    }
    hr_move_simplify(move);
    if (!try_dense_copy(mover, move)) {
        hr_move_job job = hr_move_job_for(move);
        offer(mover, job.method, &job, job.tiles);
    }
}

static bool is_empty(const hr_strided *array) {
    return hr_shape_volume(array->shape, 0, array->ndim) == 0;
}

static hr_move move_between(const hr_strided *to, const hr_strided *from) {
    hr_move move = {
        .in = from->data,
        .out = to->data,
        .cell = (int64_t)hr_dtype_size(to->dtype),
        .from = from->dtype,
        .to = to->dtype,
        .ndim = to->ndim,
    };
    for (int axis = 0; axis < to->ndim; axis++) {
        move.axes[axis] = (hr_move_axis){to->shape[axis], from->strides[axis], to->strides[axis]};
    }
    return move;
}

void hr_mover_copy(hr_mover *mover, const hr_strided *to, const hr_strided *from) {
    if (!is_empty(to)) {
        hr_move move = move_between(to, from);
        submit(mover, &move);
    }
}

static void fill_channels(hr_mover *mover, const hr_strided *to, const hr_fill *fill,
                          int64_t first_channel) {
    int64_t size = (int64_t)hr_dtype_size(to->dtype);
    const char *values = (const char *)fill->channels + first_channel * size;
    if (mover->queue) {
        hr_paint_job job;
        if (fill->channel_axis == to->ndim - 1 &&
            offer(mover, HR_MOVER_PAINT, &job, hr_paint_plan(&job, to, values))) {
            return;
        }
        values = hr_queue_upload(mover->queue, values, to->shape[fill->channel_axis] * size);
    }
    if (!values) {
        mover->status = HR_NO_MEMORY;
        return;
    }
    hr_strided from = {.data = (char *)values, .dtype = to->dtype};
    from.strides[fill->channel_axis] = size;
    hr_mover_copy(mover, to, &from);
}

void hr_mover_fill(hr_mover *mover, const hr_strided *to, const hr_fill *fill,
                   int64_t first_channel) {
    if (is_empty(to)) {
        return;
    }
    if (fill->channels) {
        fill_channels(mover, to, fill, first_channel);
        return;
    }
    hr_move move = move_between(to, to);
    move.in = NULL;
    move.pattern = fill->pattern;
    submit(mover, &move);
}

void hr_mover_place(hr_mover *mover, const hr_tensor *out, const hr_tensor *in,
                    const int64_t *offsets, const hr_fill *fill) {
    hr_place_job job;
    if (mover->queue && !fill->channels &&
        offer(mover, HR_MOVER_PLACE, &job,
              hr_place_plan_tensor(&job, out, in, offsets, fill->pattern))) {
        return;
    }
    hr_strided to = hr_strided_of(out);
    hr_strided from = hr_strided_of(in);
    int64_t first_channel = 0;
    /* Each axis in turn sheds the margins at its two ends. */
    for (int axis = 0; axis < to.ndim; axis++) {
        bool has_channels = axis == fill->channel_axis;
        int64_t extent = to.shape[axis];
        int64_t begin = HR_CLAMP(offsets[axis], 0, extent);
        int64_t end = HR_CLAMP(offsets[axis] + from.shape[axis], begin, extent);
        if (end - begin < extent) {
            hr_strided margin = to;
            margin.shape[axis] = begin;
            hr_mover_fill(mover, &margin, fill, first_channel);
            hr_strided_narrow(&margin, axis, end, extent - end);
            hr_mover_fill(mover, &margin, fill, has_channels ? end : first_channel);
        }
        hr_strided_narrow(&to, axis, begin, end - begin);
        hr_strided_narrow(&from, axis, begin - offsets[axis], end - begin);
        first_channel = has_channels ? begin : first_channel;
    }
    hr_mover_copy(mover, &to, &from);
}

bool hr_mover_try_weave(hr_mover *mover, const hr_tensor *out, const hr_tensor *const *inputs,
                        int input_count, int axis) {
    hr_weave_job job;
    return mover->queue && offer(mover, HR_MOVER_WEAVE, &job,
                                 hr_weave_plan_join(&job, out, inputs, input_count, axis));
}

static hr_status launch_pile(hr_mover *mover, int kernel) {
    hr_mover_pile *pile = &mover->piles[kernel];
    size_t job_size = kernels[kernel].job_size;
    hr_job_list list = hr_job_list_of(mover->queue, job_size, pile->count);
    for (int i = 0; i < pile->count; i++) {
        HR_TRY(hr_job_list_add(&list, pile->jobs + i * job_size, pile->tiles[i]));
    }
    hr_job_list_launch(&list, &kernels[kernel].kernel);
    pile->count = 0;
    return HR_OK;
}

hr_status hr_mover_finish(hr_mover *mover) {
    HR_TRY(mover->status);
    for (int kernel = 0; mover->queue && kernel < HR_MOVER_KERNELS; kernel++) {
        HR_TRY(launch_pile(mover, kernel));
    }
    return HR_OK;
}

hr_status hr_moves_run(const hr_sample *sample, hr_describe_moves *describe) {
    hr_mover mover = {0};
    hr_operands operands = {sample->args, sample->plan, sample->input_count, sample->inputs,
                            sample->outputs[0]};
    describe(&mover, &operands);
    return hr_mover_finish(&mover);
}

hr_status hr_moves_launch(const hr_launch *batch, size_t plan_size, hr_describe_moves *describe) {
    hr_mover mover = {.queue = batch->queue};
    const hr_tensor *inputs[HR_MAX_INPUTS];
    for (int i = 0; i < batch->count; i++) {
        for (int input = 0; input < batch->input_count; input++) {
            inputs[input] = batch->inputs[input] ? &batch->inputs[input][i] : NULL;
        }
        hr_operands operands = {batch->args, (const char *)batch->plans + i * plan_size,
                                batch->input_count, inputs, &batch->outputs[0][i]};
        describe(&mover, &operands);
    }
    return hr_mover_finish(&mover);
}

void hr_move_whole_input(hr_mover *mover, const hr_operands *sample) {
    hr_strided to = hr_strided_of(sample->out);
    hr_strided from = hr_strided_of(sample->inputs[0]);
    hr_mover_copy(mover, &to, &from);
}
