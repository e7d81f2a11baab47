#include "io/remote/s3.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "io/remote/signature.h"

#define HOST_LETTERS "abcdefghijklmnopqrstuvwxyz0123456789-"
#define BUCKET_LETTERS HOST_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZ._:"

enum {
    NAME_SIZE = 256,
    MAX_HOST_LABEL = 63,
};

typedef struct moved_bucket {
    char name[NAME_SIZE], region[NAME_SIZE];
} moved_bucket;

void hr_s3_free(hr_s3 *s3) {
    hr_aws_free(&s3->aws);
    free(s3->moved_buckets.items);
}

static const char *bucket_of(const char *url, int *length) {
    const char *bucket = url + strlen("s3://");
    *length = (int)strcspn(bucket, "/");
    return bucket;
}

const char *hr_s3_key(const char *url) {
    int length = 0;
    const char *bucket = bucket_of(url, &length);
    return bucket[length] ? bucket + length + 1 : "";
}

/* A name with dots would not match the server's certificate. */
static bool goes_in_host(const hr_aws *aws, const char *bucket, int length) {
    const char *usual_style = aws->endpoint ? "path" : "virtual";
    const char *style = aws->addressing_style;
    if (!style || strcmp(style, "auto") == 0) {
        style = usual_style;
    }
    return strcmp(style, "virtual") == 0 && length <= MAX_HOST_LABEL &&
           (int)strspn(bucket, HOST_LETTERS) == length;
}

static const char *domain_of(const char *region) {
    static const struct {
        const char *region_prefix, *domain;
    } partitions[] = {
        {"cn-", "amazonaws.com.cn"},    {"eusc-", "amazonaws.eu"},
        {"us-iso-", "c2s.ic.gov"},      {"us-isob-", "sc2s.sgov.gov"},
        {"eu-isoe-", "cloud.adc-e.uk"}, {"us-isof-", "csp.hci.ic.gov"},
    };
    for (int i = 0; i < HR_COUNT(partitions); i++) {
        const char *prefix = partitions[i].region_prefix;
        if (strncmp(region, prefix, strlen(prefix)) == 0) {
            return partitions[i].domain;
        }
    }
    return "amazonaws.com";
}

static void add_server(hr_url *address, const hr_aws *aws, const char *region, const char *bucket,
                       int length) {
    bool in_host = goes_in_host(aws, bucket, length);
    bool is_secure = !aws->endpoint || hr_url_is_https(aws->endpoint);
    hr_url_add(address, is_secure ? "https://" : "http://");
    if (in_host) {
        hr_url_add(address, "%.*s.", length, bucket);
    }
    if (aws->endpoint) {
        const char *host = strstr(aws->endpoint, "//") + 2;
        int host_length = (int)strlen(host);
        while (host_length > 0 && host[host_length - 1] == '/') {
            host_length--;
        }
        hr_url_add(address, "%.*s", host_length, host);
    } else {
        hr_url_add(address, "s3.%s.%s", region, domain_of(region));
    }
    if (!in_host) {
        hr_url_add(address, "/");
        hr_url_add_encoded(address, bucket, length, "");
    }
}

hr_status hr_s3_address(const hr_aws *aws, const char *region, const char *url, const char *query,
                        hr_url *address) {
    int length = 0;
    const char *bucket = bucket_of(url, &length);
    const char *key = hr_s3_key(url);
    if (length == 0 || length >= NAME_SIZE || (int)strspn(bucket, BUCKET_LETTERS) != length) {
        return hr_fail(HR_INVALID, "s3:// must be followed by the name of a bucket");
    }
    if (!query && !*key) {
        return hr_fail(HR_BAD_SAMPLE, "this is a bucket, not a file");
    }
    hr_url_clear(address);
    add_server(address, aws, region, bucket, length);
    if (query) {
        hr_url_add(address, goes_in_host(aws, bucket, length) ? "/?%s" : "?%s", query);
    } else {
        hr_url_add(address, "/");
        hr_url_add_encoded(address, key, strlen(key), "/");
    }
    return hr_url_check(address);
}

static moved_bucket *find_moved(const hr_s3 *s3, const char *url) {
    int length = 0;
    const char *bucket = bucket_of(url, &length);
    moved_bucket *moved = s3->moved_buckets.items;
    for (int64_t i = 0; i < s3->moved_buckets.count; i++) {
        if (strncmp(moved[i].name, bucket, length) == 0 && !moved[i].name[length]) {
            return &moved[i];
        }
    }
    return NULL;
}

static const char *region_of(const hr_s3 *s3, const char *url) {
    const moved_bucket *moved = find_moved(s3, url);
    return moved ? moved->region : s3->aws.region;
}

hr_status hr_s3_prepare(const hr_s3 *s3, const char *url, const char *query, hr_url *address,
                        hr_url *headers) {
    const char *region = region_of(s3, url);
    HR_TRY(hr_s3_address(&s3->aws, region, url, query, address));
    if (s3->aws.key_id) {
        hr_sign_request(&s3->aws, region, address->text, time(NULL), headers);
    }
    return HR_OK;
}

static bool move_bucket(hr_s3 *s3, const char *url, const char *region) {
    int length = 0;
    const char *bucket = bucket_of(url, &length);
    moved_bucket update;
    snprintf(update.name, NAME_SIZE, "%.*s", length, bucket);
    snprintf(update.region, NAME_SIZE, "%s", region);
    moved_bucket *known = find_moved(s3, url);
    if (known) {
        *known = update;
    }
    return known || hr_vector_append(&s3->moved_buckets, &update, 1, sizeof update) == HR_OK;
}

void hr_s3_learn(hr_s3 *s3, const char *url, const char *region) {
    bool has_moved = hr_aws_is_region(region) && strcmp(region, region_of(s3, url)) != 0;
    if (has_moved ? move_bucket(s3, url, region) : hr_aws_renew(&s3->aws)) {
        s3->revision++;
    }
}
