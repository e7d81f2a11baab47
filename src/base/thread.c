#include "base/thread.h"

#include <signal.h>
#include <string.h>

hr_status hr_thread_start(pthread_t *thread, const char *name, void *(*body)(void *),
                          void *argument) {
    sigset_t blocked;
    sigset_t before;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    sigdelset(&blocked, SIGPROF);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    int error = pthread_create(thread, NULL, body, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (error != 0) {
        return hr_fail(HR_NO_MEMORY, "a thread cannot be started: %s", strerror(error));
    }
    pthread_setname_np(*thread, name);
    return HR_OK;
}
