#include "codecs/jpeg/gpu.h"

hr_status hr_jpeg_decode_on_gpu(hr_queue *queue, const hr_jpeg_request *requests, int count,
                                hr_color color, hr_jpeg_outcome **outcomes) {
    (void)requests;
    (void)color;
    *outcomes = hr_queue_host_scratch(queue, count * sizeof **outcomes);
    if (!*outcomes) {
        return HR_NO_MEMORY;
    }
    for (int i = 0; i < count; i++) {
        (*outcomes)[i] = (hr_jpeg_outcome){.flags = HR_JPEG_DECLINED};
    }
    return HR_OK;
}
