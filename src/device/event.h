/* Events that a host thread sleeps on until GPU work has ended. */
#ifndef HR_DEVICE_EVENT_H
#define HR_DEVICE_EVENT_H

#include "device/gpu.h"

hr_status hr_event_create(hr_gpu *gpu, void **event);
void hr_event_destroy(hr_gpu *gpu, void *event);
hr_status hr_event_wait(hr_gpu *gpu, void *event);

/* A timer is an event that notes when the GPU reached it. Recording makes one if there is none yet,
 * and needs the GPU to have been entered. */
hr_status hr_timer_record(void **timer, hr_stream stream);
hr_status hr_timer_between(hr_gpu *gpu, void *begin, void *end, float *milliseconds);

#endif
