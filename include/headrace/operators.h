/* The operators of this build and their arguments, as data. The structs belong to the library,
 * last for the life of the process, and may gain members at their ends. */
#ifndef HEADRACE_OPERATORS_H
#define HEADRACE_OPERATORS_H

#include "headrace/core.h"

typedef enum hr_arg_type {
    HR_ARG_BOOL = 0,
    HR_ARG_INT = 1,
    HR_ARG_FLOAT = 2,
    HR_ARG_STRING = 3,
    HR_ARG_INTS = 4,
    HR_ARG_FLOATS = 5,
    HR_ARG_STRINGS = 6,
    HR_ARG_CHOICE = 7, /* one of the strings in `choices` */
    HR_ARG_DTYPE = 8,  /* an hr_dtype */
    HR_ARG_INTERP = 9, /* an hr_interp */
    HR_ARG_COLOR = 10, /* an hr_color */
} hr_arg_type;

enum {
    HR_ARG_REQUIRED = 1 << 0,
    HR_ARG_PER_SAMPLE = 1 << 1, /* may be another node's output */
    HR_ARG_HINT = 1 << 2,       /* accepted for DALI's sake; cannot change a result */
    HR_ARG_DEPRECATED = 1 << 3,
    HR_ARG_PER_FRAME = 1 << 4, /* a per-sample value whose layout starts with F has one a frame */
    HR_ARG_SHAPED =
        1 << 5, /* its shape matters, so an array is given as a constant node's output */
    /* Says where data lies or how fast it is read, so a run may resume with another value. */
    HR_ARG_UNRECORDED = 1 << 6,
};

typedef struct hr_arg_info {
    const char *name;
    hr_arg_type type;
    size_t offset; /* of its field in the operator's argument struct */
    unsigned flags;
    const char *help;
    const char *alias; /* a deprecated spelling, or NULL */
    int default_count; /* numbers in default_values; a choice defaults to its first */
    double default_values[4];
    const char *default_text;   /* of a string */
    const char *const *choices; /* ends with NULL */
    bool bounded;
    double min, max;
} hr_arg_info;

enum {
    HR_OP_RANDOM = 1 << 0,      /* takes a seed, and draws from it */
    HR_OP_HOST_INPUT = 1 << 1,  /* on the GPU, still reads its input on the host: DALI's "mixed" */
    HR_OP_SHAPE_INPUT = 1 << 2, /* reads its inputs' shapes, never their data */
    HR_OP_FED = 1 << 3,         /* its output comes from hr_pipeline_feed() */
    HR_OP_INTERNAL = 1 << 4,    /* serves a binding's syntax; not listed for users */
    /* Takes a sequence, whose layout starts with F, as that many frames. The operator itself sees
     * only frames: of input 0, and of each other input or argument that is a sequence too. */
    HR_OP_FRAMES = 1 << 5,
    HR_OP_VIEW = 1 << 6, /* its output is the bytes of input 0, with another shape or type */
};

typedef struct hr_operator_info {
    const char *name; /* as under DALI's fn, such as "decoders.image" */
    const char *help;
    int min_inputs, max_inputs;
    int outputs; /* with default arguments */
    unsigned flags;
} hr_operator_info;

/* Each gives NULL past the last index. */
HR_API const hr_operator_info *hr_operator_at(int index);
HR_API const hr_arg_info *hr_operator_arg_at(const hr_operator_info *info, int index);

#endif
