/* One run of a kernel: its inputs, its outputs and its status. */
#ifndef HR_TF_CALL_H
#define HR_TF_CALL_H

#include "status.h"

/* A batch has one axis more than its samples. */
#define MAX_RANK (HR_MAX_DIMS + 1)

typedef struct tensor_shape {
    int rank;
    int64_t extents[MAX_RANK];
} tensor_shape;

typedef struct kernel_call {
    tf_context *context;
    tf_status *status;
} kernel_call;

/* An input's memory lasts until the kernel returns. */
typedef struct tensor_view {
    tf_type type;
    tensor_shape shape;
    void *data;
    size_t bytes;
} tensor_view;

/* Runs `body`, and tells TensorFlow if it fails. */
void call_run(bool (*body)(void *kernel, kernel_call *call), void *kernel, tf_context *context);

bool call_read_input(kernel_call *call, int input, tensor_view *view);

/* For an int64 scalar on the host. */
bool call_read_integer(kernel_call *call, int input, int64_t *value);

/* Fails unless the op has such an output. */
bool call_check_output(kernel_call *call, int output, hr_dtype dtype);

/* The memory is TensorFlow's, on the kernel's device unless the output is kept on the host. */
bool call_allocate_output(kernel_call *call, int output, hr_dtype dtype, const tensor_shape *shape,
                          void **data);

/* For an output on the host. */
bool call_copy_to_output(kernel_call *call, int output, hr_dtype dtype, const tensor_shape *shape,
                         const void *data);

/* Gives an input as an output, without a copy. */
bool call_forward(kernel_call *call, int input, int output);

int64_t shape_elements(const int64_t *extents, int rank);
size_t shape_bytes(const tensor_shape *shape, hr_dtype dtype);

#endif
