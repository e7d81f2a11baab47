/* A graph and its pipeline's options as bytes. docs/serialization.md describes the format. */
#ifndef HEADRACE_SERIALIZE_H
#define HEADRACE_SERIALIZE_H

#include "headrace/pipeline.h"

/* Sets `size` to the bytes needed, and writes them unless `buffer` is NULL. */
HR_API hr_status hr_graph_serialize(const hr_graph *graph, const hr_pipeline_options *options,
                                    void *buffer, size_t capacity, size_t *size);

/* Gives a new graph, and overwrites `options`, which start from HR_PIPELINE_DEFAULTS. The bytes
 * may also be DALI's. Those that are damaged, or of a later version of our format, are HR_INVALID.
 */
HR_API hr_status hr_graph_deserialize(const void *bytes, size_t size, hr_graph **graph,
                                      hr_pipeline_options *options);

#endif
