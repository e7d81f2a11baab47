/* What the two halves of the plugin share. */
#ifndef POSTERIZE_H
#define POSTERIZE_H

#include <headrace/plugin.h>

#define BITS_IN_A_BYTE 8

/* Each sample may have its own value of an argument. */
static inline uint8_t mask_for(hr_task *task, int sample) {
    return (uint8_t)(UINT8_MAX << (BITS_IN_A_BYTE - hr_task_int(task, "bits", sample)));
}

#ifdef __cplusplus
extern "C" {
#endif
hr_status posterize_on_gpu(hr_task *task);
#ifdef __cplusplus
}
#endif

#endif
