/* Turns s3://bucket/key into a signed request, and learns from what S3 refuses. */
#ifndef HR_IO_REMOTE_S3_H
#define HR_IO_REMOTE_S3_H

#include "base/vector.h"
#include "io/remote/aws.h"
#include "io/remote/url.h"

/* For one thread. All zeros may be freed. */
typedef struct hr_s3 {
    hr_aws aws;
    hr_vector moved_buckets;
    int revision; /* counts the changes to what hr_s3_prepare() gives */
} hr_s3;

void hr_s3_free(hr_s3 *s3);

/* The key, which may be empty. */
const char *hr_s3_key(const char *url);

/* Where the object is. With a query, which is encoded and sorted, where its bucket is. */
hr_status hr_s3_address(const hr_aws *aws, const char *region, const char *url, const char *query,
                        hr_url *address);

/* Gives the address, and adds header lines. */
hr_status hr_s3_prepare(const hr_s3 *s3, const char *url, const char *query, hr_url *address,
                        hr_url *headers);

/* After a refusal, which may have named the bucket's region. */
void hr_s3_learn(hr_s3 *s3, const char *url, const char *region);

#endif
