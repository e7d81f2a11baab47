/* A graph keeps its calls as they were given, to describe and to serialize itself. */
#ifndef HR_GRAPH_CALL_COPY_H
#define HR_GRAPH_CALL_COPY_H

#include "headrace/graph.h"

/* A deep copy in one allocation, for free(); NULL without memory. Its location is left out. An
 * argument of the copy has exactly one kind of values, unless it is per sample. */
hr_call *hr_call_copy(const hr_call *call);

#endif
