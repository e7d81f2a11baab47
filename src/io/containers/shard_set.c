#include "io/containers/shard_set.h"

#include <stdlib.h>

#include "base/secrets.h"
#include "io/braces.h"

hr_status hr_shard_set_add(hr_shard_set *set, const char *pattern) {
    HR_TRY(hr_braces_expand(pattern, &set->paths));
    while (set->names.count < set->paths.count) {
        char copy[HR_MESSAGE_SIZE];
        const char *name = hr_without_secrets(hr_shard_path(set, set->names.count), copy);
        HR_TRY(hr_texts_add(&set->names, name));
    }
    return hr_vector_append(&set->ends, &set->paths.count, 1, sizeof set->paths.count);
}

void hr_shard_set_free(hr_shard_set *set) {
    hr_texts_free(&set->paths);
    hr_texts_free(&set->names);
    free(set->ends.items);
}
