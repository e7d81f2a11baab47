/* Finds the branch of a conditional that each step and value belongs to.
 *
 * A step is in the innermost branch among its operands', and may read values of the branches around
 * that one. A split's outputs go one branch further in, and a merge's one further out. */
#ifndef HR_GRAPH_BRANCHES_H
#define HR_GRAPH_BRANCHES_H

#include "graph/program.h"

hr_status hr_branches_assign(hr_program *program, hr_step *step);

#endif
