/* Our operators, by the names of DALI's schemas. */
#ifndef HR_GRAPH_DALI_NAMES_H
#define HR_GRAPH_DALI_NAMES_H

#include "base/status.h"
#include "headrace/operators.h"

hr_status hr_dali_find_operator(const char *schema, const hr_operator_info **info);

#endif
