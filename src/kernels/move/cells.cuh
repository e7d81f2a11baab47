/* The kernel's side of cells.h. */
#ifndef HR_KERNELS_MOVE_CELLS_CUH
#define HR_KERNELS_MOVE_CELLS_CUH

#include "device/kernel.cuh"
#include "kernels/move/cells.h"

/* Calls visit(row, column) for this thread's cells. A warp's cells are neighbours in a row. */
template <typename Visit>
HR_DEVICE void hr_visit_cells(uint32_t tile, int32_t rows, int32_t columns, Visit visit) {
    uint32_t tiles_across = HR_DIVIDE_UP(columns, HR_CELL_TILE_COLUMNS);
    int32_t top = tile / tiles_across * HR_CELL_TILE_ROWS;
    int32_t column =
        tile % tiles_across * HR_CELL_TILE_COLUMNS + threadIdx.x % HR_CELL_TILE_COLUMNS;
    if (column >= columns) {
        return;
    }
    int32_t bottom = min(top + HR_CELL_TILE_ROWS, rows);
    int32_t first = top + threadIdx.x / HR_CELL_TILE_COLUMNS;
    for (int32_t row = first; row < bottom; row += HR_CELL_THREADS / HR_CELL_TILE_COLUMNS) {
        visit(row, column);
    }
}

#endif
