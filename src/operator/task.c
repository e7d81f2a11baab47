#include "operator/task.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

hr_status hr_task_fail(hr_task *task, const char *format, ...) {
    if (task->status == HR_OK) {
        char text[HR_MESSAGE_SIZE];
        va_list values;
        va_start(values, format);
        vsnprintf(text, sizeof text, format, values);
        va_end(values);
        task->status = hr_fail(HR_INVALID, "%s", text);
    }
    return task->status;
}

hr_status hr_task_end(const hr_task *task, hr_status returned) {
    if (returned == HR_OK) {
        return task->status;
    }
    if (!hr_last_error()[0]) {
        hr_set_message("failed with status %d", returned);
    }
    /* To a pipeline's caller, these two would mean that the batch is still to come. */
    return returned == HR_TIMEOUT || returned == HR_NOT_FED ? HR_INVALID : returned;
}

int hr_task_size(const hr_task *task) {
    return task->count;
}

int hr_task_input_count(const hr_task *task) {
    return task->input_count;
}

hr_place hr_task_place(const hr_task *task) {
    return task->place;
}

static bool is_below(int index, int count) {
    return index >= 0 && index < count;
}

const hr_array *hr_task_input(const hr_task *task, int input, int sample) {
    bool exists =
        task->inputs && is_below(input, task->input_count) && is_below(sample, task->count);
    return exists ? (const hr_array *)&task->inputs[input][sample] : NULL;
}

const hr_array *hr_task_output(const hr_task *task, int output, int sample) {
    bool exists =
        task->outputs && is_below(output, task->output_count) && is_below(sample, task->count);
    return exists ? (const hr_array *)&task->outputs[output][sample] : NULL;
}

hr_status hr_task_describe_output(hr_task *task, int output, const hr_spec *spec,
                                  const int64_t *shape) {
    if (!task->planned || !is_below(output, task->output_count)) {
        return hr_task_fail(task, "output %d does not exist, or this is not plan", output);
    }
    if (hr_spec_check(spec) != HR_OK) {
        return hr_task_fail(task, "output %d: %s", output, hr_last_error());
    }
    hr_tensor *tensor = task->planned->outputs[output];
    tensor->spec = hr_spec_of(spec->dtype, spec->ndim, spec->layout);
    for (int axis = 0; axis < spec->ndim; axis++) {
        tensor->shape[axis] = shape[axis];
    }
    return HR_OK;
}

/* The types that hr_task_int() reads count as one. */
static hr_arg_type reading_type(hr_arg_type type) {
    bool is_integer = type == HR_ARG_BOOL || type == HR_ARG_DTYPE || type == HR_ARG_INTERP ||
                      type == HR_ARG_COLOR;
    return is_integer ? HR_ARG_INT : type;
}

static hr_plugin_field read_field(const hr_arg_info *row, const hr_plugin_field *args) {
    hr_plugin_field field = args[row->offset / sizeof field];
    if (reading_type(row->type) != row->type) {
        field.integer = row->type == HR_ARG_BOOL ? field.boolean : field.enumeration;
    }
    return field;
}

static hr_plugin_field find_field(hr_task *task, const char *name, hr_arg_type type, int sample) {
    const hr_plugin_field nothing = {.ints = {0}};
    if (!is_below(sample, task->count)) {
        hr_task_fail(task, "asked for \"%s\" of sample %d, out of %d", name, sample, task->count);
        return nothing;
    }
    for (const hr_arg_info *row = task->op->arg_groups->rows; row->name; row++) {
        if (strcmp(row->name, name) == 0 && reading_type(row->type) == type) {
            return read_field(row, task->plans ? task->plans[sample].args : task->args);
        }
    }
    hr_task_fail(task, "its table has no argument \"%s\" of the type that it asked for", name);
    return nothing;
}

int64_t hr_task_int(hr_task *task, const char *name, int sample) {
    return find_field(task, name, HR_ARG_INT, sample).integer;
}

float hr_task_float(hr_task *task, const char *name, int sample) {
    return find_field(task, name, HR_ARG_FLOAT, sample).real;
}

const char *hr_task_string(hr_task *task, const char *name) {
    const char *text = find_field(task, name, HR_ARG_STRING, 0).string;
    return text ? text : "";
}

const int64_t *hr_task_ints(hr_task *task, const char *name, int sample, size_t *count) {
    hr_ints list = find_field(task, name, HR_ARG_INTS, sample).ints;
    *count = (size_t)list.count;
    return list.values;
}

const float *hr_task_floats(hr_task *task, const char *name, int sample, size_t *count) {
    hr_floats list = find_field(task, name, HR_ARG_FLOATS, sample).floats;
    *count = (size_t)list.count;
    return list.values;
}

uint64_t hr_task_random(hr_task *task, int sample) {
    if (!(task->op->info.flags & HR_OP_RANDOM) || !task->plans || !is_below(sample, task->count)) {
        hr_task_fail(task, "it lacks HR_OP_RANDOM, or has no sample %d to draw for", sample);
        return 0;
    }
    return task->plans[sample].random;
}

const hr_spec *hr_array_spec(const hr_array *array) {
    return &((const hr_tensor *)array)->spec;
}

const int64_t *hr_array_shape(const hr_array *array) {
    return ((const hr_tensor *)array)->shape;
}

int64_t hr_array_elements(const hr_array *array) {
    return hr_tensor_elements((const hr_tensor *)array);
}

void *hr_array_data(const hr_array *array) {
    return ((const hr_tensor *)array)->data;
}
