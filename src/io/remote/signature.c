#include "io/remote/signature.h"

#include <string.h>

#include "io/remote/sha256.h"

#define ALGORITHM "AWS4-HMAC-SHA256"
#define HASH_OF_NOTHING "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"
#define DAY_LENGTH 8 /* of YYYYMMDD */

enum {
    INNER_PAD = 0x36,
    OUTER_PAD = 0x5C,
};

static hr_sha256 hash_keyed(const uint8_t *key, uint8_t pad, const void *data, size_t size) {
    uint8_t block[HR_SHA256_BLOCK_BYTES];
    for (int i = 0; i < HR_SHA256_BLOCK_BYTES; i++) {
        block[i] = key[i] ^ pad;
    }
    return hr_sha256_of(block, sizeof block, data, size);
}

/* RFC 2104. */
static hr_sha256 hmac(const void *key, size_t key_size, const char *text, size_t length) {
    uint8_t block[HR_SHA256_BLOCK_BYTES] = {0};
    if (key_size > sizeof block) {
        hr_sha256 shortened = hr_sha256_of(key, key_size, "", 0);
        memcpy(block, &shortened, sizeof shortened);
    } else {
        memcpy(block, key, key_size);
    }
    hr_sha256 inner = hash_keyed(block, INNER_PAD, text, length);
    return hash_keyed(block, OUTER_PAD, &inner, sizeof inner);
}

static hr_sha256 chain(hr_sha256 key, const char *text) {
    return hmac(&key, sizeof key, text, strlen(text));
}

static void add_hex(hr_url *text, hr_sha256 value) {
    static const char digits[] = "0123456789abcdef";
    char hex[2 * sizeof value + 1] = {0};
    for (size_t i = 0; i < sizeof value; i++) {
        hex[2 * i] = digits[value.bytes[i] / 16];
        hex[2 * i + 1] = digits[value.bytes[i] % 16];
    }
    hr_url_add(text, "%s", hex);
}

static hr_sha256 derive_key(const hr_aws *aws, const char *region, const char *stamp) {
    hr_url secret;
    hr_url_clear(&secret);
    hr_url_add(&secret, "AWS4%s", aws->secret_key);
    hr_sha256 of_day = hmac(secret.text, strlen(secret.text), stamp, DAY_LENGTH);
    return chain(chain(chain(of_day, region), "s3"), "aws4_request");
}

static hr_sha256 hash_request(const char *path, const char *header_lines,
                              const char *header_names) {
    int path_length = (int)strcspn(path, "?");
    const char *query = path[path_length] ? path + path_length + 1 : "";
    hr_url start;
    hr_url end;
    hr_url_clear(&start);
    hr_url_clear(&end);
    hr_url_add(&start, "GET\n%.*s\n%s\n", path_length, path, query);
    hr_url_add(&end, "%s\n%s\n" HASH_OF_NOTHING, header_lines, header_names);
    return hr_sha256_of(start.text, strlen(start.text), end.text, strlen(end.text));
}

void hr_sign_request(const hr_aws *aws, const char *region, const char *url, time_t now,
                     hr_url *headers) {
    char stamp[sizeof "YYYYMMDDTHHMMSSZ"];
    struct tm parts;
    strftime(stamp, sizeof stamp, "%Y%m%dT%H%M%SZ", gmtime_r(&now, &parts));

    const char *host = strstr(url, "//") + 2;
    const char *path = host + strcspn(host, "/");
    const char *lines = headers->text + strlen(headers->text);
    const char *names = "host;x-amz-content-sha256;x-amz-date";
    hr_url_add(headers, "host:%.*s\nx-amz-content-sha256:" HASH_OF_NOTHING "\nx-amz-date:%s\n",
               (int)(path - host), host, stamp);
    if (aws->session_token) {
        hr_url_add(headers, "x-amz-security-token:%s\n", aws->session_token);
        names = "host;x-amz-content-sha256;x-amz-date;x-amz-security-token";
    }

    hr_url to_sign;
    hr_url_clear(&to_sign);
    hr_url_add(&to_sign, ALGORITHM "\n%s\n%.*s/%s/s3/aws4_request\n", stamp, DAY_LENGTH, stamp,
               region);
    add_hex(&to_sign, hash_request(path, lines, names));

    hr_url_add(headers,
               "authorization: " ALGORITHM " Credential=%s/%.*s/%s/s3/aws4_request, "
               "SignedHeaders=%s, Signature=",
               aws->key_id, DAY_LENGTH, stamp, region, names);
    add_hex(headers, chain(derive_key(aws, region, stamp), to_sign.text));
    hr_url_add(headers, "\n");
}
