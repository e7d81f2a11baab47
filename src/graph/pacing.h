/* What decides the positions of a program's samples: its readers' pace, and their mixtures. */
#ifndef HR_GRAPH_PACING_H
#define HR_GRAPH_PACING_H

#include "graph/program.h"

/* Before any step is compiled: puts each reader that a mixture reads in a branch of its own. */
hr_status hr_pacing_find_members(hr_program *program);

/* After all have been: finds the pace, which the readers must agree on. */
hr_status hr_pacing_choose(hr_program *program);

#endif
