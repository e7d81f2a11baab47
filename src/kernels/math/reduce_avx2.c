#include "kernels/math/reduce_lanes.h"

void hr_lanes_add_avx2(hr_total_kind kind, hr_dtype dtype, hr_reduce_rows rows,
                       hr_reduce_lanes *lanes) {
    hr_lanes_add(kind, dtype, rows, lanes);
}
