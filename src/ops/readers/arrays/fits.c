#include "codecs/fits.h"

#include <inttypes.h>

#include "ops/readers/arrays/array_files.h"
#include "ops/tensor/mover.h"

typedef struct fits_args {
    hr_array_files_args files;
    hr_reader_args reader;
    hr_ints hdu_indices;
    hr_ints dtypes;
} fits_args;

static const hr_arg_info fits_rows[] = {
    HR_FILE_FILTER_ROW(fits_args, "*.fits"),
    {HR_FIELD(fits_args, hdu_indices, HR_ARG_INTS), HR_DEFAULT(2), HR_RANGE(1, INT32_MAX),
     .help = "The HDUs to read, one for each output. The primary one is 1."},
    {HR_FIELD(fits_args, dtypes, HR_ARG_INTS), HR_RANGE(0, HR_BFLOAT16),
     .help = "A type for each output, to which its values are converted as by `cast`. By default "
             "they keep the type that they have after BSCALE and BZERO."},
    {0},
};

static int count_outputs(const void *args) {
    return (int)HR_CLAMP(((const fits_args *)args)->hdu_indices.count, 1, HR_MAX_OUTPUTS);
}

static hr_status check_outputs(const fits_args *args) {
    int64_t count = args->hdu_indices.count;
    if (count < 1 || count > HR_MAX_OUTPUTS) {
        return hr_fail(HR_INVALID, "hdu_indices needs 1 to %d numbers", HR_MAX_OUTPUTS);
    }
    if (args->dtypes.count > 0 && args->dtypes.count != count) {
        return hr_fail(HR_INVALID, "dtypes needs one type for each of hdu_indices");
    }
    for (int64_t i = 0; i < args->dtypes.count; i++) {
        if (hr_dtype_size((hr_dtype)args->dtypes.values[i]) == 0) {
            return hr_fail(HR_INVALID, "dtypes: %" PRId64 " is no type", args->dtypes.values[i]);
        }
    }
    return HR_OK;
}

static hr_status setup(const hr_setup *context) {
    const fits_args *args = context->args;
    hr_file_source *source = context->state;
    hr_dataset dataset;
    HR_TRY(check_outputs(args));
    HR_TRY(hr_fits_load_library());
    HR_TRY(hr_array_files_find(&args->files, &args->reader, context, &dataset));
    return hr_reader_start(&source->reader, &args->reader, dataset, context);
}

static hr_dtype wanted_type(const fits_args *args, int output) {
    return args->dtypes.count > 0 ? (hr_dtype)args->dtypes.values[output] : HR_NO_TYPE;
}

static hr_status infer(hr_inference *inference) {
    for (int i = 0; i < count_outputs(inference->args); i++) {
        inference->outputs[i] =
            (hr_spec){.dtype = wanted_type(inference->args, i), .ndim = HR_RANK_FROM_PLAN};
    }
    return HR_OK;
}

static hr_status read_image(hr_sample *sample, hr_fits *fits, int hdu, int output) {
    hr_tensor *out = sample->outputs[output];
    HR_TRY(hr_fits_select(fits, hdu, out));
    hr_tensor stored = *out;
    hr_dtype wanted = wanted_type(sample->args, output);
    out->spec.dtype = wanted == HR_NO_TYPE ? stored.spec.dtype : wanted;
    HR_TRY(hr_sample_allocate(sample, output));
    if (out->spec.dtype == stored.spec.dtype) {
        return hr_fits_read(fits, out);
    }
    stored.data = hr_arena_allocate(sample->scratch, hr_tensor_bytes(&stored));
    HR_TRY(stored.data ? hr_fits_read(fits, &stored) : HR_NO_MEMORY);
    hr_strided to = hr_strided_of(out);
    hr_strided from = hr_strided_of(&stored);
    hr_mover_copy(&(hr_mover){0}, &to, &from);
    return HR_OK;
}

static hr_status read_images(hr_sample *sample, hr_fits *fits) {
    const fits_args *args = sample->args;
    for (int output = 0; output < sample->output_count; output++) {
        int hdu = (int)args->hdu_indices.values[output];
        hr_status status = read_image(sample, fits, hdu, output);
        if (status != HR_OK) {
            return hr_annotate(status, "HDU %d", hdu);
        }
    }
    return HR_OK;
}

static hr_status run(hr_sample *sample) {
    const hr_file_source *source = sample->state;
    const char *path = source->files.entries[hr_file_source_pick(source, sample)].name;
    hr_loaded_file file;
    hr_fits fits;
    HR_TRY(hr_reader_load(&source->reader, path, HR_FITS_BLOCK_BYTES, sample->scratch, &file));
    HR_TRY(hr_fits_open(&fits, file.bytes, file.size, sample->scratch));
    hr_status status = read_images(sample, &fits);
    hr_fits_close(&fits);
    return status;
}

HR_OPERATOR(experimental_readers_fits) = {
    .info =
        {
            .name = "experimental.readers.fits",
            .help = "Reads images from FITS files, with one output for each of hdu_indices.\n\n"
                    "Images may be compressed in tiles, and files with gzip. It needs CFITSIO.",
            .outputs = 1,
            .flags = HR_OP_RANDOM,
        },
    .arg_groups =
        {
            {hr_array_files_rows, offsetof(fits_args, files)},
            {fits_rows, 0},
            HR_READER_ARG_GROUPS(fits_args),
        },
    .args_size = sizeof(fits_args),
    .state_size = sizeof(hr_file_source),
    .count_outputs = count_outputs,
    .setup = setup,
    .teardown = hr_file_source_close,
    .infer = infer,
    .run = run,
    HR_READER_MEMBERS,
};
