#include "graph/dali/features.h"

#include <endian.h>
#include <stdio.h>

#include "operator/operator.h"

#define ANY_EXTENT (-1)
#define MAX_FEATURES HR_MAX_OUTPUTS

/* By DALI's numbers. */
static const char *const type_names[] = {"int64", "string", "float32"};

typedef struct lists {
    const char *types[MAX_FEATURES];
    const char *defaults[MAX_FEATURES];
    int64_t ranks[MAX_FEATURES];
    int64_t extents[MAX_FEATURES * HR_MAX_DIMS];
    size_t count, extent_count;
} lists;

static const hr_dali_argument *member(const hr_dali_argument *feature, const char *name) {
    static const hr_dali_argument absent;
    const hr_dali_argument *found = hr_dali_find(feature->parts, feature->part_count, name);
    return found ? found : &absent;
}

static hr_status to_hexadecimal(hr_proto bytes, hr_arena *memory, const char **text) {
    size_t size = hr_proto_size(bytes);
    char *digits = hr_arena_allocate(memory, 2 * size + 1);
    if (!digits) {
        return HR_NO_MEMORY;
    }
    digits[0] = '\0';
    for (size_t i = 0; i < size; i++) {
        snprintf(digits + 2 * i, sizeof "ff", "%02x", bytes.at[i]);
    }
    *text = digits;
    return HR_OK;
}

static hr_status spell_default(const hr_dali_argument *value, hr_arena *memory, const char **text) {
    if (value->int_count > 0) {
        uint64_t stored = htole64((uint64_t)*value->ints);
        return to_hexadecimal(hr_proto_over(&stored, sizeof stored), memory, text);
    }
    if (value->float_count > 0) {
        float number = (float)*value->floats;
        uint32_t bits = 0;
        memcpy(&bits, &number, sizeof bits);
        bits = htole32(bits);
        return to_hexadecimal(hr_proto_over(&bits, sizeof bits), memory, text);
    }
    return to_hexadecimal(value->string_count > 0 ? *value->strings : (hr_proto){0}, memory, text);
}

static hr_status add_feature(const hr_dali_argument *feature, hr_arena *memory, lists *all) {
    const hr_dali_argument *type = member(feature, "type");
    const hr_dali_argument *has_shape = member(feature, "has_shape");
    const hr_dali_argument *shape = member(feature, "shape");
    if (type->int_count != 1 || *type->ints < 0 || *type->ints >= HR_COUNT(type_names) ||
        has_shape->int_count != 1 || shape->int_count > HR_MAX_DIMS) {
        return hr_fail(HR_INVALID, "a feature needs a type, and at most %d axes", HR_MAX_DIMS);
    }
    /* DALI does not store the shape of a VarLenFeature's items. */
    int rank = *has_shape->ints ? shape->int_count : 1;
    for (int axis = 0; axis < rank; axis++) {
        all->extents[all->extent_count++] = *has_shape->ints ? shape->ints[axis] : ANY_EXTENT;
    }
    all->types[all->count] = type_names[*type->ints];
    all->ranks[all->count] = rank;
    return spell_default(member(feature, "default_value"), memory, &all->defaults[all->count++]);
}

hr_status hr_dali_translate_features(const hr_dali_argument *features, hr_arena *memory,
                                     hr_vector *args) {
    if (features->part_count > MAX_FEATURES) {
        return hr_fail(HR_INVALID, "there may be at most %d features", MAX_FEATURES);
    }
    lists *all = hr_arena_allocate(memory, sizeof *all);
    if (!all) {
        return HR_NO_MEMORY;
    }
    *all = (lists){0};
    for (int i = 0; i < features->part_count; i++) {
        HR_TRY(add_feature(&features->parts[i], memory, all));
    }
    const hr_arg ours[] = {
        {"feature_types", all->count, .strings = all->types},
        {"feature_defaults", all->count, .strings = all->defaults},
        {"feature_ranks", all->count, .ints = all->ranks},
        {"feature_shapes", all->extent_count, .ints = all->extents},
    };
    return hr_vector_append(args, ours, HR_COUNT(ours), sizeof *ours);
}
