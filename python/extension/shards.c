#include "native.h"

static void append_path(void *paths, const char *path) {
    if (!PyErr_Occurred()) {
        native_append(paths, PyUnicode_DecodeFSDefault(path));
    }
}

PyObject *native_expand_shards(PyObject *Py_UNUSED(module), PyObject *args) {
    const char *pattern;
    PyObject *paths = PyArg_ParseTuple(args, "y", &pattern) ? PyList_New(0) : NULL;
    if (!paths) {
        return NULL;
    }
    hr_status status = hr_shards_expand(pattern, append_path, paths);
    if (PyErr_Occurred()) {
        Py_CLEAR(paths);
    } else if (status != HR_OK) {
        Py_DECREF(paths);
        return native_raise(status);
    }
    return paths;
}

PyObject *native_write_shard_index(PyObject *Py_UNUSED(module), PyObject *args) {
    const char *path;
    const char *index_path;
    if (!PyArg_ParseTuple(args, "yy", &path, &index_path)) {
        return NULL;
    }
    int64_t samples = 0;
    PyThreadState *thread = PyEval_SaveThread();
    hr_status status = hr_shard_write_index(path, index_path, &samples);
    PyEval_RestoreThread(thread);
    return status == HR_OK ? PyLong_FromLongLong(samples) : native_raise(status);
}
