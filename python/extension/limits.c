#include "native.h"

PyObject *native_limits(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args)) {
    PyObject *list = PyList_New(0);
    for (int i = 0; list && hr_limit_at(i); i++) {
        const hr_limit_info *info = hr_limit_at(i);
        int64_t value = 0;
        hr_limit_get(info->name, &value);
        PyObject *row = Py_BuildValue("ssLLL", info->name, info->help, (long long)value,
                                      (long long)info->default_value, (long long)info->ceiling);
        if (!native_append(list, row)) {
            Py_CLEAR(list);
        }
    }
    return list;
}

PyObject *native_set_limit(PyObject *Py_UNUSED(module), PyObject *args) {
    const char *name;
    long long value;
    if (!PyArg_ParseTuple(args, "sL", &name, &value)) {
        return NULL;
    }
    return native_none_or_raise(hr_limit_set(name, value));
}
