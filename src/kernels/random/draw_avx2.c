/* Philox with a block in each 64-bit lane. Only the lanes' low halves count, as the multiplication
 * ignores the others. Several vectors are under way at once, to hide its latency. */
#include <immintrin.h>

#include "kernels/random/draw_strip.h"

enum {
    BLOCKS_IN_A_VECTOR = 4,
    VECTORS = 4,
    WORDS_IN_A_VECTOR = BLOCKS_IN_A_VECTOR * HR_PHILOX_WORDS,
    ODD_HALVES = 0xAA,
};

typedef struct blocks {
    __m256i words[HR_PHILOX_WORDS];
} blocks;

/* In the order that store_blocks() undoes. */
HR_INLINE blocks start_blocks(uint64_t position, int64_t first) {
    __m256i numbers = _mm256_add_epi64(_mm256_set1_epi64x(first), _mm256_setr_epi64x(0, 2, 1, 3));
    __m256i positions = _mm256_set1_epi64x((int64_t)position);
    return (blocks){
        {numbers, _mm256_srli_epi64(numbers, 32), positions, _mm256_srli_epi64(positions, 32)}};
}

HR_INLINE blocks next_round(blocks state, __m256i key_low, __m256i key_high) {
    __m256i first =
        _mm256_mul_epu32(state.words[0], _mm256_set1_epi64x(HR_PHILOX_FIRST_MULTIPLIER));
    __m256i second =
        _mm256_mul_epu32(state.words[2], _mm256_set1_epi64x(HR_PHILOX_SECOND_MULTIPLIER));
    return (blocks){{
        _mm256_srli_epi64(second, 32) ^ state.words[1] ^ key_low,
        second,
        _mm256_srli_epi64(first, 32) ^ state.words[3] ^ key_high,
        first,
    }};
}

HR_INLINE __m256i join_halves(__m256i low, __m256i high) {
    return _mm256_blend_epi32(low, _mm256_slli_epi64(high, 32), ODD_HALVES);
}

HR_INLINE void store_blocks(blocks state, uint32_t *words) {
    __m256i front = join_halves(state.words[0], state.words[1]);
    __m256i back = join_halves(state.words[2], state.words[3]);
    _mm256_storeu_si256((__m256i *)words, _mm256_unpacklo_epi64(front, back));
    _mm256_storeu_si256((__m256i *)words + 1, _mm256_unpackhi_epi64(front, back));
}

static void make_words(const hr_draw_job *job, int64_t first_block, uint32_t *words) {
    blocks states[VECTORS];
    for (int k = 0; k < VECTORS; k++) {
        states[k] = start_blocks(job->position, first_block + k * BLOCKS_IN_A_VECTOR);
    }
    __m256i key_low = _mm256_set1_epi32((int32_t)job->key);
    __m256i key_high = _mm256_set1_epi32((int32_t)(job->key >> 32));
    for (int round = 0; round < HR_PHILOX_ROUNDS; round++) {
        for (int k = 0; k < VECTORS; k++) {
            states[k] = next_round(states[k], key_low, key_high);
        }
        key_low = _mm256_add_epi32(key_low, _mm256_set1_epi32((int32_t)HR_PHILOX_LOW_KEY_STEP));
        key_high = _mm256_add_epi32(key_high, _mm256_set1_epi32((int32_t)HR_PHILOX_HIGH_KEY_STEP));
    }
    for (int k = 0; k < VECTORS; k++) {
        store_blocks(states[k], words + k * WORDS_IN_A_VECTOR);
    }
}

void hr_draw_strip_avx2(const hr_draw_job *job, int64_t begin, int count, uint32_t *words) {
    _Static_assert(HR_DRAW_STRIP % (VECTORS * WORDS_IN_A_VECTOR) == 0, "the words must fit");
    for (int done = 0; done < count; done += VECTORS * WORDS_IN_A_VECTOR) {
        make_words(job, (begin + done) / HR_PHILOX_WORDS, words + done);
    }
    hr_draw_strip(job, begin, count, words);
}
