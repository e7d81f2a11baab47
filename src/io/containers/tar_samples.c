#include "io/containers/tar_samples.h"

#include <inttypes.h>
#include <strings.h>

#include "base/random.h"

const char *hr_tar_extension(const char *name) {
    const char *slash = strrchr(name, '/');
    const char *last_part = slash ? slash + 1 : name;
    const char *dot = strchr(last_part, '.');
    return dot && dot != last_part && dot[1] ? dot + 1 : NULL;
}

static bool is_among(const char *extension, const char *list, bool ignores_case) {
    size_t length = strlen(extension);
    for (;;) {
        const char *end = strchrnul(list, ';');
        if ((size_t)(end - list) == length &&
            (ignores_case ? strncasecmp : strncmp)(list, extension, length) == 0) {
            return true;
        }
        if (!*end) {
            return false;
        }
        list = end + 1;
    }
}

uint32_t hr_tar_components(const hr_tar_options *options, const char *extension) {
    uint32_t components = 0;
    for (int k = 0; k < options->component_count; k++) {
        if (is_among(extension, options->components[k], options->ignores_case)) {
            components |= 1U << k;
        }
    }
    return components;
}

bool hr_tar_is_wanted(const hr_tar_options *options, uint32_t components) {
    return !options->skips_incomplete || __builtin_popcount(components) == options->component_count;
}

uint32_t hr_tar_check(uint32_t check, const char *name, int64_t offset, int64_t size) {
    uint64_t hash = hr_mix(hr_mix(check, offset), size);
    size_t length = strlen(name);
    for (size_t i = 0; i < length; i += sizeof(uint64_t)) {
        uint64_t letters = 0;
        memcpy(&letters, name + i, HR_MIN(length - i, sizeof letters));
        hash = hr_mix(hash, letters);
    }
    return (uint32_t)hash;
}

/* The next member that belongs to a sample. `extension` is NULL if none starts before `end`. */
static hr_status next_component(hr_scanner *shard, int64_t offset, int64_t end,
                                hr_tar_member *member, const char **extension) {
    *extension = NULL;
    while (!*extension && offset < end) {
        HR_TRY(hr_tar_next(shard, offset, member));
        if (member->offset == 0) {
            break;
        }
        *extension = member->is_file ? hr_tar_extension(member->name) : NULL;
        offset = member->offset + member->size;
    }
    return HR_OK;
}

static hr_status next_sample(const hr_tar_options *options, hr_scanner *shard, int64_t offset,
                             hr_record *record, uint32_t *components) {
    hr_tar_member member;
    member.follows_zeros = false;
    const char *extension = NULL;
    *record = (hr_record){0};
    HR_TRY(next_component(shard, offset, INT64_MAX, &member, &extension));
    if (!extension) {
        record->is_abrupt_end = !member.follows_zeros;
        return HR_OK;
    }
    char key[sizeof member.name];
    ptrdiff_t key_size = extension - member.name;
    memcpy(key, member.name, key_size);
    record->offset = member.start;
    while (extension && extension - member.name == key_size &&
           memcmp(key, member.name, key_size) == 0) {
        *components |= hr_tar_components(options, extension);
        record->check = hr_tar_check(record->check, member.name, member.offset, member.size);
        record->size = member.offset + member.size - record->offset;
        member.is_file = false;
        hr_status status =
            next_component(shard, hr_record_end(*record), INT64_MAX, &member, &extension);
        /* The sample is known to be whole if the damage lies in a member of another. */
        if (status == HR_BAD_SAMPLE && member.is_file && strncmp(key, member.name, key_size) != 0) {
            return HR_OK;
        }
        if (status != HR_OK) {
            return hr_annotate(status, "in or after the sample %.*s", (int)key_size - 1, key);
        }
    }
    return HR_OK;
}

static hr_status next(const void *options, hr_scanner *shard, int64_t offset, hr_record *record) {
    if (shard->size == 0) {
        return hr_fail(HR_BAD_SAMPLE, "the file is empty");
    }
    for (;;) {
        uint32_t components = 0;
        HR_TRY(next_sample(options, shard, offset, record, &components));
        if (record->size == 0 || hr_tar_is_wanted(options, components)) {
            return HR_OK;
        }
        offset = hr_record_end(*record);
    }
}

hr_status hr_tar_visit(hr_scanner *shard, hr_record record, hr_tar_visitor *visit, void *context) {
    int64_t first = record.offset + (int64_t)record.lead * HR_TAR_BLOCK;
    int64_t end = hr_record_end(record);
    HR_TRY(hr_tar_rewind(shard, record.offset, &first));
    uint32_t check = 0;
    int64_t offset = first;
    while (offset < end) {
        hr_tar_member member;
        const char *extension = NULL;
        HR_TRY(next_component(shard, offset, end, &member, &extension));
        if (!extension || member.offset + member.size > end) {
            break;
        }
        const char *known = record.lacks_names ? extension : member.name;
        check = hr_tar_check(check, known, member.offset, member.size);
        if (visit) {
            HR_TRY(visit(context, &member, extension));
        }
        offset = member.offset + member.size;
    }
    if (check != record.check || offset != end) {
        return hr_fail(HR_BAD_SAMPLE,
                       "the members at byte %" PRId64 " are not those that were listed: the "
                       "shard has changed, or its index is wrong",
                       first);
    }
    return HR_OK;
}

static hr_status verify(const void *options, hr_scanner *shard, hr_record *record) {
    (void)options;
    return hr_tar_visit(shard, *record, NULL, NULL);
}

static bool begins(const uint8_t *bytes, int64_t size) {
    return size >= HR_TAR_BLOCK &&
           (hr_tar_is_header(bytes) || hr_tar_is_padding(bytes, HR_TAR_BLOCK));
}

const hr_format hr_tar_format = {
    .name = "tar",
    .begins = begins,
    .next = next,
    .read_index = hr_tar_read_index,
    .verify = verify,
    .write_index = hr_tar_write_index,
};
