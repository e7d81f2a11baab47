#include "native.h"

static PyObject *exception_for(hr_status status) {
    switch (status) {
    case HR_UNKNOWN_NAME:
        return PyExc_KeyError;
    case HR_NO_MEMORY:
        return PyExc_MemoryError;
    default:
        return PyExc_RuntimeError;
    }
}

PyObject *native_raise(hr_status status) {
    PyObject *message = PyUnicode_DecodeFSDefault(hr_last_error());
    if (message) {
        PyErr_SetObject(exception_for(status), message);
        Py_DECREF(message);
    }
    return NULL;
}

PyObject *native_none_or_raise(hr_status status) {
    if (status != HR_OK) {
        return native_raise(status);
    }
    Py_RETURN_NONE;
}

bool native_append(PyObject *list, PyObject *item) {
    bool appended = item && PyList_Append(list, item) == 0;
    Py_XDECREF(item);
    return appended;
}

void native_free(PyObject *self) {
    PyTypeObject *type = Py_TYPE(self);
    PyObject_Free(self);
    Py_DECREF(type);
}

static PyObject *version(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args)) {
    return PyUnicode_FromString(hr_version());
}

static PyObject *gpu_count(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args)) {
    PyThreadState *thread = PyEval_SaveThread();
    int count = hr_gpu_count();
    PyEval_RestoreThread(thread);
    return PyLong_FromLong(count);
}

static PyObject *current_gpu(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args)) {
    PyThreadState *thread = PyEval_SaveThread();
    int id = hr_gpu_current();
    PyEval_RestoreThread(thread);
    return PyLong_FromLong(id);
}

static PyObject *default_threads(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args)) {
    return PyLong_FromLong(hr_default_threads());
}

static PyObject *features(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args)) {
    PyObject *list = PyList_New(0);
    for (int i = 0; list && hr_feature_name(i); i++) {
        char text[HR_FEATURE_TEXT_SIZE];
        bool is_there = hr_feature_check(i, text) == HR_OK;
        PyObject *row = Py_BuildValue("sNN", hr_feature_name(i), PyBool_FromLong(is_there),
                                      PyUnicode_DecodeFSDefault(is_there ? text : hr_last_error()));
        if (!native_append(list, row)) {
            Py_CLEAR(list);
        }
    }
    return list;
}

static PyObject *load_plugin(PyObject *Py_UNUSED(module), PyObject *args) {
    const char *path;
    int global_symbols;
    if (!PyArg_ParseTuple(args, "yp", &path, &global_symbols)) {
        return NULL;
    }
    return native_none_or_raise(hr_load_plugin(path, global_symbols));
}

static PyMethodDef functions[] = {
    {"version", version, METH_NOARGS, NULL},
    {"gpu_count", gpu_count, METH_NOARGS, NULL},
    {"current_gpu", current_gpu, METH_NOARGS, NULL},
    {"default_threads", default_threads, METH_NOARGS, NULL},
    {"features", features, METH_NOARGS, NULL},
    {"limits", native_limits, METH_NOARGS, NULL},
    {"set_limit", native_set_limit, METH_VARARGS, NULL},
    {"serialize", native_serialize, METH_VARARGS, NULL},
    {"checkpoint_notes", native_checkpoint_notes, METH_O, NULL},
    {"deserialize", native_deserialize, METH_O, NULL},
    {"operators", native_operators, METH_NOARGS, NULL},
    {"load_plugin", load_plugin, METH_VARARGS, NULL},
    {"set_function_runner", native_set_function_runner, METH_O, NULL},
    {"is_running_function", native_is_running_function, METH_NOARGS, NULL},
    {"check_call", native_check_call, METH_O, NULL},
    {"expand_shards", native_expand_shards, METH_VARARGS, NULL},
    {"write_shard_index", native_write_shard_index, METH_VARARGS, NULL},
    {"export_dlpack", native_export_dlpack, METH_VARARGS, NULL},
    {"describe_dlpack", native_describe_dlpack, METH_O, NULL},
    {0},
};

static PyModuleDef definition = {
    PyModuleDef_HEAD_INIT,
    .m_name = "headrace._native",
    .m_size = -1,
    .m_methods = functions,
};

/* The reference that this returns is never dropped. */
static PyTypeObject *add_type(PyObject *module, const char *name, PyType_Spec *spec) {
    PyObject *type = PyType_FromSpec(spec);
    if (type && PyObject_SetAttrString(module, name, type) < 0) {
        Py_CLEAR(type);
    }
    return (PyTypeObject *)type;
}

PyMODINIT_FUNC PyInit__native(void) {
    hr_status status = hr_add_plugin(&native_function_plugin);
    if (status != HR_OK) {
        return native_raise(status);
    }
    PyObject *module = PyModule_Create(&definition);
    if (!module) {
        return NULL;
    }
    native_batch_type = add_type(module, "Batch", &native_batch_spec);
    if (!native_batch_type || !add_type(module, "Pipeline", &native_pipeline_spec) ||
        !add_type(module, "BatchMaker", &native_batch_maker_spec)) {
        Py_CLEAR(module);
    }
    return module;
}
