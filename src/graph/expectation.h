/* What a graph's author says that an output will be. */
#ifndef HR_GRAPH_EXPECTATION_H
#define HR_GRAPH_EXPECTATION_H

#include "headrace/graph.h"

#define HR_EXPECT_ANYTHING ((hr_spec){.dtype = HR_NO_TYPE, .ndim = -1})

/* Passes whatever `found` leaves unknown: all of it without a type, or a negative rank. */
hr_status hr_expectation_check(const hr_spec *expected, const hr_spec *found, int output);

#endif
