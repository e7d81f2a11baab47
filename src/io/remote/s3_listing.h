/* Reads the names below a prefix of a bucket, page by page, as if it were a folder. */
#ifndef HR_IO_REMOTE_S3_LISTING_H
#define HR_IO_REMOTE_S3_LISTING_H

#include "io/folder.h"
#include "io/remote/transfers.h"

/* As hr_folder_read(), below the URL `root`. */
hr_status hr_s3_list(hr_transfers *transfers, const char *root, hr_file_entry folder,
                     const hr_name_filter *filter, hr_folder_contents *contents);

#endif
