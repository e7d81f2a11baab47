/* Joins pointwise steps into one, which makes a single pass over the data. */
#ifndef HR_GRAPH_FUSION_H
#define HR_GRAPH_FUSION_H

#include "graph/program.h"

/* Comes after the outputs are known, and before the other rewrites. A step whose work another has
 * taken over stays in the program, with the stage HR_NO_STAGE. */
hr_status hr_fuse_expressions(hr_program *program);

#endif
