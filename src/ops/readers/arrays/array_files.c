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
