/* DLPack capsules: ours for a framework, and a framework's for us. */
#include "native.h"

#include <limits.h>

#include "dlpack.h"

#define MAX_AXES (HR_MAX_DIMS + 1) /* a sample's, and the batch's */

static const struct {
    hr_dtype dtype;
    dlpack_kind kind;
} kinds[] = {
    {HR_UINT8, DLPACK_UINT},    {HR_UINT16, DLPACK_UINT},   {HR_UINT32, DLPACK_UINT},
    {HR_UINT64, DLPACK_UINT},   {HR_INT8, DLPACK_INT},      {HR_INT16, DLPACK_INT},
    {HR_INT32, DLPACK_INT},     {HR_INT64, DLPACK_INT},     {HR_FLOAT16, DLPACK_FLOAT},
    {HR_FLOAT32, DLPACK_FLOAT}, {HR_FLOAT64, DLPACK_FLOAT}, {HR_BFLOAT16, DLPACK_BFLOAT},
    {HR_BOOL, DLPACK_BOOL},
};

#define KIND_COUNT (sizeof kinds / sizeof kinds[0])

static dlpack_kind kind_of(hr_dtype dtype) {
    size_t row = 0;
    while (row + 1 < KIND_COUNT && kinds[row].dtype != dtype) {
        row++;
    }
    return kinds[row].kind;
}

static hr_dtype dtype_of(const dlpack_tensor *tensor) {
    for (size_t row = 0; tensor->lanes == 1 && row < KIND_COUNT; row++) {
        if (kinds[row].kind == tensor->kind &&
            hr_dtype_size(kinds[row].dtype) * CHAR_BIT == tensor->bits) {
            return kinds[row].dtype;
        }
    }
    return HR_NO_TYPE;
}

/* Holds nothing of Python's, so that any thread may end it, even after the interpreter has. */
typedef struct loan {
    dlpack_legacy legacy;
    dlpack_versioned versioned;
    int64_t shape[MAX_AXES];
    int64_t strides[MAX_AXES];
    hr_batch *batch;
} loan;

static void end_loan(loan *lent) {
    hr_batch_release(lent->batch);
    free(lent);
}

static void delete_legacy(dlpack_legacy *managed) {
    end_loan(managed->context);
}

static void delete_versioned(dlpack_versioned *managed) {
    end_loan(managed->context);
}

/* A consumer renames the capsule when it takes over the duty to call the deleter. */
static void destroy_capsule(PyObject *capsule) {
    if (PyCapsule_IsValid(capsule, DLPACK_LEGACY_CAPSULE)) {
        delete_legacy(PyCapsule_GetPointer(capsule, DLPACK_LEGACY_CAPSULE));
    } else if (PyCapsule_IsValid(capsule, DLPACK_VERSIONED_CAPSULE)) {
        delete_versioned(PyCapsule_GetPointer(capsule, DLPACK_VERSIONED_CAPSULE));
    }
}

static loan *lend(hr_batch *batch, void *data, const int64_t *shape, int ndim) {
    loan *lent = calloc(1, sizeof *lent);
    if (!lent) {
        return NULL;
    }
    int64_t stride = 1;
    for (int axis = ndim - 1; axis >= 0; axis--) {
        lent->shape[axis] = shape[axis];
        lent->strides[axis] = stride;
        stride *= shape[axis];
    }
    bool on_gpu = hr_batch_device(batch) == HR_GPU;
    hr_dtype dtype = hr_batch_spec(batch)->dtype;
    dlpack_tensor tensor = {
        .data = data,
        .device_type = on_gpu ? DLPACK_CUDA : DLPACK_CPU,
        .device_id = on_gpu ? hr_batch_gpu_id(batch) : 0,
        .ndim = ndim,
        .kind = kind_of(dtype),
        .bits = (uint8_t)(hr_dtype_size(dtype) * CHAR_BIT),
        .lanes = 1,
        .shape = lent->shape,
        .strides = lent->strides,
    };
    lent->legacy = (dlpack_legacy){.tensor = tensor, .context = lent, .deleter = delete_legacy};
    lent->versioned = (dlpack_versioned){
        .major = DLPACK_MAJOR, .context = lent, .deleter = delete_versioned, .tensor = tensor};
    lent->batch = hr_batch_retain(batch);
    return lent;
}

PyObject *native_export_dlpack(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *batch;
    PyObject *address;
    PyObject *extents;
    int versioned;
    int is_copy = false;
    if (!PyArg_ParseTuple(args, "O!OO!p|p", native_batch_type, &batch, &address, &PyTuple_Type,
                          &extents, &versioned, &is_copy)) {
        return NULL;
    }
    if (PyTuple_Size(extents) > MAX_AXES) {
        return PyErr_Format(PyExc_BufferError, "a tensor may have at most %d axes", MAX_AXES);
    }
    int ndim = (int)PyTuple_Size(extents);
    int64_t shape[MAX_AXES];
    void *data = PyLong_AsVoidPtr(address);
    if (!native_read_extents(extents, ndim, shape)) {
        return NULL;
    }
    loan *lent = lend(native_batch_unwrap(batch), data, shape, ndim);
    if (!lent) {
        return PyErr_NoMemory();
    }
    lent->versioned.flags = is_copy ? DLPACK_IS_COPIED : 0;
    PyObject *capsule =
        versioned ? PyCapsule_New(&lent->versioned, DLPACK_VERSIONED_CAPSULE, destroy_capsule)
                  : PyCapsule_New(&lent->legacy, DLPACK_LEGACY_CAPSULE, destroy_capsule);
    if (!capsule) {
        end_loan(lent);
    }
    return capsule;
}

static const dlpack_tensor *tensor_in(PyObject *capsule) {
    if (PyCapsule_IsValid(capsule, DLPACK_LEGACY_CAPSULE)) {
        const dlpack_legacy *managed = PyCapsule_GetPointer(capsule, DLPACK_LEGACY_CAPSULE);
        return &managed->tensor;
    }
    if (PyCapsule_IsValid(capsule, DLPACK_VERSIONED_CAPSULE)) {
        const dlpack_versioned *managed = PyCapsule_GetPointer(capsule, DLPACK_VERSIONED_CAPSULE);
        if (managed->major == DLPACK_MAJOR) {
            return &managed->tensor;
        }
    }
    return NULL;
}

bool native_read_plain_capsule(PyObject *object, native_array *array) {
    const dlpack_tensor *tensor = tensor_in(object);
    if (!tensor || tensor->ndim < 0 || tensor->ndim > MAX_AXES ||
        (tensor->device_type != DLPACK_CPU && tensor->device_type != DLPACK_CUDA)) {
        return false;
    }
    bool on_gpu = tensor->device_type == DLPACK_CUDA;
    *array = (native_array){
        .data = tensor->data ? (char *)tensor->data + tensor->byte_offset : NULL,
        .dtype = dtype_of(tensor),
        .ndim = tensor->ndim,
        .device = on_gpu ? HR_GPU : HR_CPU,
        .gpu_id = on_gpu ? tensor->device_id : 0,
    };
    int64_t stride = 1;
    for (int axis = tensor->ndim - 1; axis >= 0; axis--) {
        if (tensor->strides && tensor->strides[axis] != stride) {
            return false;
        }
        array->shape[axis] = tensor->shape[axis];
        stride *= tensor->shape[axis];
    }
    return array->dtype != HR_NO_TYPE;
}

/* The capsule is only read: it keeps the memory alive, and its own destructor frees it. */
PyObject *native_describe_dlpack(PyObject *Py_UNUSED(module), PyObject *capsule) {
    const dlpack_tensor *tensor = tensor_in(capsule);
    if (!tensor) {
        return PyErr_Format(PyExc_TypeError, "expected an unused capsule of DLPack 0 or 1");
    }
    hr_dtype dtype = dtype_of(tensor);
    if (dtype == HR_NO_TYPE) {
        return PyErr_Format(PyExc_TypeError, "DLPack's type %d of %d bits is not supported",
                            tensor->kind, tensor->bits);
    }
    unsigned long long address = (uintptr_t)tensor->data + tensor->byte_offset;
    return Py_BuildValue("(KNNiii)", address, native_extents_tuple(tensor->shape, tensor->ndim),
                         native_extents_tuple(tensor->strides, tensor->strides ? tensor->ndim : 0),
                         dtype, tensor->device_type, tensor->device_id);
}
