/* Turns a binding's verdict on a record into the sample's fate. */
#include "ops/readers/records/records.h"

/* A verdict is empty for a good sample. Otherwise it is one letter, and then the cause. Any letter
 * but these stands for a bad sample. */
#define OUTAGE_MARK 'O'
#define REJECTION_MARK 'R'
#define VERDICT_INPUT 1

static hr_status infer_checked(hr_inference *inference) {
    HR_TRY(hr_records_check_bytes(&inference->inputs[VERDICT_INPUT]));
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
