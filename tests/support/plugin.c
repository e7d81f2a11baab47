/* Operators that use each part of the plugin interface, for tests/python/test_plugins.py. */
#include <dlfcn.h>
#include <headrace/plugin.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_SAMPLES = 16,
    REPORT_LENGTH = 7
};

static size_t bytes_of(const hr_array *array) {
    return hr_array_elements(array) * hr_dtype_size(hr_array_spec(array)->dtype);
}

/* testing.pick gives the bytes at `indices`, with the driver's copies standing in for a kernel. */

static hr_status plan_pick(hr_task *task) {
    size_t count = 0;
    hr_task_ints(task, "indices", 0, &count);
    return hr_task_describe_output(task, 0, &(hr_spec){HR_UINT8, 1, "X"},
                                   &(int64_t){(int64_t)count});
}

typedef int copy_function(void *to, const void *from, size_t size, void *stream);

static hr_status pick(hr_task *task, copy_function *copy) {
    for (int sample = 0; sample < hr_task_size(task); sample++) {
        const hr_array *input = hr_task_input(task, 0, sample);
        char *out = hr_array_data(hr_task_output(task, 0, sample));
        size_t count = 0;
        const int64_t *indices = hr_task_ints(task, "indices", sample, &count);
        for (size_t i = 0; i < count; i++) {
            if ((size_t)indices[i] >= bytes_of(input)) {
                return hr_task_fail(task, "there is no byte %d", (int)indices[i]);
            }
            copy(&out[i], (char *)hr_array_data(input) + indices[i], 1, hr_task_place(task).stream);
        }
    }
    return HR_OK;
}

static int copy_on_host(void *to, const void *from, size_t size, void *stream) {
    (void)stream;
    memcpy(to, from, size);
    return 0;
}

static hr_status run_pick(hr_task *task) {
    return pick(task, copy_on_host);
}

static hr_status launch_pick(hr_task *task) {
    return pick(task, (copy_function *)dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuMemcpyAsync"));
}

static const hr_plugin_operator pick_operator = {
    HR_PLUGIN_OPERATOR_SIZES,
    .name = "testing.pick",
    .min_inputs = 1,
    .max_inputs = 1,
    .outputs = 1,
    .args =
        (const hr_plugin_arg[]){
            {.name = "indices", .type = HR_ARG_INTS, .flags = HR_ARG_REQUIRED | HR_ARG_PER_SAMPLE},
            {0}},
    .plan = plan_pick,
    .run = run_pick,
    .launch = launch_pick,
};

/* testing.report gives what it reads of its arguments, and a random number. */

static hr_status plan_report(hr_task *task) {
    return hr_task_describe_output(task, 0, &(hr_spec){HR_FLOAT64, 1, ""},
                                   &(int64_t){REPORT_LENGTH});
}

static hr_status run_report(hr_task *task) {
    size_t count = 0;
    const float *reals = hr_task_floats(task, "reals", 0, &count);
    double report[REPORT_LENGTH] = {
        (double)hr_task_int(task, "flag", 0),
        (double)hr_task_int(task, "dtype", 0),
        hr_task_float(task, hr_task_string(task, "read"), 0),
        (double)count,
        count > 0 ? reals[count - 1] : 0,
        hr_task_input(task, 0, 0) == NULL,
        (uint32_t)hr_task_random(task, 0),
    };
    memcpy(hr_array_data(hr_task_output(task, 0, 0)), report, sizeof report);
    return HR_OK;
}

static const hr_plugin_arg report_args[] = {
    {.name = "flag", .type = HR_ARG_BOOL, .default_value = 1},
    {.name = "dtype", .type = HR_ARG_DTYPE},
    {.name = "real", .type = HR_ARG_FLOAT, .default_value = 0.5},
    {.name = "reals", .type = HR_ARG_FLOATS},
    {.name = "read", .type = HR_ARG_STRING, .default_text = "real"},
    {0},
};

static const hr_plugin_operator report_operator = {
    HR_PLUGIN_OPERATOR_SIZES, .name = "testing.report", .outputs = 1,      .flags = HR_OP_RANDOM,
    .args = report_args,      .plan = plan_report,      .run = run_report,
};

/* testing.copy has no plan, and any number of outputs. */

static hr_status run_copy(hr_task *task) {
    const hr_array *input = hr_task_input(task, 0, 0);
    for (int i = 0; i < hr_task_int(task, "num_outputs", 0); i++) {
        memcpy(hr_array_data(hr_task_output(task, i, 0)), hr_array_data(input), bytes_of(input));
    }
    return HR_OK;
}

static const hr_plugin_operator copy_operator = {
    HR_PLUGIN_OPERATOR_SIZES,
    .name = "testing.copy",
    .min_inputs = 1,
    .max_inputs = 1,
    .outputs = 1,
    .args = (const hr_plugin_arg[]){{.name = "num_outputs", .type = HR_ARG_INT}, {0}},
    .run = run_copy,
};

/* testing.reverse gives the samples of a batch in the opposite order. */

static hr_status reverse(hr_task *task, hr_batch *const *inputs, hr_batch **outputs) {
    const void *samples[MOST_SAMPLES];
    int64_t shapes[MOST_SAMPLES];
    int count = hr_task_size(task);
    if (count > MOST_SAMPLES || hr_batch_spec(inputs[0])->ndim != 1) {
        return HR_TIMEOUT;
    }
    for (int i = 0; i < count; i++) {
        samples[i] = hr_batch_data(inputs[0], count - 1 - i);
        shapes[i] = *hr_batch_shape(inputs[0], count - 1 - i);
    }
    return hr_batch_create(hr_batch_spec(inputs[0]), count, samples, shapes, hr_task_place(task),
                           outputs);
}

static const hr_plugin_operator reverse_operator = {
    HR_PLUGIN_OPERATOR_SIZES,
    .name = "testing.reverse",
    .min_inputs = 1,
    .max_inputs = 1,
    .outputs = 1,
    .process = reverse,
};

HR_PLUGIN(&pick_operator, &report_operator, &copy_operator, &reverse_operator)
