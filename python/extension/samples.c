#include "samples.h"

#include <limits.h>

/* What NumPy's __array_struct__ points to. The limited API of Python 3.9 has no buffers. */
typedef struct array_interface {
    int version;
    int ndim;
    char kind;
    int item_size;
    int flags;
    const Py_intptr_t *shape;
    const Py_intptr_t *strides;
    void *data;
} array_interface;

enum {
    INTERFACE_VERSION = 2,
    ARRAY_ROW_MAJOR = 0x1,
    ARRAY_NATIVE_ORDER = 0x200,
};

static const struct {
    hr_dtype dtype;
    char kind;
} kinds[] = {
    {HR_UINT8, 'u'},   {HR_UINT16, 'u'},  {HR_UINT32, 'u'},  {HR_UINT64, 'u'},
    {HR_INT8, 'i'},    {HR_INT16, 'i'},   {HR_INT32, 'i'},   {HR_INT64, 'i'},
    {HR_FLOAT16, 'f'}, {HR_FLOAT32, 'f'}, {HR_FLOAT64, 'f'}, {HR_BOOL, 'b'},
};

void native_samples_free(native_samples *samples) {
    PyMem_Free((void *)samples->addresses);
    PyMem_Free(samples->shapes);
    PyMem_Free(samples->strides);
}

static int64_t *new_extents(const native_samples *samples) {
    return PyMem_Malloc((size_t)samples->count * samples->spec.ndim * sizeof(int64_t));
}

static int64_t *extents_of(const native_samples *samples, int64_t *extents, int index) {
    return &extents[(ptrdiff_t)index * samples->spec.ndim];
}

static bool allocate(native_samples *samples, Py_ssize_t count, bool strided) {
    if (count > INT_MAX) {
        PyErr_Format(PyExc_RuntimeError, "a batch cannot have %zd samples", count);
        return false;
    }
    samples->count = (int)count;
    samples->addresses = (const void **)PyMem_Malloc(count * sizeof *samples->addresses);
    samples->shapes = new_extents(samples);
    samples->strides = strided ? new_extents(samples) : NULL;
    if (!samples->addresses || !samples->shapes || (strided && !samples->strides)) {
        PyErr_NoMemory();
        return false;
    }
    return true;
}

static bool read_spec(PyObject *tuple, hr_spec *spec) {
    const char *layout;
    if (!PyArg_ParseTuple(tuple, "iis", &spec->dtype, &spec->ndim, &layout)) {
        return false;
    }
    if (spec->ndim < 0 || spec->ndim > HR_MAX_DIMS || strlen(layout) > HR_MAX_DIMS) {
        PyErr_Format(PyExc_RuntimeError, "a sample may have at most %d axes", HR_MAX_DIMS);
        return false;
    }
    memcpy(spec->layout, layout, strlen(layout) + 1);
    return true;
}

static bool read_sample(native_samples *samples, int index, PyObject *tuple) {
    PyObject *shape;
    PyObject *strides;
    int ndim = samples->spec.ndim;
    return PyArg_ParseTuple(tuple, samples->strides ? "O&OO" : "O&O", native_read_pointer,
                            &samples->addresses[index], &shape, &strides) &&
           native_read_extents(shape, ndim, extents_of(samples, samples->shapes, index)) &&
           (!samples->strides ||
            native_read_extents(strides, ndim, extents_of(samples, samples->strides, index)));
}

bool native_samples_read(native_samples *samples, PyObject *spec, PyObject *list, PyObject *place) {
    hr_place *at = &samples->place;
    Py_ssize_t count = PyList_Size(list);
    bool ok = count >= 0 && read_spec(spec, &samples->spec) &&
              PyArg_ParseTuple(place, "iiO&", &at->device, &at->gpu_id, native_read_pointer,
                               &at->stream) &&
              allocate(samples, count, count > 0 && PyTuple_Size(PyList_GetItem(list, 0)) > 2);
    for (int i = 0; ok && i < samples->count; i++) {
        ok = read_sample(samples, i, PyList_GetItem(list, i));
    }
    return ok;
}

static hr_dtype dtype_of(const array_interface *array) {
    for (size_t row = 0; row < sizeof kinds / sizeof kinds[0]; row++) {
        if (kinds[row].kind == array->kind &&
            hr_dtype_size(kinds[row].dtype) == (size_t)array->item_size) {
            return kinds[row].dtype;
        }
    }
    return HR_NO_TYPE;
}

static bool read_interface(const array_interface *interface, native_array *array) {
    int needed = ARRAY_ROW_MAJOR | ARRAY_NATIVE_ORDER;
    if (!interface || interface->version != INTERFACE_VERSION ||
        (interface->flags & needed) != needed || interface->ndim > HR_MAX_DIMS + 1) {
        return false;
    }
    *array = (native_array){
        .data = interface->data,
        .dtype = dtype_of(interface),
        .ndim = interface->ndim,
    };
    for (int axis = 0; axis < array->ndim; axis++) {
        array->shape[axis] = interface->shape[axis];
    }
    return array->dtype != HR_NO_TYPE;
}

static PyTypeObject *numpy_array_type;
static PyObject *interface_name;

static bool import_numpy(void) {
    PyObject *numpy = numpy_array_type ? NULL : PyImport_ImportModule("numpy");
    if (numpy) {
        interface_name = PyUnicode_InternFromString("__array_struct__");
        numpy_array_type =
            interface_name ? (PyTypeObject *)PyObject_GetAttrString(numpy, "ndarray") : NULL;
        Py_DECREF(numpy);
    }
    return numpy_array_type != NULL;
}

static bool read_plain_array(PyObject *object, native_array *array) {
    if (!PyObject_TypeCheck(object, numpy_array_type)) {
        return native_read_plain_capsule(object, array);
    }
    PyObject *capsule = PyObject_GetAttr(object, interface_name);
    bool is_plain = capsule && read_interface(PyCapsule_GetPointer(capsule, NULL), array);
    Py_XDECREF(capsule);
    return is_plain;
}

static bool begin(native_samples *samples, const native_array *like, int ndim, const char *layout,
                  Py_ssize_t count) {
    size_t letters = strlen(layout);
    if (count < 1 || ndim > HR_MAX_DIMS || (letters > 0 && letters != (size_t)ndim)) {
        return false;
    }
    samples->place.device = like->device;
    samples->place.gpu_id = like->gpu_id;
    samples->spec.dtype = like->dtype;
    samples->spec.ndim = ndim;
    memcpy(samples->spec.layout, layout, letters + 1);
    return allocate(samples, count, false);
}

static void set_sample(native_samples *samples, int index, const void *data, const int64_t *shape) {
    samples->addresses[index] = data;
    memcpy(extents_of(samples, samples->shapes, index), shape, samples->spec.ndim * sizeof *shape);
}

static bool read_stacked(native_samples *samples, PyObject *data, const char *layout) {
    native_array array;
    if (!read_plain_array(data, &array) || array.ndim == 0 ||
        !begin(samples, &array, array.ndim - 1, layout, array.shape[0])) {
        return false;
    }
    size_t size = hr_dtype_size(array.dtype);
    for (int axis = 1; axis < array.ndim; axis++) {
        size *= array.shape[axis];
    }
    for (int i = 0; i < samples->count; i++) {
        set_sample(samples, i, array.data + i * size, &array.shape[1]);
    }
    return true;
}

static bool belongs_with(const native_array *array, const native_samples *samples) {
    return array->dtype == samples->spec.dtype && array->ndim == samples->spec.ndim &&
           array->device == samples->place.device && array->gpu_id == samples->place.gpu_id;
}

static bool read_listed(native_samples *samples, PyObject *tuple, const char *layout) {
    Py_ssize_t count = PyTuple_Size(tuple);
    for (int i = 0; i < count; i++) {
        native_array array;
        if (!read_plain_array(PyTuple_GetItem(tuple, i), &array) ||
            (i == 0 && !begin(samples, &array, array.ndim, layout, count)) ||
            !belongs_with(&array, samples)) {
            return false;
        }
        set_sample(samples, i, array.data, array.shape);
    }
    return count > 0;
}

bool native_samples_read_plain(native_samples *samples, PyObject *data, const char *layout) {
    if (!import_numpy()) {
        return false;
    }
    return PyTuple_Check(data) ? read_listed(samples, data, layout)
                               : read_stacked(samples, data, layout);
}
