#include "ops/readers/sampling/classes.h"

#include <stdlib.h>

#include "base/random.h"
#include "ops/readers/sampling/permutation.h"

typedef struct hr_class_member {
    int64_t label, index;
} member;

static int compare_members(const void *first, const void *second) {
    const member *one = first;
    const member *other = second;
    int by_label = HR_COMPARE(one->label, other->label);
    return by_label != 0 ? by_label : HR_COMPARE(one->index, other->index);
}

hr_status hr_classes_init(hr_classes *classes, int64_t count, hr_label_function *label,
                          const void *state) {
    member *members = malloc(count * sizeof *members);
    *classes = (hr_classes){.members = members};
    if (!members) {
        return hr_fail_no_memory();
    }
    for (int64_t i = 0; i < count; i++) {
        members[i] = (member){label(state, i), i};
    }
    qsort(members, count, sizeof *members, compare_members);
    for (int64_t i = 0; i <= count; i++) {
        if (i == 0 || i == count || members[i].label != members[i - 1].label) {
            HR_TRY(hr_vector_append(&classes->starts, &i, 1, sizeof i));
        }
    }
    return HR_OK;
}

void hr_classes_free(hr_classes *classes) {
    free(classes->members);
    free(classes->starts.items);
}

int64_t hr_classes_count(const hr_classes *classes) {
    return classes->starts.count - 1;
}

static int64_t start_of(const hr_classes *classes, int64_t group) {
    return ((const int64_t *)classes->starts.items)[group];
}

int64_t hr_classes_size(const hr_classes *classes, int64_t group) {
    return start_of(classes, group + 1) - start_of(classes, group);
}

int64_t hr_classes_member(const hr_classes *classes, int64_t group, int64_t offset) {
    return classes->members[start_of(classes, group) + offset].index;
}

int64_t hr_classes_draw(const hr_classes *classes, uint64_t key, int64_t turn, int attempt) {
    int64_t count = hr_classes_count(classes);
    int64_t round = turn / count;
    int64_t group = hr_permute(hr_mix(key, round), count, turn % count);
    int64_t size = hr_classes_size(classes, group);
    hr_draw draw = {.position = turn, .attempt = attempt};
    if (attempt >= size) {
        return hr_substitute(draw, start_of(classes, count), 0); /* its whole class is bad */
    }
    uint64_t lap_key = hr_mix(hr_mix(~key, group), round / size);
    int64_t offset = hr_permute(lap_key, size, hr_substitute(draw, size, round % size));
    return hr_classes_member(classes, group, offset);
}
