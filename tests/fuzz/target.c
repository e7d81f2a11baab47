#include "target.h"

#include "base/digest.h"
#include "scratch.h"

hr_rng mutation_rng;

const fuzz_target *find_target(const char *name) {
    static const fuzz_target *const targets[] = {&jpeg_target,      &shards_target,
                                                 &files_target,     &serialized_target,
                                                 &operators_target, &readers_target};
    for (int i = 0; i < HR_COUNT(targets); i++) {
        if (strcmp(targets[i]->name, name) == 0) {
            return targets[i];
        }
    }
    fprintf(stderr, "there is no fuzz target \"%s\"\n", name);
    exit(1);
}

bool run_target(const fuzz_target *target, const uint8_t *bytes, size_t size) {
    enter_scratch();
    bool is_sound = target->run(bytes, size);
    leave_scratch();
    return is_sound;
}

uint8_t *copy_of(const void *bytes, size_t size) {
    uint8_t *copy = malloc(HR_MAX(size, 1));
    CHECK(copy != NULL);
    return size > 0 ? memcpy(copy, bytes, size) : copy;
}

void seal(uint8_t *bytes, size_t size) {
    uint64_t checksum = hr_digest(bytes, size, 0);
    memcpy(bytes + size, &checksum, sizeof checksum);
}
