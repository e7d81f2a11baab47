#include "headrace/shards.h"

#include "io/braces.h"
#include "io/containers/format.h"
#include "io/replace.h"

hr_status hr_shards_expand(const char *pattern, void (*visit)(void *context, const char *path),
                           void *context) {
    hr_vector paths = {0};
    hr_status status = hr_braces_expand(pattern, &paths);
    for (int64_t i = 0; status == HR_OK && i < paths.count; i++) {
        visit(context, hr_texts_at(&paths, i));
    }
    hr_texts_free(&paths);
    return status;
}

typedef struct indexing {
    const hr_format *format;
    hr_scanner *shard;
    int64_t *samples;
} indexing;

static hr_status fill_index(void *context, FILE *index) {
    const indexing *job = context;
    return job->format->write_index(job->shard, index, job->samples);
}

static hr_status write_index(hr_scanner *shard, const char *index_path, int64_t *samples) {
    const hr_format *format = NULL;
    HR_TRY(hr_format_detect(shard, &format));
    return hr_file_replace(index_path, fill_index, &(indexing){format, shard, samples});
}

hr_status hr_shard_write_index(const char *path, const char *index_path, int64_t *samples) {
    *samples = 0;
    hr_storage *storage = NULL;
    HR_TRY(hr_storage_open(NULL, &(hr_storage_options){0}, &storage));
    hr_scanner shard;
    hr_status status = hr_scanner_open(&shard, storage, path, HR_SCAN_HEADERS);
    if (status == HR_OK) {
        status = write_index(&shard, index_path, samples);
    }
    hr_scanner_close(&shard);
    hr_storage_close(storage);
    return status == HR_OK ? HR_OK : hr_annotate(status, "%s", path);
}
