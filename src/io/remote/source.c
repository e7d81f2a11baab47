#include "io/remote/source.h"

#include <stdlib.h>
#include <string.h>

#include "io/file.h"
#include "io/remote/url.h"

hr_status hr_source_prepare(hr_source *source, const char *url, const char **server) {
    const char *endpoint = "";
    if (hr_url_is_s3(url)) {
        HR_TRY(hr_transfers_use_s3(source->transfers, &endpoint));
    }
    if (server) {
        *server = endpoint;
    }
    return HR_OK;
}

static hr_cache_key key_of(hr_source *source, hr_extent extent) {
    const char *server = "";
    hr_source_prepare(source, extent.path, &server);
    return hr_cache_key_of(server, extent);
}

void hr_piece_release(hr_piece *piece) {
    hr_transfer_release(piece->transfer);
    free(piece->cached.data);
    *piece = (hr_piece){0};
}

static hr_status ask(hr_source *source, hr_request request, hr_piece *piece,
                     const hr_response **response) {
    hr_transfer_release(piece->transfer);
    piece->transfer = NULL;
    HR_TRY(hr_transfer_start(source->transfers, &request, &piece->transfer));
    return hr_transfer_wait(piece->transfer, response);
}

static hr_status check_version(hr_source *source, const char *url,
                               const hr_object_version *version) {
    if (version->size < 0) {
        return hr_fail(HR_IO_ERROR, "the server does not tell the file's size");
    }
    return hr_versions_check(&source->versions, url, version);
}

/* Leaves the response NULL if it is worth asking again. An outage that a request met long before
 * its turn may be over. */
static hr_status await_early(const hr_piece *piece, const hr_response **usable) {
    bool is_old = hr_transfer_has_ended(piece->transfer);
    const hr_response *response = NULL;
    hr_status status = hr_transfer_wait(piece->transfer, &response);
    if (status != HR_OK) {
        return status == HR_IO_ERROR && is_old ? HR_OK : status;
    }
    bool confirms = response->outcome == HR_UNCHANGED && piece->cached.data &&
                    strcmp(response->version.tag, piece->cached.version.tag) == 0;
    bool is_too_large =
        response->outcome == HR_DECLINED && response->version.size > HR_MAX_BODY_BYTES;
    if (response->outcome == HR_RECEIVED || confirms || is_too_large) {
        *usable = response;
    }
    return HR_OK;
}

/* Not a HEAD, which a signed URL does not allow, and whose failure has no cause. */
static hr_status learn_version(hr_source *source, const char *url, hr_piece *piece) {
    const hr_response *response = NULL;
    if (piece->transfer) {
        HR_TRY(await_early(piece, &response));
    }
    if (!response || response->version.size < 0) {
        HR_TRY(ask(source, (hr_request){.extent = {url, 0, 1}}, piece, &response));
    }
    piece->version = response->version;
    return check_version(source, url, &piece->version);
}

hr_status hr_source_measure(hr_source *source, const char *url, hr_transfer *early,
                            hr_object_version *version) {
    hr_piece piece = {.transfer = early};
    bool is_known = hr_versions_find(&source->versions, url, &piece.version);
    hr_status status = is_known ? HR_OK : learn_version(source, url, &piece);
    *version = piece.version;
    hr_piece_release(&piece);
    return status;
}

bool hr_source_plan(hr_source *source, hr_extent extent, hr_cached *scratch, hr_request *request) {
    *request = (hr_request){.extent = extent, .is_speculative = true};
    if (!source->cache || !hr_cache_peek(source->cache, key_of(source, extent), scratch)) {
        return true;
    }
    if (extent.size == HR_WHOLE_FILE) {
        request->unless_tag = scratch->version.tag;
        return !scratch->is_recent;
    }
    hr_object_version version;
    return hr_versions_find(&source->versions, extent.path, &version) &&
           !hr_same_version(&version, &scratch->version);
}

static hr_status use_cached(hr_source *source, hr_extent extent, hr_piece *piece) {
    if (!piece->cached.is_recent) {
        hr_cache_confirm(source->cache, key_of(source, extent));
    }
    piece->data = piece->cached.data;
    piece->size = piece->cached.size;
    piece->version = piece->cached.version;
    return HR_OK;
}

static hr_status use_response(hr_source *source, hr_extent extent, const hr_response *response,
                              hr_piece *piece) {
    bool is_whole = extent.size == HR_WHOLE_FILE;
    piece->version = response->version;
    if (response->outcome == HR_DECLINED) {
        return is_whole ? HR_OK
                        : hr_fail(HR_UNAVAILABLE, "the server ignores Range, which is needed to "
                                                  "read a part of so large a file");
    }
    if (!is_whole && response->size > 0) {
        HR_TRY(check_version(source, extent.path, &response->version));
    }
    int64_t skipped = extent.offset - response->offset;
    int64_t left = HR_MAX(response->size - skipped, 0);
    piece->size = is_whole ? left : HR_MIN(left, extent.size);
    piece->data = left > 0 ? response->data + skipped : "";
    /* Without a tag, there would be no telling later whether the copy is up to date. */
    if (source->cache && *piece->version.tag && left > 0 && piece->size <= HR_MAX_BODY_BYTES) {
        hr_cache_store(source->cache, key_of(source, extent), &piece->version, piece->data,
                       piece->size);
    }
    return HR_OK;
}

hr_status hr_source_get(hr_source *source, hr_extent extent, hr_transfer *early, hr_piece *piece) {
    *piece = (hr_piece){.transfer = early};
    hr_request request = {.extent = extent};
    if (source->cache && hr_cache_load(source->cache, key_of(source, extent), &piece->cached)) {
        bool is_current = piece->cached.is_recent;
        if (extent.size == HR_WHOLE_FILE) {
            request.unless_tag = piece->cached.version.tag;
        } else {
            HR_TRY(hr_source_measure(source, extent.path, NULL, &piece->version));
            is_current = hr_same_version(&piece->version, &piece->cached.version);
        }
        if (is_current) {
            return use_cached(source, extent, piece);
        }
    }
    const hr_response *response = NULL;
    if (early) {
        HR_TRY(await_early(piece, &response));
    }
    if (!response) {
        HR_TRY(ask(source, request, piece, &response));
    }
    return response->outcome == HR_UNCHANGED ? use_cached(source, extent, piece)
                                             : use_response(source, extent, response, piece);
}

hr_status hr_source_get_unbounded(hr_source *source, const char *url, hr_piece *piece) {
    *piece = (hr_piece){0};
    hr_request request = {.extent = {url, 0, HR_WHOLE_FILE}, .is_unbounded = true};
    const hr_response *response = NULL;
    HR_TRY(ask(source, request, piece, &response));
    HR_TRY(use_response(source, request.extent, response, piece));
    return piece->data ? HR_OK : hr_fail_no_memory();
}
