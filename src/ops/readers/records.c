/* Steps that let records from a binding's own code fail, and be replaced, as a reader's do. */
#include "ops/readers/records.h"

#include <errno.h>
#include <stdlib.h>

#include "ops/common.h"

/* A verdict is empty for a good sample. Otherwise it is one letter, and then the cause. Any letter
 * but these stands for a bad sample. */
#define OUTAGE_MARK 'O'
#define REJECTION_MARK 'R'
#define VERDICT_INPUT 1

enum {
    BYTES_INPUT,
    PATH_INPUT,
};

#define MAX_LABEL_BYTES 64

static hr_status check_bytes(const hr_spec *spec) {
    if (spec->dtype != HR_UINT8 || spec->ndim != 1) {
        return hr_fail(HR_INVALID, "takes uint8 with one axis, but got %s",
                       hr_format_spec(spec).text);
    }
    return HR_OK;
}

hr_status hr_records_infer_bytes(hr_inference *inference) {
    for (int i = 0; i < inference->input_count; i++) {
        HR_TRY(check_bytes(&inference->inputs[i]));
    }
    inference->outputs[0] = hr_spec_of(HR_UINT8, 1, "");
    return HR_OK;
}

static hr_status infer_checked(hr_inference *inference) {
    HR_TRY(check_bytes(&inference->inputs[VERDICT_INPUT]));
    return hr_infer_same_spec(inference);
}

static hr_status judge(hr_sample *sample) {
    const char *verdict = sample->inputs[VERDICT_INPUT]->data;
    int length = (int)HR_MIN(sample->inputs[VERDICT_INPUT]->shape[0], HR_MESSAGE_SIZE);
    if (length == 0) {
        return hr_plan_same_shape(sample);
    }
    if (verdict[0] == REJECTION_MARK) {
        return hr_sample_reject(sample);
    }
    hr_status status = verdict[0] == OUTAGE_MARK ? HR_IO_ERROR : HR_BAD_SAMPLE;
    return hr_fail(status, "%.*s", length - 1, verdict + 1);
}

HR_OPERATOR(records_check) = {
    .info =
        {
            .name = "records.check",
            .help = "Gives input 0, or fails as the verdict in input 1 says.",
            .min_inputs = 2,
            .max_inputs = 2,
            .outputs = 1,
            .flags = HR_OP_INTERNAL | HR_OP_VIEW,
        },
    .parameter_inputs = 1 << VERDICT_INPUT,
    .infer = infer_checked,
    .plan = judge,
};

hr_status hr_records_open_storage(const hr_setup *setup) {
    return hr_storage_open(NULL, setup->args, &((hr_reader *)setup->state)->storage);
}

void hr_records_close_storage(void *state) {
    hr_reader_close(state);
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

static hr_status take_file(hr_sample *sample) {
    const hr_tensor *bytes = sample->inputs[BYTES_INPUT];
    const hr_tensor *path = sample->inputs[PATH_INPUT];
    if (path->shape[0] == 0) {
        return hr_sample_put(sample, 0, bytes->data, bytes->shape[0]);
    }
    const char *kept = NULL;
    HR_TRY(hr_records_keep_path(sample, path->data, path->shape[0], &kept));
    hr_reader_name(sample, NULL, kept);
    return hr_reader_read(sample->state, (hr_extent){kept, 0, HR_WHOLE_FILE}, sample, 0);
}

HR_OPERATOR(records_file) = {
    .info =
        {
            .name = "records.file",
            .help = "Gives the file whose path is input 1, or input 0 where that is empty.",
            .min_inputs = 2,
            .max_inputs = 2,
            .outputs = 1,
            .flags = HR_OP_INTERNAL,
        },
    .arg_groups = {{hr_storage_rows, 0}},
    .args_size = sizeof(hr_storage_options),
    HR_RECORDS_STORAGE_MEMBERS,
    .infer = hr_records_infer_bytes,
    .run = take_file,
};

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
