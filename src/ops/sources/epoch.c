#include "operator/operator.h"
#include "operator/pace.h"

static hr_status infer(hr_inference *inference) {
    inference->outputs[0] = hr_spec_of(HR_INT32, 0, "");
    return HR_OK;
}

static hr_status run(hr_sample *sample) {
    HR_TRY(hr_sample_allocate(sample, 0));
    *(int32_t *)sample->outputs[0]->data = (int32_t)hr_position_epoch(sample->position);
    return HR_OK;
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
