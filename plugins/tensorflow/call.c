#include "call.h"

#include <string.h>

int64_t shape_elements(const int64_t *extents, int rank) {
    int64_t elements = 1;
    for (int axis = 0; axis < rank; axis++) {
        elements *= extents[axis];
    }
    return elements;
}

size_t shape_bytes(const tensor_shape *shape, hr_dtype dtype) {
    return shape_elements(shape->extents, shape->rank) * hr_dtype_size(dtype);
}

void call_run(bool (*body)(void *kernel, kernel_call *call), void *kernel, tf_context *context) {
    kernel_call call = {context, tf.status_new()};
    if (!body(kernel, &call)) {
        tf.context_fail(context, call.status);
    }
    tf.status_delete(call.status);
}

bool call_read_input(kernel_call *call, int input, tensor_view *view) {
    /* TensorFlow would say OutOfRange, which ends a dataset in silence. */
    if (input >= tf.input_count(call->context)) {
        return refuse(call->status, "the op has no input %d", input);
    }
    tf_tensor *tensor = NULL;
    tf.input_get(call->context, input, &tensor, call->status);
    TRY(is_ok(call->status));
    int rank = tf.tensor_rank(tensor);
    *view = (tensor_view){
        .type = tf.tensor_type(tensor),
        .shape.rank = rank,
        .data = tf.tensor_data(tensor),
    };
    for (int axis = 0; axis < rank && axis < MAX_RANK; axis++) {
        view->shape.extents[axis] = tf.tensor_extent(tensor, axis);
    }
    tf.tensor_delete(tensor);
    if (rank > MAX_RANK) {
        return refuse(call->status, "input %d has more than %d axes", input, MAX_RANK);
    }
    view->bytes = shape_bytes(&view->shape, tf_to_dtype(view->type));
    return true;
}

bool call_read_integer(kernel_call *call, int input, int64_t *value) {
    tensor_view view;
    TRY(call_read_input(call, input, &view));
    if (view.shape.rank != 0) {
        return refuse(call->status, "input %d must be a scalar", input);
    }
    *value = *(const int64_t *)view.data;
    return true;
}

bool call_check_output(kernel_call *call, int output, hr_dtype dtype) {
    if (output >= tf.output_count(call->context) ||
        tf.output_type(call->context, output) != tf_type_of(dtype)) {
        return refuse(call->status, "the op has no output %d of type %s", output,
                      hr_dtype_name(dtype));
    }
    return true;
}

bool call_allocate_output(kernel_call *call, int output, hr_dtype dtype, const tensor_shape *shape,
                          void **data) {
    TRY(call_check_output(call, output, dtype));
    tf_tensor *tensor = tf.output_allocate(call->context, output, tf_type_of(dtype), shape->extents,
                                           shape->rank, shape_bytes(shape, dtype), call->status);
    TRY(tensor);
    *data = tf.tensor_data(tensor);
    tf.tensor_delete(tensor);
    return true;
}

bool call_copy_to_output(kernel_call *call, int output, hr_dtype dtype, const tensor_shape *shape,
                         const void *data) {
    void *to = NULL;
    TRY(call_allocate_output(call, output, dtype, shape, &to));
    size_t bytes = shape_bytes(shape, dtype);
    if (bytes > 0) {
        memcpy(to, data, bytes);
    }
    return true;
}

bool call_forward(kernel_call *call, int input, int output) {
    tf_tensor *tensor = NULL;
    tf.input_get(call->context, input, &tensor, call->status);
    TRY(is_ok(call->status));
    tf.output_set(call->context, output, tensor, call->status);
    tf.tensor_delete(tensor);
    return is_ok(call->status);
}
