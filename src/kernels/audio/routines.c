#include "base/cpu.h"
#include "kernels/audio/routines_loops.h"

const hr_audio_routines hr_audio_baseline = AUDIO_ROUTINES;

const hr_audio_routines *hr_audio_fastest(void) {
#ifdef __x86_64__
    if (hr_cpu_features() & HR_CPU_AVX2) {
        return &hr_audio_avx2;
    }
#endif
    return &hr_audio_baseline;
}
