/* One attempt at a request: a libcurl handle, set up to fill an answer. */
#ifndef HR_IO_REMOTE_EXCHANGE_H
#define HR_IO_REMOTE_EXCHANGE_H

#include "io/remote/answer.h"
#include "io/remote/libcurl.h"
#include "io/remote/url.h"

typedef struct hr_trust {
    bool verifies;
    const char *bundle; /* NULL for the system's certificates */
} hr_trust;

typedef struct hr_exchange {
    CURL *handle; /* NULL between attempts */
    struct curl_slist *headers;
    hr_answer answer;
    bool has_progressed; /* since its owner last cleared this */
    char error[CURL_ERROR_SIZE];
} hr_exchange;

/* Adds the request's own lines to the headers. `owner` is the handle's CURLINFO_PRIVATE. */
hr_status hr_exchange_begin(hr_exchange *exchange, const char *address, hr_url *headers,
                            hr_trust trust, void *owner);

/* Leaves the answer. */
void hr_exchange_end(hr_exchange *exchange);

hr_verdict hr_exchange_judge(hr_exchange *exchange, CURLcode result, bool from_s3,
                             hr_response *response);

/* Where a redirect leads. NULL if that is nowhere, not the web, or from https to http. */
const char *hr_exchange_location(const hr_exchange *exchange);

#endif
