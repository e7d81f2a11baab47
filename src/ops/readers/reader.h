/* What all readers share: storage, the order of samples, reading ahead, replacement and resuming.
 *
 * A reader's state begins with an hr_reader, and its descriptor has HR_READER_MEMBERS. Its setup
 * calls hr_reader_open(), finds its samples and calls hr_reader_start(). Its run reads the sample
 * that hr_reader_pick() gives. file.c is the model. */
#ifndef HR_OPS_READERS_READER_H
#define HR_OPS_READERS_READER_H

#include "io/storage.h"
#include "operator/reader_hooks.h"
#include "ops/readers/sampling/sampler.h"

typedef struct hr_reader_args {
    hr_sampler_args sampler;
    hr_storage_options storage;
} hr_reader_args;

extern const hr_arg_info hr_storage_rows[];

/* The two groups for an argument struct that has an hr_reader_args named `reader`. */
#define HR_READER_ARG_GROUPS(args)                                                                 \
    {hr_sampler_rows, offsetof(args, reader.sampler)}, {                                           \
        hr_storage_rows, offsetof(args, reader.storage)                                            \
    }

/* The functions are optional, and are given the reader's state. */
typedef struct hr_dataset {
    int64_t count;
    /* Of the samples' names, labels or sizes in order, but not of the folder that holds them. */
    uint64_t fingerprint;
    hr_extent (*locate)(const void *state, int64_t index); /* for reading ahead */
    hr_label_function *label;                              /* for balanced sampling */
    hr_length_function *length;                            /* for buckets */
} hr_dataset;

typedef struct hr_reader {
    hr_storage *storage;
    hr_dataset dataset;
    hr_sampler sampler;
    bool is_stream; /* it cannot go straight to a position */
    bool is_mixed;  /* its mixture reads ahead for it */
} hr_reader;

/* Checks the arguments and opens the storage. All zeros may be closed. */
hr_status hr_reader_open(hr_reader *reader, const hr_reader_args *args, const char *root);
hr_status hr_reader_start(hr_reader *reader, const hr_reader_args *args, hr_dataset dataset,
                          const hr_setup *setup);
void hr_reader_close(void *state); /* untyped, so that it can be a teardown */

/* The index of the sample to read. It goes into the origin of all outputs. */
int64_t hr_reader_pick(const hr_reader *reader, hr_sample *sample);

/* Tells the storage of a sample that will be read soon. It needs `locate`. */
void hr_reader_expect(const hr_reader *reader, hr_draw draw);

/* These name all outputs; call one before anything can fail. The strings of the first, and the
 * folder, outlast the pipeline's run. A name is the same whenever that sample is read. */
void hr_reader_name(hr_sample *sample, const char *folder, const char *name);
hr_status hr_reader_format_name(hr_sample *sample, const char *folder, const char *format, ...)
    HR_PRINTF(3, 4);

/* Those take a URL's secrets out. So does this, for a name that goes into an origin directly. It
 * gives NULL for want of memory. */
const char *hr_reader_fit_to_show(hr_sample *sample, const char *text);

/* Fills a uint8 output of one axis with an extent's bytes, or a whole file's. */
hr_status hr_reader_read(const hr_reader *reader, hr_extent extent, hr_sample *sample, int output);

typedef struct hr_loaded_file {
    char *bytes;
    int64_t size;
} hr_loaded_file;

/* Reads a whole file into scratch memory, which has `padding` zeros after it. */
hr_status hr_reader_load(const hr_reader *reader, const char *path, int64_t padding,
                         hr_arena *scratch, hr_loaded_file *file);

/* Adds text, or a number through hr_mix(), to a fingerprint. */
uint64_t hr_fingerprint_text(uint64_t fingerprint, const char *text);

extern const hr_reader_hooks hr_sampled_reader;
void hr_reader_describe(const void *state, hr_reader_meta *meta);
const hr_pace *hr_reader_pace(const void *state);
void hr_reader_interrupt(const void *state);

#define HR_READER_MEMBERS .reader = &hr_sampled_reader, .interrupt = hr_reader_interrupt

#endif
