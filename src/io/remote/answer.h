/* What a server sends back to one attempt at a request, and what that means. */
#ifndef HR_IO_REMOTE_ANSWER_H
#define HR_IO_REMOTE_ANSWER_H

#include <stdatomic.h>

#include "io/remote/request.h"

/* The most that bodies may hold together before speculative ones are declined. */
#define HR_MAX_HELD_BYTES ((int64_t)512 << 20)

/* A number that was not sent is -1. */
typedef struct hr_answer_head {
    int code;
    int64_t length;
    bool is_chunked;
    int64_t first, last, total; /* of Content-Range */
    int64_t retry_after;
    char tag[HR_TAG_SIZE], modified[HR_TAG_SIZE], region[HR_TAG_SIZE];
} hr_answer_head;

typedef struct hr_answer {
    const hr_request *request;
    atomic_int_fast64_t *held_bytes; /* by all answers */
    hr_answer_head head;
    char *body;
    int64_t size, capacity;
    bool is_declined;
    bool lacks_memory;            /* and cannot do without the answer */
    char error_code[HR_TAG_SIZE]; /* from the body of a failure */
} hr_answer;

typedef enum hr_verdict {
    HR_VERDICT_FINAL,
    HR_VERDICT_TRANSIENT,
    HR_VERDICT_REDIRECTED,
    HR_VERDICT_REFUSED, /* final, unless another region or key can be tried */
} hr_verdict;

/* Frees the body, and makes ready for an attempt. */
void hr_answer_clear(hr_answer *answer);

void hr_answer_add_header(hr_answer *answer, const char *line, size_t length);

/* False if no more is wanted. */
bool hr_answer_add_body(hr_answer *answer, const char *data, size_t size);

/* For an answer that is complete or declined. The response borrows its body. */
hr_verdict hr_answer_judge(hr_answer *answer, bool from_s3, hr_response *response);

void hr_response_fail(hr_response *response, hr_status status, const char *format, ...)
    HR_PRINTF(3, 4);

#endif
