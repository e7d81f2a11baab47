#include "io/remote/libcurl.h"

#include "base/common.h"
#include "base/library.h"

hr_libcurl hr_curl;

#define SYMBOL(name) {"curl_" #name, (void **)&hr_curl.name},

static hr_status load(void) {
    static const char *const names[] = {"libcurl.so.4", "libcurl-gnutls.so.4", NULL};
    const hr_symbol symbols[] = {HR_CURL_FUNCTIONS(SYMBOL)};
    hr_status status = hr_library_load(names, symbols, HR_COUNT(symbols));
    if (status != HR_OK) {
        return hr_annotate(status, "reading a URL needs libcurl: install libcurl4 with apt, or "
                                   "libcurl with dnf or conda");
    }
    CURLcode code = hr_curl.global_init(CURL_GLOBAL_DEFAULT);
    if (code != CURLE_OK) {
        return hr_fail(HR_UNAVAILABLE, "libcurl does not start: %s", hr_curl.easy_strerror(code));
    }
    return HR_OK;
}

hr_status hr_libcurl_load(void) {
    static hr_loading loading = HR_NOT_LOADED;
    return hr_load_once(&loading, load);
}
