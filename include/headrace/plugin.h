/* Operators of your own. A plugin is a shared library that links libheadrace and uses HR_PLUGIN
 * once; examples/plugin has a whole one. It goes on working with every later version. */
#ifndef HEADRACE_PLUGIN_H
#define HEADRACE_PLUGIN_H

#include "headrace/batch.h"
#include "headrace/operators.h"

#define HR_PLUGIN_VERSION 1

/* What one call of an operator's function works on. It and its arrays last until that returns. */
typedef struct hr_task hr_task;

/* One sample of an input or an output: dense, row-major, and aligned to its elements. */
typedef struct hr_array hr_array;

typedef struct hr_plugin_arg {
    const char *name;
    hr_arg_type type; /* any but HR_ARG_STRINGS and HR_ARG_CHOICE */
    unsigned flags;   /* HR_ARG_REQUIRED; HR_ARG_PER_SAMPLE, for numbers and with `run` */
    const char *help;
    double default_value;     /* of one number; a list is empty by default, and a type absent */
    const char *default_text; /* of a string */
    double min, max;          /* of each number, unless they are equal */
} hr_plugin_arg;

/* Start it with HR_PLUGIN_OPERATOR_SIZES. It, and all that it points to, must last for ever. */
typedef struct hr_plugin_operator {
    size_t struct_size, arg_size;
    const char *name; /* as under Python's fn, such as "my_lab.posterize" */
    const char *help;
    int min_inputs, max_inputs; /* at most 64 */
    int outputs;                /* at most 32; an integer argument "num_outputs" replaces it */
    unsigned flags;             /* HR_OP_RANDOM, HR_OP_INTERNAL */
    const hr_plugin_arg *args;  /* NULL, or a table that ends with {0} */

    /* The usual form. Its functions are called on many threads at once, and in any order.
     *   plan    checks one sample and describes each output, but sees no data. Without it, all
     *           outputs are like input 0
     *   run     computes one sample on the CPU
     *   launch  queues the work for a batch on the task's stream. Without it, a GPU node runs on
     *           the CPU and is copied */
    hr_status (*plan)(hr_task *task);
    hr_status (*run)(hr_task *task);
    hr_status (*launch)(hr_task *task);

    /* The other form, for code that is not thread-safe or whose shapes depend on its data. It is
     * called for one batch after another, on a thread that does nothing else. The inputs are
     * complete, on the task's device, and may be retained. The pipeline takes over the outputs,
     * even after a failure; each must have the task's size. */
    hr_status (*process)(hr_task *task, hr_batch *const *inputs, hr_batch **outputs);
} hr_plugin_operator;

#define HR_PLUGIN_OPERATOR_SIZES                                                                   \
    .struct_size = sizeof(hr_plugin_operator), .arg_size = sizeof(hr_plugin_arg)

typedef struct hr_plugin {
    int version;
    const hr_plugin_operator *const *operators; /* ends with NULL */
} hr_plugin;

/* Lists a library's operators by their addresses, at file scope. */
#define HR_PLUGIN(...)                                                                             \
    HR_API const hr_plugin *hr_plugin_entry(void) {                                                \
        static const hr_plugin_operator *const operators[] = {__VA_ARGS__, NULL};                  \
        static const hr_plugin plugin = {HR_PLUGIN_VERSION, operators};                            \
        return &plugin;                                                                            \
    }

/* Each adds all of a plugin's operators for the life of the process, or none. A second time does
 * nothing. With `global_symbols`, libraries that are loaded later see this one's symbols. */
HR_API hr_status hr_load_plugin(const char *path, bool global_symbols);

/* Loads each libheadrace_*.so and libdali_*.so in a folder and the folders below it. */
HR_API hr_status hr_load_plugin_folder(const char *folder, bool global_symbols);
HR_API hr_status hr_add_plugin(const hr_plugin *plugin);

/* `return hr_task_fail(task, "...")` gives the cause; the pipeline adds the operator and file. */
HR_API hr_status hr_task_fail(hr_task *task, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* The number of samples: 1 in plan and run, and at least 1 otherwise. `sample` is below it. */
HR_API int hr_task_size(const hr_task *task);
HR_API int hr_task_input_count(const hr_task *task);

/* Where the data is. In launch and process, that GPU is current and the stream is set. */
HR_API hr_place hr_task_place(const hr_task *task);

/* For the usual form. Each gives NULL where there is no such array. */
HR_API const hr_array *hr_task_input(const hr_task *task, int input, int sample);
HR_API const hr_array *hr_task_output(const hr_task *task, int output, int sample);

/* For plan. `shape` has spec->ndim extents. The spec must be the same for all samples. */
HR_API hr_status hr_task_describe_output(hr_task *task, int output, const hr_spec *spec,
                                         const int64_t *shape);

/* An argument's value for a sample. Booleans and enumerations are integers. Asking for a name or a
 * type that the table lacks gives zero or an empty value, and fails the task. */
HR_API int64_t hr_task_int(hr_task *task, const char *name, int sample);
HR_API float hr_task_float(hr_task *task, const char *name, int sample);
HR_API const char *hr_task_string(hr_task *task, const char *name);
HR_API const int64_t *hr_task_ints(hr_task *task, const char *name, int sample, size_t *count);
HR_API const float *hr_task_floats(hr_task *task, const char *name, int sample, size_t *count);

/* For the usual form with HR_OP_RANDOM: 64 random bits that follow from the seed and the sample's
 * position alone, and are the same in all three functions. */
HR_API uint64_t hr_task_random(hr_task *task, int sample);

HR_API const hr_spec *hr_array_spec(const hr_array *array);
HR_API const int64_t *hr_array_shape(const hr_array *array);
HR_API int64_t hr_array_elements(const hr_array *array);

/* Inputs are only for reading. */
HR_API void *hr_array_data(const hr_array *array);

#endif
