/* A block transforms several frames at once. Their points are interleaved, so that neighbouring
 * threads share twiddles, use different banks, and write neighbouring columns. */
#include "device/jobs.cuh"

#define FFT_INLINE HR_DEVICE
#define FFT_BARRIER() __syncthreads()
#include "kernels/audio/spectrum_frame.h"

HR_DEVICE void spectra_of_block(const hr_spectrum_job &job, int block, fft_point *first,
                                fft_point *second) {
    int frames = job.block_frames;
    int own = (int)threadIdx.x % frames;
    fft_team team = {(int)threadIdx.x / frames, HR_SPECTRUM_THREADS / frames, frames};
    fft_buffers buffers = {first + own, second + own};
    int64_t step = (int64_t)job.blocks * frames;
    for (int64_t frame = (int64_t)block * frames; frame < job.frames.count; frame += step) {
        spectrum_of_frame(&job, frame + own, buffers, team);
        __syncthreads();
    }
}

HR_KERNEL(spectra, HR_SPECTRUM_THREADS, hr_spectrum_params) {
    __shared__ hr_spectrum_job job;
    __shared__ __align__(sizeof(fft_point)) fft_point points[2][HR_SPECTRUM_SHARED_POINTS];
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    hr_share_job(&job, &params.jobs[tile.job]);
    spectra_of_block(job, (int)tile.index, points[0], points[1]);
}

HR_KERNEL(long_spectra, HR_SPECTRUM_THREADS, hr_spectrum_params) {
    __shared__ hr_spectrum_job job;
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    hr_share_job(&job, &params.jobs[tile.job]);
    fft_point *points = (fft_point *)job.buffers + (int64_t)tile.index * 2 * job.fft->size;
    spectra_of_block(job, (int)tile.index, points, points + job.fft->size);
}
