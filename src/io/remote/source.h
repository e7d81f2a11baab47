/* Gets one extent of bounded size into memory: from the cache if that is up to date, or else from
 * the server. Any thread may call these. Paths are URLs. */
#ifndef HR_IO_REMOTE_SOURCE_H
#define HR_IO_REMOTE_SOURCE_H

#include "io/remote/cache.h"
#include "io/remote/transfers.h"
#include "io/remote/versions.h"

typedef struct hr_source {
    hr_transfers *transfers;
    hr_cache *cache; /* or NULL */
    hr_versions versions;
} hr_source;

/* All zeros may be released. */
typedef struct hr_piece {
    const char *data; /* NULL for a whole file that is too large to take at once */
    int64_t size;     /* less than was asked for, if the object ends */
    hr_object_version version;
    hr_transfer *transfer;
    hr_cached cached;
} hr_piece;

/* It must succeed before the others are given that URL. `server` may be NULL. */
hr_status hr_source_prepare(hr_source *source, const char *url, const char **server);

/* Makes the request for an extent that will be read. False if the cache makes it needless. The
 * request may point into `scratch`. */
bool hr_source_plan(hr_source *source, hr_extent extent, hr_cached *scratch, hr_request *request);

/* `early` is a transfer that covers the extent, or NULL; the piece takes it over. Release the piece
 * after a failure too. */
hr_status hr_source_get(hr_source *source, hr_extent extent, hr_transfer *early, hr_piece *piece);

/* For a large file on a server that does not serve ranges. */
hr_status hr_source_get_unbounded(hr_source *source, const char *url, hr_piece *piece);

void hr_piece_release(hr_piece *piece);

/* Asks the server only about an object that it has not met, and for which there is no `early`
 * transfer. It releases that. */
hr_status hr_source_measure(hr_source *source, const char *url, hr_transfer *early,
                            hr_object_version *version);

#endif
