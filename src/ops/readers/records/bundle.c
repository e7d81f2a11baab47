#include "ops/readers/records/bundle.h"

#include <inttypes.h>

#include "ops/readers/by_path.h"
#include "ops/readers/records/records.h"

#define SIZE_BYTES ((int64_t)sizeof(int64_t))

bool hr_bundle_next(const hr_tensor *bundle, int64_t *offset, hr_bundled *file) {
    int64_t left = bundle->shape[0] - *offset - SIZE_BYTES;
    if (left < 0) {
        return false;
    }
    const uint8_t *entry = (const uint8_t *)bundle->data + *offset;
    int64_t size = 0;
    memcpy(&size, entry, sizeof size);
    if (size > left || size < -left) {
        return false;
    }
    *file = (hr_bundled){entry + SIZE_BYTES, size < 0 ? -size : size, size < 0};
    *offset += SIZE_BYTES + file->size;
    return true;
}

int64_t hr_bundle_count(const hr_tensor *bundle) {
    int64_t count = 0;
    hr_bundled file;
    for (int64_t offset = 0; hr_bundle_next(bundle, &offset, &file);) {
        count++;
    }
    return count;
}

static hr_status write_bundle(hr_sample *sample, const hr_bundled *files, int64_t count) {
    int64_t size = 0;
    for (int64_t i = 0; i < count; i++) {
        size += SIZE_BYTES + files[i].size;
    }
    HR_TRY(hr_sample_allocate_rows(sample, 0, size, 1));
    uint8_t *end = sample->outputs[0]->data;
    for (int64_t i = 0; i < count; i++) {
        end = mempcpy(mempcpy(end, &files[i].size, SIZE_BYTES), files[i].data, files[i].size);
    }
    return HR_OK;
}

static hr_status bundle_inputs(hr_sample *sample) {
    hr_bundled files[HR_MAX_INPUTS];
    int count = 0;
    for (int i = 0; i < sample->input_count; i++) {
        const hr_tensor *input = sample->inputs[i];
        if (input->shape[0] > 0) {
            files[count++] = (hr_bundled){.data = input->data, .size = input->shape[0]};
        }
    }
    return write_bundle(sample, files, count);
}

HR_OPERATOR(records_bundle) = {
    .info =
        {
            .name = "records.bundle",
            .help = "Bundles the inputs that are not empty.",
            .min_inputs = 1,
            .max_inputs = HR_MAX_INPUTS,
            .outputs = 1,
            .flags = HR_OP_INTERNAL,
        },
    .infer = hr_records_infer_bytes,
    .run = bundle_inputs,
};

static hr_status read_path(hr_sample *sample, hr_bundled *file) {
    const char *path = NULL;
    HR_TRY(hr_records_keep_path(sample, file->data, file->size, &path));
    hr_loaded_file loaded;
    hr_status status = hr_reader_load(sample->state, path, 0, sample->scratch, &loaded);
    if (status != HR_OK) {
        hr_reader_name(sample, NULL, path);
        return status;
    }
    *file = (hr_bundled){.data = (const uint8_t *)loaded.bytes, .size = loaded.size};
    return HR_OK;
}

static hr_status read_bundle(hr_sample *sample) {
    int64_t count = hr_bundle_count(sample->inputs[0]);
    hr_bundled *files = hr_arena_allocate(sample->scratch, count * sizeof *files);
    if (!files) {
        return HR_NO_MEMORY;
    }
    int64_t offset = 0;
    for (int64_t i = 0; i < count; i++) {
        hr_bundle_next(sample->inputs[0], &offset, &files[i]);
        if (files[i].is_path) {
            HR_TRY(read_path(sample, &files[i]));
        }
    }
    return write_bundle(sample, files, count);
}

HR_OPERATOR(records_read_bundle) = {
    .info =
        {
            .name = "records.read_bundle",
            .help = "Puts the files of a bundle's paths in their places.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
            .flags = HR_OP_INTERNAL,
        },
    .arg_groups = {{hr_storage_rows, 0}},
    .args_size = sizeof(hr_storage_options),
    HR_BY_PATH_MEMBERS,
    .infer = hr_records_infer_bytes,
    .run = read_bundle,
};

typedef struct unbundle_args {
    int64_t place, max_files;
} unbundle_args;

static const hr_arg_info unbundle_rows[] = {
    {HR_FIELD(unbundle_args, place, HR_ARG_INT), HR_RANGE(0, INT32_MAX), .flags = HR_ARG_REQUIRED,
     .help = "Which file to give."},
    {HR_FIELD(unbundle_args, max_files, HR_ARG_INT), HR_RANGE(1, INT32_MAX),
     .flags = HR_ARG_REQUIRED, .help = "A bundle of more is a bad sample."},
    {0},
};

static hr_status infer_unbundled(hr_inference *inference) {
    inference->outputs[1] = hr_spec_of(HR_BOOL, 0, "");
    return hr_records_infer_bytes(inference);
}

static hr_status plan_unbundled(hr_sample *sample) {
    const unbundle_args *args = sample->args;
    hr_bundled *file = sample->plan;
    int64_t count = hr_bundle_count(sample->inputs[0]);
    if (count > args->max_files) {
        return hr_fail(HR_BAD_SAMPLE, "it has %" PRId64 " files, but max_files is %" PRId64, count,
                       args->max_files);
    }
    int64_t offset = 0;
    for (int64_t i = 0; args->place < count && i <= args->place; i++) {
        hr_bundle_next(sample->inputs[0], &offset, file);
    }
    sample->outputs[0]->shape[0] = file->size;
    return HR_OK;
}

static hr_status unbundle(hr_sample *sample) {
    const hr_bundled *file = sample->plan;
    *(bool *)sample->outputs[1]->data = file->data != NULL;
    if (file->data) {
        memcpy(sample->outputs[0]->data, file->data, file->size);
    }
    return HR_OK;
}

HR_OPERATOR(records_unbundle) = {
    .info =
        {
            .name = "records.unbundle",
            .help = "Gives one file of a bundle, and whether there is one at that place.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 2,
            .flags = HR_OP_INTERNAL,
        },
    .arg_groups = {{unbundle_rows, 0}},
    .args_size = sizeof(unbundle_args),
    .plan_size = sizeof(hr_bundled),
    .infer = infer_unbundled,
    .plan = plan_unbundled,
    .run = unbundle,
};
