/* Times fast paths beside their plain C references. Any file named kernels_*.c may add cases:
 *
 *   BENCH_CASE(sum, "value") {
 *       (fast ? sum_vectors : sum_reference)(bench_noise, 1024);
 *       return 1024;
 *   } */
#ifndef HR_BENCH_KERNELS_H
#define HR_BENCH_KERNELS_H

#include "base/common.h"

#define BENCH_BYTES (1 << 17)

/* Random bytes to read, and room to write. Both are aligned to 64 bytes. */
extern const uint8_t *const bench_noise;
extern void *const bench_output;

typedef struct bench_case {
    const char *name;
    const char *unit;
    int64_t (*run)(bool fast); /* gives the units of work that it did */
    struct bench_case *next;
} bench_case;

void bench_register(bench_case *item);

#define BENCH_CASE(name, unit)                                                                     \
    static int64_t run_##name(bool fast);                                                          \
    __attribute__((constructor)) static void register_##name(void) {                               \
        static bench_case item = {#name, unit, run_##name, NULL};                                  \
        bench_register(&item);                                                                     \
    }                                                                                              \
    static int64_t run_##name(bool fast)

#endif
