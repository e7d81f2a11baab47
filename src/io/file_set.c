#include "io/file_set.h"

#include <stdlib.h>
#include <string.h>

/* Blocks double in size, so that neither a tiny folder nor a long list wastes much. */
#define MAX_BLOCK_BYTES ((size_t)8 << 10)

typedef struct hr_name_block {
    struct hr_name_block *next;
    size_t size;
    size_t used;
    char text[];
} hr_name_block;

static char *allocate_name(hr_file_set *set, size_t size) {
    hr_name_block *block = set->blocks;
    if (!block || block->size - block->used < size) {
        size_t doubled = block ? HR_MIN(2 * block->size, MAX_BLOCK_BYTES) : 0;
        size_t block_size = HR_MAX(size, doubled);
        block = malloc(sizeof *block + block_size);
        if (!block) {
            return NULL;
        }
        *block = (hr_name_block){.next = set->blocks, .size = block_size};
        set->blocks = block;
    }
    block->used += size;
    return block->text + block->used - size;
}

static hr_status reserve(hr_file_set *set, int64_t more) {
    if (set->count + more <= set->capacity) {
        return HR_OK;
    }
    int64_t capacity = HR_MAX(set->count + more, 2 * set->capacity);
    hr_file_entry *entries = realloc(set->entries, capacity * sizeof *entries);
    if (!entries) {
        return hr_fail_no_memory();
    }
    set->entries = entries;
    set->capacity = capacity;
    return HR_OK;
}

hr_status hr_file_set_add(hr_file_set *set, const char *folder, const char *name, int32_t label) {
    const char *slash = *folder ? "/" : "";
    HR_TRY(reserve(set, 1));
    char *path = allocate_name(set, strlen(folder) + strlen(slash) + strlen(name) + 1);
    if (!path) {
        return hr_fail_no_memory();
    }
    stpcpy(stpcpy(stpcpy(path, folder), slash), name);
    set->entries[set->count++] = (hr_file_entry){path, label};
    return HR_OK;
}

hr_status hr_file_set_take(hr_file_set *set, hr_file_set *other) {
    HR_TRY(reserve(set, other->count));
    for (int64_t i = 0; i < other->count; i++) {
        set->entries[set->count++] = other->entries[i];
    }
    while (other->blocks) {
        hr_name_block *block = other->blocks;
        other->blocks = block->next;
        block->next = set->blocks;
        set->blocks = block;
    }
    hr_file_set_free(other);
    return HR_OK;
}

static int compare_names(const void *left, const void *right) {
    return strcmp(((const hr_file_entry *)left)->name, ((const hr_file_entry *)right)->name);
}

void hr_file_set_sort(hr_file_set *set) {
    if (set->count > 1) {
        qsort(set->entries, set->count, sizeof *set->entries, compare_names);
    }
}

void hr_file_set_free(hr_file_set *set) {
    while (set->blocks) {
        hr_name_block *block = set->blocks;
        set->blocks = block->next;
        free(block);
    }
    free(set->entries);
    *set = (hr_file_set){0};
}
