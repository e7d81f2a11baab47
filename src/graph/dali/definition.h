/* What a pipeline that DALI serialized says, in DALI's own terms. */
#ifndef HR_GRAPH_DALI_DEFINITION_H
#define HR_GRAPH_DALI_DEFINITION_H

#include "device/arena.h"
#include "headrace/graph.h"
#include "io/protobuf.h"

/* An operator's input or output, or an output of the pipeline. Equal names connect them. */
typedef struct hr_dali_tensor {
    const char *name;
    hr_device device;
    const char *argument; /* that an input serves, or NULL */
    hr_spec expected;     /* of the pipeline's output */
} hr_dali_tensor;

/* A list has its items as parts, and so has a structure its members. */
typedef struct hr_dali_argument {
    const char *name;
    int64_t *ints; /* booleans and enumerations too */
    double *floats;
    hr_proto *strings;
    struct hr_dali_argument *parts;
    int int_count, float_count, string_count, part_count;
} hr_dali_argument;

typedef struct hr_dali_operator {
    const char *schema; /* such as "decoders__Image" */
    const char *name;   /* or NULL */
    int64_t group;      /* shared by the operators of one call with lists of inputs; or negative */
    hr_dali_tensor *inputs, *outputs;
    hr_dali_argument *arguments;
    int input_count, output_count, argument_count;
} hr_dali_operator;

/* A setting that is absent is negative. */
typedef struct hr_dali_pipeline {
    int64_t batch_size, threads, device_id, seed, prefetch_depth;
    hr_dali_operator *operators; /* each after those that it reads */
    hr_dali_tensor *outputs;
    int operator_count, output_count;
} hr_dali_pipeline;

/* The result points into `memory` and `bytes`. */
hr_status hr_dali_parse(hr_proto bytes, hr_arena *memory, hr_dali_pipeline *pipeline);

/* Copies a string and ends it. One that holds a null character is refused. */
hr_status hr_dali_text(hr_proto bytes, hr_arena *memory, const char **text);

/* NULL if none has that name. */
const hr_dali_argument *hr_dali_find(const hr_dali_argument *arguments, int count,
                                     const char *name);

#endif
