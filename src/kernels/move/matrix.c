#include "kernels/move/matrix.h"

#define WORD ((int64_t)sizeof(uint32_t))

/* Along a shorter axis, most of a tile would be empty. */
#define SHORTEST_SIDE 16

int64_t hr_matrix_plan_move(hr_matrix_job *job, const hr_move *move) {
    if (move->ndim != 2 || move->cell != WORD ||
        hr_move_alignment(move, true, hr_move_alignment(move, false, WORD)) != WORD) {
        return 0;
    }
    const hr_move_axis *columns = &move->axes[0];
    const hr_move_axis *rows = &move->axes[1];
    int64_t in_stride = rows->in_stride / WORD;
    if (columns->in_stride != WORD || HR_MIN(rows->extent, columns->extent) < SHORTEST_SIDE ||
        in_stride < columns->extent || rows->extent * in_stride > INT32_MAX) {
        return 0;
    }
    *job = (hr_matrix_job){
        .in = (const uint32_t *)move->in,
        .out = (uint32_t *)move->out,
        .rows = (uint32_t)rows->extent,
        .columns = (uint32_t)columns->extent,
        .in_stride = (uint32_t)in_stride,
    };
    return HR_DIVIDE_UP(rows->extent, HR_MATRIX_TILE_ROWS) *
           HR_DIVIDE_UP(columns->extent, HR_MATRIX_TILE_COLUMNS);
}
