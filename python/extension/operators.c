/* The operators' descriptors as tuples, in the order of the members of their structs. */
#include "native.h"

static PyObject *default_values(const hr_arg_info *arg) {
    PyObject *list = PyList_New(0);
    for (int i = 0; list && i < arg->default_count; i++) {
        if (!native_append(list, PyFloat_FromDouble(arg->default_values[i]))) {
            Py_CLEAR(list);
        }
    }
    return list;
}

static PyObject *choices(const hr_arg_info *arg) {
    PyObject *list = PyList_New(0);
    for (int i = 0; list && arg->choices && arg->choices[i]; i++) {
        if (!native_append(list, PyUnicode_FromString(arg->choices[i]))) {
            Py_CLEAR(list);
        }
    }
    return list;
}

static PyObject *describe_argument(const hr_arg_info *arg) {
    return Py_BuildValue("(siIzzNzN)", arg->name, arg->type, arg->flags, arg->help, arg->alias,
                         default_values(arg), arg->default_text, choices(arg));
}

static PyObject *describe_arguments(const hr_operator_info *info) {
    PyObject *list = PyList_New(0);
    for (int i = 0; list && hr_operator_arg_at(info, i); i++) {
        if (!native_append(list, describe_argument(hr_operator_arg_at(info, i)))) {
            Py_CLEAR(list);
        }
    }
    return list;
}

static PyObject *describe_operator(const hr_operator_info *info) {
    return Py_BuildValue("(sziiiIN)", info->name, info->help, info->min_inputs, info->max_inputs,
                         info->outputs, info->flags, describe_arguments(info));
}

PyObject *native_operators(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args)) {
    PyObject *list = PyList_New(0);
    for (int i = 0; list && hr_operator_at(i); i++) {
        if (!native_append(list, describe_operator(hr_operator_at(i)))) {
            Py_CLEAR(list);
        }
    }
    return list;
}
