#include "base/secrets.h"

#include <stdio.h>
#include <string.h>

#define AFTER_SCHEME "://"
#define URL_ENDS " \t\r\n\""

static void cut(char *begin, const char *end) {
    memmove(begin, end, strlen(end) + 1);
}

static void remove_user(char *host) {
    const char *at = memrchr(host, '@', strcspn(host, "/" URL_ENDS));
    if (at) {
        cut(host, at + 1);
    }
}

/* A path may hold blanks, but a colon or comma before one is the text's own, and ends the URL. */
static bool ends_clause(const char *letter) {
    return (letter[0] == ':' || letter[0] == ',') && letter[1] == ' ';
}

static void remove_query(char *host) {
    char *query = host;
    while (!strchr("?\"\n", *query) && !ends_clause(query)) {
        query++;
    }
    if (*query == '?') {
        const char *end = query + strcspn(query, URL_ENDS);
        cut(query, ends_clause(end - 1) ? end - 1 : end);
    }
}

void hr_remove_secrets(char *text) {
    for (char *mark = strstr(text, AFTER_SCHEME); mark; mark = strstr(mark + 1, AFTER_SCHEME)) {
        char *host = mark + strlen(AFTER_SCHEME);
        remove_user(host);
        /* In s3://, a question mark is part of the key. */
        if (mark == text || mark[-1] != '3') {
            remove_query(host);
        }
    }
}

const char *hr_without_secrets(const char *text, char copy[HR_MESSAGE_SIZE]) {
    const char *url = strstr(text, AFTER_SCHEME);
    if (!url || !strpbrk(url, "@?")) {
        return text;
    }
    snprintf(copy, HR_MESSAGE_SIZE, "%s", text);
    hr_remove_secrets(copy);
    return copy;
}
