/* headrace._native: the public C API as Python objects. _native.pyi gives the signatures.
 * Functions that return a pointer give NULL, and the others false, with an exception set. */
#ifndef HR_PYTHON_NATIVE_H
#define HR_PYTHON_NATIVE_H

#include <Python.h>

#include "headrace/headrace.h"

/* module.c */

/* Sets the exception for a failed call on this thread, and returns NULL. */
PyObject *native_raise(hr_status status);
PyObject *native_none_or_raise(hr_status status);

/* Appends `item`, which may be NULL after a failure, and drops the caller's reference to it. */
bool native_append(PyObject *list, PyObject *item);

/* The last step of a tp_dealloc. */
void native_free(PyObject *self);

/* limits.c */
PyObject *native_limits(PyObject *module, PyObject *args);
PyObject *native_set_limit(PyObject *module, PyObject *args);

/* operators.c */
PyObject *native_operators(PyObject *module, PyObject *args);

/* graph.c */
PyObject *native_check_call(PyObject *module, PyObject *tuple);

/* Reads the tuple (calls, outputs, options). */
hr_graph *native_graph_and_options(PyObject *args, hr_pipeline_options *options);

/* serialize.c */
/* A converter for PyArg_ParseTuple. The bytes last as long as the object. */
int native_read_bytes(PyObject *object, hr_bytes *bytes);
PyObject *native_bytes_object(hr_bytes bytes);

PyObject *native_serialize(PyObject *module, PyObject *args);
PyObject *native_checkpoint_notes(PyObject *module, PyObject *object);
PyObject *native_deserialize(PyObject *module, PyObject *object);

/* batch.c */
extern PyType_Spec native_batch_spec;
extern PyTypeObject *native_batch_type;

/* Takes over the caller's reference, even when it fails. */
PyObject *native_batch_wrap(hr_batch *batch);
hr_batch *native_batch_unwrap(PyObject *object);

PyObject *native_extents_tuple(const int64_t *extents, int count);
bool native_read_extents(PyObject *tuple, int count, int64_t *extents);

/* A converter for PyArg_ParseTuple. */
int native_read_pointer(PyObject *number, void *pointer);

/* batch_maker.c */
extern PyType_Spec native_batch_maker_spec;

/* Takes the arguments of Batch(). */
PyObject *native_copy_samples(PyObject *args);

/* dlpack.c */
PyObject *native_export_dlpack(PyObject *module, PyObject *args);
PyObject *native_describe_dlpack(PyObject *module, PyObject *capsule);

/* A row-major array of a known type, in memory that its Python object keeps alive. */
typedef struct native_array {
    char *data;
    hr_dtype dtype;
    int ndim;
    int64_t shape[HR_MAX_DIMS + 1];
    hr_device device;
    int gpu_id;
} native_array;

/* Gives false, with no exception, for anything but a capsule of such an array. */
bool native_read_plain_capsule(PyObject *object, native_array *array);

/* functions.c */
extern const hr_plugin native_function_plugin;
PyObject *native_set_function_runner(PyObject *module, PyObject *function);
PyObject *native_is_running_function(PyObject *module, PyObject *args);

/* shards.c */
PyObject *native_expand_shards(PyObject *module, PyObject *args);
PyObject *native_write_shard_index(PyObject *module, PyObject *args);

/* statistics.c */
PyObject *native_statistics(const hr_pipeline *pipeline);
PyObject *native_trace_events(const hr_pipeline *pipeline);

/* pipeline.c */
extern PyType_Spec native_pipeline_spec;

#endif
