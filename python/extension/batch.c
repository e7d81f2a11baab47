/* The Batch type: one reference to an hr_batch. */
#include "native.h"

typedef struct batch_object {
    PyObject base;
    hr_batch *batch;
} batch_object;

PyTypeObject *native_batch_type;

static hr_batch *batch_of(PyObject *self) {
    return ((batch_object *)self)->batch;
}

PyObject *native_batch_wrap(hr_batch *batch) {
    batch_object *object = PyObject_New(batch_object, native_batch_type);
    if (!object) {
        hr_batch_release(batch);
        return NULL;
    }
    object->batch = batch;
    return &object->base;
}

hr_batch *native_batch_unwrap(PyObject *object) {
    if (Py_TYPE(object) != native_batch_type) {
        PyErr_SetString(PyExc_TypeError, "expected a Batch");
        return NULL;
    }
    return batch_of(object);
}

PyObject *native_extents_tuple(const int64_t *extents, int count) {
    PyObject *tuple = PyTuple_New(count);
    for (int axis = 0; tuple && axis < count; axis++) {
        PyObject *extent = PyLong_FromLongLong(extents[axis]);
        if (!extent || PyTuple_SetItem(tuple, axis, extent) < 0) {
            Py_CLEAR(tuple);
        }
    }
    return tuple;
}

bool native_read_extents(PyObject *tuple, int count, int64_t *extents) {
    for (int axis = 0; !PyErr_Occurred() && axis < count; axis++) {
        PyObject *extent = PyTuple_GetItem(tuple, axis);
        extents[axis] = extent ? PyLong_AsLongLong(extent) : 0;
    }
    return !PyErr_Occurred();
}

int native_read_pointer(PyObject *number, void *pointer) {
    *(void **)pointer = PyLong_AsVoidPtr(number);
    return !PyErr_Occurred();
}

static PyObject *batch_new(PyTypeObject *Py_UNUSED(type), PyObject *args,
                           PyObject *Py_UNUSED(keywords)) {
    return native_copy_samples(args);
}

static void batch_dealloc(PyObject *self) {
    hr_batch_release(batch_of(self));
    native_free(self);
}

static Py_ssize_t batch_length(PyObject *self) {
    return hr_batch_size(batch_of(self));
}

static PyObject *batch_spec(PyObject *self, PyObject *Py_UNUSED(args)) {
    const hr_spec *spec = hr_batch_spec(batch_of(self));
    return Py_BuildValue("(iis)", spec->dtype, spec->ndim, spec->layout);
}

static PyObject *batch_gpu_id(PyObject *self, PyObject *Py_UNUSED(args)) {
    if (hr_batch_device(batch_of(self)) == HR_CPU) {
        Py_RETURN_NONE;
    }
    return PyLong_FromLong(hr_batch_gpu_id(batch_of(self)));
}

static PyObject *batch_is_uniform(PyObject *self, PyObject *Py_UNUSED(args)) {
    return PyBool_FromLong(hr_batch_is_uniform(batch_of(self)));
}

static bool read_index(const hr_batch *batch, PyObject *number, int *index) {
    long value = PyLong_AsLong(number);
    if (value < 0 || value >= hr_batch_size(batch)) {
        PyErr_Format(PyExc_IndexError, "a batch of %d has no sample %R", hr_batch_size(batch),
                     number);
        return false;
    }
    *index = (int)value;
    return true;
}

static PyObject *batch_sample(PyObject *self, PyObject *number) {
    const hr_batch *batch = batch_of(self);
    int index;
    if (!read_index(batch, number, &index)) {
        return NULL;
    }
    return Py_BuildValue(
        "(NN)", PyLong_FromVoidPtr(hr_batch_data(batch, index)),
        native_extents_tuple(hr_batch_shape(batch, index), hr_batch_spec(batch)->ndim));
}

static PyObject *batch_shapes(PyObject *self, PyObject *Py_UNUSED(args)) {
    const hr_batch *batch = batch_of(self);
    int ndim = hr_batch_spec(batch)->ndim;
    PyObject *list = PyList_New(0);
    for (int i = 0; list && i < hr_batch_size(batch); i++) {
        if (!native_append(list, native_extents_tuple(hr_batch_shape(batch, i), ndim))) {
            Py_CLEAR(list);
        }
    }
    return list;
}

static PyObject *batch_source(PyObject *self, PyObject *number) {
    int index;
    if (!read_index(batch_of(self), number, &index)) {
        return NULL;
    }
    return PyUnicode_DecodeFSDefault(hr_batch_source(batch_of(self), index));
}

static PyObject *batch_copy_to(PyObject *self, PyObject *args) {
    int device;
    int gpu_id;
    if (!PyArg_ParseTuple(args, "ii", &device, &gpu_id)) {
        return NULL;
    }
    hr_batch *copy = NULL;
    PyThreadState *thread = PyEval_SaveThread();
    hr_status status = hr_batch_copy_to(batch_of(self), (hr_device)device, gpu_id, &copy);
    PyEval_RestoreThread(thread);
    return status == HR_OK ? native_batch_wrap(copy) : native_raise(status);
}

static PyObject *batch_copy_out(PyObject *self, PyObject *args) {
    int first;
    int count;
    void *to;
    hr_stream stream;
    int wait;
    if (!PyArg_ParseTuple(args, "iiO&O&p", &first, &count, native_read_pointer, &to,
                          native_read_pointer, &stream, &wait)) {
        return NULL;
    }
    PyThreadState *thread = PyEval_SaveThread();
    hr_status status = hr_batch_copy_out(batch_of(self), first, count, to, stream, wait);
    PyEval_RestoreThread(thread);
    return native_none_or_raise(status);
}

static PyObject *batch_use_on_stream(PyObject *self, PyObject *number) {
    hr_stream stream;
    if (!native_read_pointer(number, (void *)&stream)) {
        return NULL;
    }
    return native_none_or_raise(hr_batch_use_on_stream(batch_of(self), stream));
}

static PyMethodDef methods[] = {
    {"spec", batch_spec, METH_NOARGS, NULL},
    {"gpu_id", batch_gpu_id, METH_NOARGS, NULL},
    {"is_uniform", batch_is_uniform, METH_NOARGS, NULL},
    {"sample", batch_sample, METH_O, NULL},
    {"shapes", batch_shapes, METH_NOARGS, NULL},
    {"source", batch_source, METH_O, NULL},
    {"copy_to", batch_copy_to, METH_VARARGS, NULL},
    {"copy_out", batch_copy_out, METH_VARARGS, NULL},
    {"use_on_stream", batch_use_on_stream, METH_O, NULL},
    {0},
};

static PyType_Slot slots[] = {
    {Py_tp_new, batch_new},
    {Py_tp_dealloc, batch_dealloc},
    {Py_sq_length, batch_length},
    {Py_tp_methods, methods},
    {0},
};

PyType_Spec native_batch_spec = {
    .name = "headrace._native.Batch",
    .basicsize = sizeof(batch_object),
    .flags = Py_TPFLAGS_DEFAULT,
    .slots = slots,
};
