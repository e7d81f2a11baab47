/* The arguments of one call, parsed against the operator's table. */
#ifndef HR_OPERATOR_CALL_H
#define HR_OPERATOR_CALL_H

#include "operator/registry.h"

typedef struct hr_given_arg {
    hr_arg_slot slot;
    bool per_sample;
    hr_edge edge;
} hr_given_arg;

typedef struct hr_arguments {
    void *values; /* the operator's argument struct */
    int64_t seed; /* negative where none was given */
    hr_given_arg *given;
    int given_count;
    hr_arena storage;
} hr_arguments;

/* hr_arguments_free() follows, whether or not this fails. */
hr_status hr_arguments_parse(const hr_operator *op, const hr_arg *args, int count,
                             hr_arguments *arguments);
void hr_arguments_free(hr_arguments *arguments);

/* Checks what is known at build time of a per-sample argument. */
hr_status hr_arguments_check(const hr_arg_slot *slot, const hr_spec *spec);

/* Writes one sample's value of a per-sample argument to `values`, a copy of the struct. */
hr_status hr_arguments_bind(const hr_arg_slot *slot, const hr_tensor *value, hr_arena *storage,
                            void *values);

#endif
