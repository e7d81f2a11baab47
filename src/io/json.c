#include "io/json.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "io/text.h"

#define BLANKS " \t\r\n"

struct hr_json {
    const char *cursor;
};

static bool is_blank(char letter) {
    return letter == ' ' || letter == '\n' || letter == '\t' || letter == '\r';
}

static void skip_blanks(hr_json *json) {
    while (is_blank(*json->cursor)) {
        json->cursor++;
    }
}

static bool accept(hr_json *json, char mark) {
    skip_blanks(json);
    bool found = *json->cursor == mark;
    json->cursor += found;
    return found;
}

static hr_status expect(hr_json *json, char mark) {
    if (accept(json, mark)) {
        return HR_OK;
    }
    return hr_fail(HR_INVALID, "expected %c%s", mark, *json->cursor ? "" : ", but the file ends");
}

/* From just after the opening quote. */
static hr_status skip_string(hr_json *json) {
    json->cursor += strcspn(json->cursor, "\"\\");
    while (json->cursor[0] == '\\' && json->cursor[1]) {
        json->cursor += 2;
        json->cursor += strcspn(json->cursor, "\"\\");
    }
    return expect(json, '"');
}

static hr_status skip_value(hr_json *json) {
    skip_blanks(json);
    if (!strchr("[{\"", *json->cursor)) {
        json->cursor += strcspn(json->cursor, ",]}" BLANKS);
        return HR_OK;
    }
    int64_t depth = 0;
    do {
        json->cursor += strcspn(json->cursor, "[]{}\"");
        char mark = *json->cursor;
        if (!mark) {
            return hr_fail(HR_INVALID, "the file ends within a value");
        }
        json->cursor++;
        if (mark == '"') {
            HR_TRY(skip_string(json));
        } else {
            depth += mark == '[' || mark == '{' ? 1 : -1;
        }
    } while (depth > 0);
    return HR_OK;
}

hr_status hr_json_parse(hr_json *json, hr_json_document *document) {
    skip_blanks(json);
    return hr_json_document_parse(document, &json->cursor);
}

hr_status hr_json_each_element(hr_json *json, hr_json_visitor *visit, void *context) {
    HR_TRY(expect(json, '['));
    if (accept(json, ']')) {
        return HR_OK;
    }
    do {
        HR_TRY(visit(json, context));
    } while (accept(json, ','));
    return expect(json, ']');
}

/* Gives the name's index, or -1. */
static hr_status read_name(hr_json *json, const char *const *names, int *index) {
    HR_TRY(expect(json, '"'));
    const char *name = json->cursor;
    HR_TRY(skip_string(json));
    size_t length = json->cursor - name - 1;
    *index = -1;
    for (int i = 0; names[i]; i++) {
        if (names[i][0] == name[0] && strncmp(names[i], name, length) == 0 && !names[i][length]) {
            *index = i;
        }
    }
    return expect(json, ':');
}

hr_status hr_json_each_member(hr_json *json, const char *const *names,
                              hr_json_member_visitor *visit, void *context) {
    HR_TRY(expect(json, '{'));
    if (accept(json, '}')) {
        return HR_OK;
    }
    do {
        int name = 0;
        HR_TRY(read_name(json, names, &name));
        HR_TRY(name < 0 ? skip_value(json) : visit(json, name, context));
    } while (accept(json, ','));
    return expect(json, '}');
}

static hr_status locate(hr_status status, const char *text, const char *cursor) {
    int64_t line = 1;
    const char *line_start = text;
    for (const char *each = text; each < cursor; each++) {
        if (*each == '\n') {
            line++;
            line_start = each + 1;
        }
    }
    return hr_annotate(status, "line %" PRId64 ", column %td", line, cursor - line_start + 1);
}

static hr_status walk(const char *text, hr_json_visitor *visit, void *context) {
    hr_json json = {text};
    hr_status status = visit(&json, context);
    skip_blanks(&json);
    if (status == HR_OK && *json.cursor) {
        status = hr_fail(HR_INVALID, "more follows the file's one value");
    }
    return status == HR_OK ? HR_OK : locate(status, text, json.cursor);
}

hr_status hr_json_read(const char *path, hr_json_visitor *visit, void *context) {
    char *text = NULL;
    HR_TRY(hr_text_read(path, &text));
    hr_status status = walk(text, visit, context);
    free(text);
    return status;
}
