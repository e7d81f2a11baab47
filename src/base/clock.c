#include "base/clock.h"

static int64_t nanoseconds_on(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * HR_NANOSECONDS_PER_SECOND + now.tv_nsec;
}

int64_t hr_nanoseconds(void) {
    return nanoseconds_on(CLOCK_MONOTONIC);
}

int64_t hr_milliseconds(void) {
    return hr_nanoseconds() / HR_NANOSECONDS_PER_MILLISECOND;
}

struct timespec hr_deadline_after(clockid_t clock, int milliseconds) {
    int64_t end = nanoseconds_on(clock) + (int64_t)milliseconds * HR_NANOSECONDS_PER_MILLISECOND;
    return (struct timespec){.tv_sec = end / HR_NANOSECONDS_PER_SECOND,
                             .tv_nsec = end % HR_NANOSECONDS_PER_SECOND};
}
