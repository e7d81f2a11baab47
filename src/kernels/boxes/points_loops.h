/* The loops of hr_map_points(), which are compiled once for each instruction set. */
#ifndef HR_KERNELS_BOXES_POINTS_LOOPS_H
#define HR_KERNELS_BOXES_POINTS_LOOPS_H

#include "kernels/boxes/points.h"

HR_INLINE void map_points_as(hr_points_job job, int rows, int columns, hr_dtype from, hr_dtype to) {
    HR_INDEPENDENT_ITERATIONS
    for (int64_t point = 0; point < job.count; point++) {
        for (int row = 0; row < rows; row++) {
            float value = hr_map_coordinate(&job, columns, from, point, row);
            hr_store_float(job.out, to, point * rows + row, value);
        }
    }
}

/* With constant sizes and types the loop is vectorised. */
HR_INLINE bool map_points_if(const hr_points_job *job, int size, hr_dtype from, hr_dtype to) {
    bool fits =
        job->map.rows == size && job->map.columns == size && job->from == from && job->to == to;
    if (fits) {
        map_points_as(*job, size, size, from, to);
    }
    return fits;
}

HR_INLINE void map_points(const hr_points_job *job) {
    if (!map_points_if(job, 2, HR_FLOAT32, HR_FLOAT32) &&
        !map_points_if(job, 3, HR_FLOAT32, HR_FLOAT32) &&
        !map_points_if(job, 4, HR_FLOAT32, HR_FLOAT32) &&
        !map_points_if(job, 3, HR_UINT8, HR_FLOAT32) &&
        !map_points_if(job, 3, HR_UINT8, HR_UINT8)) {
        map_points_as(*job, job->map.rows, job->map.columns, job->from, job->to);
    }
}

#endif
