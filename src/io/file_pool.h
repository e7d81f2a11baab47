/* Keeps containers open between reads. Any thread may use a pool.
 *
 * All the pools of a process together keep at most a quarter of the descriptors that it may have.
 * Beyond that, a container is opened for each read. */
#ifndef HR_IO_FILE_POOL_H
#define HR_IO_FILE_POOL_H

#include "io/file.h"

typedef struct hr_file_pool hr_file_pool;

typedef struct hr_file_loan {
    hr_file file;
    struct hr_file_slot *slot; /* NULL if the pool had no room */
} hr_file_loan;

/* Paths are relative to `folder`, which stays the caller's. */
hr_status hr_file_pool_create(int folder, hr_file_pool **pool);
void hr_file_pool_destroy(hr_file_pool *pool);

/* Fails as hr_file_open_container() does. */
hr_status hr_file_pool_borrow(hr_file_pool *pool, const char *path, hr_file_loan *loan);

/* A descriptor that has failed, which may be stale, is not lent again. */
void hr_file_pool_return(hr_file_pool *pool, const hr_file_loan *loan, bool failed);

#endif
