/* Addresses, signatures and secrets, as pure functions: nothing here opens a connection. */
#include "base/secrets.h"
#include "check.h"
#include "io/remote/s3.h"
#include "io/remote/signature.h"

static bool is_at(hr_aws aws, const char *url, const char *query, const char *expected) {
    hr_url address;
    CHECK_OK(hr_s3_address(&aws, aws.region, url, query, &address));
    return strcmp(address.text, expected) == 0;
}

static void test_default_addresses(void) {
    hr_aws aws = {.region = "eu-west-1"};
    CHECK(is_at(aws, "s3://data/a b/c+=.jpg", NULL,
                "https://data.s3.eu-west-1.amazonaws.com/a%20b/c%2B%3D.jpg"));
    CHECK(is_at(aws, "s3://data/a", "q=1", "https://data.s3.eu-west-1.amazonaws.com/?q=1"));
    CHECK(is_at(aws, "s3://my.data/a", NULL, "https://s3.eu-west-1.amazonaws.com/my.data/a"));
    CHECK(is_at(aws, "s3://Old_Name", "q=1", "https://s3.eu-west-1.amazonaws.com/Old_Name?q=1"));
    aws.addressing_style = "path";
    CHECK(is_at(aws, "s3://data/a", NULL, "https://s3.eu-west-1.amazonaws.com/data/a"));
    CHECK(is_at((hr_aws){.region = "cn-north-1"}, "s3://data/a", NULL,
                "https://data.s3.cn-north-1.amazonaws.com.cn/a"));
    CHECK(is_at((hr_aws){.region = "eusc-de-east-1"}, "s3://data/a", NULL,
                "https://data.s3.eusc-de-east-1.amazonaws.eu/a"));
    CHECK(is_at((hr_aws){.region = "us-isob-east-1"}, "s3://data/a", NULL,
                "https://data.s3.us-isob-east-1.sc2s.sgov.gov/a"));
    CHECK(is_at((hr_aws){.region = "us-gov-west-1"}, "s3://data/a", NULL,
                "https://data.s3.us-gov-west-1.amazonaws.com/a"));
}

static void test_custom_addresses(void) {
    hr_aws aws = {.region = "auto", .endpoint = "http://store.test:9000/"};
    CHECK(is_at(aws, "s3://data/a", NULL, "http://store.test:9000/data/a"));
    aws.addressing_style = "virtual";
    CHECK(is_at(aws, "s3://data/a", NULL, "http://data.store.test:9000/a"));

    hr_url address;
    CHECK_FAILS(hr_s3_address(&aws, "auto", "s3:///a", NULL, &address), HR_INVALID, "bucket");
    CHECK_FAILS(hr_s3_address(&aws, "auto", "s3://k:s@b/a", NULL, &address), HR_INVALID, "bucket");
    CHECK_FAILS(hr_s3_address(&aws, "auto", "s3://b/", NULL, &address), HR_BAD_SAMPLE, "a file");
}

static void test_a_long_url_is_refused(void) {
    char name[HR_URL_SIZE / 2] = {0};
    hr_url url;
    memset(name, ' ', sizeof name - 1);
    CHECK_FAILS(hr_url_resolve("https://web.test", name, &url), HR_BAD_SAMPLE, "longer than");
}

/* The example of a listing in S3's manual. */
static void test_signature(void) {
    const time_t may_24_2013 = 1369353600;
    hr_aws aws = {.key_id = "AKIAIOSFODNN7EXAMPLE",
                  .secret_key = "wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY"};
    hr_url headers = {0};
    hr_sign_request(&aws, "us-east-1",
                    "https://examplebucket.s3.amazonaws.com/?max-keys=2&prefix=J", may_24_2013,
                    &headers);
    CHECK(strstr(headers.text,
                 "Signature=34b48302e7b5fa45bde8084f4b7868a86f0a534bc59db6670ed5711ef69dc6f7\n"));
}

static void test_secrets(void) {
    static const char *const cases[][2] = {
        {"https://me:p@ss@web.test/a@b?sig=1:2/3", "https://web.test/a@b"},
        {"https://web.test/a b.jpg?sig=1: it is bad", "https://web.test/a b.jpg: it is bad"},
        {"\"http://a.test?x\" and http://b.test?y, too",
         "\"http://a.test\" and http://b.test, too"},
        {"https://web.test/a.tar: why?.jpg", "https://web.test/a.tar: why?.jpg"},
        {"s3://key:secret@bucket/why?.jpg", "s3://bucket/why?.jpg"},
        {"/data/me@home/why?.jpg", "/data/me@home/why?.jpg"},
    };
    for (int i = 0; i < HR_COUNT(cases); i++) {
        char copy[HR_MESSAGE_SIZE];
        CHECK(strcmp(hr_without_secrets(cases[i][0], copy), cases[i][1]) == 0);
    }
}

int main(void) {
    test_default_addresses();
    test_custom_addresses();
    test_a_long_url_is_refused();
    test_signature();
    test_secrets();
    return 0;
}
