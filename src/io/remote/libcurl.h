/* The system's libcurl, opened on first use. Release 7.61 has all that is asked of it. */
#ifndef HR_IO_REMOTE_LIBCURL_H
#define HR_IO_REMOTE_LIBCURL_H

#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>

#include "base/status.h"

#define HR_CURL_FUNCTIONS(X)                                                                       \
    X(global_init)                                                                                 \
    X(getdate)                                                                                     \
    X(easy_init)                                                                                   \
    X(easy_setopt)                                                                                 \
    X(easy_getinfo)                                                                                \
    X(easy_strerror)                                                                               \
    X(easy_cleanup)                                                                                \
    X(multi_init)                                                                                  \
    X(multi_setopt)                                                                                \
    X(multi_add_handle)                                                                            \
    X(multi_remove_handle)                                                                         \
    X(multi_socket_action)                                                                         \
    X(multi_info_read)                                                                             \
    X(multi_cleanup)                                                                               \
    X(slist_append)                                                                                \
    X(slist_free_all)

typedef struct hr_libcurl {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): it is a member's name */
#define HR_CURL_MEMBER(name) __typeof__(curl_##name) *name;
    HR_CURL_FUNCTIONS(HR_CURL_MEMBER)
} hr_libcurl;

/* Filled once hr_libcurl_load() has succeeded. */
extern hr_libcurl hr_curl;

hr_status hr_libcurl_load(void);

#endif
