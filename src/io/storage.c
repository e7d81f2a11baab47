#include "io/storage.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "io/local.h"
#include "io/remote/remote.h"
#include "io/remote/url.h"

struct hr_storage {
    hr_local *local;
    char *root_url; /* NULL if the root is local */
    hr_storage_options options;

    _Atomic(hr_remote *) remote; /* opened for the first URL */
    atomic_bool expects_urls;
    pthread_mutex_t lock;
    bool is_interrupted;
};

bool hr_path_is_remote(const char *path) {
    return hr_url_is_s3(path) || hr_url_is_web(path);
}

bool hr_path_is_relative(const char *path) {
    return path[0] != '/' && !hr_path_is_remote(path);
}

static bool is_remote(const hr_storage *storage, const char *path) {
    return hr_path_is_remote(path) || (storage->root_url && path[0] != '/');
}

static hr_status open_remote(hr_storage *storage) {
    pthread_mutex_lock(&storage->lock);
    hr_remote *remote = storage->remote;
    hr_status status = remote ? HR_OK : hr_remote_open(&storage->options, &remote);
    if (remote && storage->is_interrupted) {
        hr_remote_interrupt(remote);
    }
    storage->remote = remote;
    pthread_mutex_unlock(&storage->lock);
    return status;
}

static hr_status prepare(hr_storage *storage, const char *url) {
    if (!storage->remote) {
        HR_TRY(open_remote(storage));
    }
    return hr_remote_prepare(storage->remote, url);
}

static hr_status resolve(hr_storage *storage, const char *path, hr_url *url) {
    HR_TRY(hr_url_resolve(storage->root_url, path, url));
    return prepare(storage, url->text);
}

static hr_status set_up(hr_storage *storage, const char *root, const hr_storage_options *options) {
    bool has_cache = options->cache_dir && *options->cache_dir;
    if (has_cache != (options->cache_bytes > 0)) {
        return hr_fail(HR_INVALID, "give both cache_dir and cache_bytes, or neither");
    }
    bool is_url = root && hr_path_is_remote(root);
    storage->options = *options;
    storage->options.cache_dir = has_cache ? strdup(options->cache_dir) : NULL;
    storage->root_url = is_url ? strdup(root) : NULL;
    if ((has_cache && !storage->options.cache_dir) || (is_url && !storage->root_url)) {
        return hr_fail_no_memory();
    }
    if (is_url) {
        HR_TRY(prepare(storage, root));
        storage->expects_urls = true;
        return hr_local_open("/", &storage->local);
    }
    return hr_local_open(root ? root : ".", &storage->local);
}

hr_status hr_storage_open(const char *root, const hr_storage_options *options,
                          hr_storage **storage) {
    hr_storage *made = calloc(1, sizeof *made);
    if (!made) {
        return hr_fail_no_memory();
    }
    pthread_mutex_init(&made->lock, NULL);
    hr_status status = set_up(made, root, options ? options : &(hr_storage_options){0});
    if (status != HR_OK) {
        hr_storage_close(made);
        return status;
    }
    *storage = made;
    return HR_OK;
}

void hr_storage_close(hr_storage *storage) {
    if (storage) {
        hr_remote_close(storage->remote);
        hr_local_close(storage->local);
        free(storage->root_url);
        free((char *)storage->options.cache_dir);
        free(storage);
    }
}

void hr_storage_interrupt(hr_storage *storage) {
    if (!storage) {
        return;
    }
    pthread_mutex_lock(&storage->lock);
    storage->is_interrupted = true;
    if (storage->remote) {
        hr_remote_interrupt(storage->remote);
    }
    pthread_mutex_unlock(&storage->lock);
}

hr_status hr_storage_measure(hr_storage *storage, const char *path, int64_t *size) {
    if (!is_remote(storage, path)) {
        return hr_local_measure(storage->local, path, size);
    }
    hr_url url;
    HR_TRY(resolve(storage, path, &url));
    return hr_remote_measure(storage->remote, url.text, size);
}

hr_status hr_storage_read(hr_storage *storage, hr_extent extent, void *data) {
    if (!is_remote(storage, extent.path)) {
        return hr_local_read(storage->local, extent, data);
    }
    hr_url url;
    HR_TRY(resolve(storage, extent.path, &url));
    return hr_remote_read(storage->remote, (hr_extent){url.text, extent.offset, extent.size}, data);
}

hr_status hr_storage_read_whole(hr_storage *storage, const char *path,
                                hr_allocate_function *allocate, void *context) {
    if (!is_remote(storage, path)) {
        return hr_local_read_whole(storage->local, path, allocate, context);
    }
    hr_url url;
    HR_TRY(resolve(storage, path, &url));
    return hr_remote_read_whole(storage->remote, url.text, allocate, context);
}

hr_status hr_storage_open_local(hr_storage *storage, const char *path, struct hr_file *file) {
    return hr_local_open_file(storage->local, path, file);
}

hr_status hr_storage_list(hr_storage *storage, hr_file_entry folder, const hr_name_filter *filter,
                          hr_folder_contents *contents) {
    return hr_remote_list(storage->remote, storage->root_url, folder, filter, contents);
}

int hr_storage_lookahead(hr_storage *storage) {
    return storage->expects_urls ? hr_remote_lookahead() : hr_local_lookahead(storage->local);
}

int hr_storage_backlog(hr_storage *storage, int distance) {
    return distance == hr_remote_lookahead() ? hr_remote_backlog(storage->remote) : 0;
}

void hr_storage_expect(hr_storage *storage, hr_extent extent) {
    hr_url url;
    if (!is_remote(storage, extent.path)) {
        hr_local_expect(storage->local, extent);
    } else if (resolve(storage, extent.path, &url) == HR_OK) {
        if (!storage->expects_urls) {
            storage->expects_urls = true;
        }
        hr_remote_expect(storage->remote, (hr_extent){url.text, extent.offset, extent.size});
    }
}
