#include "io/remote/sha256.h"

#include <endian.h>
#include <string.h>

enum {
    STATE_WORDS = 8,
    BLOCK_WORDS = 16,
    ROUNDS = 64,
};

typedef struct hasher {
    uint32_t state[STATE_WORDS];
    uint32_t block[BLOCK_WORDS];
    uint64_t size;
} hasher;

/* The fractions of the square roots, and of the cube roots, of the first primes. */
static const hasher fresh = {.state = {0x6A09E667, 0xBB67AE85, 0x3C6EF372, 0xA54FF53A, 0x510E527F,
                                       0x9B05688C, 0x1F83D9AB, 0x5BE0CD19}};
static const uint32_t round_constants[ROUNDS] = {
    0x428A2F98, 0x71374491, 0xB5C0FBCF, 0xE9B5DBA5, 0x3956C25B, 0x59F111F1, 0x923F82A4, 0xAB1C5ED5,
    0xD807AA98, 0x12835B01, 0x243185BE, 0x550C7DC3, 0x72BE5D74, 0x80DEB1FE, 0x9BDC06A7, 0xC19BF174,
    0xE49B69C1, 0xEFBE4786, 0x0FC19DC6, 0x240CA1CC, 0x2DE92C6F, 0x4A7484AA, 0x5CB0A9DC, 0x76F988DA,
    0x983E5152, 0xA831C66D, 0xB00327C8, 0xBF597FC7, 0xC6E00BF3, 0xD5A79147, 0x06CA6351, 0x14292967,
    0x27B70A85, 0x2E1B2138, 0x4D2C6DFC, 0x53380D13, 0x650A7354, 0x766A0ABB, 0x81C2C92E, 0x92722C85,
    0xA2BFE8A1, 0xA81A664B, 0xC24B8B70, 0xC76C51A3, 0xD192E819, 0xD6990624, 0xF40E3585, 0x106AA070,
    0x19A4C116, 0x1E376C08, 0x2748774C, 0x34B0BCB5, 0x391C0CB3, 0x4ED8AA4A, 0x5B9CCA4F, 0x682E6FF3,
    0x748F82EE, 0x78A5636F, 0x84C87814, 0x8CC70208, 0x90BEFFFA, 0xA4506CEB, 0xBEF9A3F7, 0xC67178F2,
};

static uint32_t rotate(uint32_t word, int bits) {
    return word >> bits | word << (32 - bits);
}

static void expand(const uint32_t block[BLOCK_WORDS], uint32_t schedule[ROUNDS]) {
    for (int t = 0; t < BLOCK_WORDS; t++) {
        schedule[t] = be32toh(block[t]);
    }
    for (int t = BLOCK_WORDS; t < ROUNDS; t++) {
        uint32_t far = schedule[t - 15];
        uint32_t near = schedule[t - 2];
        schedule[t] = schedule[t - 16] + (rotate(far, 7) ^ rotate(far, 18) ^ far >> 3) +
                      schedule[t - 7] + (rotate(near, 17) ^ rotate(near, 19) ^ near >> 10);
    }
}

/* The names are the standard's. */
static void compress(hasher *hash) {
    uint32_t schedule[ROUNDS];
    expand(hash->block, schedule);
    uint32_t *state = hash->state;
    uint32_t a = state[0], b = state[1], c = state[2], d = state[3];
    uint32_t e = state[4], f = state[5], g = state[6], h = state[7];
    for (int t = 0; t < ROUNDS; t++) {
        uint32_t choice = (e & f) ^ (~e & g);
        uint32_t majority = (a & b) ^ (a & c) ^ (b & c);
        uint32_t t1 = h + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) + choice +
                      round_constants[t] + schedule[t];
        uint32_t t2 = (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + majority;
        h = g;
        g = f;
        f = e;
        e = d + t1;
        d = c;
        c = b;
        b = a;
        a = t1 + t2;
    }
    const uint32_t result[STATE_WORDS] = {a, b, c, d, e, f, g, h};
    for (int i = 0; i < STATE_WORDS; i++) {
        state[i] += result[i];
    }
}

static void add(hasher *hash, const void *data, size_t size) {
    for (size_t done = 0; done < size;) {
        size_t used = hash->size % HR_SHA256_BLOCK_BYTES;
        size_t count = HR_MIN(size - done, HR_SHA256_BLOCK_BYTES - used);
        memcpy((uint8_t *)hash->block + used, (const uint8_t *)data + done, count);
        done += count;
        hash->size += count;
        if (used + count == HR_SHA256_BLOCK_BYTES) {
            compress(hash);
        }
    }
}

hr_sha256 hr_sha256_of(const void *first, size_t first_size, const void *second, size_t size) {
    static const uint8_t padding[HR_SHA256_BLOCK_BYTES] = {0x80};
    hasher hash = fresh;
    add(&hash, first, first_size);
    add(&hash, second, size);
    uint64_t bits = htobe64(8 * hash.size);
    add(&hash, padding, sizeof padding - (hash.size + sizeof bits) % sizeof padding);
    add(&hash, &bits, sizeof bits);
    for (int i = 0; i < STATE_WORDS; i++) {
        hash.state[i] = htobe32(hash.state[i]);
    }
    hr_sha256 result;
    memcpy(result.bytes, hash.state, sizeof result.bytes);
    return result;
}
