/* Time, for measuring and for waiting. */
#ifndef HR_BASE_CLOCK_H
#define HR_BASE_CLOCK_H

#include <stdint.h>
#include <time.h>

#define HR_NANOSECONDS_PER_SECOND 1000000000
#define HR_NANOSECONDS_PER_MILLISECOND 1000000

/* Both are on CLOCK_MONOTONIC. */
int64_t hr_nanoseconds(void);
int64_t hr_milliseconds(void);

/* For a timed wait on that clock. */
struct timespec hr_deadline_after(clockid_t clock, int milliseconds);

#endif
