/* Gives each sample of a reader of files further ones, for mosaics. They are drawn evenly from the
 * whole data set, by the reader's key and the position alone. */
#ifndef HR_OPS_READERS_PARTNERS_H
#define HR_OPS_READERS_PARTNERS_H

#include "ops/readers/file_source.h"

#define HR_MAX_PARTNERS 3

#define HR_PARTNERS_ROW(args)                                                                      \
    {HR_FIELD(args, partners, HR_ARG_INT), HR_DEFAULT(0), HR_RANGE(0, HR_MAX_PARTNERS),            \
     .help = "Repeat the outputs for this many further images, drawn at random from the whole "    \
             "data set, as a mosaic needs them."}

/* Fills the outputs of one image, which start at `first` with its bytes, but for those. */
typedef hr_status hr_annotate_function(hr_sample *sample, int64_t index, int first);

/* Reads the sample's file and its partners', each with an equal share of the outputs. */
hr_status hr_read_with_partners(const hr_file_source *source, hr_sample *sample, int64_t partners,
                                hr_annotate_function *annotate);

/* Repeats the specs of one image's outputs. */
void hr_infer_partners(hr_inference *inference, int outputs_each, int64_t partners);

#endif
