#include "kernels/audio/spectrum_frame.h"

void hr_spectra_reference(const hr_spectrum_job *job, void *scratch) {
    fft_buffers buffers = {scratch, (fft_point *)scratch + job->fft->size};
    for (int64_t frame = 0; frame < job->frames.count; frame++) {
        spectrum_of_frame(job, frame, buffers, (fft_team){.size = 1, .stride = 1});
    }
}
