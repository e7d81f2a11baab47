#include "io/containers/lines.h"

#include <inttypes.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define DECIMAL 10

static bool is_blank(char letter) {
    return letter == ' ' || letter == '\t' || letter == '\r';
}

static void skip_blanks(hr_text_span *text) {
    while (text->start < text->end && is_blank(*text->start)) {
        text->start++;
    }
}

/* Looks for the line's end in its first `size` bytes. line->end stays NULL without one. */
static hr_status find_line(hr_line_reader *lines, int64_t size, hr_text_span *line) {
    const uint8_t *bytes = NULL;
    HR_TRY(hr_scanner_view(&lines->scanner, lines->offset, size, &bytes));
    *line = (hr_text_span){(const char *)bytes, memchr(bytes, '\n', size)};
    if (!line->end && lines->offset + size == lines->scanner.size) {
        line->end = line->start + size;
    }
    return HR_OK;
}

static hr_status take_line(hr_line_reader *lines, hr_text_span *line) {
    const hr_scanner *scanner = &lines->scanner;
    lines->number++;
    HR_TRY(find_line(lines, HR_MAX(scanner->end - lines->offset, 1), line));
    if (!line->end) {
        HR_TRY(find_line(lines, HR_MIN(scanner->size - lines->offset, HR_MAX_VIEW), line));
    }
    if (!line->end) {
        return hr_fail(HR_INVALID, "line %" PRId64 " has over %" PRId64 " bytes: is this an index?",
                       lines->number, HR_MAX_VIEW);
    }
    lines->offset += hr_span_size(*line) + 1;
    int64_t mark_size = sizeof BYTE_ORDER_MARK - 1;
    if (lines->number == 1 && hr_span_size(*line) >= mark_size &&
        memcmp(line->start, BYTE_ORDER_MARK, mark_size) == 0) {
        line->start += mark_size;
    }
    return HR_OK;
}

hr_status hr_lines_next(hr_line_reader *lines, hr_text_span *line) {
    line->start = line->end = "";
    while (line->start == line->end && lines->offset < lines->scanner.size) {
        HR_TRY(take_line(lines, line));
        skip_blanks(line);
        while (line->start < line->end && is_blank(line->end[-1])) {
            line->end--;
        }
    }
    return HR_OK;
}

hr_text_span hr_span_take_word(hr_text_span *text) {
    hr_text_span word = {text->start, text->start};
    while (word.end < text->end && !is_blank(*word.end)) {
        word.end++;
    }
    text->start = word.end;
    skip_blanks(text);
    return word;
}

bool hr_span_take_number(hr_text_span *text, int64_t *number) {
    const char *digit = text->start;
    int64_t value = 0;
    for (; digit < text->end && !is_blank(*digit); digit++) {
        if (*digit < '0' || *digit > '9' || value > HR_MAX_SHARD_BYTES / DECIMAL) {
            return false;
        }
        value = value * DECIMAL + (*digit - '0');
    }
    if (digit == text->start) {
        return false;
    }
    *number = value;
    text->start = digit;
    skip_blanks(text);
    return true;
}

hr_status hr_lines_fail(const hr_line_reader *lines, const char *form) {
    return hr_fail(HR_INVALID, "line %" PRId64 " should be \"%s\"", HR_MAX(lines->number, 1), form);
}
