#include <errno.h>
#include <stdlib.h>

#include "ops/common.h"
#include "ops/readers/records/records.h"

#define MAX_LABEL_BYTES 64

static hr_status infer_label(hr_inference *inference) {
    HR_TRY(hr_records_infer_bytes(inference));
    inference->outputs[0] = hr_spec_of(HR_INT64, 0, "");
    return HR_OK;
}

static hr_status parse_label(hr_sample *sample) {
    const hr_tensor *input = sample->inputs[0];
    char text[MAX_LABEL_BYTES + 1] = {0};
    memcpy(text, input->data, HR_MIN(input->shape[0], MAX_LABEL_BYTES));
    const char byte_order_mark[] = "\xEF\xBB\xBF";
    size_t mark_size = sizeof byte_order_mark - 1;
    const char *start = memcmp(text, byte_order_mark, mark_size) == 0 ? text + mark_size : text;

    const int base = 10;
    char *end = NULL;
    errno = 0;
    int64_t label = strtoll(start, &end, base);
    if (end == start || errno != 0 || end + strspn(end, " \t\r\n") - text != input->shape[0]) {
        return hr_fail(HR_BAD_SAMPLE, "its label is not a whole number of 64 bits");
    }
    return hr_sample_put(sample, 0, &label, 1);
}

HR_OPERATOR(records_label) = {
    .info =
        {
            .name = "records.label",
            .help = "Reads a decimal number, as in a tar's .cls member, and gives it as an int64.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
            .flags = HR_OP_INTERNAL,
        },
    .infer = infer_label,
    .run = parse_label,
};
