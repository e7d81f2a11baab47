#include <errno.h>
#include <fnmatch.h>
#include <fts.h>
#include <string.h>

#include "base/status.h"
#include "headrace/plugin.h"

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
