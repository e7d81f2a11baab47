/* One JSON value, parsed by RapidJSON. NaN, Infinity, comments and a last comma are accepted. */
#ifndef HR_IO_JSON_VALUE_H
#define HR_IO_JSON_VALUE_H

#include "base/vector.h"

typedef enum hr_json_type {
    HR_JSON_NULL,
    HR_JSON_BOOL,
    HR_JSON_INTEGER, /* within int64, and written with no point or exponent */
    HR_JSON_REAL,    /* the nearest double up to 15 digits; past that, its last bits may be off */
    HR_JSON_TEXT,
    HR_JSON_LIST,
    HR_JSON_OBJECT,
} hr_json_type;

/* A list is followed in memory by its elements, and an object by names and values in turn. */
typedef struct hr_json_value {
    hr_json_type type;
    uint32_t count; /* of elements, members, or bytes of text */
    union {
        int64_t integer; /* of a bool too */
        double real;
        const char *text;    /* UTF-8, with a zero after it */
        int64_t descendants; /* of a list or an object */
    };
} hr_json_value;

/* Owns a value, and keeps its memory from one parse to the next. All zeros holds a null. */
typedef struct hr_json_document {
    hr_vector values, text;
    const char *source; /* the value as it was written */
    size_t source_length;
} hr_json_document;

/* Parses the value that *cursor points to, in text that ends with a zero. The cursor moves past
 * the value, or to the fault, which is HR_INVALID. */
hr_status hr_json_document_parse(hr_json_document *document, const char **cursor);
void hr_json_document_free(hr_json_document *document);

static inline void hr_json_document_clear(hr_json_document *document) {
    document->values.count = 0;
    document->text.count = 0;
}

const hr_json_value *hr_json_root(const hr_json_document *document);

static inline bool hr_json_is_number(const hr_json_value *value) {
    return value->type == HR_JSON_INTEGER || value->type == HR_JSON_REAL;
}

static inline const hr_json_value *hr_json_first(const hr_json_value *container) {
    return container + 1;
}

static inline const hr_json_value *hr_json_next(const hr_json_value *value) {
    bool is_container = value->type == HR_JSON_LIST || value->type == HR_JSON_OBJECT;
    return value + 1 + (is_container ? value->descendants : 0);
}

#define HR_JSON_FOR_EACH(element, list)                                                            \
    for (const hr_json_value *(element) = hr_json_first(list); (element) != hr_json_next(list);    \
         (element) = hr_json_next(element))

/* The last member with that name. It is a null if there is none, or `object` is no object. */
const hr_json_value *hr_json_member(const hr_json_value *object, const char *name);

/* These take bools and numbers in text too, and give 0 for all else. The second drops a fraction,
 * and saturates. */
double hr_json_to_real(const hr_json_value *value);
int64_t hr_json_to_integer(const hr_json_value *value);

/* A short form, for messages. */
typedef struct hr_json_text {
    char text[48];
} hr_json_text;
hr_json_text hr_json_show(const hr_json_value *value);

#endif
