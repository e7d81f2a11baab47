/* What a plugin's functions are given, behind the public header's handles. */
#ifndef HR_OPERATOR_TASK_H
#define HR_OPERATOR_TASK_H

#include "headrace/plugin.h"
#include "operator/operator.h"

/* A plugin's argument struct is an array of these. */
typedef union hr_plugin_field {
    bool boolean;
    int enumeration;
    int64_t integer;
    float real;
    const char *string;
    hr_ints ints;
    hr_floats floats;
} hr_plugin_field;

/* What lasts of a sample from plan until launch. */
typedef struct hr_plugin_plan {
    const hr_plugin_field *args;
    uint64_t random;
} hr_plugin_plan;

struct hr_task {
    const hr_operator *op;
    const hr_plugin_field *args; /* the constant ones */
    const hr_plugin_plan *plans; /* NULL in process */
    int count;
    int input_count, output_count;
    const hr_tensor *const *inputs;  /* [input][sample]; NULL in process */
    const hr_tensor *const *outputs; /* likewise */
    hr_sample *planned;              /* in plan alone */
    hr_place place;
    hr_status status; /* of the first failure that has a message */
};

/* Gives the task's outcome, from what the plugin's function returned. */
hr_status hr_task_end(const hr_task *task, hr_status returned);

#endif
