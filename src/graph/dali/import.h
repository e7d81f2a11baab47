/* Turns a pipeline that DALI serialized into a graph. */
#ifndef HR_GRAPH_DALI_IMPORT_H
#define HR_GRAPH_DALI_IMPORT_H

#include "headrace/pipeline.h"

/* Fills an empty graph, and overwrites the options that the bytes have. */
hr_status hr_dali_import(const void *bytes, size_t size, hr_graph *graph,
                         hr_pipeline_options *options);

#endif
