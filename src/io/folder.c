#include "io/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/file.h"

typedef struct reading {
    int descriptor;
    DIR *stream;
    hr_file_entry folder;
    const hr_name_filter *filter;
    hr_folder_contents *contents;
} reading;

/* Data sets are often made of a million links, and following each would be most of the work. */
static bool is_surely_a_file(const char *name) {
    static const char *const images[] = {"*.jpg", "*.jpeg", "*.png", "*.webp"};
    const hr_name_filter filter = {images, HR_COUNT(images), false};
    return hr_name_filter_find(&filter, name) >= 0;
}

static hr_status find_type(int folder, const struct dirent *entry, int *type) {
    *type = entry->d_type;
    if (*type != DT_LNK && *type != DT_UNKNOWN) {
        return HR_OK;
    }
    struct stat info = {0};
    if (!is_surely_a_file(entry->d_name)) {
        HR_TRY(hr_path_examine(folder, entry->d_name, 0, &info));
    }
    *type = info.st_mode ? (int)IFTODT(info.st_mode) : DT_REG;
    return HR_OK;
}

hr_status hr_folder_contents_add(hr_folder_contents *contents, hr_file_entry folder,
                                 const char *name, bool is_folder, const hr_name_filter *filter) {
    if (is_folder) {
        return hr_file_set_add(&contents->folders, folder.name, name, folder.label);
    }
    if (hr_name_filter_find(filter, name) < 0) {
        return HR_OK;
    }
    if (hr_name_is_hidden(name)) {
        contents->hidden_files++;
        return HR_OK;
    }
    return hr_file_set_add(&contents->files, folder.name, name, folder.label);
}

void hr_folder_contents_sort(hr_folder_contents *contents) {
    hr_file_set_sort(&contents->files);
    hr_file_set_sort(&contents->folders);
}

static hr_status add_entry(const reading *in, const struct dirent *entry) {
    const char *name = entry->d_name;
    if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0) {
        return HR_OK;
    }
    int type = DT_UNKNOWN;
    HR_TRY(find_type(in->descriptor, entry, &type));
    if (type != DT_DIR && type != DT_REG) {
        return HR_OK;
    }
    return hr_folder_contents_add(in->contents, in->folder, name, type == DT_DIR, in->filter);
}

static hr_status add_entries(const reading *in) {
    for (;;) {
        errno = 0;
        const struct dirent *entry = readdir(in->stream);
        if (!entry) {
            return errno == 0 ? HR_OK : hr_fail(HR_IO_ERROR, "%m");
        }
        HR_TRY(add_entry(in, entry));
    }
}

hr_status hr_folder_read(int root, hr_file_entry folder, const hr_name_filter *filter,
                         hr_folder_contents *contents) {
    const char *path = *folder.name ? folder.name : ".";
    int descriptor = TEMP_FAILURE_RETRY(openat(root, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (descriptor < 0) {
        return hr_fail(HR_IO_ERROR, "%m");
    }
    reading in = {descriptor, fdopendir(descriptor), folder, filter, contents};
    if (!in.stream) {
        close(descriptor);
        return hr_fail_no_memory();
    }
    hr_status status = add_entries(&in);
    closedir(in.stream);
    hr_folder_contents_sort(contents);
    return status;
}

void hr_folder_contents_free(hr_folder_contents *contents) {
    hr_file_set_free(&contents->files);
    hr_file_set_free(&contents->folders);
}
