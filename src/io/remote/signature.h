/* AWS Signature Version 4, for a GET from S3.
 *
 * libcurl can sign too, but Ubuntu 22.04's release, 7.81, leaves the port and the session token out
 * of the signature, and S3 requires both. */
#ifndef HR_IO_REMOTE_SIGNATURE_H
#define HR_IO_REMOTE_SIGNATURE_H

#include <time.h>

#include "io/remote/aws.h"
#include "io/remote/url.h"

/* Adds the header lines, each ended by a line feed. The URL's path and query must be encoded, and
 * the query sorted, as S3 signs them. */
void hr_sign_request(const hr_aws *aws, const char *region, const char *url, time_t now,
                     hr_url *headers);

#endif
