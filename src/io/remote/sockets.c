#include "io/remote/sockets.h"

#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/clock.h"

#define EVENTS_AT_ONCE 64

static int watch(CURL *handle, curl_socket_t socket, int what, void *context, void *unused) {
    (void)handle;
    (void)unused;
    const hr_sockets *sockets = context;
    struct epoll_event event = {
        .events = (what & CURL_POLL_IN ? EPOLLIN : 0) | (what & CURL_POLL_OUT ? EPOLLOUT : 0),
        .data.fd = socket,
    };
    if (what == CURL_POLL_REMOVE) {
        epoll_ctl(sockets->poller, EPOLL_CTL_DEL, socket, NULL);
    } else if (epoll_ctl(sockets->poller, EPOLL_CTL_ADD, socket, &event) != 0) {
        epoll_ctl(sockets->poller, EPOLL_CTL_MOD, socket, &event);
    }
    return 0;
}

static int set_timer(CURLM *multi, long delay_ms, void *context) {
    (void)multi;
    ((hr_sockets *)context)->timer_ms = delay_ms < 0 ? -1 : hr_milliseconds() + delay_ms;
    return 0;
}

hr_status hr_sockets_open(hr_sockets *sockets, int connections) {
    *sockets = (hr_sockets){
        .multi = hr_curl.multi_init(),
        .poller = epoll_create1(EPOLL_CLOEXEC),
        .bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
        .timer_ms = -1,
    };
    struct epoll_event ring = {.events = EPOLLIN, .data.fd = sockets->bell};
    if (!sockets->multi || sockets->poller < 0 || sockets->bell < 0 ||
        epoll_ctl(sockets->poller, EPOLL_CTL_ADD, sockets->bell, &ring) != 0) {
        return hr_fail(HR_IO_ERROR, "cannot set up transfers: %m");
    }
    hr_curl.multi_setopt(sockets->multi, CURLMOPT_SOCKETFUNCTION, watch);
    hr_curl.multi_setopt(sockets->multi, CURLMOPT_SOCKETDATA, sockets);
    hr_curl.multi_setopt(sockets->multi, CURLMOPT_TIMERFUNCTION, set_timer);
    hr_curl.multi_setopt(sockets->multi, CURLMOPT_TIMERDATA, sockets);
    hr_curl.multi_setopt(sockets->multi, CURLMOPT_MAXCONNECTS, (long)connections);
    return HR_OK;
}

void hr_sockets_close(hr_sockets *sockets) {
    hr_curl.multi_cleanup(sockets->multi);
    if (sockets->poller >= 0) {
        close(sockets->poller);
    }
    if (sockets->bell >= 0) {
        close(sockets->bell);
    }
}

static void act(const hr_sockets *sockets, curl_socket_t socket, uint32_t events) {
    int running = 0;
    int mask = (events & (EPOLLIN | EPOLLHUP | EPOLLERR) ? CURL_CSELECT_IN : 0) |
               (events & EPOLLOUT ? CURL_CSELECT_OUT : 0);
    hr_curl.multi_socket_action(sockets->multi, socket, mask, &running);
}

void hr_sockets_serve(hr_sockets *sockets, int timeout_ms) {
    if (sockets->timer_ms >= 0) {
        int64_t until_timer = sockets->timer_ms - hr_milliseconds();
        int64_t left = HR_CLAMP(until_timer, 0, INT32_MAX);
        timeout_ms = (int)(timeout_ms < 0 ? left : HR_MIN(left, timeout_ms));
    }
    struct epoll_event events[EVENTS_AT_ONCE];
    int count = epoll_wait(sockets->poller, events, EVENTS_AT_ONCE, timeout_ms);
    for (int i = 0; i < count; i++) {
        if (events[i].data.fd == sockets->bell) {
            eventfd_read(sockets->bell, &(eventfd_t){0});
        } else {
            act(sockets, events[i].data.fd, events[i].events);
        }
    }
    /* libcurl does not set the timer again if it is called early, so the fraction of a millisecond
     * that the clock drops is made up for by one more turn. */
    int64_t now = hr_milliseconds();
    if (sockets->timer_ms >= 0 && now >= sockets->timer_ms) {
        sockets->timer_ms = now > sockets->timer_ms ? -1 : now + 1;
        act(sockets, CURL_SOCKET_TIMEOUT, 0);
    }
}

void hr_sockets_wake(const hr_sockets *sockets) {
    eventfd_write(sockets->bell, 1);
}
