#include "io/containers/tar.h"

#include <inttypes.h>

#include "io/containers/lines.h"

/* GNU tar pads an archive to 10 kB, or on request to a megabyte or so. */
#define MAX_PADDING ((int64_t)2 << 20)

typedef struct tar_header {
    char name[HR_TAR_NAME_FIELD];
    char mode_and_owner[24];
    uint8_t size[12];
    char time[12];
    uint8_t checksum[8];
    char type;
    char link[100];
    char magic[6];
    char version_names_and_device[82];
    char prefix[155];
    char padding[12];
} tar_header;

_Static_assert(sizeof(tar_header) == HR_TAR_BLOCK, "a header is one block");

enum {
    OLD_FILE = '\0',
    REGULAR_FILE = '0',
    HARD_LINK = '1',
    FOLDER = '5',
    CONTIGUOUS_FILE = '7',
    GNU_LONG_LINK = 'K',
    GNU_LONG_NAME = 'L',
    GNU_SPARSE_FILE = 'S',
    PAX_ATTRIBUTES = 'x',
};

enum {
    BASE_256_FLAG = 0x80,
    SIGN_BIT = 0x80,
};

/* What the headers before a member's own have said. */
typedef struct overrides {
    bool has_name, has_size, is_sparse;
    int64_t size;
} overrides;

/* Octal, or GNU's base 256. A field that is neither gives -1. */
static int64_t parse_number(const uint8_t *field, int size) {
    int64_t value = 0;
    int i = 0;
    if (field[0] == BASE_256_FLAG) {
        for (i = 1; i < size && value < HR_MAX_SHARD_BYTES >> 8; i++) {
            value = value << 8 | field[i];
        }
        return i == size ? value : -1;
    }
    while (i < size && field[i] == ' ') {
        i++;
    }
    for (; i < size && field[i] >= '0' && field[i] <= '7'; i++) {
        value = value * 8 + (field[i] - '0');
    }
    return i == size || field[i] == ' ' || field[i] == '\0' ? value : -1;
}

/* Some old programs summed signed bytes, which `flip` = SIGN_BIT gives. */
static int sum_header(const uint8_t *block, uint8_t flip) {
    const tar_header *header = (const tar_header *)block;
    int sum = 0;
    for (int i = 0; i < HR_TAR_BLOCK; i++) {
        sum += block[i] ^ flip;
    }
    for (size_t i = 0; i < sizeof header->checksum; i++) {
        sum += (' ' ^ flip) - (header->checksum[i] ^ flip);
    }
    return sum - flip * HR_TAR_BLOCK;
}

bool hr_tar_is_header(const uint8_t *block) {
    const tar_header *header = (const tar_header *)block;
    int64_t checksum = parse_number(header->checksum, sizeof header->checksum);
    return checksum > 0 && parse_number(header->size, sizeof header->size) >= 0 &&
           (checksum == sum_header(block, 0) || checksum == sum_header(block, SIGN_BIT));
}

static bool describes_next(const tar_header *header) {
    return header->type == GNU_LONG_NAME || header->type == GNU_LONG_LINK ||
           header->type == PAX_ATTRIBUTES;
}

static hr_status set_name(hr_tar_member *member, const char *name, size_t room) {
    size_t length = strnlen(name, room);
    if (length > HR_TAR_MAX_NAME) {
        return hr_fail(HR_BAD_SAMPLE, "the member at byte %" PRId64 " has a name of over %d bytes",
                       member->start, HR_TAR_MAX_NAME);
    }
    memcpy(member->name, name, length);
    member->name[length] = '\0';
    return HR_OK;
}

static void take_own_name(const tar_header *header, hr_tar_member *member) {
    char *end = member->name;
    if (header->prefix[0] && memcmp(header->magic, "ustar", sizeof header->magic) == 0) {
        end = mempcpy(end, header->prefix, strnlen(header->prefix, sizeof header->prefix));
        *end++ = '/';
    }
    end = mempcpy(end, header->name, strnlen(header->name, sizeof header->name));
    *end = '\0';
}

static hr_status fail_damaged(int64_t offset) {
    return hr_fail(HR_BAD_SAMPLE, "there is no valid tar header at byte %" PRId64, offset);
}

static bool take_prefix(hr_text_span *text, const char *prefix) {
    int64_t length = (int64_t)strlen(prefix);
    bool has_it = hr_span_size(*text) >= length && memcmp(text->start, prefix, length) == 0;
    text->start += has_it ? length : 0;
    return has_it;
}

/* An attribute is "<its length> <key>=<value>\n". Those of no interest may be of any length. */
static hr_status read_attributes(hr_scanner *archive, int64_t offset, int64_t end,
                                 hr_tar_member *member, overrides *given) {
    for (int64_t length = 0; offset < end; offset += length) {
        int64_t size = HR_MIN(end - offset, 2 * (int64_t)HR_TAR_MAX_NAME);
        const uint8_t *bytes = NULL;
        HR_TRY(hr_scanner_view(archive, offset, size, &bytes));
        hr_text_span text = {(const char *)bytes, (const char *)bytes + size};
        if (!hr_span_take_number(&text, &length) || length > end - offset ||
            length <= text.start - (const char *)bytes) {
            return fail_damaged(member->start);
        }
        text.end = (const char *)bytes + HR_MIN(length - 1, size);
        if (take_prefix(&text, "path=")) {
            HR_TRY(set_name(member, text.start, hr_span_size(text)));
            given->has_name = true;
        } else if (take_prefix(&text, "size=")) {
            given->has_size = hr_span_take_number(&text, &given->size);
        } else if (take_prefix(&text, "GNU.sparse.")) {
            given->is_sparse = true;
        }
    }
    return HR_OK;
}

static hr_status read_description(hr_scanner *archive, char type, hr_tar_member *member,
                                  overrides *given) {
    if (type == PAX_ATTRIBUTES) {
        int64_t end = member->offset + member->size;
        return read_attributes(archive, member->offset, end, member, given);
    }
    if (type == GNU_LONG_NAME) {
        int64_t size = HR_MIN(member->size, HR_TAR_MAX_NAME + 1);
        const uint8_t *name = NULL;
        HR_TRY(hr_scanner_view(archive, member->offset, size, &name));
        given->has_name = true;
        return set_name(member, (const char *)name, size);
    }
    return HR_OK;
}

static hr_status finish_member(const hr_scanner *archive, const tar_header *header,
                               const overrides *given, hr_tar_member *member) {
    if (!given->has_name) {
        take_own_name(header, member);
    }
    if (given->is_sparse || header->type == GNU_SPARSE_FILE) {
        return hr_fail(HR_BAD_SAMPLE, "the member %s is sparse: pack the shard without --sparse",
                       member->name);
    }
    bool has_data = header->type < HARD_LINK || header->type > FOLDER;
    member->size = given->has_size ? given->size : member->size;
    member->size = has_data ? member->size : 0;
    member->is_file =
        header->type == REGULAR_FILE || header->type == OLD_FILE || header->type == CONTIGUOUS_FILE;
    if (member->size > archive->size - member->offset) {
        return hr_fail(HR_BAD_SAMPLE,
                       "the file is cut short in the member %s, of which it has %" PRId64
                       " bytes out of %" PRId64,
                       member->name, archive->size - member->offset, member->size);
    }
    return HR_OK;
}

bool hr_tar_is_padding(const uint8_t *block, int64_t size) {
    static const uint8_t zeros[HR_TAR_BLOCK];
    return memcmp(block, zeros, size) == 0;
}

static hr_status skip_zeros(hr_scanner *archive, int64_t *offset) {
    for (int64_t start = *offset; *offset < archive->size; *offset += HR_TAR_BLOCK) {
        if (*offset - start > MAX_PADDING) {
            return hr_fail(HR_BAD_SAMPLE,
                           "there are only zeros at byte %" PRId64
                           ", as in a file that was not copied to its end",
                           start);
        }
        int64_t size = HR_MIN(archive->size - *offset, HR_TAR_BLOCK);
        const uint8_t *block = NULL;
        HR_TRY(hr_scanner_view(archive, *offset, size, &block));
        if (!hr_tar_is_padding(block, size)) {
            break;
        }
    }
    return HR_OK;
}

hr_status hr_tar_next(hr_scanner *archive, int64_t offset, hr_tar_member *member) {
    offset = HR_ROUND_UP(offset, HR_TAR_BLOCK);
    int64_t first = offset;
    HR_TRY(skip_zeros(archive, &offset));
    member->follows_zeros = offset > first;
    member->start = offset;
    member->offset = member->size = 0;
    if (offset >= archive->size) {
        return HR_OK;
    }
    overrides given = {0};
    for (;;) {
        const uint8_t *block = NULL;
        HR_TRY(hr_scanner_view(archive, offset, HR_TAR_BLOCK, &block));
        if (!hr_tar_is_header(block)) {
            return fail_damaged(offset);
        }
        const tar_header *header = (const tar_header *)block;
        member->offset = offset + HR_TAR_BLOCK;
        member->size = parse_number(header->size, sizeof header->size);
        if (!describes_next(header)) {
            return finish_member(archive, header, &given, member);
        }
        HR_TRY(read_description(archive, header->type, member, &given));
        offset = member->offset + HR_ROUND_UP(member->size, HR_TAR_BLOCK);
    }
}

hr_status hr_tar_rewind(hr_scanner *archive, int64_t lowest, int64_t *header) {
    if (lowest == *header) {
        return HR_OK;
    }
    const uint8_t *blocks = NULL;
    HR_TRY(hr_scanner_view(archive, lowest, *header - lowest, &blocks));
    for (int64_t offset = *header - HR_TAR_BLOCK; offset >= lowest; offset -= HR_TAR_BLOCK) {
        const uint8_t *block = blocks + (offset - lowest);
        const tar_header *earlier = (const tar_header *)block;
        if (describes_next(earlier) && hr_tar_is_header(block)) {
            int64_t size = parse_number(earlier->size, sizeof earlier->size);
            bool adjoins = offset + HR_TAR_BLOCK + HR_ROUND_UP(size, HR_TAR_BLOCK) == *header;
            *header = adjoins ? offset : *header;
        }
    }
    return HR_OK;
}
