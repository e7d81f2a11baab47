#include "operator/operator.h"
#include "operator/pace.h"
#include "ops/common.h"

static hr_status infer(hr_inference *inference) {
    inference->outputs[0] = hr_spec_of(HR_INT32, 0, "");
    return HR_OK;
}

static hr_status run(hr_sample *sample) {
    int32_t epoch = (int32_t)hr_position_epoch(sample->position);
    return hr_sample_put(sample, 0, &epoch, 1);
}

HR_OPERATOR(epoch) = {
    .info =
        {
            .name = "epoch",
            .help = "Gives the epoch that each sample belongs to, from 0, as an int32 with no "
                    "axes.\n\n"
                    "A setting that is computed from it changes with an epoch's very first sample, "
                    "whatever has been prefetched. The readers need `sampling`, as in a Loader.",
            .outputs = 1,
        },
    .needs_pace = true,
    .infer = infer,
    .run = run,
};
