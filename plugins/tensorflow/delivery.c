/* The two ops that bring a parcel of GPU batches into TensorFlow's own GPU memory.
 *
 * TensorFlow frees a tensor while queued kernels still read it, and relies on the order of its
 * stream, which its C interface does not give us. So it never sees our memory; and we may write to
 * its memory only after the work that was queued before the allocation has ended.
 *
 * HeadraceReserve allocates the tensors, and a `fence` on the device. HeadraceDeliver asks for that
 * fence in host memory, so TensorFlow copies it there first, behind all the work on its stream.
 * HeadraceDeliver then copies the batches, and returns when they have arrived. Nothing waits for
 * the whole device, which would stall the pipeline's streams and spoil a graph capture. */
#include "ops.h"
#include "parcel.h"

/* The outputs of HeadraceReserve, and the inputs of HeadraceDeliver. */
enum {
    TICKET,
    FENCE,
    FIRST_TENSOR
};

static const tensor_shape scalar = {0};

static bool claim(kernel_call *call, int tensor_count, parcel **goods) {
    int64_t ticket = 0;
    TRY(call_read_integer(call, TICKET, &ticket));
    TRY(parcel_claim(ticket, goods, call->status));
    if ((*goods)->count != tensor_count) {
        return refuse(call->status, "the ticket is for %d outputs", (*goods)->count);
    }
    return true;
}

static bool allocate_tensors(kernel_call *call, const parcel *goods) {
    void *data = NULL;
    for (int i = 0; i < goods->count; i++) {
        const parcel_item *item = &goods->items[i];
        hr_dtype dtype = hr_batch_spec(item->batch)->dtype;
        if (item->sparse) {
            return refuse(call->status, "a sparse output cannot be delivered to a device");
        }
        TRY(call_allocate_output(call, FIRST_TENSOR + i, dtype, &item->shape, &data));
    }
    return call_allocate_output(call, FENCE, HR_INT64, &scalar, &data);
}

static bool reserve(void *kernel, kernel_call *call) {
    (void)kernel;
    parcel *goods = NULL;
    if (!claim(call, tf.output_count(call->context) - FIRST_TENSOR, &goods) ||
        !allocate_tensors(call, goods)) {
        parcel_free(goods);
        return false;
    }
    int64_t ticket = parcel_deposit(goods, goods->sender);
    return call_copy_to_output(call, TICKET, HR_INT64, &scalar, &ticket);
}

static bool fill_tensor(kernel_call *call, int index, const parcel_item *item) {
    hr_batch *batch = item->batch;
    tensor_view tensor;
    TRY(call_read_input(call, FIRST_TENSOR + index, &tensor));
    if (item->sparse || hr_batch_device(batch) != HR_GPU ||
        tensor.bytes != shape_bytes(&item->shape, hr_batch_spec(batch)->dtype)) {
        return refuse(call->status, "output %d is not the GPU batch that was reserved for", index);
    }
    TRY(check(hr_batch_copy_out(batch, 0, hr_batch_size(batch), tensor.data, NULL, true),
              call->status));
    return call_forward(call, FIRST_TENSOR + index, index);
}

static bool deliver(void *kernel, kernel_call *call) {
    (void)kernel;
    parcel *goods = NULL;
    bool ok = claim(call, tf.output_count(call->context), &goods);
    for (int i = 0; ok && i < goods->count; i++) {
        ok = fill_tensor(call, i, &goods->items[i]);
    }
    parcel_free(goods);
    return ok;
}

static void compute_reserve(void *kernel, tf_context *context) {
    call_run(reserve, kernel, context);
}

static void compute_deliver(void *kernel, tf_context *context) {
    call_run(deliver, kernel, context);
}

const op_definition reserve_op = {
    .name = "HeadraceReserve",
    .inputs = {"ticket: int64"},
    .outputs = {"next_ticket: int64", "fence: int64", "reserved: dtypes"},
    .attributes = {"dtypes: list(type)"},
    .kept_on_host = {"ticket", "next_ticket"},
    .compute = compute_reserve,
};

const op_definition deliver_op = {
    .name = "HeadraceDeliver",
    .inputs = {"ticket: int64", "fence: int64", "reserved: dtypes"},
    .outputs = {"outputs: dtypes"},
    .attributes = {"dtypes: list(type)"},
    .kept_on_host = {"ticket", "fence"},
    .compute = compute_deliver,
};
