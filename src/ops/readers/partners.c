#include "ops/readers/partners.h"

/* A replacement has other partners, since one of them may have been the bad file. */
static int64_t partner_index(const hr_file_source *source, const hr_sample *sample, int partner) {
    uint64_t key = hr_mix(hr_mix(sample->rng.key, partner), sample->attempt);
    return (int64_t)(hr_mix(key, sample->position) % (uint64_t)source->files.count);
}

hr_status hr_read_with_partners(const hr_file_source *source, hr_sample *sample, int64_t partners,
                                hr_annotate_function *annotate) {
    int outputs_each = sample->output_count / (1 + (int)partners);
    hr_origin origins[1 + HR_MAX_PARTNERS];
    for (int image = 0; image <= partners; image++) {
        int64_t index = image == 0 ? hr_reader_pick(&source->reader, sample)
                                   : partner_index(source, sample, image);
        /* Until all are read, every output names the file that a failure would be about. */
        hr_file_source_name(source, index, sample);
        origins[image] = sample->outputs[0]->origin;
        origins[image].ordinal = index + 1;
        HR_TRY(hr_file_source_read(source, index, sample, image * outputs_each));
        HR_TRY(annotate(sample, index, image * outputs_each));
    }
    for (int output = 0; output < sample->output_count; output++) {
        sample->outputs[output]->origin = origins[output / outputs_each];
    }
    return HR_OK;
}

void hr_infer_partners(hr_inference *inference, int outputs_each, int64_t partners) {
    for (int output = outputs_each; output < outputs_each * (1 + partners); output++) {
        inference->outputs[output] = inference->outputs[output - outputs_each];
    }
}
