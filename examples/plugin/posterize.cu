/* The optional GPU half of the plugin. For brevity, it launches a kernel for each sample. */
#include "posterize.h"

#define BLOCKS 64
#define THREADS 256

__global__ static void keep_bits(const uint8_t *in, uint8_t *out, int64_t count, uint8_t mask) {
    for (int64_t i = blockIdx.x * THREADS + threadIdx.x; i < count; i += BLOCKS * THREADS) {
        out[i] = in[i] & mask;
    }
}

hr_status posterize_on_gpu(hr_task *task) {
    cudaStream_t stream = (cudaStream_t)hr_task_place(task).stream;
    for (int sample = 0; sample < hr_task_size(task); sample++) {
        const hr_array *input = hr_task_input(task, 0, sample);
        const hr_array *output = hr_task_output(task, 0, sample);
        keep_bits<<<BLOCKS, THREADS, 0, stream>>>((const uint8_t *)hr_array_data(input),
                                                  (uint8_t *)hr_array_data(output),
                                                  hr_array_elements(input), mask_for(task, sample));
    }
    cudaError_t error = cudaGetLastError();
    return error == cudaSuccess ? HR_OK : hr_task_fail(task, "%s", cudaGetErrorString(error));
}
