#include "ops/readers/caffe/tensor_proto.h"

#include <inttypes.h>

#include "ops/readers/caffe/database.h"

/* The fields of TensorProtos and TensorProto. */
enum {
    TENSORS = 1,
    DIMS = 1,
    DATA_TYPE = 2,
    FLOAT_DATA = 3,
    INT32_DATA = 4,
    BYTE_DATA = 5,
    STRING_DATA = 6,
    INT64_DATA = 10,
};

/* The values of DATA_TYPE. */
enum {
    FLOAT = 1,
    INT32 = 2,
    BYTE = 3,
    STRING = 4,
    INT64 = 10,
};

/* Moves past the next field with that number. At the end, field->number is 0. */
static hr_status seek_field(hr_proto *message, uint32_t number, hr_proto_field *field) {
    while (hr_proto_has_more(message)) {
        HR_TRY(hr_proto_next(message, field));
        if (field->number == number) {
            return HR_OK;
        }
    }
    *field = (hr_proto_field){0};
    return HR_OK;
}

static hr_status take_bytes(hr_proto *message, uint32_t number, hr_proto *bytes) {
    hr_proto_field field;
    HR_TRY(seek_field(message, number, &field));
    if (!field.number) {
        return hr_fail(HR_BAD_SAMPLE, "the record has none");
    }
    *bytes = field.bytes;
    return hr_proto_expect(&field, HR_PROTO_BYTES);
}

static hr_status take_tensor(hr_proto *record, hr_proto *tensor, uint64_t *type) {
    HR_TRY(take_bytes(record, TENSORS, tensor));
    hr_proto rest = *tensor;
    hr_proto_field field;
    HR_TRY(seek_field(&rest, DATA_TYPE, &field));
    *type = field.number ? field.value : FLOAT;
    return HR_OK;
}

static hr_status gather_numbers(hr_proto tensor, uint32_t number, hr_dtype dtype, hr_arena *scratch,
                                hr_tensor *numbers) {
    hr_proto_wire wire = dtype == HR_FLOAT32 ? HR_PROTO_FIXED32 : HR_PROTO_VARINT;
    size_t size = hr_dtype_size(dtype);
    size_t most = hr_proto_size(tensor) / (dtype == HR_FLOAT32 ? size : 1);
    char *data = hr_arena_allocate(scratch, most * size);
    if (!data) {
        return HR_NO_MEMORY;
    }
    *numbers = (hr_tensor){.data = data, .spec = hr_spec_of(dtype, 1, "")};
    hr_proto_field field;
    HR_TRY(seek_field(&tensor, number, &field));
    while (field.number) {
        HR_TRY(hr_proto_expect_numbers(&field, wire));
        while (hr_proto_has_more(&field.bytes)) {
            uint64_t bits = 0;
            HR_TRY(hr_proto_number(&field.bytes, wire, &bits));
            memcpy(data + size * numbers->shape[0]++, &bits, size);
        }
        HR_TRY(seek_field(&tensor, number, &field));
    }
    return HR_OK;
}

static hr_status put_pixels(hr_proto tensor, hr_sample *sample) {
    hr_tensor dims;
    HR_TRY(gather_numbers(tensor, DIMS, HR_INT64, sample->scratch, &dims));
    if (dims.shape[0] != 2 && dims.shape[0] != 3) {
        return hr_fail(HR_BAD_SAMPLE, "it has %" PRId64 " axes, not 2 or 3", dims.shape[0]);
    }
    int64_t shape[] = {1, 1, 1};
    memcpy(shape, dims.data, hr_tensor_bytes(&dims));
    hr_proto bytes;
    HR_TRY(take_bytes(&tensor, BYTE_DATA, &bytes));
    return hr_databases_put_image(sample, bytes, shape);
}

hr_status hr_caffe2_take_image(hr_proto *record, hr_sample *sample) {
    hr_proto tensor;
    uint64_t type = 0;
    HR_TRY(take_tensor(record, &tensor, &type));
    if (type == BYTE) {
        return put_pixels(tensor, sample);
    }
    if (type != STRING) {
        return hr_fail(HR_BAD_SAMPLE, "its type is %" PRIu64 ", not STRING or BYTE", type);
    }
    hr_proto bytes;
    HR_TRY(take_bytes(&tensor, STRING_DATA, &bytes));
    return hr_databases_put_image(sample, bytes, NULL);
}

hr_status hr_caffe2_take_numbers(hr_proto *record, hr_arena *scratch, hr_tensor *numbers) {
    hr_proto tensor;
    uint64_t type = 0;
    HR_TRY(take_tensor(record, &tensor, &type));
    switch (type) {
    case FLOAT:
        return gather_numbers(tensor, FLOAT_DATA, HR_FLOAT32, scratch, numbers);
    case INT32:
        return gather_numbers(tensor, INT32_DATA, HR_INT32, scratch, numbers);
    case INT64:
        return gather_numbers(tensor, INT64_DATA, HR_INT64, scratch, numbers);
    default:
        return hr_fail(HR_BAD_SAMPLE, "its type is %" PRIu64 ", not FLOAT, INT32 or INT64", type);
    }
}
