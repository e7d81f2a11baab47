/* The BatchMaker type, and the other way to make a Batch: once, with no maker. */
#include "samples.h"

typedef struct maker_object {
    PyObject base;
    hr_batch_maker *maker;
} maker_object;

static hr_status call_library(hr_batch_maker *maker, const native_samples *from, bool borrow,
                              hr_batch **batch) {
    if (borrow && from->place.device == HR_CPU) {
        return hr_batch_borrow(maker, &from->spec, from->count, from->addresses, from->shapes,
                               batch);
    }
    if (maker) {
        return hr_batch_make(maker, &from->spec, from->count, from->addresses, from->shapes,
                             from->strides, from->place, batch);
    }
    return hr_batch_create(&from->spec, from->count, from->addresses, from->shapes, from->place,
                           batch);
}

/* Gives None where the samples were not read, and no exception says why. */
static PyObject *make_and_free(hr_batch_maker *maker, native_samples *samples, bool are_read,
                               bool borrow) {
    hr_batch *batch = NULL;
    hr_status status = HR_OK;
    if (are_read) {
        PyThreadState *thread = PyEval_SaveThread();
        status = call_library(maker, samples, borrow, &batch);
        PyEval_RestoreThread(thread);
    }
    native_samples_free(samples);
    if (are_read) {
        return status == HR_OK ? native_batch_wrap(batch) : native_raise(status);
    }
    return PyErr_Occurred() ? NULL : Py_BuildValue("");
}

PyObject *native_copy_samples(PyObject *args) {
    PyObject *spec;
    PyObject *list;
    PyObject *place;
    native_samples samples = {0};
    bool are_read = PyArg_ParseTuple(args, "OOO", &spec, &list, &place) &&
                    native_samples_read(&samples, spec, list, place);
    return make_and_free(NULL, &samples, are_read, false);
}

static PyObject *maker_make(PyObject *self, PyObject *args) {
    PyObject *spec;
    PyObject *list;
    PyObject *place;
    int borrow = 0;
    native_samples samples = {0};
    bool are_read = PyArg_ParseTuple(args, "OOOp", &spec, &list, &place, &borrow) &&
                    native_samples_read(&samples, spec, list, place);
    return make_and_free(((maker_object *)self)->maker, &samples, are_read, borrow);
}

static PyObject *maker_from_plain(PyObject *self, PyObject *args) {
    PyObject *data;
    const char *layout;
    int borrow = 0;
    native_samples samples = {0};
    bool are_read = PyArg_ParseTuple(args, "OsO&p", &data, &layout, native_read_pointer,
                                     &samples.place.stream, &borrow) &&
                    native_samples_read_plain(&samples, data, layout);
    return make_and_free(((maker_object *)self)->maker, &samples, are_read, borrow);
}

static PyObject *maker_new(PyTypeObject *type, PyObject *args, PyObject *Py_UNUSED(keywords)) {
    int device;
    int gpu_id;
    if (!PyArg_ParseTuple(args, "ii", &device, &gpu_id)) {
        return NULL;
    }
    PyObject *object = PyType_GenericAlloc(type, 0);
    if (!object) {
        return NULL;
    }
    hr_status status =
        hr_batch_maker_create((hr_device)device, gpu_id, &((maker_object *)object)->maker);
    if (status != HR_OK) {
        Py_DECREF(object);
        return native_raise(status);
    }
    return object;
}

static void maker_dealloc(PyObject *self) {
    hr_batch_maker_destroy(((maker_object *)self)->maker);
    native_free(self);
}

static PyMethodDef methods[] = {
    {"make", maker_make, METH_VARARGS, NULL},
    {"from_plain", maker_from_plain, METH_VARARGS, NULL},
    {0},
};

static PyType_Slot slots[] = {
    {Py_tp_new, maker_new},
    {Py_tp_dealloc, maker_dealloc},
    {Py_tp_methods, methods},
    {0},
};

PyType_Spec native_batch_maker_spec = {
    .name = "headrace._native.BatchMaker",
    .basicsize = sizeof(maker_object),
    .flags = Py_TPFLAGS_DEFAULT,
    .slots = slots,
};
