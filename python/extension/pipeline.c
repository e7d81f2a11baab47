/* The Pipeline type. Every call that can take long runs without the GIL. */
#include "native.h"

/* A wait ends this often, to let Python run its signal handlers. */
#define SIGNAL_CHECK_MS 50

/* The GIL guards these members. */
typedef struct pipeline_object {
    PyObject base;
    hr_pipeline *pipeline;
    int calls; /* under way without the GIL; the last one destroys a closed pipeline */
    bool closed;
} pipeline_object;

static void destroy_if_unused(pipeline_object *self) {
    if (!self->closed || self->calls > 0 || !self->pipeline) {
        return;
    }
    hr_pipeline *pipeline = self->pipeline;
    self->pipeline = NULL;
    PyThreadState *thread = PyEval_SaveThread();
    hr_pipeline_destroy(pipeline);
    PyEval_RestoreThread(thread);
}

static hr_pipeline *usable_pipeline(PyObject *object) {
    pipeline_object *self = (pipeline_object *)object;
    if (self->closed) {
        PyErr_SetString(PyExc_RuntimeError, "the pipeline has been shut down");
        return NULL;
    }
    return self->pipeline;
}

static PyThreadState *begin_call(PyObject *object) {
    ((pipeline_object *)object)->calls++;
    return PyEval_SaveThread();
}

/* Sets the exception for any status but HR_OK and HR_TIMEOUT. */
static void end_call(PyObject *object, PyThreadState *thread, hr_status status) {
    PyEval_RestoreThread(thread);
    if (status != HR_OK && status != HR_TIMEOUT) {
        native_raise(status);
    }
    pipeline_object *self = (pipeline_object *)object;
    self->calls--;
    destroy_if_unused(self);
}

static PyObject *pipeline_new(PyTypeObject *type, PyObject *args, PyObject *Py_UNUSED(keywords)) {
    hr_pipeline_options options = HR_PIPELINE_DEFAULTS;
    hr_graph *graph = native_graph_and_options(args, &options);
    if (!graph) {
        return NULL;
    }
    PyObject *object = PyType_GenericAlloc(type, 0);
    if (object) {
        pipeline_object *self = (pipeline_object *)object;
        hr_pipeline *pipeline = NULL;
        PyThreadState *thread = begin_call(object);
        hr_status status = hr_pipeline_build(graph, &options, &pipeline);
        end_call(object, thread, status);
        if (status == HR_OK) {
            self->pipeline = pipeline;
        } else {
            Py_CLEAR(object);
        }
    }
    hr_graph_destroy(graph);
    return object;
}

static void close_pipeline(PyObject *object) {
    pipeline_object *self = (pipeline_object *)object;
    self->closed = true;
    destroy_if_unused(self);
}

static PyObject *pipeline_close(PyObject *self, PyObject *Py_UNUSED(args)) {
    close_pipeline(self);
    Py_RETURN_NONE;
}

static void pipeline_dealloc(PyObject *self) {
    close_pipeline(self);
    native_free(self);
}

static PyObject *none_if_ok(hr_status status) {
    if (status != HR_OK) {
        return NULL;
    }
    Py_RETURN_NONE;
}

static PyObject *call_without_gil(PyObject *self, hr_status (*function)(hr_pipeline *)) {
    hr_pipeline *pipeline = usable_pipeline(self);
    if (!pipeline) {
        return NULL;
    }
    PyThreadState *thread = begin_call(self);
    hr_status status = function(pipeline);
    end_call(self, thread, status);
    return none_if_ok(status);
}

static PyObject *pipeline_prefetch(PyObject *self, PyObject *Py_UNUSED(args)) {
    return call_without_gil(self, hr_pipeline_prefetch);
}

static PyObject *pipeline_save_index(PyObject *self, PyObject *Py_UNUSED(args)) {
    return call_without_gil(self, hr_pipeline_save_index);
}

static PyObject *pipeline_feed(PyObject *self, PyObject *args) {
    const char *name;
    PyObject *object;
    if (!PyArg_ParseTuple(args, "sO", &name, &object)) {
        return NULL;
    }
    hr_batch *batch = native_batch_unwrap(object);
    hr_pipeline *pipeline = batch ? usable_pipeline(self) : NULL;
    if (!pipeline) {
        return NULL;
    }
    PyThreadState *thread = begin_call(self);
    hr_status status = hr_pipeline_feed(pipeline, name, batch);
    end_call(self, thread, status);
    return none_if_ok(status);
}

static PyObject *move(PyObject *self, PyObject *args,
                      hr_status (*function)(hr_pipeline *, int64_t)) {
    long long target;
    hr_pipeline *pipeline = PyArg_ParseTuple(args, "L", &target) ? usable_pipeline(self) : NULL;
    if (!pipeline) {
        return NULL;
    }
    PyThreadState *thread = begin_call(self);
    hr_status status = function(pipeline, target);
    end_call(self, thread, status);
    return none_if_ok(status);
}

static PyObject *pipeline_set_position(PyObject *self, PyObject *args) {
    return move(self, args, hr_pipeline_set_position);
}

static PyObject *pipeline_seek(PyObject *self, PyObject *args) {
    return move(self, args, hr_pipeline_seek);
}

static PyObject *pipeline_seek_epoch(PyObject *self, PyObject *args) {
    return move(self, args, hr_pipeline_seek_epoch);
}

static PyObject *pipeline_progress(PyObject *self, PyObject *Py_UNUSED(args)) {
    const hr_pipeline *pipeline = usable_pipeline(self);
    if (!pipeline) {
        return NULL;
    }
    hr_run_progress progress;
    hr_pipeline_progress(pipeline, &progress);
    return Py_BuildValue("(LLLL)", (long long)progress.step, (long long)progress.epoch,
                         (long long)progress.steps_in_epoch, (long long)progress.steps_left);
}

static PyObject *pipeline_checkpoint(PyObject *self, PyObject *object) {
    hr_bytes notes;
    hr_pipeline *pipeline = native_read_bytes(object, &notes) ? usable_pipeline(self) : NULL;
    if (!pipeline) {
        return NULL;
    }
    hr_bytes checkpoint;
    PyThreadState *thread = begin_call(self);
    hr_status status = hr_pipeline_checkpoint(pipeline, notes, &checkpoint);
    end_call(self, thread, status);
    /* Closing the pipeline in the meantime has freed the bytes. */
    return status == HR_OK && usable_pipeline(self) ? native_bytes_object(checkpoint) : NULL;
}

static PyObject *pipeline_restore(PyObject *self, PyObject *args) {
    hr_bytes checkpoint;
    int strict;
    bool parsed = PyArg_ParseTuple(args, "O&p", native_read_bytes, &checkpoint, &strict);
    hr_pipeline *pipeline = parsed ? usable_pipeline(self) : NULL;
    if (!pipeline) {
        return NULL;
    }
    PyThreadState *thread = begin_call(self);
    hr_status status = hr_pipeline_restore(pipeline, checkpoint, strict ? 0 : HR_RESTORE_ANY_GRAPH);
    end_call(self, thread, status);
    return none_if_ok(status);
}

static PyObject *pipeline_bad_samples(PyObject *self, PyObject *args) {
    long long first = 0;
    hr_pipeline *pipeline = PyArg_ParseTuple(args, "L", &first) ? usable_pipeline(self) : NULL;
    PyObject *list = pipeline ? PyList_New(0) : NULL;
    hr_bad_sample bad;
    for (int64_t i = first; list && hr_pipeline_bad_sample(pipeline, i, &bad); i++) {
        PyObject *pair = Py_BuildValue("(O&O&)", PyUnicode_DecodeFSDefault, bad.source,
                                       PyUnicode_DecodeFSDefault, bad.reason);
        if (!native_append(list, pair)) {
            Py_CLEAR(list);
        }
    }
    return list;
}

/* Takes over all the batches, even when it fails. */
static bool append_batches(PyObject *list, hr_batch **batches, int count) {
    bool ok = true;
    for (int i = 0; i < count; i++) {
        if (ok) {
            ok = native_append(list, native_batch_wrap(batches[i]));
        } else {
            hr_batch_release(batches[i]);
        }
    }
    return ok;
}

/* Appends the outputs to `list`. A return value would be lost to a KeyboardInterrupt. */
static PyObject *take_batch(PyObject *self, PyObject *list) {
    hr_pipeline *pipeline = usable_pipeline(self);
    if (!pipeline) {
        return NULL;
    }
    int count = hr_pipeline_output_count(pipeline);
    hr_batch **batches = (hr_batch **)PyMem_Malloc(count * sizeof(hr_batch *));
    if (!batches) {
        return PyErr_NoMemory();
    }
    PyThreadState *thread = begin_call(self);
    hr_status status = hr_pipeline_next(pipeline, 0, batches);
    end_call(self, thread, status);
    bool ok = status == HR_OK ? append_batches(list, batches, count) : status == HR_TIMEOUT;
    PyMem_Free((void *)batches);
    if (!ok) {
        return NULL;
    }
    Py_RETURN_NONE;
}

/* Takes a batch if it is ready within a short wait. Signal handlers run between the two, so one
 * that makes a checkpoint finds the pipeline where the caller is. */
static PyObject *pipeline_poll(PyObject *self, PyObject *list) {
    hr_pipeline *pipeline = usable_pipeline(self);
    if (!pipeline) {
        return NULL;
    }
    PyThreadState *thread = begin_call(self);
    hr_status status = hr_pipeline_next(pipeline, SIGNAL_CHECK_MS, NULL);
    end_call(self, thread, status);
    if (status == HR_TIMEOUT) {
        Py_RETURN_NONE;
    }
    return status == HR_OK && PyErr_CheckSignals() == 0 ? take_batch(self, list) : NULL;
}

static PyObject *describe_reader(const hr_pipeline *pipeline, const char *name) {
    hr_reader_meta meta;
    hr_status status = hr_pipeline_reader_meta(pipeline, name, &meta);
    if (status != HR_OK) {
        return native_raise(status);
    }
    return Py_BuildValue("(s{sLsLsLsLsNsN})", name, "epoch_size", (long long)meta.epoch_size,
                         "epoch_size_padded", (long long)meta.epoch_size_padded, "number_of_shards",
                         (long long)meta.shard_count, "shard_id", (long long)meta.shard_id,
                         "pad_last_batch", PyBool_FromLong(meta.pad_last_batch), "stick_to_shard",
                         PyBool_FromLong(meta.stick_to_shard));
}

static PyObject *pipeline_readers(PyObject *self, PyObject *Py_UNUSED(args)) {
    const hr_pipeline *pipeline = usable_pipeline(self);
    PyObject *list = pipeline ? PyList_New(0) : NULL;
    for (int i = 0; list && hr_pipeline_reader_name(pipeline, i); i++) {
        if (!native_append(list, describe_reader(pipeline, hr_pipeline_reader_name(pipeline, i)))) {
            Py_CLEAR(list);
        }
    }
    return list;
}

static PyObject *pipeline_warnings(PyObject *self, PyObject *Py_UNUSED(args)) {
    const hr_pipeline *pipeline = usable_pipeline(self);
    PyObject *list = pipeline ? PyList_New(0) : NULL;
    for (int i = 0; list && hr_pipeline_warning(pipeline, i); i++) {
        if (!native_append(list, PyUnicode_DecodeFSDefault(hr_pipeline_warning(pipeline, i)))) {
            Py_CLEAR(list);
        }
    }
    return list;
}

static PyObject *pipeline_statistics(PyObject *self, PyObject *Py_UNUSED(args)) {
    const hr_pipeline *pipeline = usable_pipeline(self);
    return pipeline ? native_statistics(pipeline) : NULL;
}

static PyObject *pipeline_trace(PyObject *self, PyObject *args) {
    long long most = 0;
    hr_pipeline *pipeline = PyArg_ParseTuple(args, "L", &most) ? usable_pipeline(self) : NULL;
    if (!pipeline) {
        return NULL;
    }
    hr_pipeline_trace(pipeline, most);
    Py_RETURN_NONE;
}

static PyObject *pipeline_trace_events(PyObject *self, PyObject *Py_UNUSED(args)) {
    const hr_pipeline *pipeline = usable_pipeline(self);
    return pipeline ? native_trace_events(pipeline) : NULL;
}

static PyMethodDef methods[] = {
    {"statistics", pipeline_statistics, METH_NOARGS, NULL},
    {"trace", pipeline_trace, METH_VARARGS, NULL},
    {"trace_events", pipeline_trace_events, METH_NOARGS, NULL},
    {"close", pipeline_close, METH_NOARGS, NULL},
    {"prefetch", pipeline_prefetch, METH_NOARGS, NULL},
    {"save_index", pipeline_save_index, METH_NOARGS, NULL},
    {"feed", pipeline_feed, METH_VARARGS, NULL},
    {"set_position", pipeline_set_position, METH_VARARGS, NULL},
    {"seek", pipeline_seek, METH_VARARGS, NULL},
    {"seek_epoch", pipeline_seek_epoch, METH_VARARGS, NULL},
    {"progress", pipeline_progress, METH_NOARGS, NULL},
    {"checkpoint", pipeline_checkpoint, METH_O, NULL},
    {"restore", pipeline_restore, METH_VARARGS, NULL},
    {"bad_samples", pipeline_bad_samples, METH_VARARGS, NULL},
    {"poll", pipeline_poll, METH_O, NULL},
    {"readers", pipeline_readers, METH_NOARGS, NULL},
    {"warnings", pipeline_warnings, METH_NOARGS, NULL},
    {0},
};

static PyType_Slot slots[] = {
    {Py_tp_new, pipeline_new},
    {Py_tp_dealloc, pipeline_dealloc},
    {Py_tp_methods, methods},
    {0},
};

PyType_Spec native_pipeline_spec = {
    .name = "headrace._native.Pipeline",
    .basicsize = sizeof(pipeline_object),
    .flags = Py_TPFLAGS_DEFAULT,
    .slots = slots,
};
