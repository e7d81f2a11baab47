/* Keeps a disk busy when the data is not in the page cache. A worker waits for one file at a time,
 * so each also asks the system to fetch a file that the sampler will come to soon.
 *
 * That doubles the system calls, so it is done only while occasional probes miss the cache. */
#ifndef HR_OPS_READERS_READ_AHEAD_H
#define HR_OPS_READERS_READ_AHEAD_H

#include "ops/readers/file_source.h"
#include "ops/readers/sampler.h"

typedef struct hr_read_ahead hr_read_ahead;

/* `source` and `sampler` must outlast it. */
hr_status hr_read_ahead_create(const hr_file_source *source, const hr_sampler *sampler,
                               hr_read_ahead **ahead);
void hr_read_ahead_destroy(hr_read_ahead *ahead);

/* Call it for each position that is read, from any thread. */
void hr_read_ahead_step(hr_read_ahead *ahead, int64_t position);

#endif
