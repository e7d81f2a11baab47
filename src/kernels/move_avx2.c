#include "kernels/move_planes.h"

void hr_move_planes_avx2(const hr_move_planes *planes) {
    hr_move_planes_reference(*planes);
}
