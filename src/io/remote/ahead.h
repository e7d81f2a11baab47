/* Fetches the extents that a reader expects, in its order and within a budget of bytes. Neighbours
 * share a request. Any thread may call these, and none waits for the network. */
#ifndef HR_IO_REMOTE_AHEAD_H
#define HR_IO_REMOTE_AHEAD_H

#include "io/remote/transfers.h"

/* In samples. The nearer half is fetched, while the other half waits for neighbours. */
#define HR_REMOTE_DISTANCE 2048

typedef struct hr_ahead hr_ahead;

typedef struct hr_claim {
    hr_extent extent;      /* as it was expected */
    hr_transfer *transfer; /* covers it; the caller releases it. It may be NULL. */
} hr_claim;

hr_status hr_ahead_create(hr_transfers *transfers, int connections, hr_ahead **ahead);
void hr_ahead_destroy(hr_ahead *ahead);

/* An extent that is not `needed` from the server is only noted. */
void hr_ahead_expect(hr_ahead *ahead, const hr_request *request, bool needed);

/* For an extent that is about to be read. If none was expected around it, it gives it back. */
hr_claim hr_ahead_claim(hr_ahead *ahead, hr_extent extent);

/* The transfer that has been started for an extent, which stays expected, or NULL. The caller
 * releases it. */
hr_transfer *hr_ahead_peek(hr_ahead *ahead, hr_extent extent);

/* Whole files are budgeted at the size that those before them had. */
void hr_ahead_note_size(hr_ahead *ahead, int64_t size);

/* True once at the start, and once when reads have left the expected course, which it forgets. */
bool hr_ahead_restarts(hr_ahead *ahead);

#endif
