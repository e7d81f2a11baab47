/* The last step of the main job: normalising 8-bit pixels into planes of float16. */
#include "kernels.h"
#include "kernels/store/store.h"

enum {
    WIDTH = 224
};

BENCH_CASE(store_float16, "pixel") {
    hr_store store = hr_store_copy(1, WIDTH, 3);
    store.planar = true;
    store.dtype = HR_FLOAT16;
    store.multiply[0] = 0.5F;
    (fast ? hr_store_row : hr_store_row_reference)(&store, bench_output, 0, bench_noise);
    return WIDTH;
}
