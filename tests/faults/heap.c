/* The whole process's allocator. The linker's --wrap would miss the C library and the codecs, and
 * those are the ones that report a lack of memory as a damaged file. */
#include <errno.h>
#include <execinfo.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "plan.h"

#define MOST_LIVE 16384
#define EXPORTED __attribute__((visibility("default")))
#define CALLER __builtin_return_address(0)

/* A sanitizer's allocator where there is one, and otherwise the C library's. */
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of a declaration
#define DECLARE_REAL(type, name, parameters)                                                       \
    type plain_##name parameters __asm__("__libc_" #name);                                         \
    __attribute__((weak)) type sanitized_##name parameters __asm__("__interceptor_" #name)
// NOLINTEND(bugprone-macro-parentheses)
#define REAL(name) (sanitized_##name ? sanitized_##name : plain_##name)

DECLARE_REAL(void *, malloc, (size_t size));
DECLARE_REAL(void *, calloc, (size_t count, size_t size));
DECLARE_REAL(void *, realloc, (void *memory, size_t size));
DECLARE_REAL(void *, memalign, (size_t alignment, size_t size));
DECLARE_REAL(void, free, (void *memory));

extern const char program_begin[] __asm__("__executable_start");
extern const char program_end[] __asm__("etext");

static struct {
    _Atomic(void *) memory;
    void *caller;
} live[MOST_LIVE];
static atomic_int slots_used;
static atomic_bool has_refused_library;
static bool is_watching, watches_own_only;

void watch_heap(bool own_only) {
    is_watching = true;
    watches_own_only = own_only;
}

static bool is_own(const char *code) {
    return code >= program_begin && code < program_end;
}

static bool is_watched(const void *caller) {
    return is_watching && sparing == 0 && (is_own(caller) || !watches_own_only);
}

static bool is_refused(const void *caller) {
    bool refused = is_watched(caller) && must_fail(CALL_HEAP);
    if (refused && !is_own(caller)) {
        has_refused_library = true;
    }
    return refused;
}

static void on_crash(int number) {
    void *frames[3]; /* this one, the signal's return, and the code at fault */
    // NOLINTNEXTLINE(bugprone-signal-handler): safe once plan_create() has made its first call
    int depth = backtrace(frames, HR_COUNT(frames));
    if (has_refused_library && !is_own(frames[depth - 1])) {
        _exit(LIBRARY_CRASHED);
    }
    signal(number, SIG_DFL);
}

void excuse_library_crashes(void) {
    signal(SIGSEGV, on_crash);
}

static void *remember(void *memory, void *caller) {
    for (int i = 0; memory && is_watched(caller); i++) {
        if (i == MOST_LIVE) {
            complain("there are more than %d allocations", MOST_LIVE);
        }
        void *vacant = NULL;
        if (!live[i].memory && atomic_compare_exchange_strong(&live[i].memory, &vacant, memory)) {
            live[i].caller = caller;
            for (int used = slots_used; used <= i; used = slots_used) {
                atomic_compare_exchange_strong(&slots_used, &used, i + 1);
            }
            break;
        }
    }
    return memory;
}

static void forget(const void *memory) {
    for (int i = slots_used - 1; memory && i >= 0; i--) {
        if (live[i].memory == memory) {
            live[i].memory = NULL;
            return;
        }
    }
}

int live_allocations(void) {
    int count = 0;
    for (int i = 0; i < slots_used; i++) {
        count += live[i].memory != NULL;
    }
    return count;
}

void print_live_allocations(void) {
    for (int i = 0; i < slots_used; i++) {
        if (live[i].memory) {
            backtrace_symbols_fd(&live[i].caller, 1, STDERR_FILENO);
        }
    }
}

static void *reallocate(void *memory, size_t size, void *caller) {
    if (size > 0 && is_refused(caller)) {
        return NULL;
    }
    forget(memory);
    return remember(REAL(realloc)(memory, size), caller);
}

static void *allocate_aligned(size_t alignment, size_t size, void *caller) {
    return is_refused(caller) ? NULL : remember(REAL(memalign)(alignment, size), caller);
}

EXPORTED void *malloc(size_t size) {
    return is_refused(CALLER) ? NULL : remember(REAL(malloc)(size), CALLER);
}

EXPORTED void *calloc(size_t count, size_t size) {
    return is_refused(CALLER) ? NULL : remember(REAL(calloc)(count, size), CALLER);
}

EXPORTED void *realloc(void *memory, size_t size) {
    return reallocate(memory, size, CALLER);
}

EXPORTED void *reallocarray(void *memory, size_t count, size_t size) {
    return reallocate(memory, count * size, CALLER);
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size) {
    return allocate_aligned(alignment, size, CALLER);
}

EXPORTED int posix_memalign(void **memory, size_t alignment, size_t size) {
    void *made = allocate_aligned(alignment, size, CALLER);
    if (!made) {
        return ENOMEM;
    }
    *memory = made;
    return 0;
}

EXPORTED void free(void *memory) {
    forget(memory);
    REAL(free)(memory);
}
