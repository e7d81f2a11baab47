#include "kernels/move/move_job.h"

/* Along a shorter axis, most of a square would be empty. */
#define SHORTEST_SQUARE_SIDE 16

static void plan_vectors(hr_move_job *job) {
    const hr_move *move = &job->move;
    int64_t lead = HR_MOVE_VECTOR - hr_move_alignment(move, false, HR_MOVE_VECTOR);
    job->method = HR_MOVE_BY_VECTORS;
    job->cell_vectors = HR_DIVIDE_UP(lead + move->cell, HR_MOVE_VECTOR);
    job->count = job->cell_vectors * hr_move_places(move->axes, move->ndim);
    job->tiles = HR_DIVIDE_UP(job->count, (int64_t)HR_MOVE_THREADS * HR_MOVE_THREAD_VECTORS);
}

static bool plan_squares(hr_move_job *job) {
    hr_move *move = &job->move;
    if (!move->in || move->ndim < 2) {
        return false;
    }
    int last = move->ndim - 1;
    int densest = hr_move_densest_input_axis(move);
    hr_move_axis rows = move->axes[last];
    hr_move_axis columns = move->axes[densest];
    if (rows.out_stride != move->cell || columns.in_stride != move->cell ||
        HR_MIN(rows.extent, columns.extent) < SHORTEST_SQUARE_SIDE) {
        return false;
    }
    int32_t side = HR_MOVE_SQUARE_SIDE;
    while (side * move->cell > HR_MOVE_SQUARE_ROW) {
        side /= 2;
    }
    job->method = HR_MOVE_BY_SQUARES;
    job->square.rows = hr_move_take_axis(move, last);
    job->square.columns = hr_move_take_axis(move, densest);
    job->square.side = side;
    job->tiles = hr_move_places(move->axes, move->ndim) * HR_DIVIDE_UP(rows.extent, side) *
                 HR_DIVIDE_UP(columns.extent, side);
    return true;
}

/* The outermost that is long enough leaves the most neighbours to the threads of a warp. */
static int choose_walk_axis(const hr_move *move) {
    int chosen = 0;
    for (int number = 1; number < move->ndim; number++) {
        int64_t extent = move->axes[chosen].extent;
        if (extent < HR_MOVE_WALK && move->axes[number].extent > extent) {
            chosen = number;
        }
    }
    return chosen;
}

static void plan_walks(hr_move_job *job, hr_move_method method) {
    hr_move *move = &job->move;
    if (move->cell > job->unit || move->ndim == 0) {
        move->axes[move->ndim++] = (hr_move_axis){move->cell / job->unit, job->unit, job->unit};
    }
    job->method = method;
    job->walk.axis = choose_walk_axis(move);
    hr_move_axis *axis = &move->axes[job->walk.axis];
    job->walk.extent = axis->extent;
    axis->extent = HR_DIVIDE_UP(axis->extent, HR_MOVE_WALK);
    job->count = hr_move_places(move->axes, move->ndim);
    job->tiles = HR_DIVIDE_UP(job->count, HR_MOVE_THREADS);
}

hr_move_job hr_move_job_for(const hr_move *move) {
    hr_move_job job = {.move = *move};
    if (move->from != move->to) {
        job.unit = (int32_t)move->cell;
        plan_walks(&job, HR_MOVE_BY_CONVERSION);
    } else if (job.move.cell >= HR_MOVE_LONG_CELL) {
        plan_vectors(&job);
    } else {
        job.unit = hr_move_alignment(&job.move, true,
                                     hr_move_alignment(&job.move, false, sizeof(uint64_t)));
        if (!plan_squares(&job)) {
            plan_walks(&job, HR_MOVE_BY_WALKS);
        }
    }
    return job;
}
