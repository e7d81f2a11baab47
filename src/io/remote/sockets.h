/* Drives a libcurl multi handle by epoll, at a cost that does not grow with the connections. */
#ifndef HR_IO_REMOTE_SOCKETS_H
#define HR_IO_REMOTE_SOCKETS_H

#include "base/common.h"
#include "io/remote/libcurl.h"

/* For one thread, and it must not move. */
typedef struct hr_sockets {
    CURLM *multi;
    int poller, bell;
    int64_t timer_ms; /* when libcurl wants a turn, or -1 */
} hr_sockets;

/* Close them after a failure too. */
hr_status hr_sockets_open(hr_sockets *sockets, int connections);
void hr_sockets_close(hr_sockets *sockets);

/* Waits for something to do, for at most that long unless it is -1, and does it. */
void hr_sockets_serve(hr_sockets *sockets, int timeout_ms);

/* Ends that wait. Any thread may call it. */
void hr_sockets_wake(const hr_sockets *sockets);

#endif
