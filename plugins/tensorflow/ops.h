/* The plugin's ops. They serve headrace.plugin.tf, and are no public interface. */
#ifndef HR_TF_OPS_H
#define HR_TF_OPS_H

#include "tensorflow.h"

#define MOST_DECLARATIONS 16

/* Each list ends with NULL. */
typedef struct op_definition {
    const char *name;
    const char *inputs[MOST_DECLARATIONS];
    const char *outputs[MOST_DECLARATIONS];
    const char *attributes[MOST_DECLARATIONS];
    /* Every op has a CPU kernel. One that names what stays in host memory has a GPU kernel too. */
    const char *kept_on_host[MOST_DECLARATIONS];
    tf_create_function *create;
    tf_compute_function *compute;
    tf_destroy_function *destroy;
} op_definition;

extern const op_definition next_op;
extern const op_definition reserve_op;
extern const op_definition deliver_op;

#endif
