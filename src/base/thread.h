/* Threads that leave the process's signals to its own threads. */
#ifndef HR_BASE_THREAD_H
#define HR_BASE_THREAD_H

#include <pthread.h>

#include "base/status.h"

/* `name` has at most 15 characters, and shows in profilers. */
hr_status hr_thread_start(pthread_t *thread, const char *name, void *(*body)(void *),
                          void *argument);

#endif
