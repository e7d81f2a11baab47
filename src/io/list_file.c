#include "io/list_file.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/text.h"

#define BLANKS " \t"
#define SEPARATORS BLANKS ",;"
#define DIGITS "0123456789"

/* The most of a line that a message repeats. */
#define SHOWN "%.200s"

typedef struct row {
    char *name; /* empty if the line has one field */
    char *label;
} row;

static bool is_one_of(char letter, const char *letters) {
    return strchr(letters, letter) != NULL;
}

static void trim_end(char *text, const char *letters) {
    size_t length = strlen(text);
    while (length > 0 && is_one_of(text[length - 1], letters)) {
        length--;
    }
    text[length] = '\0';
}

/* Undoes CSV's quoting, in which "" stands for one quotation mark. */
static char *unquote(char *field) {
    size_t length = strlen(field);
    if (length < 2 || field[0] != '"' || field[length - 1] != '"') {
        return field;
    }
    field[length - 1] = '\0';
    char *out = field;
    for (const char *in = field + 1; *in; in++) {
        in += in[0] == '"' && in[1] == '"';
        *out++ = *in;
    }
    *out = '\0';
    return field;
}

/* The label is the last field. All before it is the name, so that names may hold separators. */
static row split(char *line) {
    line += strspn(line, BLANKS);
    trim_end(line, SEPARATORS);
    char *end = line + strlen(line);
    char *label = end;
    while (label > line && !is_one_of(label[-1], SEPARATORS)) {
        label--;
    }
    if (label == line) {
        return (row){end, line};
    }
    label[-1] = '\0';
    trim_end(line, SEPARATORS);
    return (row){line, unquote(label)};
}

/* Spreadsheets also take a line such as "sep=;", which tells them the separator. */
static bool is_blank(row fields) {
    bool has_name = *fields.name && strcmp(fields.name, "\"\"") != 0; /* it is still quoted */
    return !has_name && (!*fields.label || strcmp(fields.label, "sep=") == 0);
}

/* Column titles, such as "file name,label": no path, and then no number. */
static bool is_header(row fields) {
    return *fields.name && !strpbrk(fields.name, "./") && !strpbrk(fields.label, DIGITS "./");
}

static hr_status parse_label(const char *text, int32_t *label) {
    char *end = NULL;
    long long value = strtoll(text, &end, 10);
    /* A column that once held a gap is saved as floats. "1.000" could mean a thousand. */
    bool is_whole = *end == '\0' || strcmp(end, ".0") == 0;
    if (end == text || !is_whole) {
        return hr_fail(HR_INVALID, "the line must end in an integer label, not \"" SHOWN "\"",
                       text);
    }
    if (value < INT32_MIN || value > INT32_MAX) {
        return hr_fail(HR_INVALID, "the label " SHOWN " does not fit in int32", text);
    }
    *label = (int32_t)value;
    return HR_OK;
}

static hr_status add_row(row fields, hr_file_set *files) {
    if (!*fields.name) {
        return hr_fail(HR_INVALID, "expected a file name and a label, but found only \"" SHOWN "\"",
                       fields.label);
    }
    int32_t label = 0;
    HR_TRY(parse_label(fields.label, &label));
    return hr_file_set_add(files, "", unquote(fields.name), label);
}

static bool ends_in_number(const char *text) {
    const char *field = text + strlen(text);
    while (field > text && !is_one_of(field[-1], SEPARATORS)) {
        field--;
    }
    bool is_quoted = *field == '"';
    const char *number = field + is_quoted;
    char *end = NULL;
    return field > text && isfinite(strtod(number, &end)) && end > number &&
           strcmp(end, is_quoted ? "\"" : "") == 0;
}

/* Takes up to two bounds off the end, and leaves the name and the label. */
static hr_status add_ranged_row(row fields, hr_file_set *files, hr_vector *ranges) {
    hr_list_range range = {0, INFINITY};
    for (int bounds = 0; bounds < 2 && ends_in_number(fields.name); bounds++) {
        char *end = NULL;
        range = (hr_list_range){strtod(fields.label, &end), bounds > 0 ? range.start : INFINITY};
        if (*end || !isfinite(range.start)) {
            return hr_fail(HR_INVALID, "\"" SHOWN "\" is not a number", fields.label);
        }
        fields = split(fields.name);
    }
    HR_TRY(add_row(fields, files));
    return hr_vector_append(ranges, &range, 1, sizeof range);
}

static hr_status parse(const char *path, char *text, hr_file_set *files, hr_vector *ranges) {
    int64_t line_number = 0;
    int64_t rows = 0;
    for (char *line = hr_text_next_line(&text); line; line = hr_text_next_line(&text)) {
        line_number++;
        trim_end(line, SEPARATORS);
        if (ranges && (strstr(line, ",,") || strstr(line, ";;"))) {
            return hr_fail(HR_INVALID, "file_list \"%s\", line %" PRId64 ": a field is empty", path,
                           line_number);
        }
        row fields = split(line);
        if (is_blank(fields)) {
            continue;
        }
        rows++;
        if (rows == 1 && is_header(fields)) {
            continue;
        }
        hr_status status = ranges ? add_ranged_row(fields, files, ranges) : add_row(fields, files);
        if (status != HR_OK) {
            return hr_annotate(status, "file_list \"%s\", line %" PRId64, path, line_number);
        }
    }
    return HR_OK;
}

/* A spreadsheet may add empty columns, and a title, which is no path. */
static hr_status parse_names(char *text, hr_file_set *files) {
    for (char *line = hr_text_next_line(&text); line; line = hr_text_next_line(&text)) {
        line += strspn(line, BLANKS);
        trim_end(line, SEPARATORS);
        bool is_title = files->count == 0 && !strpbrk(line, DIGITS "./") && strchr(text, '.');
        if (*line && !is_title) {
            HR_TRY(hr_file_set_add(files, "", unquote(line), 0));
        }
    }
    return HR_OK;
}

static hr_status read_text(const char *path, const hr_storage_options *options, char **text) {
    hr_status status = hr_text_read_with(path, options, text);
    return status == HR_OK ? HR_OK : hr_annotate(status, "file_list \"%s\"", path);
}

hr_status hr_list_file_read(const char *path, const hr_storage_options *options, hr_file_set *files,
                            hr_vector *ranges) {
    char *text = NULL;
    HR_TRY(read_text(path, options, &text));
    hr_status status = parse(path, text, files, ranges);
    free(text);
    return status;
}

hr_status hr_name_list_read(const char *path, const hr_storage_options *options,
                            hr_file_set *files) {
    char *text = NULL;
    HR_TRY(read_text(path, options, &text));
    hr_status status = parse_names(text, files);
    free(text);
    return status;
}
