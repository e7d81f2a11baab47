#include "exec/checkpoint_format.h"

#include <endian.h>
#include <inttypes.h>
#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>

#include "base/digest.h"
#include "base/limits.h"

#define MAGIC "HRCHKPNT"
#define MAGIC_BYTES (sizeof MAGIC - 1)
#define VERSION 1
#define COMPRESSION_LEVEL 6

hr_status hr_body_put_number(hr_vector *body, int64_t number) {
    uint64_t stored = htole64((uint64_t)number);
    return hr_vector_append(body, &stored, sizeof stored, 1);
}

hr_status hr_body_put_bytes(hr_vector *body, hr_bytes bytes) {
    HR_TRY(hr_body_put_number(body, (int64_t)bytes.size));
    return bytes.size > 0 ? hr_vector_append(body, bytes.data, (int64_t)bytes.size, 1) : HR_OK;
}

hr_status hr_body_put_text(hr_vector *body, const char *text) {
    return hr_body_put_bytes(body, (hr_bytes){text, strlen(text) + 1});
}

static hr_status take(hr_bytes *body, uint64_t size, hr_bytes *taken) {
    if (size > body->size) {
        return hr_fail_damaged_checkpoint();
    }
    *taken = (hr_bytes){body->data, size};
    *body = (hr_bytes){(const char *)body->data + size, body->size - size};
    return HR_OK;
}

hr_status hr_body_take_number(hr_bytes *body, int64_t *number) {
    uint64_t stored = 0;
    hr_bytes bytes;
    HR_TRY(take(body, sizeof stored, &bytes));
    memcpy(&stored, bytes.data, sizeof stored);
    *number = (int64_t)le64toh(stored);
    return HR_OK;
}

hr_status hr_body_take_bytes(hr_bytes *body, hr_bytes *bytes) {
    int64_t size = 0;
    HR_TRY(hr_body_take_number(body, &size));
    return take(body, (uint64_t)size, bytes);
}

hr_status hr_body_take_text(hr_bytes *body, const char **text) {
    hr_bytes bytes;
    HR_TRY(hr_body_take_bytes(body, &bytes));
    *text = bytes.data;
    return bytes.size > 0 && (*text)[bytes.size - 1] == '\0' ? HR_OK : hr_fail_damaged_checkpoint();
}

static hr_status put_deflated(hr_vector *checkpoint, hr_bytes body) {
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(COMPRESSION_LEVEL);
    size_t room = libdeflate_deflate_compress_bound(compressor, body.size);
    void *deflated = malloc(room);
    hr_status status = compressor && deflated ? HR_OK : hr_fail_no_memory();
    if (status == HR_OK) {
        size_t size = libdeflate_deflate_compress(compressor, body.data, body.size, deflated, room);
        status = hr_body_put_bytes(checkpoint, (hr_bytes){deflated, size});
    }
    libdeflate_free_compressor(compressor);
    free(deflated);
    return status;
}

static hr_status check_body_size(int64_t size) {
    if (size > hr_limit(HR_LIMIT_CHECKPOINT_BYTES)) {
        return hr_fail_limit(HR_INVALID, HR_LIMIT_CHECKPOINT_BYTES,
                             "the checkpoint holds %" PRId64 " bytes", size);
    }
    return HR_OK;
}

hr_status hr_checkpoint_pack(hr_bytes notes, hr_bytes body, hr_vector *checkpoint) {
    HR_TRY(check_body_size((int64_t)body.size));
    HR_TRY(hr_vector_append(checkpoint, MAGIC, MAGIC_BYTES, 1));
    HR_TRY(hr_body_put_number(checkpoint, VERSION));
    HR_TRY(hr_body_put_bytes(checkpoint, notes));
    HR_TRY(hr_body_put_number(checkpoint, (int64_t)body.size));
    HR_TRY(put_deflated(checkpoint, body));
    return hr_body_put_number(checkpoint,
                              (int64_t)hr_digest(checkpoint->items, checkpoint->count, 0));
}

static hr_status take_header(hr_bytes *rest) {
    hr_bytes magic;
    if (take(rest, MAGIC_BYTES, &magic) != HR_OK || memcmp(magic.data, MAGIC, MAGIC_BYTES) != 0) {
        return hr_fail(HR_INVALID, "this is not a Headrace checkpoint. One of DALI's cannot be "
                                   "resumed, as its shuffles and random numbers differ from ours");
    }
    int64_t version = 0;
    HR_TRY(hr_body_take_number(rest, &version));
    if (version > VERSION) {
        return hr_fail(HR_INVALID,
                       "the checkpoint has format version %" PRId64
                       ", but this Headrace reads up to %d: install a later one",
                       version, VERSION);
    }
    return HR_OK;
}

typedef struct parts {
    hr_bytes notes, deflated;
    int64_t body_size;
} parts;

static hr_status take_apart(hr_bytes checkpoint, parts *found) {
    hr_bytes rest = checkpoint;
    HR_TRY(take_header(&rest));
    HR_TRY(hr_body_take_bytes(&rest, &found->notes));
    HR_TRY(hr_body_take_number(&rest, &found->body_size));
    HR_TRY(hr_body_take_bytes(&rest, &found->deflated));
    uint64_t hash = hr_digest(checkpoint.data, checkpoint.size - rest.size, 0);
    int64_t stored_hash = 0;
    HR_TRY(hr_body_take_number(&rest, &stored_hash));
    bool is_sound = (uint64_t)stored_hash == hash && rest.size == 0 && found->body_size > 0;
    return is_sound ? check_body_size(found->body_size) : hr_fail_damaged_checkpoint();
}

hr_status hr_checkpoint_notes(hr_bytes checkpoint, hr_bytes *notes) {
    parts found;
    HR_TRY(take_apart(checkpoint, &found));
    *notes = found.notes;
    return HR_OK;
}

hr_status hr_checkpoint_unpack(hr_bytes checkpoint, void **memory, hr_bytes *body) {
    parts found;
    HR_TRY(take_apart(checkpoint, &found));
    *memory = malloc(found.body_size);
    *body = (hr_bytes){*memory, found.body_size};
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    hr_status status = *memory && decompressor ? HR_OK : hr_fail_no_memory();
    if (status == HR_OK &&
        libdeflate_deflate_decompress(decompressor, found.deflated.data, found.deflated.size,
                                      *memory, body->size, NULL) != LIBDEFLATE_SUCCESS) {
        status = hr_fail_damaged_checkpoint();
    }
    libdeflate_free_decompressor(decompressor);
    return status;
}
