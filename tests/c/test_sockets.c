/* The wait for libcurl's timer must end, however long the thread is put aside while it plans it. */
#include <unistd.h>

#include "base/clock.h"
#include "check.h"
#include "io/remote/sockets.h"

enum {
    LEAP_MS = 3,
    DEADLOCK_SECONDS = 60,
    SKIPPED = 77
};

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
int64_t __wrap_hr_milliseconds(void) {
    static int64_t now;
    return now += LEAP_MS;
}

int main(void) {
    alarm(DEADLOCK_SECONDS);
    if (hr_libcurl_load() != HR_OK) {
        return SKIPPED;
    }
    hr_sockets sockets;
    CHECK_OK(hr_sockets_open(&sockets, 1));
    for (int delay_ms = 0; delay_ms < 5 * LEAP_MS; delay_ms++) {
        int64_t due = hr_milliseconds() + delay_ms;
        sockets.timer_ms = due;
        while (sockets.timer_ms >= 0) {
            hr_sockets_serve(&sockets, -1);
        }
        CHECK(hr_milliseconds() > due);
    }
    hr_sockets_close(&sockets);
    return 0;
}
