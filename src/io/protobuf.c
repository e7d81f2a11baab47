#include "io/protobuf.h"

enum {
    VARINT_DIGIT_BITS = 7,
    VARINT_CONTINUES = 1 << VARINT_DIGIT_BITS,
    WIRE_BITS = 3,
};

#define fail_damaged(cause) hr_fail(HR_INVALID, "not a valid protobuf message: " cause)

static hr_status take_varint(hr_proto *bytes, uint64_t *value) {
    *value = 0;
    for (int shift = 0; shift < 64; shift += VARINT_DIGIT_BITS) {
        if (!hr_proto_has_more(bytes)) {
            return fail_damaged("it ends inside a number");
        }
        uint8_t digit = *bytes->at++;
        *value |= (uint64_t)(digit % VARINT_CONTINUES) << shift;
        if (digit < VARINT_CONTINUES) {
            return HR_OK;
        }
    }
    return fail_damaged("a number has more than 64 bits");
}

static hr_status take_fixed(hr_proto *bytes, size_t size, uint64_t *value) {
    *value = 0;
    if (hr_proto_size(*bytes) < size) {
        return fail_damaged("it ends inside a number");
    }
    for (size_t i = 0; i < size; i++) {
        *value |= (uint64_t)*bytes->at++ << (8 * i);
    }
    return HR_OK;
}

static hr_status take_bytes(hr_proto *message, hr_proto *contents) {
    uint64_t size;
    HR_TRY(take_varint(message, &size));
    if (size > hr_proto_size(*message)) {
        return fail_damaged("a field is longer than the message that holds it");
    }
    *contents = hr_proto_over(message->at, size);
    message->at += size;
    return HR_OK;
}

hr_status hr_proto_number(hr_proto *numbers, hr_proto_wire wire, uint64_t *value) {
    switch (wire) {
    case HR_PROTO_VARINT:
        return take_varint(numbers, value);
    case HR_PROTO_FIXED32:
        return take_fixed(numbers, sizeof(uint32_t), value);
    case HR_PROTO_FIXED64:
        return take_fixed(numbers, sizeof(uint64_t), value);
    default:
        return fail_damaged("a field has an unknown wire type");
    }
}

hr_status hr_proto_next(hr_proto *message, hr_proto_field *field) {
    uint64_t key;
    HR_TRY(take_varint(message, &key));
    if (key > UINT32_MAX || key >> WIRE_BITS == 0) {
        return fail_damaged("a field has an impossible number");
    }
    *field = (hr_proto_field){
        .number = (uint32_t)(key >> WIRE_BITS),
        .wire = (hr_proto_wire)(key % (1 << WIRE_BITS)),
    };
    if (field->wire == HR_PROTO_BYTES) {
        return take_bytes(message, &field->bytes);
    }
    field->bytes.at = message->at;
    hr_status status = hr_proto_number(message, field->wire, &field->value);
    field->bytes.end = message->at;
    return status;
}

hr_status hr_proto_expect(const hr_proto_field *field, hr_proto_wire wire) {
    if (field->wire != wire) {
        return hr_fail(HR_INVALID, "protobuf field %u has wire type %d, where %d is expected",
                       field->number, (int)field->wire, (int)wire);
    }
    return HR_OK;
}

hr_status hr_proto_expect_numbers(const hr_proto_field *field, hr_proto_wire wire) {
    return field->wire == HR_PROTO_BYTES ? HR_OK : hr_proto_expect(field, wire);
}
