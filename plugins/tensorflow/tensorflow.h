/* The part of TensorFlow's stable C interface that the plugin uses, looked up when it is loaded. */
#ifndef HR_TF_TENSORFLOW_H
#define HR_TF_TENSORFLOW_H

#include "headrace/core.h"

typedef struct tf_status tf_status;
typedef struct tf_tensor tf_tensor;
typedef struct tf_op_builder tf_op_builder;
typedef struct tf_kernel_builder tf_kernel_builder;
typedef struct tf_inference tf_inference;
typedef struct tf_construction tf_construction;
typedef struct tf_context tf_context;

typedef enum tf_code {
    TF_OK = 0,
    TF_UNKNOWN = 2,
    TF_INVALID_ARGUMENT = 3,
    TF_NOT_FOUND = 5,
    TF_RESOURCE_EXHAUSTED = 8,
    TF_FAILED_PRECONDITION = 9,
    TF_INTERNAL = 13,
    TF_DATA_LOSS = 15,
} tf_code;

typedef enum tf_type {
    TF_NO_TYPE = 0,
    TF_FLOAT = 1,
    TF_DOUBLE = 2,
    TF_INT32 = 3,
    TF_UINT8 = 4,
    TF_INT16 = 5,
    TF_INT8 = 6,
    TF_INT64 = 9,
    TF_BOOL = 10,
    TF_BFLOAT16 = 14,
    TF_UINT16 = 17,
    TF_HALF = 19,
    TF_UINT32 = 22,
    TF_UINT64 = 23,
} tf_type;

typedef void *tf_create_function(tf_construction *construction);
typedef void tf_compute_function(void *kernel, tf_context *context);
typedef void tf_destroy_function(void *kernel);
typedef void tf_infer_function(tf_inference *inference, tf_status *status);
typedef void tf_release_function(void *data, size_t size, void *owner);

/* A row gives the result, our name, the exported symbol and the parameters. None is from
 * kernels_experimental.h, whose functions some releases lack. */
#define TF_FUNCTIONS(X)                                                                            \
    X(tf_status *, status_new, TF_NewStatus, (void))                                               \
    X(void, status_delete, TF_DeleteStatus, (tf_status *))                                         \
    X(void, status_set, TF_SetStatus, (tf_status *, tf_code, const char *message))                 \
    X(tf_code, status_code, TF_GetCode, (const tf_status *))                                       \
    X(const char *, status_message, TF_Message, (const tf_status *))                               \
                                                                                                   \
    X(tf_tensor *, tensor_wrap, TF_NewTensor,                                                      \
      (tf_type, const int64_t *extents, int rank, void *data, size_t, tf_release_function *,       \
       void *owner))                                                                               \
    X(void, tensor_delete, TF_DeleteTensor, (tf_tensor *))                                         \
    X(tf_type, tensor_type, TF_TensorType, (const tf_tensor *))                                    \
    X(int, tensor_rank, TF_NumDims, (const tf_tensor *))                                           \
    X(int64_t, tensor_extent, TF_Dim, (const tf_tensor *, int axis))                               \
    X(void *, tensor_data, TF_TensorData, (const tf_tensor *))                                     \
                                                                                                   \
    X(tf_op_builder *, op_new, TF_NewOpDefinitionBuilder, (const char *name))                      \
    X(void, op_add_input, TF_OpDefinitionBuilderAddInput, (tf_op_builder *, const char *))         \
    X(void, op_add_output, TF_OpDefinitionBuilderAddOutput, (tf_op_builder *, const char *))       \
    X(void, op_add_attribute, TF_OpDefinitionBuilderAddAttr, (tf_op_builder *, const char *))      \
    X(void, op_set_stateful, TF_OpDefinitionBuilderSetIsStateful, (tf_op_builder *, bool))         \
    X(void, op_set_inference, TF_OpDefinitionBuilderSetShapeInferenceFunction,                     \
      (tf_op_builder *, tf_infer_function *))                                                      \
    X(void, op_register, TF_RegisterOpDefinition, (tf_op_builder *, tf_status *))                  \
    X(void, infer_nothing, TF_ShapeInferenceContextSetUnknownShape, (tf_inference *, tf_status *)) \
                                                                                                   \
    X(tf_kernel_builder *, kernel_new, TF_NewKernelBuilder,                                        \
      (const char *op, const char *device, tf_create_function *, tf_compute_function *,            \
       tf_destroy_function *))                                                                     \
    X(void, kernel_keep_on_host, TF_KernelBuilder_HostMemory, (tf_kernel_builder *, const char *)) \
    X(void, kernel_register, TF_RegisterKernelBuilder,                                             \
      (const char *name, tf_kernel_builder *, tf_status *))                                        \
                                                                                                   \
    X(void, attribute_size, TF_OpKernelConstruction_GetAttrSize,                                   \
      (tf_construction *, const char *, int32_t *items, int32_t *bytes, tf_status *))              \
    X(void, attribute_integer, TF_OpKernelConstruction_GetAttrInt64,                               \
      (tf_construction *, const char *, int64_t *, tf_status *))                                   \
    X(void, attribute_integers, TF_OpKernelConstruction_GetAttrInt64List,                          \
      (tf_construction *, const char *, int64_t *, int capacity, tf_status *))                     \
    X(void, attribute_bool, TF_OpKernelConstruction_GetAttrBool,                                   \
      (tf_construction *, const char *, unsigned char *, tf_status *))                             \
    X(void, attribute_string, TF_OpKernelConstruction_GetAttrString,                               \
      (tf_construction *, const char *, char *, size_t capacity, tf_status *))                     \
    X(void, construction_fail, TF_OpKernelConstruction_Failure, (tf_construction *, tf_status *))  \
                                                                                                   \
    X(int, input_count, TF_NumInputs, (tf_context *))                                              \
    X(int, output_count, TF_NumOutputs, (tf_context *))                                            \
    X(void, input_get, TF_GetInput, (tf_context *, int, tf_tensor **, tf_status *))                \
    X(tf_type, output_type, TF_ExpectedOutputDataType, (tf_context *, int))                        \
    X(void, output_set, TF_SetOutput, (tf_context *, int, const tf_tensor *, tf_status *))         \
    X(tf_tensor *, output_allocate, TF_AllocateOutput,                                             \
      (tf_context *, int, tf_type, const int64_t *extents, int rank, size_t, tf_status *))         \
    X(void, context_fail, TF_OpKernelContext_Failure, (tf_context *, tf_status *))

typedef struct tf_functions {
// NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are parts of a declaration
#define TF_MEMBER(result, name, symbol, parameters) result(*name) parameters;
    TF_FUNCTIONS(TF_MEMBER)
#undef TF_MEMBER
} tf_functions;

/* Usable once tf_find_functions() has succeeded. */
extern tf_functions tf;

/* Gives NULL, or the name of the function or library that this process's TensorFlow lacks. */
const char *tf_find_functions(void);

/* TF_NO_TYPE and HR_NO_TYPE stand for a type that the other side lacks. */
tf_type tf_type_of(hr_dtype dtype);
hr_dtype tf_to_dtype(tf_type type);

#endif
