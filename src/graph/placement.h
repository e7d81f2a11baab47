/* Decides where each value's data goes. What a view's readers need is passed back to the value
 * that it views, so that the bytes are written in the right place to begin with. */
#ifndef HR_GRAPH_PLACEMENT_H
#define HR_GRAPH_PLACEMENT_H

#include "graph/program.h"

/* Follows the rewrites, as a step that folds its follower writes to the follower's output. */
void hr_placement_decide(hr_program *program);

#endif
