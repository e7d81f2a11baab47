/*
 * Reads the wire format of Protocol Buffers in place, with no allocation and no schema.
 *
 *     hr_proto message = hr_proto_over(bytes, size);
 *     while (hr_proto_has_more(&message)) {
 *         hr_proto_field field;
 *         HR_TRY(hr_proto_next(&message, &field));
 *         ...
 *     }
 *
 * Damaged bytes give HR_INVALID. A reader of samples turns that into HR_BAD_SAMPLE.
 */
#ifndef HR_IO_PROTOBUF_H
#define HR_IO_PROTOBUF_H

#include "base/common.h"
#include "base/status.h"

#include <string.h>

/* The bytes that are left to read. */
typedef struct hr_proto {
    const uint8_t *at;
    const uint8_t *end;
} hr_proto;

typedef enum hr_proto_wire {
    HR_PROTO_VARINT = 0,
    HR_PROTO_FIXED64 = 1,
    HR_PROTO_BYTES = 2, /* a string, a nested message, or packed numbers */
    HR_PROTO_FIXED32 = 5,
} hr_proto_wire;

typedef struct hr_proto_field {
    uint32_t number;
    hr_proto_wire wire;
    uint64_t value; /* the bits of a number; 0 for HR_PROTO_BYTES */
    hr_proto bytes; /* the contents of HR_PROTO_BYTES, or else the number as it is written */
} hr_proto_field;

HR_INLINE hr_proto hr_proto_over(const void *bytes, size_t size) {
    const uint8_t *start = bytes;
    return (hr_proto){start, size > 0 ? start + size : start};
}

HR_INLINE bool hr_proto_has_more(const hr_proto *bytes) {
    return bytes->at != bytes->end;
}

HR_INLINE size_t hr_proto_size(hr_proto bytes) {
    return (size_t)(bytes.end - bytes.at);
}

HR_INLINE bool hr_proto_is_text(hr_proto bytes, const char *text) {
    size_t size = hr_proto_size(bytes);
    return size == strlen(text) && (size == 0 || memcmp(bytes.at, text, size) == 0);
}

/* The float whose bits a HR_PROTO_FIXED32 holds. */
HR_INLINE float hr_proto_float(uint64_t value) {
    uint32_t bits = (uint32_t)value;
    float number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

hr_status hr_proto_next(hr_proto *message, hr_proto_field *field);

/* Fails unless the field was written as `wire`. */
hr_status hr_proto_expect(const hr_proto_field *field, hr_proto_wire wire);

/*
 * A writer may pack repeated numbers into one field or give each its own. Either way this checks
 * that `field` holds numbers written as `wire`, and hr_proto_number takes them from field->bytes.
 */
hr_status hr_proto_expect_numbers(const hr_proto_field *field, hr_proto_wire wire);

/* Takes one number. `wire` is not HR_PROTO_BYTES. */
hr_status hr_proto_number(hr_proto *numbers, hr_proto_wire wire, uint64_t *value);

#endif
