/* The warnings that operators raise while a pipeline is built. */
#ifndef HR_OPERATOR_WARNINGS_H
#define HR_OPERATOR_WARNINGS_H

#include "base/texts.h"

typedef struct hr_warnings {
    hr_vector texts;
    const char *operator_name; /* of the one that is being set up */
} hr_warnings;

#endif
