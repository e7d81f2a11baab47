/* Patterns such as train-{000..127}.tar and {a,b}/data.rec, as a shell expands them. */
#ifndef HR_IO_BRACES_H
#define HR_IO_BRACES_H

#include "base/texts.h"

/* Appends the names as texts, even some before a failure. Braces that hold neither a comma
 * nor a range of numbers stand for themselves. */
hr_status hr_braces_expand(const char *pattern, hr_vector *names);

#endif
