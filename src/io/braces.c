#include "io/braces.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/limits.h"

enum {
    MAX_PATTERN_LENGTH = 1 << 16,
    MAX_GROUPS = 64,
    MAX_DIGITS = 18,
    DECIMAL = 10,
};

typedef struct group {
    const char *open, *close;
    bool is_range;
    int64_t first, last;
    int width;
} group;

/* The first comma or closing brace that is not inside further braces, or the text's end. */
static const char *end_of_choice(const char *text) {
    for (int depth = 0; *text && (depth > 0 || (*text != ',' && *text != '}')); text++) {
        depth += (*text == '{') - (*text == '}');
    }
    return text;
}

static bool parse_range(const char *open, group *range) {
    const char *first = open + 1;
    int first_digits = (int)strspn(first, "0123456789");
    if (first_digits == 0 || strncmp(first + first_digits, "..", 2) != 0) {
        return false;
    }
    const char *last = first + first_digits + 2;
    int last_digits = (int)strspn(last, "0123456789");
    int digits = HR_MAX(first_digits, last_digits);
    if (last_digits == 0 || last[last_digits] != '}' || digits > MAX_DIGITS) {
        return false;
    }
    bool is_padded = (first_digits > 1 && *first == '0') || (last_digits > 1 && *last == '0');
    *range = (group){
        .open = open,
        .close = last + last_digits,
        .is_range = true,
        .first = strtoll(first, NULL, DECIMAL),
        .last = strtoll(last, NULL, DECIMAL),
        .width = is_padded ? digits : 0,
    };
    return true;
}

static bool parse_list(const char *open, group *list) {
    const char *end = end_of_choice(open + 1);
    bool has_comma = *end == ',';
    while (*end == ',') {
        end = end_of_choice(end + 1);
    }
    *list = (group){.open = open, .close = end};
    return has_comma && *end == '}';
}

static bool find_group(const char *pattern, group *found) {
    for (const char *open = strchr(pattern, '{'); open; open = strchr(open + 1, '{')) {
        if (parse_range(open, found) || parse_list(open, found)) {
            return true;
        }
    }
    return false;
}

static hr_status check_room(const hr_vector *names, double more) {
    double count = (double)names->count + more;
    if (count > (double)hr_limit(HR_LIMIT_PATTERN_NAMES)) {
        return hr_fail_limit(HR_INVALID, HR_LIMIT_PATTERN_NAMES,
                             "the braces give %.15g names or more", count);
    }
    return HR_OK;
}

/* The recursion is one level for each group. NOLINTBEGIN(misc-no-recursion) */
static hr_status expand(const char *pattern, hr_vector *names);

/* Of the text up to `end`. There are more where a choice completes a range, as in {{1,2}..9}. */
static double count_names(const char *text, const char *end) {
    double product = 1;
    for (group braces; find_group(text, &braces) && braces.close < end; text = braces.close + 1) {
        if (braces.is_range) {
            product *= (double)(llabs(braces.last - braces.first) + 1);
            continue;
        }
        double sum = 0;
        for (const char *choice = braces.open + 1; choice <= braces.close;) {
            const char *choice_end = end_of_choice(choice);
            sum += memchr(choice, '{', choice_end - choice) ? count_names(choice, choice_end) : 1;
            choice = choice_end + 1;
        }
        product *= sum;
    }
    return product;
}

static hr_status expand_choice(const char *pattern, const group *braces, const char *choice,
                               ptrdiff_t length, hr_vector *names) {
    char *chosen = NULL;
    if (asprintf(&chosen, "%.*s%.*s%s", (int)(braces->open - pattern), pattern, (int)length, choice,
                 braces->close + 1) < 0) {
        return hr_fail_no_memory();
    }
    hr_status status = expand(chosen, names);
    free(chosen);
    return status;
}

static hr_status expand_range(const char *pattern, const group *range, hr_vector *names) {
    HR_TRY(check_room(names, count_names(pattern, strchr(pattern, '\0'))));
    int step = range->first <= range->last ? 1 : -1;
    for (int64_t number = range->first; number != range->last + step; number += step) {
        char digits[2 * MAX_DIGITS];
        int length = snprintf(digits, sizeof digits, "%0*" PRId64, range->width, number);
        HR_TRY(expand_choice(pattern, range, digits, length, names));
    }
    return HR_OK;
}

static hr_status expand(const char *pattern, hr_vector *names) {
    group braces;
    if (!find_group(pattern, &braces)) {
        HR_TRY(check_room(names, 1));
        return hr_texts_add(names, pattern);
    }
    if (braces.is_range) {
        return expand_range(pattern, &braces, names);
    }
    for (const char *choice = braces.open + 1; choice <= braces.close;) {
        const char *end = end_of_choice(choice);
        HR_TRY(expand_choice(pattern, &braces, choice, end - choice, names));
        choice = end + 1;
    }
    return HR_OK;
}
/* NOLINTEND(misc-no-recursion) */

hr_status hr_braces_expand(const char *pattern, hr_vector *names) {
    int groups = 0;
    for (const char *open = strchr(pattern, '{'); open; open = strchr(open + 1, '{')) {
        groups++;
    }
    if (groups > MAX_GROUPS || strlen(pattern) > MAX_PATTERN_LENGTH) {
        return hr_fail(HR_INVALID, "a pattern may have up to %d bytes and %d pairs of braces",
                       MAX_PATTERN_LENGTH, MAX_GROUPS);
    }
    HR_TRY(check_room(names, count_names(pattern, strchr(pattern, '\0'))));
    return expand(pattern, names);
}
