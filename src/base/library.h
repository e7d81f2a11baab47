/* Shared libraries that are opened on first use, so that a missing one costs one feature. */
#ifndef HR_BASE_LIBRARY_H
#define HR_BASE_LIBRARY_H

#include <pthread.h>
#include <stdatomic.h>

#include "base/status.h"

typedef struct hr_symbol {
    const char *name;
    void **address;
} hr_symbol;

/* Opens the first of `names`, which end with NULL, that can be loaded, and finds all the symbols in
 * it. The library stays open for good. A failure is HR_UNAVAILABLE, with the loader's words. */
hr_status hr_library_load(const char *const *names, const hr_symbol *symbols, int symbol_count);

typedef struct hr_loading {
    pthread_mutex_t lock;
    atomic_bool has_succeeded;
} hr_loading;

#define HR_NOT_LOADED {.lock = PTHREAD_MUTEX_INITIALIZER}

/* Like pthread_once(), but a failure is tried again: descriptors or memory may have been short. */
hr_status hr_load_once(hr_loading *loading, hr_status (*load)(void));

#endif
