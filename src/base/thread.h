/* Threads that leave the process's signals to its own threads. */
#ifndef HR_BASE_THREAD_H
#define HR_BASE_THREAD_H

#include <pthread.h>

#include "base/status.h"

/* `name` has at most 15 characters, and shows in profilers. */
hr_status hr_thread_start(pthread_t *thread, const char *name, void *(*body)(void *),
                          void *argument);

/* Runs `body` on up to `count` threads at once, the caller's among them, and waits for them all.
 * Fewer may start, so each must go on taking work until none is left. */
#define HR_MAX_SHARING_THREADS 32
void hr_thread_share(int count, const char *name, void *(*body)(void *), void *argument);

#endif
