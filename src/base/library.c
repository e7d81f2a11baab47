#include "base/library.h"

#include <dlfcn.h>

hr_status hr_library_load(const char *const *names, const hr_symbol *symbols, int symbol_count) {
    void *library = NULL;
    for (; *names && !library; names++) {
        library = dlopen(*names, RTLD_NOW | RTLD_LOCAL);
    }
    if (!library) {
        return hr_fail(HR_UNAVAILABLE, "%s", dlerror());
    }
    for (int i = 0; i < symbol_count; i++) {
        *symbols[i].address = dlsym(library, symbols[i].name);
        if (!*symbols[i].address) {
            return hr_fail(HR_UNAVAILABLE, "%s", dlerror());
        }
    }
    return HR_OK;
}

hr_status hr_load_once(hr_loading *loading, hr_status (*load)(void)) {
    if (loading->has_succeeded) {
        return HR_OK;
    }
    pthread_mutex_lock(&loading->lock);
    hr_status status = loading->has_succeeded ? HR_OK : load();
    loading->has_succeeded = status == HR_OK;
    pthread_mutex_unlock(&loading->lock);
    return status;
}
