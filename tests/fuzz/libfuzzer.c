/* libFuzzer's entry points:  fuzzer --target=NAME [LIBFUZZER_OPTION...] [FOLDER... | FILE...] */
#include "target.h"

#define TARGET_OPTION "--target="

static const fuzz_target *target;

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t capacity);

size_t mutate_bytes(uint8_t *bytes, size_t size, size_t capacity) {
    return LLVMFuzzerMutate(bytes, size, capacity);
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    CHECK(*argc > 1 && strncmp((*argv)[1], TARGET_OPTION, strlen(TARGET_OPTION)) == 0);
    target = find_target((*argv)[1] + strlen(TARGET_OPTION));
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity, unsigned seed) {
    mutation_rng = hr_rng_at(seed, 0);
    return target->mutate(bytes, size, capacity);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    run_target(target, bytes, size);
    return 0;
}
