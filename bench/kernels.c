/* Usage: kernels [part of a case's name] */
#include "kernels.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "base/random.h"

enum {
    TRIALS = 9,
    TRIAL_NANOSECONDS = 2000000,
    RUNS_PER_READING = 64, /* of the clock, which takes a system call */
};

static _Alignas(64) uint8_t noise[BENCH_BYTES], output[BENCH_BYTES];
const uint8_t *const bench_noise = noise;
void *const bench_output = output;

static bench_case *cases; /* by name */

void bench_register(bench_case *item) {
    bench_case **place = &cases;
    while (*place && strcmp((*place)->name, item->name) < 0) {
        place = &(*place)->next;
    }
    item->next = *place;
    *place = item;
}

static int64_t thread_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

static double nanoseconds_per_unit(const bench_case *item, bool fast) {
    int64_t units = 0;
    int64_t elapsed = 0;
    for (int64_t start = thread_nanoseconds(); elapsed < TRIAL_NANOSECONDS;) {
        for (int i = 0; i < RUNS_PER_READING; i++) {
            units += item->run(fast);
        }
        elapsed = thread_nanoseconds() - start;
    }
    return (double)elapsed / (double)units;
}

/* The two take turns, and each keeps its best trial: interference only ever adds time. */
static void compare(const bench_case *item) {
    double reference = INFINITY;
    double fast = INFINITY;
    for (int trial = 0; trial < TRIALS; trial++) {
        reference = fmin(reference, nanoseconds_per_unit(item, false));
        fast = fmin(fast, nanoseconds_per_unit(item, true));
    }
    printf("%-24s %-8s %10.3f %10.3f %7.1fx\n", item->name, item->unit, reference, fast,
           reference / fast);
}

int main(int count, char **arguments) {
    hr_rng rng = hr_rng_at(0, 0);
    for (int i = 0; i < BENCH_BYTES; i++) {
        noise[i] = (uint8_t)hr_rng_u32(&rng);
    }
    printf("%-24s %-8s %10s %10s %8s\n", "case", "ns per", "reference", "fast", "gain");
    for (const bench_case *item = cases; item; item = item->next) {
        if (count < 2 || strstr(item->name, arguments[1])) {
            compare(item);
        }
    }
    return 0;
}
