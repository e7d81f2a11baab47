/* What differs between releases and builds of libcurl, played by stand-ins for its functions.
 * Nothing here opens a connection. */
#include <stdarg.h>
#include <time.h>

#include "check.h"
#include "io/remote/exchange.h"

#define ADDRESS "https://web.test/a"

static atomic_int_fast64_t held_bytes;
static const hr_request request = {.extent = {ADDRESS, 0, HR_WHOLE_FILE}};

static hr_exchange new_exchange(void) {
    return (hr_exchange){.answer = {.request = &request, .held_bytes = &held_bytes}};
}

static hr_verdict verdict_on(int result) {
    hr_exchange exchange = new_exchange();
    hr_response response;
    return hr_exchange_judge(&exchange, (CURLcode)result, false, &response);
}

static void test_a_bad_certificate_is_final_in_every_release(void) {
    CHECK(verdict_on(51) == HR_VERDICT_FINAL);
    CHECK(verdict_on(60) == HR_VERDICT_FINAL);
    CHECK(verdict_on(CURLE_SSL_CONNECT_ERROR) == HR_VERDICT_TRANSIENT);
}

static int64_t delay_after(const char *line) {
    hr_exchange exchange = new_exchange();
    hr_answer_add_header(&exchange.answer, line, strlen(line));
    return exchange.answer.head.retry_after;
}

static void test_retry_after_has_two_forms(void) {
    const time_t year_2200 = 7258118400;
    CHECK(delay_after("Retry-After: 7\r\n") == 7);
    CHECK(delay_after("Retry-After: Fri, 31 Dec 1999 23:59:59 GMT\r\n") == 0);
    CHECK(delay_after("Retry-After: soon\r\n") == -1);
    time_t before = time(NULL);
    int64_t delay = delay_after("Retry-After: Wed, 01 Jan 2200 00:00:00 GMT\r\n");
    CHECK(delay <= year_2200 - before && delay >= year_2200 - time(NULL));
}

static const char *default_bundle;
static bool has_folder;

static CURLcode tell_default_bundle(CURL *handle, CURLINFO info, ...) {
    (void)handle;
    va_list values;
    va_start(values, info);
    *va_arg(values, const char **) = default_bundle;
    va_end(values);
    return CURLE_OK;
}

static CURLcode note_option(CURL *handle, CURLoption option, ...) {
    (void)handle;
    has_folder = has_folder && option != CURLOPT_CAPATH;
    return CURLE_OK;
}

static bool keeps_folder(const char *built_in, const char *given) {
    hr_exchange exchange = new_exchange();
    hr_url headers = {0};
    default_bundle = built_in;
    has_folder = true;
    CHECK_OK(hr_exchange_begin(&exchange, ADDRESS, &headers, (hr_trust){true, given}, NULL));
    hr_exchange_end(&exchange);
    return has_folder;
}

static void test_the_folder_of_certificates_stays_where_there_is_no_bundle(void) {
    hr_curl.easy_getinfo = tell_default_bundle;
    hr_curl.easy_setopt = note_option;
    CHECK(keeps_folder(NULL, NULL));
    CHECK(!keeps_folder("system.pem", NULL));
    CHECK(!keeps_folder(NULL, "own.pem"));
}

int main(void) {
    if (hr_libcurl_load() != HR_OK) {
        return 77;
    }
    test_a_bad_certificate_is_final_in_every_release();
    test_retry_after_has_two_forms();
    test_the_folder_of_certificates_stays_where_there_is_no_bundle();
    return 0;
}
