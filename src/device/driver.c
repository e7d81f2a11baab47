#include "device/driver.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

#include "device/gpu.h"

enum {
    CU_OUT_OF_MEMORY = 2
};

hr_driver hr_cu;

/* Why the driver cannot be used; empty where it can. */
static char obstacle[512];

static hr_status find_function(void *library, const char *symbol, void **function) {
    *function = dlsym(library, symbol);
    if (!*function) {
        return hr_fail(HR_UNAVAILABLE, "the NVIDIA driver lacks %s; CUDA 12.0 is needed", symbol);
    }
    return HR_OK;
}

static hr_status load(void) {
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        return hr_fail(HR_UNAVAILABLE, "the NVIDIA driver cannot be loaded (%s)", dlerror());
    }
    /* The tests' emulator brings its own copy of the kernels. */
    if (!hr_module_images[0].name && !dlsym(library, "headrace_emulator")) {
        return hr_fail(HR_UNAVAILABLE, "this Headrace was built without nvcc");
    }
#define FIND(name, symbol, parameters) {#symbol, (void **)&hr_cu.name},
    const struct {
        const char *symbol;
        void **function;
    } wanted[] = {HR_DRIVER_FUNCTIONS(FIND)};
#undef FIND
    for (int i = 0; i < HR_COUNT(wanted); i++) {
        HR_TRY(find_function(library, wanted[i].symbol, wanted[i].function));
    }
    return HR_CU(init, 0);
}

static void load_once(void) {
    if (load() != HR_OK) {
        snprintf(obstacle, sizeof obstacle, "%s", hr_last_error());
    }
}

hr_status hr_driver_open(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_once);
    return obstacle[0] ? hr_fail(HR_UNAVAILABLE, "no GPU can be used: %s", obstacle) : HR_OK;
}

hr_status hr_driver_check(int result, const char *function) {
    if (result == 0) {
        return HR_OK;
    }
    const char *text = NULL;
    hr_cu.error_string(result, &text);
    return hr_fail(result == CU_OUT_OF_MEMORY ? HR_NO_MEMORY : HR_GPU_ERROR,
                   "CUDA error %d in %s: %s", result, function, text ? text : "unknown error");
}
