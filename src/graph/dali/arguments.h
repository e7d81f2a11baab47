/* The constant arguments of one of DALI's operators, as ours take them. */
#ifndef HR_GRAPH_DALI_ARGUMENTS_H
#define HR_GRAPH_DALI_ARGUMENTS_H

#include "base/vector.h"
#include "graph/dali/definition.h"
#include "headrace/operators.h"

/* Appends to an array of hr_arg, whose values are in `memory`. */
hr_status hr_dali_translate_arguments(const hr_dali_operator *op, const hr_operator_info *ours,
                                      hr_arena *memory, hr_vector *args);

#endif
