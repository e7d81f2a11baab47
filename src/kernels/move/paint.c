#include "kernels/move/paint.h"

#include <string.h>

/* A warp paints whole rows, so longer ones would leave most of the GPU idle. */
#define LONGEST_ROW 16384

int64_t hr_paint_plan(hr_paint_job *job, const hr_strided *to, const void *color) {
    if (to->ndim != 3) {
        return 0;
    }
    int64_t element_size = (int64_t)hr_dtype_size(to->dtype);
    int64_t pixel_size = to->shape[2] * element_size;
    int64_t row_size = to->shape[1] * pixel_size;
    if (to->strides[2] != element_size || to->strides[1] != pixel_size ||
        pixel_size > HR_PAINT_LARGEST_PIXEL || row_size > LONGEST_ROW ||
        to->shape[0] > INT32_MAX - HR_PAINT_TILE_ROWS) {
        return 0;
    }
    *job = (hr_paint_job){
        .out = (uint8_t *)to->data,
        .row_stride = to->strides[0],
        .rows = (int32_t)to->shape[0],
        .row_size = (int32_t)row_size,
        .pixel_size = (int32_t)pixel_size,
    };
    memcpy(job->color, color, pixel_size);
    return HR_DIVIDE_UP(job->rows, HR_PAINT_TILE_ROWS);
}
