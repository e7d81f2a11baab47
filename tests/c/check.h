/* Assertions for the C tests. The first that fails ends the program. */
#ifndef HR_TESTS_CHECK_H
#define HR_TESTS_CHECK_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "headrace/core.h"

static inline void check_at(bool holds, const char *file, int line, const char *claim) {
    if (!holds) {
        fprintf(stderr, "%s:%d: failed: %s\nlast error: %s\n", file, line, claim, hr_last_error());
        exit(1);
    }
}

#define CHECK(claim) check_at((claim), __FILE__, __LINE__, #claim)
#define CHECK_OK(call) CHECK((call) == HR_OK)
#define CHECK_FAILS(call, status, text) CHECK((call) == (status) && strstr(hr_last_error(), (text)))

#endif
