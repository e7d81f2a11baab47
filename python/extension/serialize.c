/* What is stored as bytes: a checkpoint's notes, and serialized pipelines, to and from the tuples
 * that describe calls, outputs and options. */
#include "native.h"

int native_read_bytes(PyObject *object, hr_bytes *bytes) {
    char *data = NULL;
    Py_ssize_t size = 0;
    int failed = PyBytes_AsStringAndSize(object, &data, &size);
    *bytes = (hr_bytes){data, (size_t)size};
    return !failed;
}

PyObject *native_bytes_object(hr_bytes bytes) {
    return PyBytes_FromStringAndSize(bytes.data, (Py_ssize_t)bytes.size);
}

PyObject *native_checkpoint_notes(PyObject *Py_UNUSED(module), PyObject *object) {
    hr_bytes checkpoint;
    if (!native_read_bytes(object, &checkpoint)) {
        return NULL;
    }
    hr_bytes notes;
    hr_status status = hr_checkpoint_notes(checkpoint, &notes);
    return status == HR_OK ? native_bytes_object(notes) : native_raise(status);
}

PyObject *native_serialize(PyObject *Py_UNUSED(module), PyObject *args) {
    hr_pipeline_options options = HR_PIPELINE_DEFAULTS;
    hr_graph *graph = native_graph_and_options(args, &options);
    if (!graph) {
        return NULL;
    }
    size_t size = 0;
    hr_status status = hr_graph_serialize(graph, &options, NULL, 0, &size);
    PyObject *bytes = status == HR_OK ? PyBytes_FromStringAndSize(NULL, (Py_ssize_t)size) : NULL;
    if (bytes) {
        status = hr_graph_serialize(graph, &options, PyBytes_AsString(bytes), size, &size);
    }
    hr_graph_destroy(graph);
    if (status != HR_OK) {
        Py_XDECREF(bytes);
        return native_raise(status);
    }
    return bytes;
}

/* The list of describe(owner, i), for each i below count. */
static PyObject *list_of(const void *owner, size_t count,
                         PyObject *(*describe)(const void *owner, size_t index)) {
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list && i < count; i++) {
        if (!native_append(list, describe(owner, i))) {
            Py_CLEAR(list);
        }
    }
    return list;
}

static PyObject *describe_edge(const void *edges, size_t index) {
    hr_edge edge = ((const hr_edge *)edges)[index];
    return Py_BuildValue("(ii)", edge.node, edge.output);
}

static PyObject *describe_value(const void *owner, size_t index) {
    const hr_arg *arg = owner;
    if (arg->strings) {
        return PyBytes_FromString(arg->strings[index]);
    }
    return arg->floats ? PyFloat_FromDouble(arg->floats[index])
                       : PyLong_FromLongLong(arg->ints[index]);
}

static PyObject *describe_argument(const void *args, size_t index) {
    const hr_arg *arg = &((const hr_arg *)args)[index];
    if (arg->per_sample) {
        return Py_BuildValue("(sON)", arg->name, Py_None, describe_edge(&arg->edge, 0));
    }
    PyTypeObject *number_type = arg->floats ? &PyFloat_Type : &PyLong_Type;
    PyTypeObject *type = arg->strings ? &PyBytes_Type : number_type;
    return Py_BuildValue("(sON)", arg->name, type, list_of(arg, arg->count, describe_value));
}

static PyObject *describe_call(const void *graph, size_t index) {
    const hr_call *call = hr_graph_call_at(graph, (int)index);
    return Py_BuildValue("(sziNN)", call->op, call->name, call->device,
                         list_of(call->inputs, call->input_count, describe_edge),
                         list_of(call->args, call->arg_count, describe_argument));
}

static PyObject *describe_output(const void *graph, size_t index) {
    const hr_graph_output *output = hr_graph_output_at(graph, (int)index);
    const hr_spec *expected = &output->expected;
    return Py_BuildValue("(Ni(iis))", describe_edge(&output->edge, 0), output->device,
                         expected->dtype, expected->ndim, expected->layout);
}

static PyObject *describe_graph(const hr_graph *graph, const hr_pipeline_options *options) {
    int call_count = 0;
    while (hr_graph_call_at(graph, call_count)) {
        call_count++;
    }
    int output_count = 0;
    while (hr_graph_output_at(graph, output_count)) {
        output_count++;
    }
    PyObject *calls = list_of(graph, call_count, describe_call);
    PyObject *outputs = calls ? list_of(graph, output_count, describe_output) : NULL;
    return Py_BuildValue("(NN(iiiiLILi))", calls, outputs, options->batch_size, options->threads,
                         options->gpu_id, options->prefetch_depth, (long long)options->seed,
                         options->disabled_rewrites, (long long)options->max_bad_samples,
                         options->on_error);
}

PyObject *native_deserialize(PyObject *Py_UNUSED(module), PyObject *object) {
    hr_bytes bytes;
    if (!native_read_bytes(object, &bytes)) {
        return NULL;
    }
    hr_graph *graph = NULL;
    hr_pipeline_options options = HR_PIPELINE_DEFAULTS;
    hr_status status = hr_graph_deserialize(bytes.data, bytes.size, &graph, &options);
    if (status != HR_OK) {
        return native_raise(status);
    }
    PyObject *description = describe_graph(graph, &options);
    hr_graph_destroy(graph);
    return description;
}
