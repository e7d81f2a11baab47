#include "host_outputs.h"

#include <string.h>

enum {
    SPARSE_INDICES,
    SPARSE_VALUES,
    SPARSE_SHAPE,
    SPARSE_PARTS
};

static void release_batch(void *data, size_t size, void *batch) {
    (void)data;
    (void)size;
    hr_batch_release(batch);
}

/* The tensor holds the batch, whose memory has the 64-byte alignment that TensorFlow asks for. */
static bool share(kernel_call *call, int output, hr_batch *batch, const tensor_shape *shape) {
    hr_dtype dtype = hr_batch_spec(batch)->dtype;
    TRY(call_check_output(call, output, dtype));
    tf_tensor *tensor =
        tf.tensor_wrap(tf_type_of(dtype), shape->extents, shape->rank, hr_batch_data(batch, 0),
                       shape_bytes(shape, dtype), release_batch, hr_batch_retain(batch));
    if (!tensor) {
        return fail_no_memory(call->status);
    }
    tf.output_set(call->context, output, tensor, call->status);
    tf.tensor_delete(tensor);
    return is_ok(call->status);
}

static bool set_elements(kernel_call *call, int output, hr_batch *batch,
                         const tensor_shape *shape) {
    if (hr_batch_device(batch) == HR_CPU && hr_batch_is_uniform(batch)) {
        return share(call, output, batch, shape);
    }
    void *data = NULL;
    TRY(call_allocate_output(call, output, hr_batch_spec(batch)->dtype, shape, &data));
    return check(hr_batch_copy_out(batch, 0, hr_batch_size(batch), data, NULL, true), call->status);
}

/* Writes a row for each element, in row-major order, and gives the end of the rows. */
static int64_t *write_indices(int64_t *rows, int sample, const int64_t *extents, int ndim) {
    int64_t index[HR_MAX_DIMS] = {0};
    for (int64_t left = shape_elements(extents, ndim); left > 0; left--) {
        *rows++ = sample;
        rows = mempcpy(rows, index, ndim * sizeof *index);
        for (int axis = ndim - 1; axis >= 0 && ++index[axis] == extents[axis]; axis--) {
            index[axis] = 0;
        }
    }
    return rows;
}

static bool set_sparse(kernel_call *call, int output, hr_batch *batch) {
    int count = hr_batch_size(batch);
    int ndim = hr_batch_spec(batch)->ndim;
    int64_t bounds[MAX_RANK] = {count};
    int64_t elements = 0;
    for (int i = 0; i < count; i++) {
        const int64_t *extents = hr_batch_shape(batch, i);
        elements += shape_elements(extents, ndim);
        for (int axis = 0; axis < ndim; axis++) {
            bounds[axis + 1] = extents[axis] > bounds[axis + 1] ? extents[axis] : bounds[axis + 1];
        }
    }
    void *rows = NULL;
    tensor_shape matrix = {2, {elements, ndim + 1}};
    TRY(call_allocate_output(call, output + SPARSE_INDICES, HR_INT64, &matrix, &rows));
    for (int i = 0; i < count; i++) {
        rows = write_indices(rows, i, hr_batch_shape(batch, i), ndim);
    }
    TRY(set_elements(call, output + SPARSE_VALUES, batch, &(tensor_shape){1, {elements}}));
    return call_copy_to_output(call, output + SPARSE_SHAPE, HR_INT64,
                               &(tensor_shape){1, {ndim + 1}}, bounds);
}

bool set_host_outputs(kernel_call *call, int first_output, const parcel *goods) {
    int output = first_output;
    for (int i = 0; i < goods->count; i++) {
        const parcel_item *item = &goods->items[i];
        TRY(item->sparse ? set_sparse(call, output, item->batch)
                         : set_elements(call, output, item->batch, &item->shape));
        output += item->sparse ? SPARSE_PARTS : 1;
    }
    return true;
}
