#include "io/json_value.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const hr_json_value null_value = {.type = HR_JSON_NULL};

void hr_json_document_free(hr_json_document *document) {
    free(document->values.items);
    free(document->text.items);
    *document = (hr_json_document){0};
}

const hr_json_value *hr_json_root(const hr_json_document *document) {
    return document->values.count > 0 ? document->values.items : &null_value;
}

const hr_json_value *hr_json_member(const hr_json_value *object, const char *name) {
    const hr_json_value *found = &null_value;
    const hr_json_value *key = hr_json_first(object);
    for (uint32_t i = 0; object->type == HR_JSON_OBJECT && i < object->count; i++) {
        const hr_json_value *value = hr_json_next(key);
        found = key->count == strlen(name) && strcmp(key->text, name) == 0 ? value : found;
        key = hr_json_next(value);
    }
    return found;
}

double hr_json_to_real(const hr_json_value *value) {
    if (value->type == HR_JSON_BOOL || value->type == HR_JSON_INTEGER) {
        return (double)value->integer;
    }
    if (value->type == HR_JSON_TEXT) {
        char *end = NULL;
        double number = strtod(value->text, &end);
        return *end ? 0 : number;
    }
    return value->type == HR_JSON_REAL ? value->real : 0;
}

int64_t hr_json_to_integer(const hr_json_value *value) {
    if (value->type == HR_JSON_BOOL || value->type == HR_JSON_INTEGER) {
        return value->integer;
    }
    if (value->type == HR_JSON_TEXT) {
        return strtoll(value->text, NULL, 10);
    }
    double number = hr_json_to_real(value);
    if (fabs(number) < (double)INT64_MAX) {
        return (int64_t)number;
    }
    return number > 0 ? INT64_MAX : INT64_MIN;
}

static const char *word_for(const hr_json_value *value) {
    switch (value->type) {
    case HR_JSON_BOOL:
        return value->integer ? "true" : "false";
    case HR_JSON_REAL:
        if (isnan(value->real)) {
            return "NaN";
        }
        return value->real > 0 ? "Infinity" : "-Infinity";
    case HR_JSON_LIST:
        return "[...]";
    case HR_JSON_OBJECT:
        return "{...}";
    default:
        return "null";
    }
}

hr_json_text hr_json_show(const hr_json_value *value) {
    hr_json_text shown;
    if (value->type == HR_JSON_INTEGER) {
        snprintf(shown.text, sizeof shown.text, "%" PRId64, value->integer);
    } else if (value->type == HR_JSON_REAL && isfinite(value->real)) {
        snprintf(shown.text, sizeof shown.text, "%.15g", value->real);
    } else if (value->type == HR_JSON_TEXT) {
        snprintf(shown.text, sizeof shown.text, "\"%.40s\"", value->text);
    } else {
        snprintf(shown.text, sizeof shown.text, "%s", word_for(value));
    }
    return shown;
}
