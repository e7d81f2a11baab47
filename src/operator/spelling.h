/* Finds the name that a misspelt one was meant to be. */
#ifndef HR_OPERATOR_SPELLING_H
#define HR_OPERATOR_SPELLING_H

typedef struct hr_spelling {
    const char *given;
    const char *nearest; /* NULL while no name is near enough */
    int edits;           /* a name must need fewer to become the nearest */
} hr_spelling;

hr_spelling hr_spelling_of(const char *given);
void hr_spelling_consider(hr_spelling *spelling, const char *name);

/* Sets the thread's message: there is no such `kind` of thing, and which was probably meant. */
void hr_spelling_report(const hr_spelling *spelling, const char *kind);

#endif
