#include "kernels/boxes/points_loops.h"

void hr_map_points_avx2(const hr_points_job *job) {
    map_points(job);
}
