#include "tensorflow.h"

#include <dlfcn.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Its other libraries hold copies of some functions, but only this one has them all. */
#define FRAMEWORK_LIBRARY "libtensorflow_framework.so.2"

tf_functions tf;

const char *tf_find_functions(void) {
    void *library = dlopen(FRAMEWORK_LIBRARY, RTLD_NOW | RTLD_NOLOAD);
    if (!library) {
        return FRAMEWORK_LIBRARY;
    }
#define FIND(result, name, symbol, parameters) {#symbol, (void **)&tf.name},
    const struct {
        const char *symbol;
        void **function;
    } wanted[] = {TF_FUNCTIONS(FIND)};
#undef FIND
    for (size_t i = 0; i < COUNT(wanted); i++) {
        *wanted[i].function = dlsym(library, wanted[i].symbol);
        if (!*wanted[i].function) {
            return wanted[i].symbol;
        }
    }
    return NULL;
}

static const struct {
    hr_dtype ours;
    tf_type theirs;
} types[] = {
    {HR_UINT8, TF_UINT8},       {HR_UINT16, TF_UINT16},  {HR_UINT32, TF_UINT32},
    {HR_UINT64, TF_UINT64},     {HR_INT8, TF_INT8},      {HR_INT16, TF_INT16},
    {HR_INT32, TF_INT32},       {HR_INT64, TF_INT64},    {HR_FLOAT16, TF_HALF},
    {HR_FLOAT32, TF_FLOAT},     {HR_FLOAT64, TF_DOUBLE}, {HR_BOOL, TF_BOOL},
    {HR_BFLOAT16, TF_BFLOAT16},
};

tf_type tf_type_of(hr_dtype dtype) {
    for (size_t i = 0; i < COUNT(types); i++) {
        if (types[i].ours == dtype) {
            return types[i].theirs;
        }
    }
    return TF_NO_TYPE;
}

hr_dtype tf_to_dtype(tf_type type) {
    for (size_t i = 0; i < COUNT(types); i++) {
        if (types[i].theirs == type) {
            return types[i].ours;
        }
    }
    return HR_NO_TYPE;
}
