/* The operator that calls Python functions. It is a plugin like any other. */
#include "native.h"

static PyObject *runner;
static _Thread_local bool is_running_function;

PyObject *native_set_function_runner(PyObject *Py_UNUSED(module), PyObject *function) {
    Py_INCREF(function);
    Py_XDECREF(runner);
    runner = function;
    Py_RETURN_NONE;
}

PyObject *native_is_running_function(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args)) {
    return PyBool_FromLong(is_running_function);
}

static PyObject *call_runner(hr_task *task, hr_batch *const *inputs) {
    PyObject *list = PyList_New(0);
    for (int i = 0; list && i < hr_task_input_count(task); i++) {
        if (!native_append(list, native_batch_wrap(hr_batch_retain(inputs[i])))) {
            Py_CLEAR(list);
        }
    }
    hr_place place = hr_task_place(task);
    return PyObject_CallFunction(runner, "LNi(iiN)", (long long)hr_task_int(task, "function_id", 0),
                                 list, hr_task_size(task), place.device, place.gpu_id,
                                 PyLong_FromVoidPtr(place.stream));
}

static bool take_outputs(PyObject *list, int64_t count, hr_batch **outputs) {
    for (int i = 0; i < count; i++) {
        PyObject *item = PyList_GetItem(list, i);
        hr_batch *batch = item ? native_batch_unwrap(item) : NULL;
        if (!batch) {
            return false;
        }
        outputs[i] = hr_batch_retain(batch);
    }
    return true;
}

/* The runner catches what the function raises, so only a lack of memory gets past it. */
static hr_status process_with_gil(hr_task *task, hr_batch *const *inputs, hr_batch **outputs) {
    hr_status status = HR_OK;
    PyObject *result = call_runner(task, inputs);
    if (result && PyBytes_Check(result)) {
        status = hr_task_fail(task, "%s", PyBytes_AsString(result));
    } else if (!result || !take_outputs(result, hr_task_int(task, "num_outputs", 0), outputs)) {
        PyErr_WriteUnraisable(runner);
        status = hr_task_fail(task, "the function could not be called");
    }
    Py_XDECREF(result);
    return status;
}

static hr_status process(hr_task *task, hr_batch *const *inputs, hr_batch **outputs) {
    /* Pipelines are closed at exit, but not one that a daemon thread is still waiting for. */
    if (!runner || !Py_IsInitialized()) {
        return hr_task_fail(task, "Python is not running");
    }
    is_running_function = true;
    PyGILState_STATE state = PyGILState_Ensure();
    hr_status status = process_with_gil(task, inputs, outputs);
    PyGILState_Release(state);
    is_running_function = false;
    return status;
}

static const hr_plugin_arg args[] = {
    {.name = "function_id",
     .type = HR_ARG_INT,
     .flags = HR_ARG_REQUIRED | HR_ARG_UNRECORDED,
     .help = "What the runner knows the function by."},
    {.name = "num_outputs", .type = HR_ARG_INT, .help = "How many batches the function gives."},
    {0},
};

#define MOST_INPUTS 64

static const hr_plugin_operator python_function = {
    HR_PLUGIN_OPERATOR_SIZES,
    .name = "python_function",
    .help = "Calls a Python function.",
    .max_inputs = MOST_INPUTS,
    .outputs = 1,
    .flags = HR_OP_INTERNAL,
    .args = args,
    .process = process,
};

const hr_plugin native_function_plugin = {
    HR_PLUGIN_VERSION,
    (const hr_plugin_operator *const[]){&python_function, NULL},
};
