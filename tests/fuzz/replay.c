/* Drives a target without libFuzzer: with each seed, and then with seeded mutations of them.
 *
 *   replay TARGET MUTATIONS LATEST SEED...
 *
 * Each input is first written to the file LATEST, which therefore holds the one that failed. */
#include <unistd.h>

#include "target.h"

enum {
    CAPACITY = 1 << 16,
    SECONDS_FOR_AN_INPUT = 60,
    MUTATIONS_IN_A_ROW = 6,
    LONGEST_RUN = 16,
    FIRST_SEED = 4, /* among the arguments */
};

static uint8_t input[CAPACITY];

size_t mutate_bytes(uint8_t *bytes, size_t size, size_t capacity) {
    static const uint8_t telling[] = {0, 1, INT8_MAX, INT8_MAX + 1, UINT8_MAX, '9', ' ', '\n'};
    if (size == 0) {
        bytes[0] = DRAW_FROM(telling);
        return 1;
    }
    size_t at = draw((int)size);
    size_t run = 1 + draw((int)HR_MIN(size - at, LONGEST_RUN));
    switch (draw(8)) {
    case 0:
        return at;
    case 1:
        memmove(bytes + at, bytes + at + run, size - at - run);
        return size - run;
    case 2:
        run = HR_MIN(run, capacity - size);
        memmove(bytes + at + run, bytes + at, size - at);
        return size + run;
    case 3:
        memset(bytes + at, DRAW_FROM(telling), run);
        return size;
    case 4:
        bytes[at] = DRAW_FROM(telling);
        return size;
    default:
        bytes[at] ^= 1 << draw(8);
        return size;
    }
}

static size_t read_input(const char *path) {
    FILE *file = fopen(path, "rbe");
    CHECK(file != NULL);
    size_t size = fread(input, 1, CAPACITY, file);
    CHECK(feof(file));
    fclose(file);
    return size;
}

static bool run_input(const fuzz_target *target, size_t size, FILE *latest) {
    CHECK(pwrite(fileno(latest), input, size, 0) == (ssize_t)size);
    CHECK(ftruncate(fileno(latest), (off_t)size) == 0);
    alarm(SECONDS_FOR_AN_INPUT);
    uint8_t *copy = copy_of(input, size);
    bool is_sound = run_target(target, copy, size);
    free(copy);
    return is_sound;
}

int main(int argc, char **argv) {
    CHECK(argc > FIRST_SEED);
    const fuzz_target *target = find_target(argv[1]);
    long mutations = strtol(argv[2], NULL, 10);
    FILE *latest = fopen(argv[3], "wbe");
    CHECK(latest != NULL);

    int refused = 0;
    for (int i = FIRST_SEED; i < argc; i++) {
        if (!run_input(target, read_input(argv[i]), latest)) {
            printf("%s is refused: %s\n", argv[i], hr_last_error());
            refused++;
        }
    }
    CHECK(refused == 0);

    long done = 0;
    long sound = 0;
    while (done < mutations) {
        size_t size = read_input(argv[FIRST_SEED + draw(argc - FIRST_SEED)]);
        bool is_sound = true;
        for (int i = 0; i < MUTATIONS_IN_A_ROW && is_sound && done < mutations; i++, done++) {
            size = target->mutate(input, size, CAPACITY);
            is_sound = run_input(target, size, latest);
            sound += is_sound;
        }
    }
    printf("%d seeds, and %ld mutations of which %ld were sound\n", argc - FIRST_SEED, done, sound);
    /* Otherwise the mutations do nothing, or none gets past a checksum. */
    CHECK(done == 0 || (sound > 0 && sound < done));
    fclose(latest);
    return 0;
}
