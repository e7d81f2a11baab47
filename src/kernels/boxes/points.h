/* An affine map of points, whose coordinates lie side by side. */
#ifndef HR_KERNELS_BOXES_POINTS_H
#define HR_KERNELS_BOXES_POINTS_H

#include "device/tiles.h"
#include "kernels/convert.h"

#define HR_MAX_COORDINATES 6
#define HR_POINTS_THREADS 256
#define HR_POINTS_TILE 512 /* points */

typedef struct hr_point_map {
    int32_t rows, columns; /* the coordinates that come out, and go in */
    float matrix[HR_MAX_COORDINATES][HR_MAX_COORDINATES];
    float offset[HR_MAX_COORDINATES];
} hr_point_map;

typedef struct hr_points_job {
    const void *in;
    void *out;
    int64_t count;
    hr_dtype from, to;
    hr_point_map map;
} hr_points_job;

typedef struct hr_points_params {
    const hr_points_job *jobs;
    hr_tiles tiles;
} hr_points_params;

/* `columns` and `from` repeat the job's, so that a caller can make them constants. */
HR_INLINE float hr_map_coordinate(const hr_points_job *job, int columns, hr_dtype from,
                                  int64_t point, int row) {
    float sum = job->map.matrix[row][0] * hr_load_float(job->in, from, point * columns);
    for (int column = 1; column < columns; column++) {
        sum +=
            job->map.matrix[row][column] * hr_load_float(job->in, from, point * columns + column);
    }
    return sum + job->map.offset[row];
}

void hr_map_points(const hr_points_job *job);
void hr_map_points_reference(const hr_points_job *job);
void hr_map_points_avx2(const hr_points_job *job);

#endif
