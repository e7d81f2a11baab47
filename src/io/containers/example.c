#include "io/containers/example.h"

enum {
    /* Of an Example's features, their map's entries, an entry's key and a list's values. */
    FIRST_FIELD = 1,
    ENTRY_VALUE_FIELD = 2,
};

typedef struct search {
    const char *const *names;
    int count;
    hr_feature *features;
} search;

static hr_status read_list(hr_proto message, hr_feature *feature) {
    *feature = (hr_feature){0};
    while (hr_proto_has_more(&message)) {
        hr_proto_field list;
        HR_TRY(hr_proto_next(&message, &list));
        if (list.number <= HR_INT64_LIST) {
            HR_TRY(hr_proto_expect(&list, HR_PROTO_BYTES));
            *feature = (hr_feature){(hr_list_kind)list.number, list.bytes};
        }
    }
    return HR_OK;
}

static hr_status read_entry(hr_proto entry, const search *wanted) {
    hr_proto key = {0};
    hr_proto value = {0};
    while (hr_proto_has_more(&entry)) {
        hr_proto_field part;
        HR_TRY(hr_proto_next(&entry, &part));
        if (part.number <= ENTRY_VALUE_FIELD) {
            HR_TRY(hr_proto_expect(&part, HR_PROTO_BYTES));
            if (part.number == FIRST_FIELD) {
                key = part.bytes;
            } else {
                value = part.bytes;
            }
        }
    }
    for (int i = 0; i < wanted->count; i++) {
        if (hr_proto_is_text(key, wanted->names[i])) {
            HR_TRY(read_list(value, &wanted->features[i]));
        }
    }
    return HR_OK;
}

static hr_status read_first_fields(hr_proto message, hr_status (*read)(hr_proto, const search *),
                                   const search *wanted) {
    while (hr_proto_has_more(&message)) {
        hr_proto_field part;
        HR_TRY(hr_proto_next(&message, &part));
        if (part.number == FIRST_FIELD) {
            HR_TRY(hr_proto_expect(&part, HR_PROTO_BYTES));
            HR_TRY(read(part.bytes, wanted));
        }
    }
    return HR_OK;
}

static hr_status read_map(hr_proto map, const search *wanted) {
    return read_first_fields(map, read_entry, wanted);
}

hr_status hr_example_find(hr_proto example, const char *const *names, int count,
                          hr_feature *features) {
    memset(features, 0, count * sizeof *features);
    return read_first_fields(example, read_map, &(search){names, count, features});
}

static hr_status add_integers(hr_proto_field item, int64_t *values, int64_t *count) {
    HR_TRY(hr_proto_expect_numbers(&item, HR_PROTO_VARINT));
    for (; hr_proto_has_more(&item.bytes); ++*count) {
        uint64_t value = 0;
        HR_TRY(hr_proto_number(&item.bytes, HR_PROTO_VARINT, &value));
        if (values) {
            values[*count] = (int64_t)value;
        }
    }
    return HR_OK;
}

static hr_status add_floats(hr_proto_field item, float *values, int64_t *count) {
    HR_TRY(hr_proto_expect_numbers(&item, HR_PROTO_FIXED32));
    size_t size = hr_proto_size(item.bytes);
    if (size % sizeof(float) != 0) {
        return hr_fail(HR_INVALID, "a list ends within a value");
    }
    if (values && size > 0) {
        memcpy(values + *count, item.bytes.at, size);
    }
    *count += (int64_t)(size / sizeof(float));
    return HR_OK;
}

hr_status hr_feature_read(hr_feature feature, void *values, int64_t *count) {
    *count = 0;
    while (hr_proto_has_more(&feature.list)) {
        hr_proto_field item;
        HR_TRY(hr_proto_next(&feature.list, &item));
        if (item.number == FIRST_FIELD) {
            HR_TRY(feature.kind == HR_FLOAT_LIST ? add_floats(item, values, count)
                                                 : add_integers(item, values, count));
        }
    }
    return HR_OK;
}

hr_status hr_feature_first_string(hr_feature feature, hr_proto *string) {
    hr_proto_field item = {0};
    while (item.number != FIRST_FIELD) {
        HR_TRY(hr_proto_next(&feature.list, &item));
    }
    *string = item.bytes;
    return hr_proto_expect(&item, HR_PROTO_BYTES);
}
