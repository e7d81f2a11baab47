#include "kernels/warp/warp.h"

#include "base/cpu.h"
#include "device/jobs.h"

HR_INLINE void warp_all(const hr_warp *warp) {
    int32_t pixel = 0;
    for (int32_t z = 0; z < warp->output.z; z++) {
        for (int32_t y = 0; y < warp->output.y; y++) {
            for (int32_t x = 0; x < warp->output.x; x++) {
                hr_warp_sample(warp, hr_map_pixel(&warp->map, warp->map.kind, x, y, z), pixel++);
            }
        }
    }
}

void hr_warp_run_reference(const hr_warp *warp) {
    warp_all(warp);
}

/* The fields already have these values. As constants, they take the switches out of the loop. */
HR_INLINE void warp_plain(hr_warp warp, hr_dtype dtype) {
    warp.from = dtype;
    warp.to = dtype;
    if (warp.interp == HR_INTERP_NN) {
        warp.interp = HR_INTERP_NN;
        warp_all(&warp);
    } else {
        warp.interp = HR_INTERP_LINEAR;
        warp_all(&warp);
    }
}

#if defined(__x86_64__)
static bool is_common(hr_dtype dtype) {
    return dtype == HR_UINT8 || dtype == HR_FLOAT32;
}

static bool suits_avx2(const hr_warp *warp) {
    return hr_cpu_features() & HR_CPU_AVX2 && is_common(warp->from) && is_common(warp->to) &&
           !warp->volume && warp->channels <= HR_WARP_AVX2_CHANNELS && !hr_warp_is_curved(warp);
}
#endif

void hr_warp_run(const hr_warp *warp) {
#if defined(__x86_64__)
    if (suits_avx2(warp)) {
        hr_warp_run_avx2(warp);
        return;
    }
#endif
    if (hr_warp_is_plain(warp, HR_UINT8)) {
        warp_plain(*warp, HR_UINT8);
    } else if (hr_warp_is_plain(warp, HR_FLOAT32)) {
        warp_plain(*warp, HR_FLOAT32);
    } else {
        hr_warp_run_reference(warp);
    }
}

hr_status hr_warp_enqueue(hr_job_list *list, const hr_warp *warp) {
    return hr_job_list_add(list, warp, (int64_t)hr_warp_plane_tiles(warp) * warp->output.z);
}

static bool all_are_plain(const hr_job_list *list, hr_dtype dtype) {
    const hr_warp *jobs = list->table.host;
    bool plain = true;
    for (int i = 0; i < list->count; i++) {
        plain = plain && hr_warp_is_plain(&jobs[i], dtype);
    }
    return plain;
}

void hr_warp_launch(const hr_job_list *list) {
    static const hr_kernel bytes = {"warp", "warp_bytes", HR_WARP_THREADS};
    static const hr_kernel floats = {"warp", "warp_floats", HR_WARP_THREADS};
    static const hr_kernel any = {"warp", "warp_any", HR_WARP_THREADS};
    if (all_are_plain(list, HR_UINT8)) {
        hr_job_list_launch(list, &bytes);
    } else {
        hr_job_list_launch(list, all_are_plain(list, HR_FLOAT32) ? &floats : &any);
    }
}
