/* One block walks a signal, a stretch at a time, with a prefix sum of the changes of energy. */
#include "device/scan.cuh"

#include "kernels/audio/silence.h"

#define THREAD_POSITIONS 8
#define STRETCH (HR_SILENCE_THREADS * THREAD_POSITIONS)

/* What one thread has seen. */
struct findings {
    double largest;
    int first, last;
};

HR_DEVICE findings walk(const hr_silence_job &job, hr_dtype dtype, double threshold) {
    findings found = {0, INT32_MAX, -1};
    double carried = 0;
    for (int64_t stretch = 0; stretch < job.count; stretch += STRETCH) {
        int64_t start = stretch + threadIdx.x * THREAD_POSITIONS;
        double sums[THREAD_POSITIONS];
        double sum = 0;
#pragma unroll
        for (int i = 0; i < THREAD_POSITIONS; i++) {
            sum += start + i < job.count ? hr_energy_change(&job, dtype, start + i) : 0;
            sums[i] = sum;
        }
        hr_scanned<double> scanned = hr_block_scan<HR_SILENCE_THREADS>(sum);
#pragma unroll
        for (int i = 0; i < THREAD_POSITIONS; i++) {
            double energy = carried + scanned.before + sums[i];
            if (start + i < job.count) {
                found.largest = HR_MAX(energy, found.largest);
            }
            if (start + i < job.count && energy >= threshold) {
                found.first = min(found.first, (int)(start + i));
                found.last = (int)(start + i);
            }
        }
        carried += scanned.total;
    }
    return found;
}

HR_DEVICE findings walk_any(const hr_silence_job &job, double threshold) {
    return job.dtype == HR_FLOAT32 ? walk(job, HR_FLOAT32, threshold)
                                   : walk(job, job.dtype, threshold);
}

HR_DEVICE double largest_of_block(double own) {
    __shared__ double values[HR_SILENCE_THREADS];
    values[threadIdx.x] = own;
    __syncthreads();
    for (unsigned half = HR_SILENCE_THREADS / 2; half > 0; half /= 2) {
        if (threadIdx.x < half) {
            values[threadIdx.x] = HR_MAX(values[threadIdx.x], values[threadIdx.x + half]);
        }
        __syncthreads();
    }
    return values[0];
}

HR_KERNEL(find_nonsilence, HR_SILENCE_THREADS, hr_silence_params) {
    __shared__ int first;
    __shared__ int last;
    hr_silence_job job = params.jobs[blockIdx.x];
    if (threadIdx.x == 0) {
        first = INT32_MAX;
        last = -1;
    }
    __syncthreads();
    double reference = job.reference;
    if (reference == 0) {
        reference = largest_of_block(walk_any(job, 0).largest);
    }
    findings found = walk_any(job, reference * job.cutoff);
    atomicMin(&first, found.first);
    atomicMax(&last, found.last);
    __syncthreads();
    if (threadIdx.x == 0) {
        hr_put_region(&job, first, last);
    }
}
