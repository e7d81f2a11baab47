/* WebDataset's convention: neighbouring members whose names differ only in the extension are one
 * sample. The extension is all after the first dot of the name's last part. */
#ifndef HR_IO_CONTAINERS_TAR_SAMPLES_H
#define HR_IO_CONTAINERS_TAR_SAMPLES_H

#include "io/containers/format.h"
#include "io/containers/tar.h"

/* The options of hr_tar_format. All zeros gives every sample. */
typedef struct hr_tar_options {
    const char *const *components; /* each is extensions with semicolons between them */
    int component_count;           /* at most 32 */
    bool ignores_case;
    bool skips_incomplete;
} hr_tar_options;

extern const hr_format hr_tar_format;

/* NULL for a member of no sample: one that is hidden, or has no extension. */
const char *hr_tar_extension(const char *name);

/* Bit k says that the extension is one of component k's. */
uint32_t hr_tar_components(const hr_tar_options *options, const char *extension);
bool hr_tar_is_wanted(const hr_tar_options *options, uint32_t components);

/* Adds a member to an hr_record's check. */
uint32_t hr_tar_check(uint32_t check, const char *name, int64_t offset, int64_t size);

/* Visits a sample's members. It may be only after the last that they prove not to be the
 * record's, so what was visited counts for nothing after a failure. */
typedef hr_status hr_tar_visitor(void *context, const hr_tar_member *member, const char *extension);
hr_status hr_tar_visit(hr_scanner *shard, hr_record record, hr_tar_visitor *visit, void *context);

/* In tar_index.c. */
hr_status hr_tar_read_index(const void *options, hr_line_reader *index, int64_t size,
                            hr_vector *records);
hr_status hr_tar_write_index(hr_scanner *shard, FILE *index, int64_t *samples);

#endif
