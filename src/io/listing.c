#include "io/listing.h"

#include <fcntl.h>
#include <search.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/thread.h"
#include "io/file.h"

/* The threads mostly wait for storage, so there may be more of them than cores. */
#define MAX_THREADS 16

/* The root's index among the folders. */
#define ROOT 0

typedef struct folder {
    hr_file_entry entry; /* its name belongs to the parent's contents */
    dev_t device;
    ino_t inode;
    hr_folder_contents contents;
    bool is_read;
    int64_t first_child, child_count;
} folder;

/* Links can lead to a folder along many paths, or round in a circle. */
typedef struct visit {
    dev_t device;
    ino_t inode;
    int32_t label;
} visit;

/* The tree is read one level at a time, so that the result does not depend on timing. */
typedef struct tree {
    const hr_listing_options *options;
    hr_listing_notes *notes;
    int root;           /* a descriptor, for a local folder */
    hr_storage *bucket; /* otherwise */
    folder *folders;    /* the root, then each level in turn */
    int64_t count, capacity;
    atomic_int_fast64_t next_unread;
    atomic_bool has_failed;
    void *visits; /* a tsearch tree */
} tree;

static hr_status read_folder(const tree *walk, folder *node) {
    const hr_listing_options *options = walk->options;
    if (walk->bucket) {
        node->inode = (ino_t)(node - walk->folders); /* there are no links, so each is new */
        return hr_storage_list(walk->bucket, node->entry, &options->files, &node->contents);
    }
    struct stat info;
    if (fstatat(walk->root, node->entry.name, &info, AT_EMPTY_PATH) != 0) {
        return hr_fail(HR_IO_ERROR, "%m");
    }
    node->device = info.st_dev;
    node->inode = info.st_ino;
    return hr_folder_read(walk->root, node->entry, &options->files, &node->contents);
}

static void *read_unread_folders(void *context) {
    tree *walk = context;
    for (int64_t i = walk->next_unread++; i < walk->count; i = walk->next_unread++) {
        /* In an outage, each folder would take long to fail. */
        folder *node = &walk->folders[i];
        node->is_read = !walk->has_failed && read_folder(walk, node) == HR_OK;
        if (!node->is_read) {
            walk->has_failed = true;
        }
    }
    return NULL;
}

static void read_level(tree *walk, int64_t begin) {
    int threads = (int)HR_MIN(walk->count - begin, MAX_THREADS);
    if (threads == 1) {
        return; /* check_folder() reads it */
    }
    walk->next_unread = begin;
    walk->has_failed = false;
    hr_thread_share(threads, "hr-listing", read_unread_folders, walk);
}

/* A failure's message stayed with the thread that met it, so this one tries again. */
static hr_status check_folder(const tree *walk, folder *node) {
    if (node->is_read) {
        return HR_OK;
    }
    hr_folder_contents_free(&node->contents);
    hr_status status = read_folder(walk, node);
    if (status != HR_OK) {
        return hr_annotate(status, "cannot list the folder \"%s/%s\"", walk->options->root_path,
                           node->entry.name);
    }
    return HR_OK;
}

static int compare_visits(const void *left_visit, const void *right_visit) {
    const visit *left = left_visit;
    const visit *right = right_visit;
    if (left->inode != right->inode) {
        return left->inode < right->inode ? -1 : 1;
    }
    if (left->device != right->device) {
        return left->device < right->device ? -1 : 1;
    }
    return left->label - right->label;
}

/* A class takes each folder once, and never the root. */
static hr_status record_visit(tree *walk, const folder *node, bool *first) {
    const folder *root = &walk->folders[ROOT];
    visit key = {node->device, node->inode, node->entry.label};
    bool is_root = node->device == root->device && node->inode == root->inode;
    *first = !is_root && !tfind(&key, &walk->visits, compare_visits);
    if (!*first) {
        return HR_OK;
    }
    visit *copy = malloc(sizeof *copy);
    if (!copy) {
        return hr_fail_no_memory();
    }
    *copy = key;
    if (!tsearch(copy, &walk->visits, compare_visits)) {
        free(copy);
        return hr_fail_no_memory();
    }
    return HR_OK;
}

static hr_status add_folder(tree *walk, hr_file_entry entry) {
    if (walk->count == walk->capacity) {
        int64_t capacity = 2 * walk->capacity + 1;
        folder *folders = realloc(walk->folders, capacity * sizeof *folders);
        if (!folders) {
            return hr_fail_no_memory();
        }
        walk->folders = folders;
        walk->capacity = capacity;
    }
    walk->folders[walk->count++] = (folder){.entry = entry};
    return HR_OK;
}

static hr_status add_classes(tree *walk) {
    const hr_name_filter *filter = &walk->options->classes;
    const hr_file_set names = walk->folders[ROOT].contents.folders;
    int32_t label = 0;
    for (int64_t i = 0; i < names.count; i++) {
        const char *name = names.entries[i].name;
        if (filter->count > 0 && hr_name_filter_find(filter, name) < 0) {
            continue;
        }
        if (hr_name_is_hidden(name)) {
            walk->notes->hidden_classes++;
        } else {
            HR_TRY(add_folder(walk, (hr_file_entry){name, label++}));
        }
    }
    return HR_OK;
}

static hr_status add_subfolders(tree *walk, int64_t parent) {
    bool first = false;
    HR_TRY(record_visit(walk, &walk->folders[parent], &first));
    if (!first) {
        hr_folder_contents_free(&walk->folders[parent].contents);
        return HR_OK;
    }
    const hr_file_set paths = walk->folders[parent].contents.folders;
    for (int64_t i = 0; i < paths.count; i++) {
        if (!hr_name_is_hidden(strrchr(paths.entries[i].name, '/') + 1)) {
            HR_TRY(add_folder(walk, paths.entries[i]));
        }
    }
    return HR_OK;
}

static hr_status read_tree(tree *walk) {
    HR_TRY(add_folder(walk, (hr_file_entry){"", 0}));
    int64_t next = 0;
    for (int depth = 0; next < walk->count; depth++) {
        if (depth > hr_limit(HR_LIMIT_FOLDER_DEPTH)) {
            return hr_fail_limit(HR_INVALID, HR_LIMIT_FOLDER_DEPTH,
                                 "the folders in \"%s\" are nested %d deep or more",
                                 walk->options->root_path, depth);
        }
        read_level(walk, next);
        for (int64_t level_end = walk->count; next < level_end; next++) {
            int64_t first_child = walk->count;
            HR_TRY(check_folder(walk, &walk->folders[next]));
            HR_TRY(next == ROOT ? add_classes(walk) : add_subfolders(walk, next));
            walk->folders[next].first_child = first_child;
            walk->folders[next].child_count = walk->count - first_child;
        }
    }
    return HR_OK;
}

/* The recursion is no deeper than the limit folder_depth. */
static hr_status collect_below(const tree *walk, int64_t parent, hr_file_set *files) {
    const folder *node = &walk->folders[parent];
    for (int64_t i = node->first_child; i < node->first_child + node->child_count; i++) {
        folder *child = &walk->folders[i];
        if (parent == ROOT) {
            walk->notes->hidden_files += child->contents.hidden_files;
        } else {
            walk->notes->nested_files += child->contents.files.count;
        }
        HR_TRY(hr_file_set_take(files, &child->contents.files));
        HR_TRY(collect_below(walk, i, files));
    }
    return HR_OK;
}

static hr_status collect(const tree *walk, hr_file_set *files) {
    folder *root = &walk->folders[ROOT];
    if (walk->options->takes_root_files) {
        HR_TRY(hr_file_set_take(files, &root->contents.files));
        return collect_below(walk, ROOT, files);
    }
    HR_TRY(collect_below(walk, ROOT, files));
    if (walk->options->classes.count > 0) {
        return HR_OK; /* the user has said which folders matter */
    }
    if (files->count > 0) {
        walk->notes->stray_files = root->contents.files.count;
        return HR_OK;
    }
    *walk->notes = (hr_listing_notes){.flat = true};
    return hr_file_set_take(files, &root->contents.files);
}

static hr_status open_root(tree *walk) {
    const hr_listing_options *options = walk->options;
    if (hr_path_is_remote(options->root_path)) {
        return hr_storage_open(options->root_path, options->storage, &walk->bucket);
    }
    return hr_folder_open(options->root_path, &walk->root);
}

hr_status hr_list_classes(const hr_listing_options *options, hr_file_set *files,
                          hr_listing_notes *notes) {
    *notes = (hr_listing_notes){0};
    tree walk = {.options = options, .notes = notes, .root = -1};
    HR_TRY(open_root(&walk));
    hr_status status = read_tree(&walk);
    if (status == HR_OK) {
        status = collect(&walk, files);
    }
    for (int64_t i = 0; i < walk.count; i++) {
        hr_folder_contents_free(&walk.folders[i].contents);
    }
    free(walk.folders);
    tdestroy(walk.visits, free);
    hr_storage_close(walk.bucket);
    if (walk.root >= 0) {
        close(walk.root);
    }
    return status;
}
