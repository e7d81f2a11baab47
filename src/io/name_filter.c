#include "io/name_filter.h"

#include <fnmatch.h>
#include <string.h>
#include <strings.h>

static bool has_ending(const char *name, const char *ending, bool case_sensitive) {
    size_t name_length = strlen(name);
    size_t length = strlen(ending);
    if (name_length < length) {
        return false;
    }
    const char *tail = name + name_length - length;
    return (case_sensitive ? strcmp(tail, ending) : strcasecmp(tail, ending)) == 0;
}

static bool matches(const char *pattern, const char *name, bool case_sensitive) {
    /* Nearly every pattern is an ending, and fnmatch would widen each name to test it. */
    if (pattern[0] == '*' && !strpbrk(pattern + 1, "*?[\\")) {
        return has_ending(name, pattern + 1, case_sensitive);
    }
    return fnmatch(pattern, name, case_sensitive ? 0 : FNM_CASEFOLD) == 0;
}

int64_t hr_name_filter_find(const hr_name_filter *filter, const char *name) {
    for (int64_t i = 0; i < filter->count; i++) {
        if (matches(filter->patterns[i], name, filter->case_sensitive)) {
            return i;
        }
    }
    return -1;
}

bool hr_name_is_hidden(const char *name) {
    static const char *const system_names[] = {
        "__MACOSX", "lost+found", "@eaDir", "$RECYCLE.BIN", "System Volume Information",
    };
    for (int i = 0; i < HR_COUNT(system_names); i++) {
        if (strcmp(name, system_names[i]) == 0) {
            return true;
        }
    }
    return name[0] == '.';
}
