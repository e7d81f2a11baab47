/* A plugin's operator, behind the contract that the library's own operators keep. */
#ifndef HR_OPERATOR_ADAPTER_H
#define HR_OPERATOR_ADAPTER_H

#include "operator/task.h"

/* The first field is kept for the argument that counts the outputs. */
#define HR_OUTPUT_COUNT_ARG "num_outputs"

typedef struct hr_adapter {
    hr_operator op;
    hr_plugin_operator plugin; /* completed to this version's size */
    const hr_plugin_operator *original;
    bool counts_outputs;
    struct hr_adapter *_Atomic next;
    hr_arg_info rows[];
} hr_adapter;

/* Gives `op` its functions and the sizes of its state and plan, once all else is set. */
void hr_adapter_connect(hr_adapter *adapter);

/* The index-th operator that plugins have added, or NULL past the last. */
const hr_operator *hr_added_operator(int index);

#endif
