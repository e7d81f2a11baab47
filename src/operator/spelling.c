#include "operator/spelling.h"

#include <limits.h>
#include <string.h>

#include "base/common.h"
#include "base/status.h"

#define LONGEST_NAME 64
#define LETTERS_PER_EDIT 4

/* Levenshtein's distance, one row at a time. */
static int count_edits(const char *from, const char *to) {
    size_t length = strlen(to);
    if (length > LONGEST_NAME || strlen(from) > LONGEST_NAME) {
        return INT_MAX;
    }
    int row[LONGEST_NAME + 1];
    for (size_t i = 0; i <= length; i++) {
        row[i] = (int)i;
    }
    for (; *from; from++) {
        int diagonal = row[0]++;
        for (size_t i = 1; i <= length; i++) {
            int replaced = diagonal + (*from != to[i - 1]);
            int added_or_dropped = HR_MIN(row[i], row[i - 1]) + 1;
            diagonal = row[i];
            row[i] = HR_MIN(replaced, added_or_dropped);
        }
    }
    return row[length];
}

hr_spelling hr_spelling_of(const char *given) {
    int allowed = 1 + (int)strnlen(given, LONGEST_NAME) / LETTERS_PER_EDIT;
    return (hr_spelling){.given = given, .edits = allowed + 1};
}

void hr_spelling_consider(hr_spelling *spelling, const char *name) {
    int edits = count_edits(spelling->given, name);
    if (edits < spelling->edits) {
        spelling->nearest = name;
        spelling->edits = edits;
    }
}

void hr_spelling_report(const hr_spelling *spelling, const char *kind) {
    hr_set_message("there is no %s \"%s\"", kind, spelling->given);
    if (spelling->nearest) {
        hr_set_message("%s; did you mean \"%s\"?", hr_last_error(), spelling->nearest);
    }
}
