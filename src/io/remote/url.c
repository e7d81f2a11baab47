#include "io/remote/url.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define UNRESERVED "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~"
#define PUNCTUATION "!#$%&'()*+,/:;=?@[]"

static bool has_scheme(const char *url, const char *scheme) {
    return strncasecmp(url, scheme, strlen(scheme)) == 0;
}

bool hr_url_is_s3(const char *url) {
    return has_scheme(url, "s3://");
}

bool hr_url_is_https(const char *url) {
    return has_scheme(url, "https://");
}

bool hr_url_is_web(const char *url) {
    return hr_url_is_https(url) || has_scheme(url, "http://");
}

size_t hr_url_length_before_query(const char *url) {
    return strcspn(url, hr_url_is_web(url) ? "?" : "");
}

size_t hr_url_folder_length(const char *url) {
    const char *last_slash = memrchr(url, '/', hr_url_length_before_query(url));
    return last_slash ? (size_t)(last_slash - url) + 1 : 0;
}

void hr_url_clear(hr_url *url) {
    url->length = 0;
    url->text[0] = '\0';
}

void hr_url_add(hr_url *url, const char *format, ...) {
    if (url->length < HR_URL_SIZE) {
        va_list values;
        va_start(values, format);
        url->length +=
            vsnprintf(url->text + url->length, HR_URL_SIZE - url->length, format, values);
        va_end(values);
    }
}

void hr_url_add_encoded(hr_url *url, const char *text, size_t length, const char *kept) {
    for (size_t i = 0; i < length; i++) {
        if (url->length + 1 < HR_URL_SIZE &&
            (strchr(UNRESERVED, text[i]) || strchr(kept, text[i]))) {
            url->text[url->length++] = text[i];
            url->text[url->length] = '\0';
        } else {
            hr_url_add(url, "%%%02X", (unsigned char)text[i]);
        }
    }
}

hr_status hr_url_check(const hr_url *url) {
    if (url->length >= HR_URL_SIZE) {
        return hr_fail(HR_BAD_SAMPLE, "the URL is longer than %d bytes", HR_URL_SIZE - 1);
    }
    return HR_OK;
}

/* Leaves a URL's own encoding as it is, and adds what a browser would. */
static void add_url(hr_url *url, const char *text, size_t length, bool is_s3) {
    if (is_s3) {
        hr_url_add(url, "%.*s", (int)length, text);
    } else {
        hr_url_add_encoded(url, text, length, PUNCTUATION);
    }
}

static void join(const char *root, const char *name, hr_url *url) {
    bool is_s3 = hr_url_is_s3(root);
    size_t length = is_s3 ? strlen(root) : strcspn(root, "?");
    const char *query = root + length;
    while (strncmp(name, "./", 2) == 0) {
        name += 2;
    }
    add_url(url, root, root[length - 1] == '/' ? length - 1 : length, is_s3);
    if (is_s3) {
        hr_url_add(url, "/%s", name);
    } else {
        hr_url_add(url, "/");
        hr_url_add_encoded(url, name, strlen(name), "/");
        add_url(url, query, strlen(query), false);
    }
}

hr_status hr_url_resolve(const char *root, const char *path, hr_url *url) {
    hr_url_clear(url);
    if (hr_url_is_s3(path) || hr_url_is_web(path)) {
        add_url(url, path, strlen(path), hr_url_is_s3(path));
    } else {
        join(root, path, url);
    }
    return hr_url_check(url);
}

uint64_t hr_url_hash(const char *url) {
    return XXH3_64bits(url, strlen(url));
}

void hr_url_decode(char *text) {
    char *out = text;
    for (const char *in = text; *in; in++) {
        if (in[0] == '%' && isxdigit((unsigned char)in[1]) && isxdigit((unsigned char)in[2])) {
            const char digits[] = {in[1], in[2], '\0'};
            *out++ = (char)strtol(digits, NULL, 16);
            in += 2;
        } else {
            *out++ = (char)(*in == '+' ? ' ' : *in);
        }
    }
    *out = '\0';
}
