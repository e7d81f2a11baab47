#include "device/gpu.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "device/driver.h"

/* A module or a function that has been loaded. */
typedef struct loaded {
    const char *name;
    void *handle;
    struct loaded *next;
} loaded;

struct hr_gpu {
    int id;
    void *context;
    loaded *modules;
    loaded *functions;
    hr_gpu *next;
};

/* Guards the list of GPUs and what is loaded into them. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static hr_gpu *open_gpus;

int hr_gpu_count(void) {
    int count = 0;
    if (hr_driver_open() != HR_OK || HR_CU(device_count, &count) != HR_OK) {
        return 0;
    }
    if (count == 0) {
        hr_set_message("no GPU can be used: the NVIDIA driver finds none");
    }
    return count;
}

int hr_gpu_current(void) {
    int device = 0;
    return hr_driver_open() == HR_OK && HR_CU(context_device, &device) == HR_OK ? device : 0;
}

static hr_status find_or_open(int id, hr_gpu **gpu) {
    for (*gpu = open_gpus; *gpu; *gpu = (*gpu)->next) {
        if ((*gpu)->id == id) {
            return HR_OK;
        }
    }
    int device = 0;
    void *context = NULL;
    HR_TRY(HR_CU(device_get, &device, id));
    HR_TRY(HR_CU(context_retain, &context, device));
    *gpu = malloc(sizeof **gpu);
    if (!*gpu) {
        return hr_fail_no_memory();
    }
    **gpu = (hr_gpu){.id = id, .context = context, .next = open_gpus};
    open_gpus = *gpu;
    return HR_OK;
}

hr_status hr_gpu_open(int id, hr_gpu **gpu) {
    int count = hr_gpu_count();
    if (count == 0) {
        return HR_UNAVAILABLE;
    }
    if (id < 0 || id >= count) {
        return hr_fail(HR_INVALID, "there is no GPU %d: this process sees %d", id, count);
    }
    pthread_mutex_lock(&lock);
    hr_status status = find_or_open(id, gpu);
    pthread_mutex_unlock(&lock);
    return status;
}

int hr_gpu_id(const hr_gpu *gpu) {
    return gpu->id;
}

/* While a framework captures a CUDA graph, an allocation or a wait on any thread fails and spoils
 * the capture, unless that thread's mode is relaxed. */
static _Thread_local int depth, own_capture_mode;

hr_status hr_gpu_enter(hr_gpu *gpu) {
    HR_TRY(HR_CU(context_push, gpu->context));
    if (depth == 0) {
        own_capture_mode = HR_CU_CAPTURE_RELAXED;
        hr_status status = HR_CU(swap_capture_mode, &own_capture_mode);
        if (status != HR_OK) {
            hr_cu.context_pop(&(void *){NULL});
            return status;
        }
    }
    depth++;
    return HR_OK;
}

bool hr_gpu_enter_quietly(hr_gpu *gpu) {
    return HR_SUCCEEDS_QUIETLY(hr_gpu_enter(gpu));
}

void hr_gpu_leave(void) {
    if (--depth == 0) {
        hr_cu.swap_capture_mode(&own_capture_mode);
    }
    void *context = NULL;
    hr_cu.context_pop(&context);
}

static bool recall(const loaded *list, const char *name, void **handle) {
    for (; list; list = list->next) {
        if (strcmp(list->name, name) == 0) {
            *handle = list->handle;
            return true;
        }
    }
    return false;
}

static hr_status remember(loaded **list, const char *name, void *handle) {
    loaded *entry = malloc(sizeof *entry);
    if (!entry) {
        return hr_fail_no_memory();
    }
    *entry = (loaded){name, handle, *list};
    *list = entry;
    return HR_OK;
}

static hr_status find_module(hr_gpu *gpu, const char *name, void **module) {
    if (recall(gpu->modules, name, module)) {
        return HR_OK;
    }
    const hr_module_image *entry = hr_module_images;
    while (entry->name && strcmp(entry->name, name) != 0) {
        entry++;
    }
    HR_TRY(HR_CU(module_load, module, entry->image));
    return remember(&gpu->modules, name, *module);
}

static hr_status find_function(hr_gpu *gpu, const hr_kernel *kernel, void **function) {
    if (recall(gpu->functions, kernel->name, function)) {
        return HR_OK;
    }
    void *module = NULL;
    HR_TRY(find_module(gpu, kernel->module, &module));
    HR_TRY(HR_CU(module_function, function, module, kernel->name));
    return remember(&gpu->functions, kernel->name, *function);
}

hr_status hr_gpu_function(hr_gpu *gpu, const hr_kernel *kernel, void **function) {
    pthread_mutex_lock(&lock);
    hr_status status = find_function(gpu, kernel, function);
    pthread_mutex_unlock(&lock);
    return status == HR_OK ? HR_OK : hr_annotate(status, "loading kernel %s", kernel->name);
}
