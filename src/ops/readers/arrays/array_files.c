#include "ops/readers/arrays/array_files.h"

const hr_arg_info hr_array_files_rows[] = {
    {HR_FIELD(hr_array_files_args, file_root, HR_ARG_STRING), .flags = HR_ARG_UNRECORDED,
     .help = "The folder to list: its own files come first, then those of each subfolder. With "
             "file_list or files, the folder that relative names start from."},
    {HR_FIELD(hr_array_files_args, file_list, HR_ARG_STRING), .flags = HR_ARG_UNRECORDED,
     .help = "A text file with a file name on each line. Without file_root, relative names start "
             "from the list's own folder."},
    {HR_FIELD(hr_array_files_args, files, HR_ARG_STRINGS), .flags = HR_ARG_UNRECORDED,
     .help = "The names of the files to read. Excludes file_list."},
    {0},
};

hr_status hr_array_files_find(const hr_array_files_args *args, const hr_reader_args *reader_args,
                              const hr_setup *setup, hr_dataset *dataset) {
    hr_file_source_args source = {
        .file_root = args->file_root,
        .file_list = args->file_list,
        .files = args->files,
        .file_filters = {&args->file_filter, 1},
        .case_sensitive_filter = true,
        .unlabelled = true,
    };
    HR_TRY(hr_file_source_check(&source, setup));
    return hr_file_source_find(setup->state, &source, reader_args, setup, dataset);
}

void hr_array_files_teardown(void *state) {
    hr_file_source_close(state);
}

typedef struct loaded_file {
    hr_arena *scratch;
    int64_t padding;
    char *bytes;
    int64_t size;
} loaded_file;

static hr_status allocate_file(void *context, int64_t size, void **data) {
    loaded_file *file = context;
    *data = file->bytes = hr_arena_allocate(file->scratch, size + file->padding);
    if (!file->bytes) {
        return HR_NO_MEMORY;
    }
    file->size = size;
    memset(file->bytes + size, 0, file->padding);
    return HR_OK;
}

hr_status hr_array_files_load(hr_sample *sample, const char *path, int64_t padding, char **bytes,
                              int64_t *size) {
    const hr_file_source *source = sample->state;
    loaded_file file = {.scratch = sample->scratch, .padding = padding};
    HR_TRY(hr_storage_read_whole(source->reader.storage, path, allocate_file, &file));
    *bytes = file.bytes;
    *size = file.size;
    return HR_OK;
}
