/* Runs any number of requests at once, on one thread of its own. Any thread may call these. */
#ifndef HR_IO_REMOTE_TRANSFERS_H
#define HR_IO_REMOTE_TRANSFERS_H

#include "io/remote/request.h"

typedef struct hr_transfers hr_transfers;
typedef struct hr_transfer hr_transfer;

/* The options have no zeros. */
hr_status hr_transfers_open(const hr_storage_options *options, hr_transfers **transfers);

/* Every transfer must have been released. It does not wait for the network. */
void hr_transfers_close(hr_transfers *transfers);

/* All waits fail, now and from now on. */
void hr_transfers_interrupt(hr_transfers *transfers);

/* Reads AWS's settings, if that is still to do, and gives the endpoint, which may be empty. It must
 * succeed before an s3:// URL is requested. */
hr_status hr_transfers_use_s3(hr_transfers *transfers, const char **endpoint);

int hr_transfers_in_flight(const hr_transfers *transfers);

/* Copies the request. */
hr_status hr_transfer_start(hr_transfers *transfers, const hr_request *request,
                            hr_transfer **transfer);

bool hr_transfer_has_ended(const hr_transfer *transfer);

/* Fails as the request did. The response lasts until the transfer is released. */
hr_status hr_transfer_wait(hr_transfer *transfer, const hr_response **response);

/* The last release cancels a transfer that has not ended. NULL is allowed. */
hr_transfer *hr_transfer_retain(hr_transfer *transfer);
void hr_transfer_release(hr_transfer *transfer);

#endif
