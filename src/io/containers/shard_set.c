#include "io/containers/shard_set.h"

#include <stdlib.h>

#include "base/secrets.h"
#include "io/braces.h"

static hr_status add_name(hr_shard_set *set, const char *path) {
    char copy[HR_MESSAGE_SIZE];
    char *name = strdup(hr_without_secrets(path, copy));
    hr_status status =
        name ? hr_array_append(&set->names, &name, 1, sizeof name) : hr_fail_no_memory();
    if (status != HR_OK) {
        free(name);
    }
    return status; // NOLINT(clang-analyzer-unix.Malloc): the array holds the name
}

hr_status hr_shard_set_add(hr_shard_set *set, const char *pattern) {
    HR_TRY(hr_braces_expand(pattern, &set->paths));
    while (set->names.count < set->paths.count) {
        HR_TRY(add_name(set, hr_shard_path(set, set->names.count)));
    }
    return hr_array_append(&set->ends, &set->paths.count, 1, sizeof set->paths.count);
}

void hr_shard_set_free(hr_shard_set *set) {
    hr_braces_free(&set->paths);
    hr_braces_free(&set->names);
    free(set->ends.items);
}
