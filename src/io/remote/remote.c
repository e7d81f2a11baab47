#include "io/remote/remote.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "io/file.h"
#include "io/remote/ahead.h"
#include "io/remote/s3_listing.h"
#include "io/remote/source.h"
#include "io/remote/url.h"

#define PART_BYTES ((int64_t)8 << 20)

enum {
    PARTS_AT_ONCE = 8,
    SHARE_OF_DESCRIPTORS = 4,
};

struct hr_remote {
    hr_source source;
    hr_ahead *ahead;
};

static hr_storage_options with_defaults(hr_storage_options options) {
    struct rlimit descriptors = {0};
    getrlimit(RLIMIT_NOFILE, &descriptors);
    if (options.remote_connections == 0) {
        options.remote_connections = (int64_t)HR_CLAMP(descriptors.rlim_cur / SHARE_OF_DESCRIPTORS,
                                                       1, HR_DEFAULT_CONNECTIONS);
    }
    if (options.remote_attempts == 0) {
        options.remote_attempts = HR_DEFAULT_ATTEMPTS;
    }
    if (options.remote_timeout == 0) {
        options.remote_timeout = HR_DEFAULT_TIMEOUT;
    }
    return options;
}

static hr_status start(hr_remote *remote, hr_storage_options options) {
    if (options.cache_dir) {
        HR_TRY(hr_cache_open(options.cache_dir, options.cache_bytes, &remote->source.cache));
    }
    HR_TRY(hr_transfers_open(&options, &remote->source.transfers));
    return hr_ahead_create(remote->source.transfers, (int)options.remote_connections,
                           &remote->ahead);
}

hr_status hr_remote_open(const hr_storage_options *options, hr_remote **remote) {
    hr_remote *made = calloc(1, sizeof *made);
    if (!made) {
        return hr_fail_no_memory();
    }
    made->source.versions = HR_NO_VERSIONS;
    hr_status status = start(made, with_defaults(*options));
    if (status != HR_OK) {
        hr_remote_close(made);
        return status;
    }
    *remote = made;
    return HR_OK;
}

void hr_remote_close(hr_remote *remote) {
    if (remote) {
        hr_ahead_destroy(remote->ahead);
        hr_transfers_close(remote->source.transfers);
        hr_cache_close(remote->source.cache);
        hr_versions_free(&remote->source.versions);
        free(remote);
    }
}

void hr_remote_interrupt(hr_remote *remote) {
    hr_transfers_interrupt(remote->source.transfers);
}

hr_status hr_remote_prepare(hr_remote *remote, const char *url) {
    return hr_source_prepare(&remote->source, url, NULL);
}

hr_status hr_remote_measure(hr_remote *remote, const char *url, int64_t *size) {
    hr_object_version version;
    hr_transfer *early = hr_ahead_peek(remote->ahead, (hr_extent){url, 0, 1});
    HR_TRY(hr_source_measure(&remote->source, url, early, &version));
    *size = version.size;
    return HR_OK;
}

/* The piece starts at `piece_offset`. */
static hr_status copy_from(const hr_piece *piece, int64_t piece_offset, hr_extent extent,
                           void *data) {
    int64_t skipped = extent.offset - piece_offset;
    if (skipped + extent.size > piece->size) {
        HR_TRY(hr_file_check_range(piece->version.size, extent.offset, extent.size));
        return hr_fail(HR_IO_ERROR, "the server refused bytes that the file has");
    }
    memcpy(data, piece->data + skipped, extent.size);
    return HR_OK;
}

static hr_status read_part(hr_remote *remote, hr_extent part, hr_transfer *early, void *data) {
    hr_piece piece;
    hr_status status = hr_source_get(&remote->source, part, early, &piece);
    if (status == HR_OK) {
        status = copy_from(&piece, part.offset, part, data);
    }
    hr_piece_release(&piece);
    return status;
}

static hr_extent part_of(hr_extent extent, int64_t index) {
    int64_t skipped = index * PART_BYTES;
    return (hr_extent){extent.path, extent.offset + skipped,
                       HR_MIN(PART_BYTES, extent.size - skipped)};
}

static hr_transfer *start_part(hr_remote *remote, hr_extent part) {
    hr_cached scratch;
    hr_request request;
    hr_transfer *transfer = NULL;
    if (hr_source_plan(&remote->source, part, &scratch, &request)) {
        hr_transfer_start(remote->source.transfers, &request, &transfer);
    }
    return transfer;
}

static hr_status read_in_parts(hr_remote *remote, hr_extent extent, char *data) {
    hr_transfer *started[PARTS_AT_ONCE] = {0};
    int64_t count = HR_DIVIDE_UP(extent.size, PART_BYTES);
    int64_t next = 1;
    hr_status status = HR_OK;
    for (int64_t i = 0; i < count && status == HR_OK; i++) {
        for (; next < HR_MIN(count, i + PARTS_AT_ONCE); next++) {
            started[next % PARTS_AT_ONCE] = start_part(remote, part_of(extent, next));
        }
        hr_transfer **early = &started[i % PARTS_AT_ONCE];
        status = read_part(remote, part_of(extent, i), *early, data + i * PART_BYTES);
        *early = NULL;
    }
    for (int i = 0; i < PARTS_AT_ONCE; i++) {
        hr_transfer_release(started[i]);
    }
    return status;
}

static bool is_sane(hr_extent extent) {
    return extent.offset >= 0 && extent.size >= 0 && extent.offset <= INT64_MAX / 2 &&
           extent.size <= INT64_MAX / 2;
}

hr_status hr_remote_read(hr_remote *remote, hr_extent extent, void *data) {
    if (!is_sane(extent)) {
        return hr_fail(HR_BAD_SAMPLE, "the range to read lies outside any file");
    }
    if (extent.size == 0) {
        return HR_OK;
    }
    hr_claim claim = hr_ahead_claim(remote->ahead, extent);
    if (claim.extent.size == extent.size && !claim.transfer) {
        return read_in_parts(remote, extent, data);
    }
    hr_piece piece;
    hr_status status = hr_source_get(&remote->source, claim.extent, claim.transfer, &piece);
    if (status == HR_OK && claim.extent.size == HR_WHOLE_FILE) {
        hr_ahead_note_size(remote->ahead, piece.version.size);
    }
    if (status == HR_OK) {
        status = piece.data ? copy_from(&piece, claim.extent.offset, extent, data)
                            : read_in_parts(remote, extent, data);
    }
    hr_piece_release(&piece);
    return status;
}

static hr_status read_unbounded(hr_remote *remote, hr_extent file, void *data) {
    hr_piece piece;
    hr_status status = hr_source_get_unbounded(&remote->source, file.path, &piece);
    if (status == HR_OK) {
        status = hr_versions_check(&remote->source.versions, file.path, &piece.version);
    }
    if (status == HR_OK) {
        status = copy_from(&piece, 0, file, data);
    }
    hr_piece_release(&piece);
    return status;
}

static hr_status deliver_whole(hr_remote *remote, const char *url, const hr_piece *piece,
                               hr_allocate_function *allocate, void *context) {
    hr_extent file = {url, 0, piece->size};
    void *data = NULL;
    if (!piece->data) {
        HR_TRY(hr_remote_measure(remote, url, &file.size));
    }
    hr_ahead_note_size(remote->ahead, file.size);
    HR_TRY(hr_file_check_size(file.size));
    HR_TRY(allocate(context, file.size, &data));
    if (piece->data) {
        return copy_from(piece, 0, file, data);
    }
    hr_status status = read_in_parts(remote, file, data);
    return status == HR_UNAVAILABLE ? read_unbounded(remote, file, data) : status;
}

hr_status hr_remote_read_whole(hr_remote *remote, const char *url, hr_allocate_function *allocate,
                               void *context) {
    hr_claim claim = hr_ahead_claim(remote->ahead, (hr_extent){url, 0, HR_WHOLE_FILE});
    hr_piece piece;
    hr_status status = hr_source_get(&remote->source, claim.extent, claim.transfer, &piece);
    if (status == HR_OK) {
        status = deliver_whole(remote, url, &piece, allocate, context);
    }
    hr_piece_release(&piece);
    return status;
}

hr_status hr_remote_list(hr_remote *remote, const char *root, hr_file_entry folder,
                         const hr_name_filter *filter, hr_folder_contents *contents) {
    if (!hr_url_is_s3(root)) {
        return hr_fail(HR_INVALID, "a web server has no listings: name the files, with file_list "
                                   "or files");
    }
    return hr_s3_list(remote->source.transfers, root, folder, filter, contents);
}

int hr_remote_lookahead(void) {
    return HR_REMOTE_DISTANCE;
}

int hr_remote_backlog(hr_remote *remote) {
    return hr_ahead_restarts(remote->ahead) ? HR_REMOTE_DISTANCE - 1 : 0;
}

void hr_remote_expect(hr_remote *remote, hr_extent extent) {
    bool is_range = is_sane(extent) && extent.size > 0 && extent.size <= HR_MAX_BODY_BYTES;
    if (is_range || extent.size == HR_WHOLE_FILE) {
        hr_cached scratch;
        hr_request request;
        bool needed = hr_source_plan(&remote->source, extent, &scratch, &request);
        hr_ahead_expect(remote->ahead, &request, needed);
    }
}
