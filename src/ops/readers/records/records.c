#include "ops/readers/records/records.h"

#include <string.h>

hr_status hr_records_check_bytes(const hr_spec *spec) {
    if (spec->dtype != HR_UINT8 || spec->ndim != 1) {
        return hr_fail(HR_INVALID, "takes uint8 with one axis, but got %s",
                       hr_format_spec(spec).text);
    }
    return HR_OK;
}

hr_status hr_records_infer_bytes(hr_inference *inference) {
    for (int i = 0; i < inference->input_count; i++) {
        HR_TRY(hr_records_check_bytes(&inference->inputs[i]));
    }
    inference->outputs[0] = hr_spec_of(HR_UINT8, 1, "");
    return HR_OK;
}

hr_status hr_records_keep_path(hr_sample *sample, const void *text, int64_t size,
                               const char **path) {
    int length = (int)HR_MIN(size, HR_MESSAGE_SIZE);
    char *kept = hr_sample_keep(sample, length + 1);
    if (!kept) {
        return HR_NO_MEMORY;
    }
    memcpy(kept, text, length);
    kept[length] = '\0';
    if (strlen(kept) != (size_t)size) {
        return hr_fail(HR_BAD_SAMPLE, "its path is too long, or holds a null character");
    }
    *path = kept;
    return HR_OK;
}
