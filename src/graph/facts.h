/* Lines of text that tell one run from another. A checkpoint keeps them, and is refused with the
 * first that differs. They are part of its format: see docs/checkpoints.md before changing one. */
#ifndef HR_GRAPH_FACTS_H
#define HR_GRAPH_FACTS_H

#include "graph/program.h"

/* The operators, their wiring and their given arguments; but no device, seed, hint or path. The
 * caller frees the text. */
hr_status hr_graph_facts(const hr_graph *graph, char **facts);

/* The reader's operator, its data and their order. */
hr_status hr_reader_facts(const hr_step *reader, char **facts);

/* HR_INVALID, with the first lines that differ. */
hr_status hr_facts_compare(const char *stored, const char *present);

#endif
