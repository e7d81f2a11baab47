/* Keeps the targets inside a folder of their own, whatever paths and URLs their inputs name. */
#ifndef HR_TESTS_FUZZ_SCRATCH_H
#define HR_TESTS_FUZZ_SCRATCH_H

#include "headrace/checkpoint.h"

/* Makes that folder the working directory, and then the former one again. */
void enter_scratch(void);
void leave_scratch(void);

/* Whether this is no URL, and no path that leads out of the working directory. */
bool stays_inside(const char *path);

/* Whether that holds for all the text in a graph's arguments. No other graph may be built. */
bool graph_stays_inside(const hr_graph *graph);

/* Makes the folders above it too. False for a name that no file there can have. */
bool write_scratch_file(const char *name, hr_bytes contents);

void empty_scratch(void);

#endif
