/* A decoder's entry-point index, from its arguments to its file. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "codecs/jpeg/index_file.h"
#include "ops/decoders/decode.h"

/* The working directory may have changed by the time the index is saved. */
static hr_status make_absolute(const char *path, char **absolute) {
    char folder[PATH_MAX] = "";
    bool is_relative = path[0] != '/';
    if (is_relative && !getcwd(folder, sizeof folder)) {
        return hr_fail(HR_IO_ERROR, "cannot find the working directory: %m");
    }
    if (asprintf(absolute, "%s%s%s", folder, is_relative ? "/" : "", path) < 0) {
        *absolute = NULL;
        return hr_fail_no_memory();
    }
    return HR_OK;
}

hr_status hr_decode_setup_index(const hr_setup *setup) {
    const hr_decode_args *args = setup->args;
    hr_decode_state *state = setup->state;
    if (args->index_limit == 0) {
        return HR_OK;
    }
    HR_TRY(hr_jpeg_index_create(args->index_limit, &state->index));
    if (!args->index_path || !args->index_path[0]) {
        return HR_OK;
    }
    HR_TRY(make_absolute(args->index_path, &state->index_path));
    if (hr_jpeg_index_load(state->index, state->index_path) != HR_OK) {
        return hr_setup_warn(setup,
                             "the index %s was not loaded in full, which only costs time: %s",
                             state->index_path, hr_last_error());
    }
    return HR_OK;
}

void hr_decode_teardown(void *state) {
    hr_decode_state *self = state;
    hr_jpeg_index_destroy(self->index);
    free(self->index_path);
}

hr_status hr_decode_save_index(const void *state) {
    const hr_decode_state *self = state;
    if (!self->index_path) {
        return HR_OK;
    }
    hr_status status = hr_jpeg_index_save(self->index, self->index_path);
    return status == HR_OK ? HR_OK : hr_annotate(status, "saving the index %s", self->index_path);
}
