/* The warnings that operators raise while a pipeline is built. */
#ifndef HR_OPERATOR_WARNINGS_H
#define HR_OPERATOR_WARNINGS_H

typedef struct hr_warnings {
    char **texts;
    int count;
    const char *operator_name; /* of the one that is being set up */
} hr_warnings;

void hr_warnings_free(hr_warnings *warnings);

#endif
