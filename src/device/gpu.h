/* One GPU: its primary context, and the kernels loaded into it. */
#ifndef HR_DEVICE_GPU_H
#define HR_DEVICE_GPU_H

#include "base/status.h"

/* Lasts for the life of the process. */
typedef struct hr_gpu hr_gpu;

typedef struct hr_kernel {
    const char *module; /* the name of its .cu file, without the ending */
    const char *name;
    unsigned threads; /* in a block */
} hr_kernel;

/* The fat binaries that the build embeds; the last entry has no name. */
typedef struct hr_module_image {
    const char *name;
    const void *image;
} hr_module_image;
extern const hr_module_image hr_module_images[];

hr_status hr_gpu_open(int id, hr_gpu **gpu);
int hr_gpu_id(const hr_gpu *gpu);

/* Driver calls go between these two, which leave the thread's own context and mode of stream
 * capture as they were. */
hr_status hr_gpu_enter(hr_gpu *gpu);
void hr_gpu_leave(void);

/* For clean-up, which must keep the message of the failure that led to it. */
bool hr_gpu_enter_quietly(hr_gpu *gpu);

/* Loads the kernel's module on first use. */
hr_status hr_gpu_function(hr_gpu *gpu, const hr_kernel *kernel, void **function);

#endif
