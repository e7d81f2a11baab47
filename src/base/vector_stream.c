#include "base/vector_stream.h"

static ssize_t append(void *bytes, const char *data, size_t size) {
    return hr_vector_append(bytes, data, (int64_t)size, 1) == HR_OK ? (ssize_t)size : 0;
}

hr_status hr_vector_stream_open(hr_vector *bytes, FILE **stream) {
    *stream = fopencookie(bytes, "w", (cookie_io_functions_t){.write = append});
    return *stream ? HR_OK : hr_fail_no_memory();
}

hr_status hr_vector_stream_close(FILE *stream) {
    bool has_failed = ferror(stream) != 0;
    return fclose(stream) != 0 || has_failed ? hr_fail_no_memory() : HR_OK;
}
