/* Stands between the product and the CUDA driver, in its table of functions. */
#include "device/driver.h"

#include <stdatomic.h>

#include "plan.h"

enum {
    CU_OUT_OF_MEMORY = 2,
    CU_UNKNOWN = 999
};

typedef enum effect {
    FREES = -1,
    USES = 0,
    CREATES = 1
} effect;

/* All parameters are integers or pointers, and no function has more than these. So one wrapper
 * passes on the registers of any, and a function that the driver's table gains is failed too. */
#define PARAMETERS                                                                                 \
    (uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, uintptr_t e, uintptr_t f, uintptr_t g,    \
     uintptr_t h, uintptr_t i, uintptr_t j, uintptr_t k)
#define ARGUMENTS (a, b, c, d, e, f, g, h, i, j, k)
typedef int any_function PARAMETERS;
typedef void no_function(void);

static hr_driver real;
static atomic_int resources;
static atomic_bool was_refused_context;

#define IS(name) (function == (no_function *)real.name)

static effect effect_of(no_function *function) {
    if (IS(allocate) || IS(allocate_pinned) || IS(stream_create) || IS(event_create)) {
        return CREATES;
    }
    return IS(free) || IS(free_pinned) || IS(stream_destroy) || IS(event_destroy) ? FREES : USES;
}

/* Nothing can be done where giving something back fails, so those calls are left alone. */
static int failure_of(no_function *function) {
    if (effect_of(function) == FREES || IS(context_pop) || IS(error_string) ||
        !must_fail(CALL_CUDA)) {
        return 0;
    }
    if (IS(context_push) || IS(swap_capture_mode)) {
        was_refused_context = true;
    }
    return effect_of(function) == CREATES ? CU_OUT_OF_MEMORY : CU_UNKNOWN;
}

#define DEFINE_WRAPPER(name, symbol, parameters)                                                   \
    static int wrap_##name PARAMETERS {                                                            \
        no_function *function = (no_function *)real.name;                                          \
        int result = failure_of(function);                                                         \
        if (result == 0) {                                                                         \
            sparing++;                                                                             \
            result = ((any_function *)function)ARGUMENTS;                                          \
            sparing--;                                                                             \
            resources += result == 0 ? effect_of(function) : 0;                                    \
        }                                                                                          \
        return result;                                                                             \
    }
HR_DRIVER_FUNCTIONS(DEFINE_WRAPPER)

void watch_driver(void) {
    if (hr_driver_open() == HR_OK) {
        real = hr_cu;
#define INSTALL(name, symbol, parameters)                                                          \
    hr_cu.name = (__typeof__(hr_cu.name))(no_function *)wrap_##name;
        HR_DRIVER_FUNCTIONS(INSTALL)
    }
}

int live_gpu_resources(void) {
    return was_refused_context ? 0 : resources;
}
