#include "io/remote/answer.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#include "io/file.h"
#include "io/remote/libcurl.h"
#include "io/remote/xml.h"

#define LINE_SIZE 256
#define CODE_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_."
#define MAX_CODE_LENGTH 63
#define MAX_ERROR_BYTES ((int64_t)64 << 10)

enum {
    HTTP_OK = 200,
    HTTP_NO_CONTENT = 204,
    HTTP_PARTIAL = 206,
    HTTP_FIRST_REDIRECT = 300,
    HTTP_NOT_MODIFIED = 304,
    HTTP_BAD_REQUEST = 400,
    HTTP_UNAUTHORIZED = 401,
    HTTP_FORBIDDEN = 403,
    HTTP_NOT_FOUND = 404,
    HTTP_TIMEOUT = 408,
    HTTP_GONE = 410,
    HTTP_BAD_RANGE = 416,
    HTTP_TOO_MANY = 429,
    HTTP_FIRST_SERVER_ERROR = 500,
    HTTP_NOT_IMPLEMENTED = 501,
};

static const hr_answer_head no_head = {
    .length = -1, .first = -1, .last = -1, .total = -1, .retry_after = -1};

void hr_answer_clear(hr_answer *answer) {
    free(answer->body);
    *answer->held_bytes -= answer->capacity;
    *answer =
        (hr_answer){.request = answer->request, .held_bytes = answer->held_bytes, .head = no_head};
}

/* Reads the digits after `before`, and moves on. Gives -1 if they are not there. */
static int64_t take_number(const char **cursor, const char *before) {
    size_t length = strlen(before);
    if (strncasecmp(*cursor, before, length) != 0 || !isdigit((unsigned char)(*cursor)[length])) {
        return -1;
    }
    char *end = NULL;
    int64_t value = strtoll(*cursor + length, &end, 10);
    *cursor = end;
    return value == INT64_MAX ? -1 : value;
}

static void parse_range(hr_answer_head *head, const char *value) {
    head->first = take_number(&value, "bytes ");
    head->last = take_number(&value, "-");
    head->total = take_number(&value, head->first < 0 ? "bytes */" : "/");
}

/* It is given in seconds, or as a date. */
static int64_t parse_delay(const char *value) {
    if (isdigit((unsigned char)*value)) {
        return take_number(&value, "");
    }
    time_t date = hr_curl.getdate(value, NULL);
    time_t now = time(NULL);
    return date < 0 ? -1 : HR_MAX(date - now, 0);
}

static void keep_text(char field[HR_TAG_SIZE], const char *value) {
    snprintf(field, HR_TAG_SIZE, "%.*s", HR_TAG_SIZE - 1, value);
}

static void take_field(hr_answer_head *head, const char *name, const char *value) {
    if (strcasecmp(name, "content-length") == 0) {
        head->length = take_number(&value, "");
    } else if (strcasecmp(name, "transfer-encoding") == 0) {
        head->is_chunked = strcasestr(value, "chunked") != NULL;
    } else if (strcasecmp(name, "content-range") == 0) {
        parse_range(head, value);
    } else if (strcasecmp(name, "retry-after") == 0) {
        head->retry_after = parse_delay(value);
    } else if (strcasecmp(name, "etag") == 0) {
        keep_text(head->tag, value);
    } else if (strcasecmp(name, "last-modified") == 0) {
        keep_text(head->modified, value);
    } else if (strcasecmp(name, "x-amz-bucket-region") == 0) {
        keep_text(head->region, value);
    }
}

void hr_answer_add_header(hr_answer *answer, const char *line, size_t length) {
    char text[LINE_SIZE];
    snprintf(text, sizeof text, "%.*s", (int)length, line);
    text[strcspn(text, "\r\n")] = '\0';
    if (strncmp(text, "HTTP/", strlen("HTTP/")) == 0) {
        const char *after_version = text + strcspn(text, " ");
        answer->head = no_head; /* what came before was provisional, or a proxy's */
        answer->head.code = (int)take_number(&after_version, " ");
        return;
    }
    char *value = text;
    const char *name = strsep(&value, ":");
    if (value) {
        take_field(&answer->head, name, value + strspn(value, " \t"));
    }
}

static bool has_object(const hr_answer *answer) {
    return answer->head.code == HTTP_OK || answer->head.code == HTTP_PARTIAL;
}

static bool make_room(hr_answer *answer, int64_t needed) {
    int64_t largest = HR_MAX(hr_limit(HR_LIMIT_FILE_BYTES), HR_MAX_BODY_BYTES);
    int64_t object_limit = answer->request->is_unbounded ? largest : HR_MAX_BODY_BYTES;
    int64_t limit = has_object(answer) ? object_limit : MAX_ERROR_BYTES;
    int64_t announced = HR_MAX(answer->head.length, needed);
    int64_t capacity = HR_MAX(announced, HR_MIN(2 * answer->capacity, limit));
    if (capacity > limit) {
        return false;
    }
    int64_t growth = capacity - answer->capacity;
    if (answer->request->is_speculative && has_object(answer) &&
        *answer->held_bytes + growth > HR_MAX_HELD_BYTES) {
        return false;
    }
    char *body = realloc(answer->body, capacity);
    if (!body) {
        answer->lacks_memory = !answer->request->is_speculative;
        return false;
    }
    answer->body = body;
    answer->capacity = capacity;
    *answer->held_bytes += growth;
    return true;
}

bool hr_answer_add_body(hr_answer *answer, const char *data, size_t size) {
    int64_t needed = answer->size + (int64_t)size;
    if (needed > answer->capacity && !make_room(answer, needed)) {
        answer->is_declined = true;
        return false;
    }
    if (size > 0) {
        memcpy(answer->body + answer->size, data, size);
    }
    answer->size = needed;
    return true;
}

void hr_response_fail(hr_response *response, hr_status status, const char *format, ...) {
    va_list values;
    va_start(values, format);
    vsnprintf(response->cause, sizeof response->cause, format, values);
    va_end(values);
    response->status = status;
}

static bool is_asked_range(const hr_answer *answer) {
    const hr_answer_head *head = &answer->head;
    hr_extent asked = answer->request->extent;
    int64_t end = HR_MIN(asked.offset + asked.size, head->total);
    return asked.size != HR_WHOLE_FILE && head->first == asked.offset && head->last == end - 1 &&
           answer->size == end - asked.offset;
}

/* A server that ignores Range sends the whole object, which serves as well while it is small. */
static hr_verdict judge_object(const hr_answer *answer, hr_response *response) {
    const hr_answer_head *head = &answer->head;
    bool is_part = head->code == HTTP_PARTIAL;
    keep_text(response->version.tag, *head->tag ? head->tag : head->modified);
    if (answer->is_declined) {
        response->outcome = HR_DECLINED;
        response->version.size = is_part ? head->total : head->length;
    } else if (is_part && !is_asked_range(answer)) {
        hr_response_fail(response, HR_IO_ERROR, "the server sent other bytes than were asked for");
        return HR_VERDICT_TRANSIENT;
    } else if (!is_part && head->length < 0 && !head->is_chunked) {
        hr_response_fail(response, HR_IO_ERROR,
                         "the server gives no length, so a broken transfer would look whole");
    } else {
        response->version.size = is_part ? head->total : answer->size;
        response->offset = is_part ? head->first : 0;
        response->data = answer->body;
        response->size = answer->size;
    }
    return HR_VERDICT_FINAL;
}

static bool is_error_code(const char *text) {
    size_t length = strspn(text, CODE_LETTERS);
    return length <= MAX_CODE_LENGTH && !text[length];
}

/* The rest of the body can repeat the key and the token. */
static hr_status take_error_field(void *context, const char *path, const char *text) {
    hr_answer *answer = context;
    if (strcmp(path, "/Error/Code") == 0 && is_error_code(text)) {
        keep_text(answer->error_code, text);
    } else if (strcmp(path, "/Error/Region") == 0 && !*answer->head.region) {
        keep_text(answer->head.region, text);
    }
    return HR_OK;
}

static bool is_missing(const hr_answer *answer, bool from_s3) {
    int code = answer->head.code;
    if (from_s3) {
        return code == HTTP_NOT_FOUND && strcmp(answer->error_code, "NoSuchKey") == 0;
    }
    return (code == HTTP_NOT_FOUND || code == HTTP_GONE) &&
           strcmp(answer->error_code, "NoSuchBucket") != 0;
}

/* These may come with HTTP 400. "Throttl" has many forms, such as KMS.ThrottlingException for a
 * bucket that is encrypted. */
static bool asks_for_patience(const char *error_code) {
    static const char *const parts[] = {"RequestTimeout", "SlowDown",
                                        "Throttl",        "TooManyRequests",
                                        "LimitExceeded",  "PriorRequestNotComplete"};
    for (int i = 0; i < HR_COUNT(parts); i++) {
        if (strstr(error_code, parts[i])) {
            return true;
        }
    }
    return false;
}

static bool is_transient(const hr_answer *answer) {
    int code = answer->head.code;
    return (code >= HTTP_FIRST_SERVER_ERROR && code != HTTP_NOT_IMPLEMENTED) ||
           code == HTTP_TIMEOUT || code == HTTP_TOO_MANY ||
           has_object(answer) /* which was an error */ || asks_for_patience(answer->error_code);
}

static void read_error(hr_answer *answer) {
    if (answer->size > 0 && answer->size <= MAX_ERROR_BYTES) {
        hr_xml_read(answer->body, answer->size, take_error_field, answer); /* if it is XML */
    }
}

static hr_verdict judge_failure(hr_answer *answer, bool from_s3, hr_response *response) {
    int code = answer->head.code;
    if (is_missing(answer, from_s3)) {
        hr_response_fail(response, HR_BAD_SAMPLE, "there is no such file (HTTP %d)", code);
        return HR_VERDICT_FINAL;
    }
    hr_response_fail(response, HR_IO_ERROR, "the server answered HTTP %d%s%s", code,
                     *answer->error_code ? " " : "", answer->error_code);
    if (is_transient(answer)) {
        return HR_VERDICT_TRANSIENT;
    }
    if (code >= HTTP_FIRST_REDIRECT && code < HTTP_BAD_REQUEST) {
        return HR_VERDICT_REDIRECTED;
    }
    bool is_refusal =
        code == HTTP_BAD_REQUEST || code == HTTP_UNAUTHORIZED || code == HTTP_FORBIDDEN;
    return is_refusal ? HR_VERDICT_REFUSED : HR_VERDICT_FINAL;
}

hr_verdict hr_answer_judge(hr_answer *answer, bool from_s3, hr_response *response) {
    const hr_request *request = answer->request;
    int code = answer->head.code;
    *response = (hr_response){0};
    if (answer->lacks_memory) {
        hr_status status = hr_fail_no_memory();
        hr_response_fail(response, status, "%s", hr_last_error());
        return HR_VERDICT_FINAL;
    }
    /* S3 may send HTTP 200, and then an error in place of a listing. */
    if (!has_object(answer) || request->query) {
        read_error(answer);
    }
    if (has_object(answer) && !*answer->error_code) {
        return judge_object(answer, response);
    }
    if (code == HTTP_NOT_MODIFIED && request->unless_tag) {
        response->outcome = HR_UNCHANGED;
        keep_text(response->version.tag, request->unless_tag);
    } else if (code == HTTP_BAD_RANGE && request->extent.offset > 0) {
        response->version.size = answer->head.total;
    } else if (code != HTTP_BAD_RANGE && code != HTTP_NO_CONTENT) {
        return judge_failure(answer, from_s3, response);
    }
    return HR_VERDICT_FINAL;
}
