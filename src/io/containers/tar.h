/* The members of a tar file: V7, ustar, GNU and pax. */
#ifndef HR_IO_CONTAINERS_TAR_H
#define HR_IO_CONTAINERS_TAR_H

#include "io/containers/scanner.h"

#define HR_TAR_BLOCK 512
#define HR_TAR_NAME_FIELD 100
#define HR_TAR_MAX_NAME 4095

typedef struct hr_tar_member {
    int64_t start;        /* of its first header; a long name comes before the member's own */
    int64_t offset, size; /* of its data */
    bool is_file;
    bool follows_zeros;
    char name[HR_TAR_MAX_NAME + 1];
} hr_tar_member;

bool hr_tar_is_header(const uint8_t *block);
bool hr_tar_is_padding(const uint8_t *block, int64_t size);

/* The first member from `offset` on, which is rounded up to a block. At the archive's end, its
 * offset is 0. Blocks of zeros are passed over, so archives may have been joined with cat. */
hr_status hr_tar_next(hr_scanner *archive, int64_t offset, hr_tar_member *member);

/* Moves back from a member's own header to its first one, though not before `lowest`. */
hr_status hr_tar_rewind(hr_scanner *archive, int64_t lowest, int64_t *header);

#endif
