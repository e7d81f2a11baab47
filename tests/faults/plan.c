#include "plan.h"

#include <errno.h>
#include <execinfo.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/random.h"

enum {
    STACK_DEPTH = 16,
    MOST_CALLS = 1 << 16,
    PAGE_BYTES = 4096
};

static const struct {
    const char *name;
    int error;
    const char *cause; /* where it is not the error's own text */
} kinds[CALL_KINDS] = {
    [CALL_HEAP] = {"heap", ENOMEM, "memory"}, [CALL_ARENA] = {"arena", ENOMEM, "memory"},
    [CALL_THREAD] = {"thread", EAGAIN, NULL}, [CALL_OPEN] = {"open", EMFILE, NULL},
    [CALL_READ] = {"read", EIO, NULL},        [CALL_WRITE] = {"write", ENOSPC, NULL},
    [CALL_CUDA] = {"cuda", 0, "CUDA error"},
};

typedef struct call_stack {
    void *frames[STACK_DEPTH];
    int depth;
} call_stack;

static struct plan {
    failure_point point;
    bool is_survey;
    atomic_int_fast64_t calls[CALL_KINDS];
    atomic_bool has_struck, is_healed;
    call_stack failed_call;
} *plan;

static struct survey {
    atomic_int_fast64_t calls[CALL_KINDS];
    uint64_t stacks[CALL_KINDS][MOST_CALLS];
} *survey;

_Thread_local int sparing = 1;

void *allocate_shared(size_t size) {
    void *shared = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) {
        complain("cannot map shared memory: %m");
    }
    return shared;
}

void plan_create(void) {
    backtrace(&(void *){0}, 1); /* the first call loads a library */
    survey = allocate_shared(sizeof *survey);
    plan = allocate_shared(sizeof *plan);
    plan_begin(NO_FAILURE);
}

void plan_begin(failure_point point) {
    *plan = (struct plan){.point = point};
}

void plan_survey(void) {
    *plan = (struct plan){.point = NO_FAILURE, .is_survey = true};
}

int64_t surveyed_calls(call_kind kind) {
    return survey->calls[kind];
}

uint64_t surveyed_stack(call_kind kind, int64_t number) {
    return survey->stacks[kind][number];
}

void heal(void) {
    if (plan->has_struck) {
        plan->is_healed = true;
    }
}

/* Gives the hash, of the bits of each address that stay wherever its code is loaded. */
static uint64_t trace(call_stack *stack) {
    sparing++;
    stack->depth = backtrace(stack->frames, STACK_DEPTH);
    sparing--;
    uint64_t hash = 0;
    for (int i = 0; i < stack->depth; i++) {
        hash = hr_mix(hash, (uintptr_t)stack->frames[i] % PAGE_BYTES);
    }
    return hash;
}

static void note_call(call_kind kind, uint64_t stack) {
    int64_t number = survey->calls[kind]++;
    if (number >= MOST_CALLS) {
        complain("there are more than %d calls of one kind", MOST_CALLS);
    }
    survey->stacks[kind][number] = stack;
}

static bool is_first_to_fail(call_kind kind) {
    failure_point point = plan->point;
    bool is_its_turn = plan->calls[kind]++ == point.number;
    if (!plan->is_survey && !point.by_stack && !is_its_turn) {
        return false;
    }
    call_stack stack;
    uint64_t hash = trace(&stack);
    if (plan->is_survey) {
        note_call(kind, hash);
        return false;
    }
    if ((point.by_stack && hash != surveyed_stack(kind, point.number)) ||
        atomic_exchange(&plan->has_struck, true)) {
        return false;
    }
    plan->failed_call = stack;
    return true;
}

bool must_fail(call_kind kind) {
    if (!plan || sparing > 0 || (kind != plan->point.kind && !plan->is_survey)) {
        return false;
    }
    bool fails =
        plan->has_struck ? plan->point.persists && !plan->is_healed : is_first_to_fail(kind);
    if (fails) {
        errno = kinds[kind].error;
    }
    return fails;
}

bool has_struck(void) {
    return plan->has_struck;
}

const char *kind_name(call_kind kind) {
    return kinds[kind].name;
}

bool names_the_cause(const char *message) {
    call_kind kind = plan->point.kind;
    return strstr(message, kinds[kind].cause ? kinds[kind].cause : strerror(kinds[kind].error));
}

void print_failed_call(void) {
    backtrace_symbols_fd(plan->failed_call.frames, plan->failed_call.depth, STDERR_FILENO);
}

_Noreturn void complain(const char *format, ...) {
    sparing++;
    va_list values;
    va_start(values, format);
    vfprintf(stderr, format, values);
    va_end(values);
    fputc('\n', stderr);
    _exit(1);
}
