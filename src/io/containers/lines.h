/* The lines and words of an index file, which may be too large to hold whole. */
#ifndef HR_IO_CONTAINERS_LINES_H
#define HR_IO_CONTAINERS_LINES_H

#include "io/containers/scanner.h"

/* No number in an index is larger, so their sums cannot overflow. */
#define HR_MAX_SHARD_BYTES ((int64_t)1 << 56)

typedef struct hr_text_span {
    const char *start, *end;
} hr_text_span;

typedef struct hr_line_reader {
    hr_scanner scanner;
    int64_t offset;
    int64_t number; /* of the line that was given last */
} hr_line_reader;

static inline int64_t hr_span_size(hr_text_span span) {
    return span.end - span.start;
}

/* The next line that is not blank, trimmed, which lasts until the next call. It is empty at the
 * file's end. A byte-order mark and carriage returns are left out. */
hr_status hr_lines_next(hr_line_reader *lines, hr_text_span *line);

/* These take a word off the front of a trimmed text. A failure leaves the text as it was. */
hr_text_span hr_span_take_word(hr_text_span *text);
bool hr_span_take_number(hr_text_span *text, int64_t *number);

/* Says that the last line should have had this form. */
hr_status hr_lines_fail(const hr_line_reader *lines, const char *form);

#endif
