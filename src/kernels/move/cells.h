/* Cuts a grid of rows and columns into tiles, for kernels that compute each cell on its own. */
#ifndef HR_KERNELS_MOVE_CELLS_H
#define HR_KERNELS_MOVE_CELLS_H

#include "device/tiles.h"

#define HR_CELL_THREADS 256
#define HR_CELL_TILE_ROWS 16
#define HR_CELL_TILE_COLUMNS 64
/* Of either side, which leaves room in 32 bits for a window that reaches past it. */
#define HR_MAX_CELLS (1 << 29)

HR_INLINE int64_t hr_cell_tiles(int32_t rows, int32_t columns) {
    return (int64_t)HR_DIVIDE_UP(rows, HR_CELL_TILE_ROWS) *
           HR_DIVIDE_UP(columns, HR_CELL_TILE_COLUMNS);
}

#endif
