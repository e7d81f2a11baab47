/* Finds where the values of LMDB databases lie in their files, for reading without the library.
 *
 * liblmdb maps a file and trusts it, so a damaged one can end the process. It therefore runs only
 * in a child process, whose death becomes a message. */
#ifndef HR_IO_LMDB_H
#define HR_IO_LMDB_H

#include "base/vector.h"
#include "io/file_set.h"

typedef struct hr_lmdb_record {
    int64_t offset, size; /* of the value */
    int64_t key;          /* where it starts in `keys` */
    int64_t file;
} hr_lmdb_record;

/* All zeros is the empty one. */
typedef struct hr_lmdb_index {
    hr_vector records; /* file by file, in the order of the keys */
    hr_vector keys;    /* strings, with \xNN for each byte that is not printable */
} hr_lmdb_index;

/* `files` are data files, such as "train/data.mdb". Free the index after a failure too. */
hr_status hr_lmdb_scan(const hr_file_set *files, hr_lmdb_index *index);
void hr_lmdb_index_free(hr_lmdb_index *index);

#endif
