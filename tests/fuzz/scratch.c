#include "scratch.h"

#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../c/check.h"
#include "io/file.h"
#include "io/remote/remote.h"

#define MOST_OPEN_FOLDERS 8

static char scratch_path[PATH_MAX];
static int home = -1;

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    (void)facts, (void)kind;
    return place->level > 0 ? remove(path) : 0;
}

void empty_scratch(void) {
    CHECK(nftw(scratch_path, remove_entry, MOST_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) == 0);
}

static void remove_scratch(void) {
    nftw(scratch_path, remove_entry, MOST_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    rmdir(scratch_path);
}

static void make_scratch(void) {
    const char *given = getenv("TMPDIR");
    char parent[PATH_MAX];
    CHECK(realpath(given ? given : P_tmpdir, parent) != NULL);
    CHECK(snprintf(scratch_path, PATH_MAX, "%s/headrace-fuzz-XXXXXX", parent) < PATH_MAX);
    home = open(".", O_PATH | O_CLOEXEC);
    CHECK(home >= 0 && mkdtemp(scratch_path) && atexit(remove_scratch) == 0);
}

void enter_scratch(void) {
    if (home < 0) {
        make_scratch();
    }
    CHECK(chdir(scratch_path) == 0);
}

void leave_scratch(void) {
    CHECK(fchdir(home) == 0);
}

bool stays_inside(const char *path) {
    for (const char *dots = strstr(path, ".."); dots; dots = strstr(dots + 1, "..")) {
        if ((dots == path || dots[-1] == '/') && (dots[2] == '\0' || dots[2] == '/')) {
            return false;
        }
    }
    return path[0] != '/' && !strstr(path, "://");
}

bool graph_stays_inside(const hr_graph *graph) {
    const hr_call *call = NULL;
    for (int node = 0; (call = hr_graph_call_at(graph, node)); node++) {
        for (int i = 0; i < call->arg_count; i++) {
            const hr_arg *arg = &call->args[i];
            for (size_t k = 0; arg->strings && k < arg->count; k++) {
                if (!stays_inside(arg->strings[k])) {
                    return false;
                }
            }
        }
    }
    return true;
}

bool write_scratch_file(const char *name, hr_bytes contents) {
    if (!stays_inside(name)) {
        return false;
    }
    for (const char *slash = strchr(name, '/'); slash; slash = strchr(slash + 1, '/')) {
        char folder[PATH_MAX];
        snprintf(folder, sizeof folder, "%.*s", (int)(slash - name), name);
        mkdir(folder, S_IRWXU);
    }
    unlink(name); /* some file systems write a truncated file through to the disk */
    int file = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0) {
        return false;
    }
    CHECK(write(file, contents.data, contents.size) == (ssize_t)contents.size);
    close(file);
    return true;
}

/* Names also come from lists, patterns and tensors. The library opens all of those through the
 * functions below, for which the linker puts in these. */
static hr_status check_inside(const char *path) {
    return stays_inside(path) ? HR_OK
                              : hr_fail(HR_BAD_SAMPLE, "this is outside the scratch folder");
}

// NOLINTBEGIN(bugprone-reserved-identifier)
hr_status __real_hr_folder_open(const char *path, int *folder);
hr_status __real_hr_file_open(int folder, const char *name, hr_file *file);
hr_status __real_hr_file_open_container(int folder, const char *name, hr_file *file);

hr_status __wrap_hr_folder_open(const char *path, int *folder) {
    *folder = -1;
    HR_TRY(check_inside(path));
    return __real_hr_folder_open(path, folder);
}

hr_status __wrap_hr_file_open(int folder, const char *name, hr_file *file) {
    HR_TRY(check_inside(name));
    return __real_hr_file_open(folder, name, file);
}

hr_status __wrap_hr_file_open_container(int folder, const char *name, hr_file *file) {
    HR_TRY(check_inside(name));
    return __real_hr_file_open_container(folder, name, file);
}

hr_status __wrap_hr_remote_open(const hr_storage_options *options, hr_remote **remote) {
    (void)options, (void)remote;
    return hr_fail(HR_UNAVAILABLE, "fuzz targets have no network");
}
// NOLINTEND(bugprone-reserved-identifier)
