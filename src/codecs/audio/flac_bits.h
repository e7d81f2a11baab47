/* Reads FLAC's fields, highest bit first. Past the end it gives ones, so that no loop hangs. */
#ifndef HR_CODECS_AUDIO_FLAC_BITS_H
#define HR_CODECS_AUDIO_FLAC_BITS_H

#include <string.h>

#include "base/common.h"

#define FLAC_REFILLED_BITS 56

typedef struct flac_bits {
    const uint8_t *data;
    int64_t size, next; /* in bytes */
    uint64_t held;      /* from the top. Below `count`, the file's next bits or zeros */
    unsigned count;
} flac_bits;

static uint64_t last_word(const uint8_t *data, int64_t left) {
    uint64_t word = UINT64_MAX;
    if (left > 0) {
        memcpy(&word, data, (size_t)left);
    }
    return word;
}

HR_INLINE void refill(flac_bits *bits) {
    uint64_t word;
    if (__builtin_expect(bits->next + (int64_t)sizeof word <= bits->size, 1)) {
        memcpy(&word, bits->data + bits->next, sizeof word);
    } else {
        word = last_word(bits->data + HR_MIN(bits->next, bits->size), bits->size - bits->next);
    }
    bits->held |= __builtin_bswap64(word) >> bits->count;
    bits->next += (63 - bits->count) / 8;
    bits->count |= FLAC_REFILLED_BITS;
}

HR_INLINE void drop_bits(flac_bits *bits, unsigned count) {
    bits->held <<= count;
    bits->count -= count;
}

/* From 0 to 32 of them. */
HR_INLINE uint32_t take_bits(flac_bits *bits, unsigned count) {
    refill(bits);
    uint32_t value = (uint32_t)(bits->held >> 1 >> (63 - count));
    drop_bits(bits, count);
    return value;
}

HR_INLINE int32_t take_signed(flac_bits *bits, unsigned count) {
    return count == 0 ? 0 : (int32_t)(take_bits(bits, count) << (32 - count)) >> (32 - count);
}

/* The zeros before the next one. */
HR_INLINE uint32_t take_unary(flac_bits *bits) {
    uint32_t zeros = 0;
    while (take_bits(bits, 1) == 0) {
        zeros++;
    }
    return zeros;
}

/* A quotient in unary and `width` low bits, whose lowest is the sign. The caller refills. */
HR_INLINE int32_t take_rice(flac_bits *bits, unsigned width) {
    unsigned zeros = __builtin_clzll(bits->held | 1);
    unsigned length = zeros + width + 1;
    uint32_t folded;
    if (__builtin_expect(length <= bits->count, 1)) {
        /* The code's own value holds the one that ends the quotient. */
        folded = (uint32_t)(bits->held >> (64 - length)) + ((zeros - 1) << width);
        drop_bits(bits, length);
    } else {
        folded = take_unary(bits) << width;
        folded |= take_bits(bits, width);
    }
    return (int32_t)(folded >> 1 ^ (0 - (folded & 1)));
}

/* Moves to the next whole byte, and gives its position. */
HR_INLINE int64_t align_bits(flac_bits *bits) {
    drop_bits(bits, bits->count % 8);
    return bits->next - bits->count / 8;
}

#endif
