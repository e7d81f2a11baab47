/* The host takes a group of neighbouring outputs at a time. Where the group is narrow, as with the
 * channels of an image, several of its rows lie side by side in the lanes. */
#include "base/cpu.h"
#include "kernels/math/reduce_lanes.h"
#include "kernels/math/reduce_run.h"

enum {
    VECTOR_BYTES = 32,
    LEAST_ROWS_FOR_A_LANE = 32, /* fewer would not repay the cost of joining the lanes */
};

typedef struct group {
    const hr_reduction *reduction;
    hr_total_kind kind;
    int64_t first; /* output */
    int count;
    hr_total totals[HR_REDUCE_LANES];
} group;

static void add_axis(hr_operand *walk, int64_t extent, int64_t stride) {
    int last = walk->axis_count - 1;
    if (last >= 0 && walk->extents[last] * walk->strides[last] == stride) {
        walk->extents[last] *= extent;
    } else {
        walk->extents[last + 1] = extent;
        walk->strides[last + 1] = stride;
        walk->axis_count++;
    }
}

hr_reduce_job hr_reduce_job_of(const void *data, const int64_t *shape, int ndim, unsigned axes) {
    hr_reduce_job job = {.kept.data = data, .output_count = 1, .reduced_count = 1};
    int64_t stride = 1;
    for (int axis = ndim - 1; axis >= 0; axis--) {
        bool reduced = axes >> axis & 1;
        *(reduced ? &job.reduced_count : &job.output_count) *= shape[axis];
        if (shape[axis] > 1) {
            add_axis(reduced ? &job.reduced : &job.kept, shape[axis], stride);
            stride *= shape[axis];
        }
    }
    if (job.kept.axis_count == 0) {
        add_axis(&job.kept, 1, 0);
    }
    if (job.reduced.axis_count == 0) {
        add_axis(&job.reduced, 1, 0);
    }
    return job;
}

static void add_rows(const group *outputs, hr_reduce_rows rows, hr_reduce_lanes *lanes) {
#if defined(__x86_64__)
    if (hr_cpu_features() & HR_CPU_AVX2) {
        hr_lanes_add_avx2(outputs->kind, outputs->reduction->in, rows, lanes);
        return;
    }
#endif
    hr_lanes_add(outputs->kind, outputs->reduction->in, rows, lanes);
}

static void clear_lanes(const group *outputs, int width, hr_reduce_lanes *lanes) {
    bool is_min = outputs->kind == HR_TOTAL_MIN;
    for (int lane = 0; lane < width; lane++) {
        lanes->sums[lane] = lanes->squares[lane] = 0;
        lanes->byte_sums[lane] = lanes->byte_squares[lane] = 0;
        lanes->extremes[lane] = is_min ? INFINITY : -INFINITY;
        lanes->byte_extremes[lane] = is_min ? UINT8_MAX : 0;
    }
}

static hr_total lane_total(hr_total_kind kind, bool bytes, const hr_reduce_lanes *lanes, int lane) {
    if (kind == HR_TOTAL_INTEGER_SUM) {
        return (hr_total){.bits = bytes ? lanes->byte_sums[lane] : (int64_t)lanes->sums[lane]};
    }
    if (kind == HR_TOTAL_MIN || kind == HR_TOTAL_MAX) {
        return (hr_total){.real = bytes ? lanes->byte_extremes[lane] : lanes->extremes[lane]};
    }
    return bytes ? (hr_total){.real = lanes->byte_sums[lane], .squares = lanes->byte_squares[lane]}
                 : (hr_total){.real = lanes->sums[lane], .squares = lanes->squares[lane]};
}

static void join_lanes(group *outputs, int width, const hr_reduce_lanes *lanes) {
    bool bytes = outputs->reduction->in == HR_UINT8;
    for (int first = 0; first < width; first += outputs->count) {
        for (int i = 0; i < outputs->count; i++) {
            hr_total total = lane_total(outputs->kind, bytes, lanes, first + i);
            hr_total_join(outputs->kind, &outputs->totals[i], total);
        }
    }
}

/* How many of the group's rows go side by side. They can if they follow each other in memory. */
static int rows_abreast(const group *outputs, const hr_reduce_job *job) {
    if (job->reduced.strides[0] != outputs->count ||
        (outputs->count > 1 && job->kept.strides[0] != 1)) {
        return 1;
    }
    int64_t worthwhile =
        HR_MAX(job->reduced_count / LEAST_ROWS_FOR_A_LANE, VECTOR_BYTES / 2 / outputs->count);
    int64_t most = HR_MIN(job->reduced.extents[0], worthwhile);
    int rows = (int)HR_CLAMP(most, 1, HR_REDUCE_LANES / outputs->count);
    return rows < VECTOR_BYTES ? rows : rows / VECTOR_BYTES * VECTOR_BYTES;
}

static void set_origins(const group *outputs, const hr_reduce_job *job, int width,
                        hr_reduce_lanes *lanes) {
    for (int lane = 0; outputs->kind == HR_TOTAL_MOMENTS && lane < width; lane++) {
        lanes->origins[lane] =
            lane < outputs->count ? hr_moment_origin(outputs->reduction, job, outputs->first + lane)
                                  : lanes->origins[lane - outputs->count];
    }
}

static void add_in_lanes(group *outputs, const hr_reduce_job *job) {
    int abreast = rows_abreast(outputs, job);
    int width = abreast * outputs->count;
    hr_reduce_lanes lanes;
    clear_lanes(outputs, width, &lanes);
    set_origins(outputs, job, width, &lanes);
    hr_reduce_rows rows = {
        .data = job->kept.data,
        .stride = job->reduced.strides[0] * abreast,
        .step = outputs->count > 1 ? job->kept.strides[0] : 1,
    };
    int64_t base = hr_operand_offset(&job->kept, outputs->first);
    int64_t room = HR_REDUCE_MAX_ROWS;
    for (int64_t index = 0; index < job->reduced_count;) {
        int64_t left_in_run = job->reduced.extents[0] - index % job->reduced.extents[0];
        int64_t taken_abreast = HR_MIN(abreast, left_in_run);
        rows.offset = base + hr_operand_offset(&job->reduced, index);
        rows.width = (int)taken_abreast * outputs->count;
        rows.count = HR_MIN(left_in_run / taken_abreast, room);
        add_rows(outputs, rows, &lanes);
        index += rows.count * taken_abreast;
        room -= rows.count;
        if (room == 0) {
            join_lanes(outputs, width, &lanes);
            clear_lanes(outputs, width, &lanes);
            room = HR_REDUCE_MAX_ROWS;
        }
    }
    join_lanes(outputs, width, &lanes);
}

static void add_job(group *outputs, const hr_reduce_job *job) {
    hr_dtype dtype = outputs->reduction->in;
    if (dtype == HR_FLOAT32 || hr_dtype_size(dtype) <= sizeof(int16_t)) {
        add_in_lanes(outputs, job);
        return;
    }
    for (int i = 0; i < outputs->count; i++) {
        int64_t output = outputs->first + i;
        double origin = hr_moment_origin(outputs->reduction, job, output);
        hr_total total =
            hr_total_over(outputs->kind, dtype, job, output, origin, 0, job->reduced_count, 1);
        hr_total_join(outputs->kind, &outputs->totals[i], total);
    }
}

/* Outputs that lie evenly spaced in every job. One whose elements form long runs goes alone. */
static int group_size(const hr_reduce_job *jobs, int count, int64_t first) {
    int64_t size = HR_REDUCE_LANES;
    for (const hr_reduce_job *job = jobs; job < jobs + count; job++) {
        bool has_runs = job->reduced.strides[0] == 1 && job->reduced.extents[0] >= VECTOR_BYTES;
        int64_t left_in_row = job->kept.extents[0] - first % job->kept.extents[0];
        size = has_runs ? 1 : HR_MIN(size, left_in_row);
    }
    return (int)size;
}

void hr_reduce_run(const hr_reduction *reduction, const hr_reduce_job *jobs, int count) {
    group outputs;
    outputs.reduction = reduction;
    outputs.kind = hr_total_kind_of(reduction);
    for (outputs.first = 0; outputs.first < jobs->output_count; outputs.first += outputs.count) {
        outputs.count = group_size(jobs, count, outputs.first);
        for (int i = 0; i < outputs.count; i++) {
            outputs.totals[i] = hr_total_empty(outputs.kind);
        }
        int64_t element_count = 0;
        for (int k = 0; k < count && !hr_reduction_is_given(reduction); k++) {
            add_job(&outputs, &jobs[k]);
            element_count += jobs[k].reduced_count;
        }
        for (int i = 0; i < outputs.count; i++) {
            hr_finish_total(reduction, jobs, outputs.first + i, outputs.totals[i], element_count);
        }
    }
}
