/* One GET, as its owner sees it: redirects and retries are part of it. */
#ifndef HR_IO_REMOTE_REQUEST_H
#define HR_IO_REMOTE_REQUEST_H

#include "io/storage.h"

/* A larger object is read in parts. */
#define HR_MAX_BODY_BYTES ((int64_t)32 << 20)

#define HR_TAG_SIZE 128
#define HR_CAUSE_SIZE 512

typedef struct hr_request {
    hr_extent extent;       /* its path is a URL, and it is not empty */
    const char *query;      /* if not NULL, it is put to the S3 bucket, and the key plays no part */
    const char *unless_tag; /* if not NULL, an object that still has this tag is not sent */
    bool is_speculative;    /* it may be declined for want of memory */
    bool is_unbounded;      /* its body may be larger than HR_MAX_BODY_BYTES */
} hr_request;

/* The copy keeps its strings in `room`, which has the size that the first function gives. */
size_t hr_request_text_size(const hr_request *request);
hr_request hr_request_copy(const hr_request *request, char *room);

/* Tells one state of an object from the next. */
typedef struct hr_object_version {
    int64_t size;          /* -1 if it is unknown */
    char tag[HR_TAG_SIZE]; /* the ETag, or else the time of the last change, or empty */
} hr_object_version;

bool hr_same_version(const hr_object_version *one, const hr_object_version *other);

typedef enum hr_outcome {
    HR_RECEIVED,
    HR_UNCHANGED,
    HR_DECLINED, /* the body was too large to take */
} hr_outcome;

typedef struct hr_response {
    hr_status status;
    char cause[HR_CAUSE_SIZE];
    hr_outcome outcome;
    hr_object_version version;
    /* At least as much of the extent as the object has. */
    char *data;
    int64_t offset, size;
} hr_response;

#endif
