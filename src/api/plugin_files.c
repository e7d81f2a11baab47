/* Loads plugins from their shared libraries. */
#include <dlfcn.h>
#include <errno.h>
#include <fnmatch.h>
#include <fts.h>
#include <string.h>

#include "base/status.h"
#include "headrace/plugin.h"

#define DALI_ADVICE                                                                                \
    "plugins for DALI's C++ interface cannot be loaded, and need porting to headrace/plugin.h"

/* Whether the loader missed one of DALI's libraries, or a symbol of its C++ namespace. */
static bool misses_dali(const char *reason) {
    return strstr(reason, "libdali.so") || strstr(reason, "libdali_core.so") ||
           strstr(reason, "libdali_operators.so") || strstr(reason, "libdali_kernels.so") ||
           strstr(reason, "4dali");
}

/* A plugin that was linked against the wheel asks for this library by its name with no version.
 * Finding the link that is installed beside us teaches the loader that name. */
static void answer_to_plain_name(void) {
    dlopen("libheadrace.so", RTLD_LAZY | RTLD_NOLOAD);
}

/* A library stays loaded even if it is refused, as its constructors have run. */
static hr_status load(const char *path, bool global_symbols) {
    answer_to_plain_name();
    void *library = dlopen(path, RTLD_NOW | (global_symbols ? RTLD_GLOBAL : RTLD_LOCAL));
    if (!library) {
        const char *reason = dlerror();
        return misses_dali(reason) ? hr_fail(HR_INVALID, DALI_ADVICE " (%s)", reason)
                                   : hr_fail(HR_IO_ERROR, "%s", reason);
    }
    const hr_plugin *(*entry)(void) = (const hr_plugin *(*)(void))dlsym(library, "hr_plugin_entry");
    if (!entry) {
        return hr_fail(HR_INVALID, "it is no plugin, as it does not use HR_PLUGIN; " DALI_ADVICE);
    }
    return hr_add_plugin(entry());
}

hr_status hr_load_plugin(const char *path, bool global_symbols) {
    hr_status status = load(path, global_symbols);
    return status == HR_OK ? HR_OK : hr_annotate(status, "cannot load \"%s\"", path);
}

static int compare_names(const FTSENT **first, const FTSENT **second) {
    return strcmp((*first)->fts_name, (*second)->fts_name);
}

static hr_status visit(const FTSENT *entry, bool global_symbols) {
    if (entry->fts_errno != 0) {
        return hr_fail(HR_IO_ERROR, "cannot read \"%s\": %s", entry->fts_path,
                       strerror(entry->fts_errno));
    }
    bool is_plugin =
        entry->fts_info == FTS_F && (fnmatch("libheadrace_*.so", entry->fts_name, 0) == 0 ||
                                     fnmatch("libdali_*.so", entry->fts_name, 0) == 0);
    return is_plugin ? hr_load_plugin(entry->fts_path, global_symbols) : HR_OK;
}

hr_status hr_load_plugin_folder(const char *folder, bool global_symbols) {
    char *roots[] = {(char *)folder, NULL};
    FTS *walk = fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, compare_names);
    if (!walk) {
        return hr_fail(HR_IO_ERROR, "cannot read \"%s\": %s", folder, strerror(errno));
    }
    hr_status status = HR_OK;
    for (const FTSENT *entry; status == HR_OK && (entry = fts_read(walk));) {
        status = visit(entry, global_symbols);
    }
    fts_close(walk);
    return status;
}
