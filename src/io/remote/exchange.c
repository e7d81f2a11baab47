#include "io/remote/exchange.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>

#define RECEIVE_BYTES (120L << 10)

/* By number, as the library that is loaded may be older or newer than its header. */
#define INFO_DEFAULT_BUNDLE ((CURLINFO)(CURLINFO_STRING + 61))
enum {
    RESULT_WRONG_HOST = 51, /* since 7.62, a case of the next */
    RESULT_UNTRUSTED_PEER = 60,
};

static size_t take_header(char *line, size_t one, size_t length, void *context) {
    hr_exchange *exchange = context;
    exchange->has_progressed = true;
    hr_answer_add_header(&exchange->answer, line, one * length);
    return length;
}

static size_t take_body(char *data, size_t one, size_t size, void *context) {
    hr_exchange *exchange = context;
    exchange->has_progressed = true;
    return hr_answer_add_body(&exchange->answer, data, one * size) ? size : 0;
}

static int keep_from_children(void *context, curl_socket_t socket, curlsocktype purpose) {
    (void)context;
    (void)purpose;
    fcntl(socket, F_SETFD, FD_CLOEXEC);
    return CURL_SOCKOPT_OK;
}

static void add_conditions(const hr_request *request, hr_url *headers) {
    hr_extent extent = request->extent;
    const char *tag = request->unless_tag;
    /* A request that names no coding accepts any. */
    hr_url_add(headers, "accept-encoding: identity\n");
    if (extent.size != HR_WHOLE_FILE) {
        hr_url_add(headers, "range: bytes=%" PRId64 "-%" PRId64 "\n", extent.offset,
                   extent.offset + extent.size - 1);
    }
    if (tag) {
        bool is_date = strstr(tag, " GMT") != NULL;
        hr_url_add(headers, "%s: %s\n", is_date ? "if-modified-since" : "if-none-match", tag);
    }
}

static hr_status list_headers(hr_exchange *exchange, char *lines) {
    for (const char *line = strsep(&lines, "\n"); lines; line = strsep(&lines, "\n")) {
        struct curl_slist *longer = hr_curl.slist_append(exchange->headers, line);
        if (!longer) {
            return hr_fail_no_memory();
        }
        exchange->headers = longer;
    }
    return HR_OK;
}

static hr_status set_trust(CURL *handle, hr_trust trust) {
    const char *bundle = trust.bundle;
    if (!bundle) {
        hr_curl.easy_getinfo(handle, INFO_DEFAULT_BUNDLE, &bundle);
    } else if (hr_curl.easy_setopt(handle, CURLOPT_CAINFO, bundle) == CURLE_OUT_OF_MEMORY) {
        return hr_fail_no_memory();
    }
    /* With no folder of certificates, libcurl parses the bundle once, not for each connection. But
     * it may have been built with the folder alone. */
    if (bundle) {
        hr_curl.easy_setopt(handle, CURLOPT_CAPATH, NULL);
    }
    if (!trust.verifies) {
        hr_curl.easy_setopt(handle, CURLOPT_SSL_VERIFYPEER, 0L);
        hr_curl.easy_setopt(handle, CURLOPT_SSL_VERIFYHOST, 0L);
    }
    return HR_OK;
}

hr_status hr_exchange_begin(hr_exchange *exchange, const char *address, hr_url *headers,
                            hr_trust trust, void *owner) {
    hr_answer_clear(&exchange->answer);
    exchange->error[0] = '\0';
    add_conditions(exchange->answer.request, headers);
    HR_TRY(list_headers(exchange, headers->text));
    CURL *handle = exchange->handle = hr_curl.easy_init();
    if (!handle || hr_curl.easy_setopt(handle, CURLOPT_URL, address) != CURLE_OK) {
        return hr_fail_no_memory();
    }
    hr_curl.easy_setopt(handle, CURLOPT_HTTPHEADER, exchange->headers);
    hr_curl.easy_setopt(handle, CURLOPT_USERAGENT, "headrace/" HR_VERSION);
    /* A key may have ".." in it. */
    hr_curl.easy_setopt(handle, CURLOPT_PATH_AS_IS,
                        (long)hr_url_is_s3(exchange->answer.request->extent.path));
    /* Object stores limit the rate of a connection, so many are faster than one that is shared. */
    hr_curl.easy_setopt(handle, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    hr_curl.easy_setopt(handle, CURLOPT_BUFFERSIZE, RECEIVE_BYTES);
    hr_curl.easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    hr_curl.easy_setopt(handle, CURLOPT_SOCKOPTFUNCTION, keep_from_children);
    hr_curl.easy_setopt(handle, CURLOPT_HEADERFUNCTION, take_header);
    hr_curl.easy_setopt(handle, CURLOPT_HEADERDATA, exchange);
    hr_curl.easy_setopt(handle, CURLOPT_WRITEFUNCTION, take_body);
    hr_curl.easy_setopt(handle, CURLOPT_WRITEDATA, exchange);
    hr_curl.easy_setopt(handle, CURLOPT_ERRORBUFFER, exchange->error);
    hr_curl.easy_setopt(handle, CURLOPT_PRIVATE, owner);
    return set_trust(handle, trust);
}

void hr_exchange_end(hr_exchange *exchange) {
    hr_curl.easy_cleanup(exchange->handle);
    hr_curl.slist_free_all(exchange->headers);
    exchange->handle = NULL;
    exchange->headers = NULL;
}

static bool may_pass(CURLcode result) {
    switch ((int)result) {
    case RESULT_WRONG_HOST:
    case RESULT_UNTRUSTED_PEER:
    case CURLE_SSL_CACERT_BADFILE:
    case CURLE_UNSUPPORTED_PROTOCOL:
    case CURLE_URL_MALFORMAT:
        return false;
    default:
        return true;
    }
}

hr_verdict hr_exchange_judge(hr_exchange *exchange, CURLcode result, bool from_s3,
                             hr_response *response) {
    if (result == CURLE_OK || exchange->answer.is_declined) {
        return hr_answer_judge(&exchange->answer, from_s3, response);
    }
    hr_response_fail(response, HR_IO_ERROR, "the transfer failed: %s",
                     *exchange->error ? exchange->error : hr_curl.easy_strerror(result));
    return may_pass(result) ? HR_VERDICT_TRANSIENT : HR_VERDICT_FINAL;
}

const char *hr_exchange_location(const hr_exchange *exchange) {
    const char *from = NULL;
    const char *to = NULL;
    hr_curl.easy_getinfo(exchange->handle, CURLINFO_EFFECTIVE_URL, &from);
    hr_curl.easy_getinfo(exchange->handle, CURLINFO_REDIRECT_URL, &to);
    if (!from || !to) {
        return NULL;
    }
    bool is_safe = hr_url_is_https(from) ? hr_url_is_https(to) : hr_url_is_web(to);
    return is_safe ? to : NULL;
}
