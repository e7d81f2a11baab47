#include <inttypes.h>
#include <limits.h>

#include "ops/readers/by_path.h"

static const hr_arg_info read_rows[] = {
    {HR_HINT("dont_use_mmap", HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "Has no effect: files are never mapped."},
    {HR_HINT("use_o_direct", HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "Has no effect: files are read through the page cache."},
    {0},
};

static hr_status infer(hr_inference *inference) {
    const hr_spec *paths = &inference->inputs[0];
    if (paths->dtype != HR_UINT8 || paths->ndim != 1) {
        return hr_fail(HR_INVALID, "takes each path as uint8 with one axis, but got %s",
                       hr_format_spec(paths).text);
    }
    inference->outputs[0] = hr_spec_of(HR_UINT8, 1, "");
    return HR_OK;
}

/* Zeros at the end are padding, which gives the paths of a batch one shape. */
static hr_status keep_path(hr_sample *sample, char **path) {
    const char *bytes = sample->inputs[0]->data;
    int64_t length = sample->inputs[0]->shape[0];
    while (length > 0 && bytes[length - 1] == '\0') {
        length--;
    }
    if (length == 0) {
        return hr_fail(HR_BAD_SAMPLE, "the path is empty");
    }
    if (length >= PATH_MAX || memchr(bytes, '\0', length)) {
        return hr_fail(HR_BAD_SAMPLE,
                       "its %" PRId64 " bytes are no path, which has fewer than %d and no zeros",
                       length, PATH_MAX);
    }
    *path = hr_sample_keep(sample, length + 1);
    if (!*path) {
        return HR_NO_MEMORY;
    }
    memcpy(*path, bytes, length);
    (*path)[length] = '\0';
    return HR_OK;
}

static hr_status run(hr_sample *sample) {
    char *path = NULL;
    HR_TRY(keep_path(sample, &path));
    return hr_read_by_path(sample, path);
}

HR_OPERATOR(io_file_read) = {
    .info =
        {
            .name = "io.file.read",
            .help = "Gives the bytes of the file whose path or URL is the input.\n\n"
                    "A path is uint8 with one axis, as from "
                    "`numpy.frombuffer(os.fsencode(path), numpy.uint8)`. A relative one starts "
                    "from the working directory in which the pipeline was built.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
        },
    .arg_groups = {{read_rows, 0}, {hr_storage_rows, 0}},
    .args_size = sizeof(hr_storage_options),
    HR_BY_PATH_MEMBERS,
    .infer = infer,
    .run = run,
};
