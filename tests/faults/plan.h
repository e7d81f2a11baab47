/* Which call is to fail, and what the product holds. */
#ifndef HR_TESTS_FAULTS_PLAN_H
#define HR_TESTS_FAULTS_PLAN_H

#include "base/common.h"
#include "base/status.h"

typedef enum call_kind {
    CALL_HEAP,
    CALL_ARENA, /* few of these reach the heap, but each may */
    CALL_THREAD,
    CALL_OPEN,
    CALL_READ,
    CALL_WRITE,
    CALL_CUDA,
    CALL_KINDS
} call_kind;

typedef struct failure_point {
    call_kind kind;
    int64_t number; /* among the calls of that kind, from 0 */
    bool by_stack;  /* the first call from the stack that that one had in the survey */
    bool persists;  /* later calls of the kind fail too, until heal() */
} failure_point;

#define NO_FAILURE ((failure_point){.kind = CALL_KINDS})

/* Zeros, which child processes share. */
void *allocate_shared(size_t size);

/* The plan lies in such memory, so it outlasts their crashes. */
void plan_create(void);
void plan_begin(failure_point point);
void heal(void);

/* In place of a plan: fails nothing, and notes the calls for the two functions after it. */
void plan_survey(void);
int64_t surveyed_calls(call_kind kind);
uint64_t surveyed_stack(call_kind kind, int64_t number); /* a hash, the same in each process */

/* Counts a call. If it is to fail, errno is set. */
bool must_fail(call_kind kind);

bool has_struck(void);
const char *kind_name(call_kind kind);

/* Whether a message gives the cause that the failed call gave. */
bool names_the_cause(const char *message);
void print_failed_call(void);

/* While this is positive, the thread's calls are neither failed nor counted. It is so at first,
 * when a sanitizer makes its own, and always on the main thread. */
extern _Thread_local int sparing;

/* heap.c. With `own_only`, it passes over the allocations of shared libraries. */
void watch_heap(bool own_only);
int live_allocations(void);
void print_live_allocations(void);

/* A shared library that crashes on its own failed allocation then gives this exit status. */
void excuse_library_crashes(void);
#define LIBRARY_CRASHED 3

/* calls.c */
int live_threads(void);
bool has_detached_thread(void);
int live_mappings(void);
int live_descriptors(void);

/* driver.c. Memory, streams and events count, unless the context to free them in was refused. */
void watch_driver(void);
int live_gpu_resources(void);

/* Ends the process with a complaint. */
_Noreturn void complain(const char *format, ...) HR_PRINTF(1, 2);

#endif
