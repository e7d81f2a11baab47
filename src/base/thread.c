#include "base/thread.h"

#include <signal.h>
#include <string.h>

#include "base/common.h"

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

void hr_thread_share(int count, const char *name, void *(*body)(void *), void *argument) {
    pthread_t helpers[HR_MAX_SHARING_THREADS - 1];
    int wanted = HR_MIN(count, HR_MAX_SHARING_THREADS) - 1;
    int started = 0;
    while (started < wanted && hr_thread_start(&helpers[started], name, body, argument) == HR_OK) {
        started++;
    }
    body(argument);
    for (int i = 0; i < started; i++) {
        pthread_join(helpers[i], NULL);
    }
}
