#include "device/event.h"

#include "device/driver.h"

hr_status hr_event_create(hr_gpu *gpu, void **event) {
    HR_TRY(hr_gpu_enter(gpu));
    hr_status status =
        HR_CU(event_create, event, HR_CU_EVENT_BLOCKING_SYNC | HR_CU_EVENT_DISABLE_TIMING);
    hr_gpu_leave();
    return status;
}

void hr_event_destroy(hr_gpu *gpu, void *event) {
    if (event && hr_gpu_enter_quietly(gpu)) {
        hr_cu.event_destroy(event);
        hr_gpu_leave();
    }
}

hr_status hr_event_wait(hr_gpu *gpu, void *event) {
    HR_TRY(hr_gpu_enter(gpu));
    hr_status status = HR_CU(event_synchronize, event);
    hr_gpu_leave();
    return status;
}

hr_status hr_timer_record(void **timer, hr_stream stream) {
    if (!*timer) {
        HR_TRY(HR_CU(event_create, timer, 0));
    }
    return HR_CU(event_record, *timer, stream);
}

hr_status hr_timer_between(hr_gpu *gpu, void *begin, void *end, float *milliseconds) {
    HR_TRY(hr_gpu_enter(gpu));
    hr_status status = HR_CU(event_elapsed, milliseconds, begin, end);
    hr_gpu_leave();
    return status;
}
