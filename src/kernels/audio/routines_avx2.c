#include "kernels/audio/routines_loops.h"

const hr_audio_routines hr_audio_avx2 = AUDIO_ROUTINES;
