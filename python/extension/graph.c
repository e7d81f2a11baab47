/* Turns the tuples that describe calls into an hr_graph. */
#include "native.h"

/* Zeroed memory that lasts as long as the list `owner`. */
static void *allocate(PyObject *owner, Py_ssize_t count, size_t size) {
    /* One more element, so that an empty list also has memory of its own. */
    size_t bytes = ((size_t)count + 1) * size;
    PyObject *block = PyByteArray_FromStringAndSize(NULL, (Py_ssize_t)bytes);
    if (!native_append(owner, block)) {
        return NULL;
    }
    return memset(PyByteArray_AsString(block), 0, bytes);
}

static bool read_edge(PyObject *tuple, hr_edge *edge) {
    return PyArg_ParseTuple(tuple, "ii", &edge->node, &edge->output);
}

static const int64_t *read_ints(PyObject *list, Py_ssize_t count, PyObject *owner) {
    int64_t *values = allocate(owner, count, sizeof *values);
    for (Py_ssize_t i = 0; !PyErr_Occurred() && i < count; i++) {
        values[i] = PyLong_AsLongLong(PyList_GetItem(list, i));
    }
    return values;
}

static const double *read_floats(PyObject *list, Py_ssize_t count, PyObject *owner) {
    double *values = allocate(owner, count, sizeof *values);
    for (Py_ssize_t i = 0; !PyErr_Occurred() && i < count; i++) {
        values[i] = PyFloat_AsDouble(PyList_GetItem(list, i));
    }
    return values;
}

static const char *const *read_strings(PyObject *list, Py_ssize_t count, PyObject *owner) {
    const char **values = (const char **)allocate(owner, count, sizeof *values);
    for (Py_ssize_t i = 0; !PyErr_Occurred() && i < count; i++) {
        values[i] = PyBytes_AsString(PyList_GetItem(list, i));
    }
    return values;
}

/* The tuple is (name, int or float or bytes, a list of such values), or (name, None, an edge). */
static bool read_argument(PyObject *tuple, PyObject *owner, hr_arg *arg) {
    PyTypeObject *type;
    PyObject *value;
    if (!PyArg_ParseTuple(tuple, "sOO", &arg->name, &type, &value)) {
        return false;
    }
    if ((PyObject *)type == Py_None) {
        arg->per_sample = true;
        return read_edge(value, &arg->edge);
    }
    Py_ssize_t count = PyList_Size(value);
    if (count < 0) {
        return false;
    }
    arg->count = (size_t)count;
    if (type == &PyLong_Type) {
        arg->ints = read_ints(value, count, owner);
    } else if (type == &PyFloat_Type) {
        arg->floats = read_floats(value, count, owner);
    } else {
        arg->strings = read_strings(value, count, owner);
    }
    return !PyErr_Occurred();
}

/* `call` points into `tuple` and `owner`. */
static bool read_call(PyObject *tuple, PyObject *owner, hr_call *call) {
    int device;
    PyObject *input_list;
    PyObject *arg_list;
    const char *location;
    if (!PyArg_ParseTuple(tuple, "sziO!O!y", &call->op, &call->name, &device, &PyList_Type,
                          &input_list, &PyList_Type, &arg_list, &location)) {
        return false;
    }
    call->location = location[0] ? location : NULL;
    call->device = (hr_device)device;
    call->input_count = (int)PyList_Size(input_list);
    call->arg_count = (int)PyList_Size(arg_list);
    hr_edge *inputs = allocate(owner, call->input_count, sizeof *inputs);
    hr_arg *args = inputs ? allocate(owner, call->arg_count, sizeof *args) : NULL;
    call->inputs = inputs;
    call->args = args;

    bool ok = args != NULL;
    for (int i = 0; ok && i < call->input_count; i++) {
        ok = read_edge(PyList_GetItem(input_list, i), &inputs[i]);
    }
    for (int i = 0; ok && i < call->arg_count; i++) {
        ok = read_argument(PyList_GetItem(arg_list, i), owner, &args[i]);
    }
    return ok;
}

static bool succeeded(hr_status status) {
    if (status != HR_OK) {
        native_raise(status);
    }
    return status == HR_OK;
}

PyObject *native_check_call(PyObject *Py_UNUSED(module), PyObject *tuple) {
    hr_call call = {0};
    int output_count = 0;
    PyObject *owner = PyList_New(0);
    bool ok =
        owner && read_call(tuple, owner, &call) && succeeded(hr_call_check(&call, &output_count));
    Py_XDECREF(owner);
    return ok ? PyLong_FromLong(output_count) : NULL;
}

static bool add_call(hr_graph *graph, PyObject *tuple) {
    hr_call call = {0};
    hr_edge first;
    PyObject *owner = PyList_New(0);
    bool ok =
        owner && read_call(tuple, owner, &call) && succeeded(hr_graph_add(graph, &call, &first));
    Py_XDECREF(owner);
    return ok;
}

static bool add_output(hr_graph *graph, int index, PyObject *tuple) {
    hr_graph_output output = {0};
    hr_spec *expected = &output.expected;
    const char *layout;
    if (!PyArg_ParseTuple(tuple, "(ii)i(iis)", &output.edge.node, &output.edge.output,
                          &output.device, &expected->dtype, &expected->ndim, &layout)) {
        return false;
    }
    /* A layout that is too long loses its terminator, for which the library refuses it. */
    memcpy(expected->layout, layout, strnlen(layout, sizeof expected->layout));
    return succeeded(hr_graph_add_output(graph, output.edge, output.device)) &&
           succeeded(hr_graph_expect_output(graph, index, expected));
}

/* Both arguments are lists. An edge names its node by the place of its call in `calls`. */
static hr_graph *read_graph(PyObject *calls, PyObject *outputs) {
    hr_graph *graph = NULL;
    if (!succeeded(hr_graph_create(&graph))) {
        return NULL;
    }
    bool ok = true;
    for (Py_ssize_t i = 0; ok && i < PyList_Size(calls); i++) {
        ok = add_call(graph, PyList_GetItem(calls, i));
    }
    for (Py_ssize_t i = 0; ok && i < PyList_Size(outputs); i++) {
        ok = add_output(graph, (int)i, PyList_GetItem(outputs, i));
    }
    if (!ok) {
        hr_graph_destroy(graph);
        return NULL;
    }
    return graph;
}

hr_graph *native_graph_and_options(PyObject *args, hr_pipeline_options *options) {
    PyObject *calls;
    PyObject *outputs;
    long long seed;
    long long max_bad_samples;
    if (!PyArg_ParseTuple(args, "O!O!(iiiiLILi)", &PyList_Type, &calls, &PyList_Type, &outputs,
                          &options->batch_size, &options->threads, &options->gpu_id,
                          &options->prefetch_depth, &seed, &options->disabled_rewrites,
                          &max_bad_samples, &options->on_error)) {
        return NULL;
    }
    options->seed = seed;
    options->max_bad_samples = max_bad_samples;
    return read_graph(calls, outputs);
}
