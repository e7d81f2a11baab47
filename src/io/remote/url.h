/* Taking URLs apart and putting them together. The key of an s3:// URL is not percent-encoded. */
#ifndef HR_IO_REMOTE_URL_H
#define HR_IO_REMOTE_URL_H

#include "base/common.h"
#include "base/status.h"

#define HR_URL_SIZE 8192

/* Text that is built up piece by piece. hr_url_check() tells whether it all fitted. */
typedef struct hr_url {
    size_t length;
    char text[HR_URL_SIZE];
} hr_url;

bool hr_url_is_s3(const char *url);
bool hr_url_is_https(const char *url);
bool hr_url_is_web(const char *url); /* http:// or https:// */

/* Only a web address has a query: in a path or an S3 key, "?" is part of a name. */
size_t hr_url_length_before_query(const char *url);

/* The length of a URL's or a path's folder with its last slash, or 0. A query may hold slashes. */
size_t hr_url_folder_length(const char *url);

void hr_url_clear(hr_url *url);
void hr_url_add(hr_url *url, const char *format, ...) HR_PRINTF(2, 3);

/* Percent-encodes all but letters, digits, "-._~" and the bytes in `kept`, as S3 signs them. */
void hr_url_add_encoded(hr_url *url, const char *text, size_t length, const char *kept);

hr_status hr_url_check(const hr_url *url);

/* `path` is a URL, or a file's name below the URL `root`, whose query it then takes. */
hr_status hr_url_resolve(const char *root, const char *path, hr_url *url);

uint64_t hr_url_hash(const char *url);

/* Undoes the encoding of an S3 listing, in which + is a space. */
void hr_url_decode(char *text);

#endif
