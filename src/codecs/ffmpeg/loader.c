#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fnmatch.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/library.h"
#include "codecs/ffmpeg/ffmpeg.h"
#include "io/file.h"

/* The number is that of libavcodec. */
#define MODULE_PATTERN "libheadrace_ffmpeg*.so"

#define INSTALL "`apt install ffmpeg` or `conda install -c conda-forge ffmpeg`"

static hr_loading loading = HR_NOT_LOADED;
static const hr_ffmpeg *loaded;
static char complaint[HR_MESSAGE_SIZE]; /* about the newest module; empty if there is none */

static void report(const char *message) {
    hr_set_message("%s", message);
}

static int is_module(const struct dirent *entry) {
    return fnmatch(MODULE_PATTERN, entry->d_name, 0) == 0;
}

static void try_module(const char *folder, const char *name) {
    char path[PATH_MAX + NAME_MAX + 1];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    const char *names[] = {path, NULL};
    hr_ffmpeg_entry *entry = NULL;
    hr_symbol symbol = {"hr_ffmpeg_module", (void **)&entry};
    if (hr_library_load(names, &symbol, 1) == HR_OK) {
        loaded = entry((hr_ffmpeg_host){report, hr_limit, hr_explain_limit});
    } else if (!complaint[0]) {
        snprintf(complaint, sizeof complaint, "%s", hr_last_error());
    }
}

/* Modules lie beside this library. The newest one whose FFmpeg is installed is taken. */
static hr_status try_modules(void) {
    Dl_info library;
    char path[PATH_MAX];
    if (!dladdr(&loading, &library) || !realpath(library.dli_fname, path)) {
        return HR_OK;
    }
    const char *folder = dirname(path);
    struct dirent **modules = NULL;
    int count = scandir(folder, &modules, is_module, versionsort);
    if (count < 0 && hr_is_outage(errno)) {
        return hr_fail(HR_IO_ERROR, "cannot look for FFmpeg's module in \"%s\": %m", folder);
    }
    for (int i = count - 1; i >= 0; i--) {
        if (!loaded) {
            try_module(folder, modules[i]->d_name);
        }
        free(modules[i]);
    }
    free((void *)modules);
    return HR_OK;
}

static hr_status load(void) {
    complaint[0] = '\0';
    HR_TRY(try_modules());
    if (loaded) {
        return HR_OK;
    }
    if (!complaint[0]) {
        return hr_fail(HR_UNAVAILABLE,
                       "this needs FFmpeg, but Headrace was built without it: install "
                       "libavformat-dev or conda-forge's ffmpeg, and build again");
    }
    return hr_fail(
        HR_UNAVAILABLE,
        "this needs the shared libraries of FFmpeg 4.4 or later: install them with " INSTALL
        ", or put their folder in LD_LIBRARY_PATH (%s)",
        complaint);
}

hr_status hr_ffmpeg_load(const hr_ffmpeg **ffmpeg) {
    hr_status status = hr_load_once(&loading, load);
    *ffmpeg = status == HR_OK ? loaded : NULL;
    return status;
}
