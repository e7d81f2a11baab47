#include "kernels/audio/sinc.h"

#include <stdlib.h>

/* The parabola through 3 lobes at quality 0, 16 at 50 and 64 at 100. */
static int32_t lobes_for(double quality) {
    return (int32_t)lround(0.007 * quality * quality - 0.09 * quality + 3);
}

static float curve_at(int32_t lobes, int entry) {
    int from_middle = entry - lobes * HR_SINC_PHASES;
    if (abs(from_middle) >= lobes * HR_SINC_PHASES) {
        return 0;
    }
    double angle = M_PI * from_middle / HR_SINC_PHASES;
    double window = 0.5 + 0.5 * cos(M_PI * from_middle / (lobes * HR_SINC_PHASES + 0.5));
    return from_middle == 0 ? 1 : (float)(window * sin(angle) / angle);
}

hr_status hr_sinc_make(float quality, hr_sinc *filter) {
    filter->lobes = lobes_for(quality);
    filter->taps = HR_ROUND_UP(2 * filter->lobes, HR_SINC_TAP_GROUP);
    int entries = filter->taps * HR_SINC_PHASES;
    filter->curve = malloc(hr_sinc_curve_bytes(filter));
    filter->rows = aligned_alloc(HR_SINC_TAP_GROUP * sizeof(float), 2 * sizeof(float) * entries);
    if (!filter->curve || !filter->rows) {
        return hr_fail_no_memory();
    }
    filter->curve[0] = 0;
    for (int entry = 0; entry < entries; entry++) {
        filter->curve[entry + 1] = curve_at(filter->lobes, entry + 1);
        float *weight =
            filter->rows + entry % HR_SINC_PHASES * 2 * filter->taps + entry / HR_SINC_PHASES;
        weight[0] = filter->curve[entry];
        weight[filter->taps] = filter->curve[entry + 1] - filter->curve[entry];
    }
    return HR_OK;
}

void hr_sinc_free(hr_sinc *filter) {
    free(filter->curve);
    free(filter->rows);
}
