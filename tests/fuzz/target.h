/* A fuzz target, which libFuzzer and the replay program both drive. See docs/fuzzing.md. */
#ifndef HR_TESTS_FUZZ_TARGET_H
#define HR_TESTS_FUZZ_TARGET_H

#include "../c/check.h"

#include "base/random.h"
#include "headrace/checkpoint.h"

typedef struct fuzz_target {
    const char *name;

    /* Gives whether the library took the input as sound. A finding ends the program. */
    bool (*run)(const uint8_t *bytes, size_t size);

    /* Changes an input in place, and gives its new size. */
    size_t (*mutate)(uint8_t *bytes, size_t size, size_t capacity);
} fuzz_target;

extern const fuzz_target jpeg_target, shards_target, files_target, serialized_target,
    operators_target, readers_target;

const fuzz_target *find_target(const char *name);

/* Runs the target in the scratch folder. */
bool run_target(const fuzz_target *target, const uint8_t *bytes, size_t size);

/* A mutation that knows no format. Each of the two programs brings its own. */
size_t mutate_bytes(uint8_t *bytes, size_t size, size_t capacity);

/* All draws of mutations come from here. */
extern hr_rng mutation_rng;

static inline int draw(int limit) {
    CHECK(limit > 0);
    return (int)hr_rng_below(&mutation_rng, limit);
}

#define DRAW_FROM(array) ((array)[draw(HR_COUNT(array))])

/* Of just that size, so that AddressSanitizer sees any access past it. */
uint8_t *copy_of(const void *bytes, size_t size);

/* Writes the checksum that our own formats have after `size` bytes. */
void seal(uint8_t *bytes, size_t size);

#endif
