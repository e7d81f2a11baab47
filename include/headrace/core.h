/* Statuses, element types and devices. */
#ifndef HEADRACE_CORE_H
#define HEADRACE_CORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define HR_API extern "C" __attribute__((visibility("default")))
#else
#define HR_API __attribute__((visibility("default")))
#endif

#define HR_MAX_DIMS 8

typedef enum hr_status {
    HR_OK = 0,
    HR_INVALID = 1,      /* a wrong argument, type, layout or shape */
    HR_UNKNOWN_NAME = 2, /* no such operator, argument or node */
    HR_BAD_SAMPLE = 3,   /* a file is missing, empty, damaged or past a limit */
    HR_IO_ERROR = 4,     /* storage failed, through no fault of one sample */
    HR_NO_MEMORY = 5,
    HR_UNAVAILABLE = 6, /* this machine or build lacks a GPU or a library */
    HR_GPU_ERROR = 7,
    HR_TIMEOUT = 8,      /* the batch is not ready yet; call again */
    HR_NOT_FED = 9,      /* an external_source has no data for the next batch */
    HR_BROKEN_DATA = 10, /* there are too many bad samples to go on replacing them */
} hr_status;

/* The numbers are DALI's, where it has the type. */
typedef enum hr_dtype {
    HR_NO_TYPE = -1,
    HR_UINT8 = 0,
    HR_UINT16 = 1,
    HR_UINT32 = 2,
    HR_UINT64 = 3,
    HR_INT8 = 4,
    HR_INT16 = 5,
    HR_INT32 = 6,
    HR_INT64 = 7,
    HR_FLOAT16 = 8,
    HR_FLOAT32 = 9,
    HR_FLOAT64 = 10,
    HR_BOOL = 11,
    HR_BFLOAT16 = 64,
} hr_dtype;

typedef enum hr_device {
    HR_CPU = 0,
    HR_GPU = 1,
} hr_device;

/* Values of the interp_type, min_filter and mag_filter arguments. */
typedef enum hr_interp {
    HR_INTERP_NN = 0,
    HR_INTERP_LINEAR = 1,
    HR_INTERP_CUBIC = 2,
    HR_INTERP_LANCZOS3 = 3,
    HR_INTERP_TRIANGULAR = 4,
    HR_INTERP_GAUSSIAN = 5,
} hr_interp;

/* Values of the output_type and image_type arguments. */
typedef enum hr_color {
    HR_COLOR_RGB = 0,
    HR_COLOR_BGR = 1,
    HR_COLOR_GRAY = 2,
    HR_COLOR_YCBCR = 3,
    HR_COLOR_ANY = 4,
} hr_color;

/* A CUstream or cudaStream_t. NULL is CUDA's default stream. */
typedef void *hr_stream;

HR_API const char *hr_version(void);

/* The message of this thread's latest failed call. File names in it keep their own bytes. */
HR_API const char *hr_last_error(void);

/* Such as "HR_INVALID", or "unknown" for a number that is no status. */
HR_API const char *hr_status_name(hr_status status);

/* Bytes in one element, or 0 for a number that is no type. */
HR_API size_t hr_dtype_size(hr_dtype dtype);
HR_API const char *hr_dtype_name(hr_dtype dtype);

/* Opens the CUDA driver. Gives 0 where no GPU can be used, and hr_last_error() then says why. */
HR_API int hr_gpu_count(void);

/* Opens the CUDA driver. The GPU that this thread last chose, as with cudaSetDevice(); or 0. */
HR_API int hr_gpu_current(void);

#endif
