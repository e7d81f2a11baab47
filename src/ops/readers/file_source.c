#include "ops/readers/file_source.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io/file.h"
#include "io/list_file.h"
#include "io/listing.h"

const hr_arg_info hr_file_source_rows[] = {
    {HR_FIELD(hr_file_source_args, file_root, HR_ARG_STRING),
     .help = "The folder to list: each subfolder is a class, labelled by the rank of its name. "
             "With file_list or files, the folder that relative names start from."},
    {HR_FIELD(hr_file_source_args, file_list, HR_ARG_STRING),
     .help = "A text file with a file name and an integer label on each line. Without file_root, "
             "relative names start from the list's own folder."},
    {HR_FIELD(hr_file_source_args, files, HR_ARG_STRINGS),
     .help = "The names of the files to read. Excludes file_list."},
    {HR_FIELD(hr_file_source_args, labels, HR_ARG_INTS), HR_RANGE(INT32_MIN, INT32_MAX),
     .help = "A label for each name in files. By default, its index there."},
    {HR_FIELD(hr_file_source_args, file_filters, HR_ARG_STRINGS),
     .help = "Shell patterns that choose files when file_root is listed. By default, the usual "
             "endings of image and audio files."},
    {HR_FIELD(hr_file_source_args, dir_filters, HR_ARG_STRINGS),
     .help = "Shell patterns that choose class folders when file_root is listed. Other folders "
             "take no label."},
    {HR_FIELD(hr_file_source_args, case_sensitive_filter, HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "Whether file_filters and dir_filters tell upper case from lower."},
    {0},
};

#define PATTERNS_THAT_DALI_LACKS "*.jfif", "*.jpe", "*.gif"

static const char *const default_patterns[] = {
    "*.jpg", "*.jpeg", "*.png", "*.bmp",  "*.tif",  "*.tiff", "*.pnm", "*.ppm",
    "*.pgm", "*.pbm",  "*.jp2", "*.webp", "*.flac", "*.ogg",  "*.wav", PATTERNS_THAT_DALI_LACKS,
};

static bool is_given(const char *path) {
    return path && *path;
}

static hr_status check_arguments(const hr_file_source_args *args, const hr_setup *setup) {
    bool has_files = hr_setup_given(setup, "files");
    if (has_files && is_given(args->file_list)) {
        return hr_fail(HR_INVALID, "give files or file_list, not both");
    }
    if (!has_files && !is_given(args->file_list) && !is_given(args->file_root)) {
        return hr_fail(HR_INVALID, "give file_root, file_list or files");
    }
    if (has_files && args->files.count == 0) {
        return hr_fail(HR_INVALID, "files is empty");
    }
    if (hr_setup_given(setup, "labels") && args->labels.count != args->files.count) {
        return hr_fail(HR_INVALID,
                       "labels needs one value for each name in files, but has %" PRId64
                       " for %" PRId64,
                       args->labels.count, args->files.count);
    }
    if (hr_setup_given(setup, "file_filters") && args->file_filters.count == 0) {
        return hr_fail(HR_INVALID, "file_filters is empty");
    }
    return HR_OK;
}

static hr_status name_root(hr_file_source *source, const hr_file_source_args *args) {
    const char *last_slash = is_given(args->file_list) ? strrchr(args->file_list, '/') : NULL;
    if (!is_given(args->file_root) && !last_slash) {
        return HR_OK;
    }
    const char *path = is_given(args->file_root) ? args->file_root : args->file_list;
    size_t length = is_given(args->file_root) ? strlen(path) : (size_t)(last_slash - path) + 1;
    while (length > 1 && path[length - 1] == '/') {
        length--;
    }
    source->root_path = strndup(path, length);
    return source->root_path ? HR_OK : hr_fail_no_memory();
}

static hr_status open_root(hr_file_source *source) {
    HR_TRY(hr_folder_open(source->root_path ? source->root_path : ".", &source->root));
    source->holds_root = true;
    return HR_OK;
}

static hr_status open_root_if_used(hr_file_source *source) {
    for (int64_t i = 0; i < source->files.count; i++) {
        if (source->files.entries[i].name[0] != '/') {
            return open_root(source);
        }
    }
    return HR_OK;
}

static hr_status add_names(hr_file_source *source, const hr_file_source_args *args) {
    for (int64_t i = 0; i < args->files.count; i++) {
        int64_t label = args->labels.count > 0 ? args->labels.values[i] : i;
        HR_TRY(hr_file_set_add(&source->files, "", args->files.values[i], (int32_t)label));
    }
    return open_root_if_used(source);
}

static hr_status add_list(hr_file_source *source, const char *path) {
    HR_TRY(hr_list_file_read(path, &source->files));
    if (source->files.count == 0) {
        return hr_fail(HR_INVALID, "file_list \"%s\" names no files", path);
    }
    return open_root_if_used(source);
}

static int64_t count_endings_that_dali_lacks(const hr_file_set *files) {
    static const char *const patterns[] = {PATTERNS_THAT_DALI_LACKS};
    const hr_name_filter filter = {patterns, HR_COUNT(patterns), false};
    int64_t count = 0;
    for (int64_t i = 0; i < files->count; i++) {
        count += hr_name_filter_find(&filter, files->entries[i].name) >= 0;
    }
    return count;
}

/* One warning tells of all that is unusual in the folder. */
static hr_status warn_of_layout(const hr_file_source *source, const hr_listing_notes *notes,
                                bool default_filters, const hr_setup *setup) {
    const struct {
        int64_t count;
        const char *what;
    } findings[] = {
        {notes->flat ? source->files.count : 0,
         "files with label 0 for want of class folders, which DALI refuses"},
        {notes->hidden_classes, "hidden folders skipped, which take a label in DALI"},
        {notes->hidden_files, "hidden files skipped, which DALI reads"},
        {notes->nested_files, "files read from subfolders of a class, which DALI skips"},
        {default_filters ? count_endings_that_dali_lacks(&source->files) : 0,
         "JFIF, JPE or GIF files read, which DALI skips"},
        {notes->stray_files, "files skipped because they lie outside every class folder"},
    };
    char text[HR_MESSAGE_SIZE];
    int length = 0;
    for (int i = 0; i < HR_COUNT(findings); i++) {
        if (findings[i].count > 0) {
            length += snprintf(text + length, sizeof text - length, "%s%s (%" PRId64 ")",
                               length > 0 ? "; " : "", findings[i].what, findings[i].count);
        }
    }
    return length > 0 ? hr_setup_warn(setup, "in \"%s\": %s", source->root_path, text) : HR_OK;
}

static hr_status add_classes(hr_file_source *source, const hr_file_source_args *args,
                             const hr_setup *setup) {
    HR_TRY(open_root(source));
    bool default_filters = args->file_filters.count == 0;
    hr_strings patterns = {default_patterns, HR_COUNT(default_patterns)};
    if (!default_filters) {
        patterns = args->file_filters;
    }
    const hr_listing_options options = {
        .root = source->root,
        .root_path = source->root_path,
        .files = {patterns.values, patterns.count, args->case_sensitive_filter},
        .classes = {args->dir_filters.values, args->dir_filters.count, args->case_sensitive_filter},
    };
    hr_listing_notes notes;
    HR_TRY(hr_list_classes(&options, &source->files, &notes));
    if (source->files.count == 0) {
        return hr_fail(HR_INVALID, "no files found in \"%s\" that match %s%s", source->root_path,
                       default_filters ? "the default file_filters (images and audio)"
                                       : "file_filters",
                       args->dir_filters.count > 0 ? " and dir_filters" : "");
    }
    return warn_of_layout(source, &notes, default_filters, setup);
}

hr_status hr_file_source_open(hr_file_source *source, const hr_file_source_args *args,
                              const hr_setup *setup) {
    *source = (hr_file_source){.root = AT_FDCWD};
    HR_TRY(check_arguments(args, setup));
    HR_TRY(name_root(source, args));
    if (args->files.count > 0) {
        return add_names(source, args);
    }
    return is_given(args->file_list) ? add_list(source, args->file_list)
                                     : add_classes(source, args, setup);
}

hr_status hr_file_source_open_names(hr_file_source *source, const char *root, hr_strings names) {
    const hr_file_source_args args = {.file_root = root, .files = names};
    *source = (hr_file_source){.root = AT_FDCWD};
    HR_TRY(name_root(source, &args));
    return add_names(source, &args);
}

void hr_file_source_close(hr_file_source *source) {
    if (source->holds_root) {
        close(source->root);
    }
    free(source->root_path);
    hr_file_set_free(&source->files);
}

hr_status hr_file_source_read(const hr_file_source *source, int64_t index, hr_sample *sample,
                              int output_count) {
    /* Set first, so that a failure names the file. */
    const char *name = source->files.entries[index].name;
    for (int i = 0; i < output_count; i++) {
        sample->outputs[i]->origin = (hr_origin){name[0] == '/' ? NULL : source->root_path, name};
    }
    hr_file file;
    HR_TRY(hr_file_open(source->root, name, &file));
    hr_status status = hr_sample_allocate_rows(sample, 0, file.size, 1);
    if (status == HR_OK) {
        status = hr_file_read(&file, sample->outputs[0]->data);
    }
    hr_file_close(&file);
    return status;
}
