#include "ops/readers/file_source.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/secrets.h"
#include "io/list_file.h"
#include "io/listing.h"
#include "io/remote/url.h"

const hr_arg_info hr_file_source_rows[] = {
    {HR_FIELD(hr_file_source_args, file_root, HR_ARG_STRING), .flags = HR_ARG_UNRECORDED,
     .help = "The folder or s3:// prefix to list: each subfolder is a class, labelled by the rank "
             "of its name. "
             "With file_list or files, the folder that relative names start from."},
    {HR_FIELD(hr_file_source_args, file_list, HR_ARG_STRING), .flags = HR_ARG_UNRECORDED,
     .help = "A text file with a file name and an integer label on each line. Without file_root, "
             "relative names start from the list's own folder."},
    {HR_FIELD(hr_file_source_args, files, HR_ARG_STRINGS), .flags = HR_ARG_UNRECORDED,
     .help = "The names of the files to read. Excludes file_list."},
    {HR_FIELD(hr_file_source_args, labels, HR_ARG_INTS), .flags = HR_ARG_UNRECORDED,
     HR_RANGE(INT32_MIN, INT32_MAX),
     .help = "A label for each name in files. By default, its index there."},
    {HR_FIELD(hr_file_source_args, file_filters, HR_ARG_STRINGS), .flags = HR_ARG_UNRECORDED,
     .help = "Shell patterns that choose files when file_root is listed. By default, the usual "
             "endings of image and audio files."},
    {HR_FIELD(hr_file_source_args, dir_filters, HR_ARG_STRINGS), .flags = HR_ARG_UNRECORDED,
     .help = "Shell patterns that choose class folders when file_root is listed. Other folders "
             "take no label."},
    {HR_FIELD(hr_file_source_args, case_sensitive_filter, HR_ARG_BOOL), .flags = HR_ARG_UNRECORDED,
     HR_DEFAULT(false), .help = "Whether file_filters and dir_filters tell upper case from lower."},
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

hr_status hr_file_source_check(const hr_file_source_args *args, const hr_setup *setup) {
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
    const char *path = is_given(args->file_root) ? args->file_root : args->file_list;
    if (!is_given(path)) {
        return HR_OK;
    }
    size_t length = is_given(args->file_root) ? strlen(path) : hr_url_folder_length(path);
    if (length == 0) {
        return HR_OK;
    }
    while (length > 1 && path[length - 1] == '/') {
        length--;
    }
    source->root_path = strndup(path, length);
    return source->root_path ? HR_OK : hr_fail_no_memory();
}

/* The root need not exist where no name starts from it. */
static const char *root_in_use(const hr_file_source *source) {
    for (int64_t i = 0; i < source->files.count; i++) {
        if (hr_path_is_relative(source->files.entries[i].name)) {
            return source->root_path;
        }
    }
    return NULL;
}

static hr_status add_names(hr_file_source *source, const hr_file_source_args *args) {
    for (int64_t i = 0; i < args->files.count; i++) {
        int64_t label = args->labels.count > 0 ? args->labels.values[i] : i;
        HR_TRY(hr_file_set_add(&source->files, "", args->files.values[i], (int32_t)label));
    }
    return HR_OK;
}

static hr_status add_list(hr_file_source *source, const hr_file_source_args *args,
                          const hr_storage_options *storage) {
    const char *path = args->file_list;
    HR_TRY(args->unlabelled ? hr_name_list_read(path, storage, &source->files)
                            : hr_list_file_read(path, storage, &source->files, args->ranges));
    if (source->files.count == 0) {
        return hr_fail(HR_INVALID, "file_list \"%s\" names no files", path);
    }
    return HR_OK;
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
                             const hr_storage_options *storage, const hr_setup *setup) {
    bool default_filters = args->file_filters.count == 0;
    hr_strings patterns = {default_patterns, HR_COUNT(default_patterns)};
    if (!default_filters) {
        patterns = args->file_filters;
    }
    hr_listing_options options = {
        .root_path = source->root_path,
        .storage = storage,
        .files = {patterns.values, patterns.count, args->case_sensitive_filter},
        .classes = {args->dir_filters.values, args->dir_filters.count, args->case_sensitive_filter},
        .takes_root_files = args->unlabelled,
    };
    hr_listing_notes notes;
    HR_TRY(hr_list_classes(&options, &source->files, &notes));
    if (source->files.count == 0) {
        return hr_fail(HR_INVALID, "no files found in \"%s\" that match %s%s", source->root_path,
                       default_filters    ? "the default file_filters (images and audio)"
                       : args->unlabelled ? patterns.values[0]
                                          : "file_filters",
                       args->dir_filters.count > 0 ? " and dir_filters" : "");
    }
    return args->is_unlike_dali ? HR_OK : warn_of_layout(source, &notes, default_filters, setup);
}

static hr_status add_files(hr_file_source *source, const hr_file_source_args *args,
                           const hr_storage_options *storage, const hr_setup *setup) {
    if (args->files.count > 0) {
        return add_names(source, args);
    }
    return is_given(args->file_list) ? add_list(source, args, storage)
                                     : add_classes(source, args, storage, setup);
}

static hr_extent locate(const void *state, int64_t index) {
    return (hr_extent){((const hr_file_source *)state)->files.entries[index].name, 0,
                       HR_WHOLE_FILE};
}

static int64_t label(const void *state, int64_t index) {
    return ((const hr_file_source *)state)->files.entries[index].label;
}

/* Leaves out the folder that all names share, so that the data may move. */
static uint64_t fingerprint(const hr_file_set *files) {
    char first_copy[HR_MESSAGE_SIZE];
    char copy[HR_MESSAGE_SIZE];
    const char *first = hr_without_secrets(files->entries[0].name, first_copy);
    size_t shared = strlen(first);
    for (int64_t i = 0; i < files->count && shared > 0; i++) {
        const char *name = hr_without_secrets(files->entries[i].name, copy);
        while (shared > 0 && (first[shared - 1] != '/' || strncmp(first, name, shared) != 0)) {
            shared--;
        }
    }
    uint64_t sum = 0;
    for (int64_t i = 0; i < files->count; i++) {
        const hr_file_entry *file = &files->entries[i];
        const char *name = hr_without_secrets(file->name, copy);
        sum = hr_fingerprint_text(sum + (uint64_t)file->label, name + shared);
    }
    return sum;
}

hr_status hr_file_source_find(hr_file_source *source, const hr_file_source_args *args,
                              const hr_reader_args *reader_args, const hr_setup *setup,
                              hr_dataset *dataset) {
    HR_TRY(hr_sampler_check(&reader_args->sampler));
    HR_TRY(name_root(source, args));
    HR_TRY(add_files(source, args, &reader_args->storage, setup));
    HR_TRY(hr_reader_open(&source->reader, reader_args, root_in_use(source)));
    *dataset = (hr_dataset){
        .count = source->files.count,
        .fingerprint = fingerprint(&source->files),
        .locate = locate,
        .label = args->unlabelled ? NULL : label,
    };
    return HR_OK;
}

hr_status hr_file_source_open(hr_file_source *source, const hr_file_source_args *args,
                              const hr_reader_args *reader_args, const hr_setup *setup) {
    hr_dataset dataset;
    HR_TRY(hr_file_source_find(source, args, reader_args, setup, &dataset));
    return hr_reader_start(&source->reader, reader_args, dataset, setup);
}

void hr_file_source_close(void *state) {
    hr_file_source *source = state;
    hr_reader_close(&source->reader);
    free(source->root_path);
    hr_file_set_free(&source->files);
}

const char *hr_file_source_folder(const hr_file_source *source, int64_t index) {
    return hr_path_is_relative(source->files.entries[index].name) ? source->root_path : NULL;
}

bool hr_file_source_is_remote(const hr_file_source *source, int64_t index) {
    const char *folder = hr_file_source_folder(source, index);
    return hr_path_is_remote(folder ? folder : source->files.entries[index].name);
}

void hr_file_source_name(const hr_file_source *source, int64_t index, hr_sample *sample) {
    hr_reader_name(sample, hr_file_source_folder(source, index), source->files.entries[index].name);
}

int64_t hr_file_source_pick(const hr_file_source *source, hr_sample *sample) {
    int64_t index = hr_reader_pick(&source->reader, sample);
    hr_file_source_name(source, index, sample);
    return index;
}

hr_status hr_file_source_read(const hr_file_source *source, int64_t index, hr_sample *sample,
                              int output) {
    return hr_reader_read(&source->reader, locate(source, index), sample, output);
}
