/* The CUDA driver, opened at run time. Only functions of CUDA 12.0 are used. */
#ifndef HR_DEVICE_DRIVER_H
#define HR_DEVICE_DRIVER_H

#include "base/common.h"
#include "base/status.h"

/* The driver's handles and device addresses are all one pointer wide, so void * stands for each.
 * A row gives our name, the exported symbol and the parameters. All return a CUresult. */
#define HR_DRIVER_FUNCTIONS(X)                                                                     \
    X(init, cuInit, (unsigned flags))                                                              \
    X(error_string, cuGetErrorString, (int result, const char **text))                             \
    X(device_count, cuDeviceGetCount, (int *count))                                                \
    X(device_get, cuDeviceGet, (int *device, int ordinal))                                         \
    X(context_retain, cuDevicePrimaryCtxRetain, (void **context, int device))                      \
    X(context_device, cuCtxGetDevice, (int *device))                                               \
    X(context_push, cuCtxPushCurrent_v2, (void *context))                                          \
    X(context_pop, cuCtxPopCurrent_v2, (void **context))                                           \
    X(swap_capture_mode, cuThreadExchangeStreamCaptureMode, (int *mode))                           \
    X(module_load, cuModuleLoadData, (void **module, const void *image))                           \
    X(module_function, cuModuleGetFunction, (void **function, void *module, const char *name))     \
    X(launch, cuLaunchKernel,                                                                      \
      (void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,        \
       unsigned block_y, unsigned block_z, unsigned shared_bytes, void *stream, void **params,     \
       void **extra))                                                                              \
    X(allocate, cuMemAlloc_v2, (void **memory, size_t size))                                       \
    X(free, cuMemFree_v2, (void *memory))                                                          \
    X(allocate_pinned, cuMemHostAlloc, (void **memory, size_t size, unsigned flags))               \
    X(free_pinned, cuMemFreeHost, (void *memory))                                                  \
    X(pin, cuMemHostRegister_v2, (void *memory, size_t size, unsigned flags))                      \
    X(unpin, cuMemHostUnregister, (void *memory))                                                  \
    X(copy, cuMemcpyAsync, (void *to, const void *from, size_t size, void *stream))                \
    X(stream_create, cuStreamCreate, (void **stream, unsigned flags))                              \
    X(stream_destroy, cuStreamDestroy_v2, (void *stream))                                          \
    X(stream_synchronize, cuStreamSynchronize, (void *stream))                                     \
    X(stream_wait, cuStreamWaitEvent, (void *stream, void *event, unsigned flags))                 \
    X(event_create, cuEventCreate, (void **event, unsigned flags))                                 \
    X(event_destroy, cuEventDestroy_v2, (void *event))                                             \
    X(event_record, cuEventRecord, (void *event, void *stream))                                    \
    X(event_elapsed, cuEventElapsedTime, (float *milliseconds, void *begin, void *end))            \
    X(event_synchronize, cuEventSynchronize, (void *event))

typedef struct hr_driver {
// NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are parts of a declaration
#define HR_DRIVER_MEMBER(name, symbol, parameters) int(*name) parameters;
    HR_DRIVER_FUNCTIONS(HR_DRIVER_MEMBER)
#undef HR_DRIVER_MEMBER
} hr_driver;

enum {
    HR_CU_STREAM_NON_BLOCKING = 1,
    HR_CU_EVENT_BLOCKING_SYNC = 1,
    HR_CU_EVENT_DISABLE_TIMING = 2,
    HR_CU_PINNED_PORTABLE = 1,
    HR_CU_CAPTURE_RELAXED = 2,
    HR_CU_PER_THREAD_STREAM = 2, /* as a stream's handle */
};

/* Usable once hr_driver_open() has succeeded. */
extern hr_driver hr_cu;

hr_status hr_driver_open(void);
hr_status hr_driver_check(int result, const char *function);

/* Calls a driver function, and gives an hr_status. */
#define HR_CU(name, ...) hr_driver_check(hr_cu.name(__VA_ARGS__), #name)

#endif
