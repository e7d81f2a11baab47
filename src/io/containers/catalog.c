#include "io/containers/catalog.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/random.h"
#include "base/thread.h"

/* They mostly wait for storage, so their number does not follow that of the cores. */
#define MAX_THREADS 16

typedef struct builder {
    hr_catalog *catalog;
    const hr_shard_set *set, *indexes;
    hr_status (*work)(const struct builder *self, int64_t shard);
    atomic_int_fast64_t next_shard;

    /* The failure of the earliest shard, so that it is the same in every run. */
    pthread_mutex_t lock;
    atomic_int_fast64_t failed_shard;
    hr_status status;
    char message[HR_MESSAGE_SIZE];
} builder;

static void *work_on_shards(void *argument) {
    builder *self = argument;
    for (int64_t shard = self->next_shard++; shard < self->failed_shard;
         shard = self->next_shard++) {
        hr_status status = self->work(self, shard);
        pthread_mutex_lock(&self->lock);
        if (status != HR_OK && shard < self->failed_shard) {
            self->failed_shard = shard;
            self->status = status;
            snprintf(self->message, sizeof self->message, "%s: %s", hr_shard_name(self->set, shard),
                     hr_last_error());
        }
        pthread_mutex_unlock(&self->lock);
    }
    return NULL;
}

static hr_status for_all_shards(builder *self, hr_status (*work)(const builder *, int64_t)) {
    self->work = work;
    self->next_shard = 0;
    self->failed_shard = self->catalog->shard_count;
    int threads = (int)HR_MIN(self->catalog->shard_count, MAX_THREADS);
    hr_thread_share(threads, "hr-catalog", work_on_shards, self);
    return self->status == HR_OK ? HR_OK : hr_fail(self->status, "%s", self->message);
}

static hr_status scan(const hr_shard_set *set, hr_scanner *scanner, hr_catalog_shard *shard) {
    for (hr_record record = {0};;) {
        HR_TRY(hr_format_next(set->format, set->options, scanner, hr_record_end(record), &record));
        if (record.size == 0) {
            shard->has_doubtful_end = record.is_abrupt_end;
            return HR_OK;
        }
        HR_TRY(hr_vector_append(&shard->records, &record, 1, sizeof record));
    }
}

static hr_status read_index(const builder *self, int64_t index, int64_t size, hr_vector *records) {
    const hr_shard_set *set = self->set;
    hr_line_reader lines = {0};
    const char *path = hr_shard_path(self->indexes, index);
    hr_status status = hr_scanner_open(&lines.scanner, set->storage, path, HR_SCAN_TEXT);
    if (status == HR_OK) {
        status = set->format->read_index(set->options, &lines, size, records);
    }
    hr_scanner_close(&lines.scanner);
    if (status != HR_OK) {
        return hr_annotate(status, "the index %s", hr_shard_name(self->indexes, index));
    }
    return HR_OK;
}

static hr_status verify_ends(const hr_shard_set *set, hr_scanner *scanner,
                             hr_catalog_shard *shard) {
    hr_record *records = shard->records.items;
    int64_t end = 0;
    if (shard->records.count > 0) {
        hr_record *last = records;
        for (int64_t i = 1; i < shard->records.count; i++) {
            last = records[i].offset > last->offset ? &records[i] : last;
        }
        HR_TRY(set->format->verify(set->options, scanner, records));
        HR_TRY(set->format->verify(set->options, scanner, last));
        end = hr_record_end(*last);
    }
    hr_record beyond;
    hr_status status = set->format->next(set->options, scanner, end, &beyond);
    shard->has_doubtful_end = status != HR_OK || beyond.size > 0;
    return status == HR_BAD_SAMPLE ? HR_OK : status;
}

static bool share_an_index(const builder *self) {
    return self->indexes->paths.count == 1 && self->catalog->shard_count > 1;
}

static hr_status follow_index(const builder *self, int64_t number, hr_scanner *scanner) {
    const hr_shard_set *set = self->set;
    hr_catalog_shard *shard = &self->catalog->shards[number];
    hr_record first; /* a file of the wrong kind says so here */
    HR_TRY(hr_format_next(set->format, set->options, scanner, 0, &first));
    int64_t index = share_an_index(self) ? 0 : number;
    if (!share_an_index(self)) {
        HR_TRY(read_index(self, index, scanner->size, &shard->records));
    }
    hr_status status = verify_ends(set, scanner, shard);
    if (status == HR_BAD_SAMPLE) {
        return hr_annotate(status,
                           "it does not match the index %s (leave that out, or write it anew with "
                           "`headrace index`)",
                           hr_shard_name(self->indexes, index));
    }
    return status;
}

static void finish(hr_catalog_shard *shard) {
    hr_vector *records = &shard->records;
    for (int64_t i = 0; i < records->count; i++) {
        hr_record record = ((const hr_record *)records->items)[i];
        shard->fingerprint = hr_mix(shard->fingerprint + record.check, hr_record_end(record));
    }
    size_t size = records->count * sizeof(hr_record);
    void *fitted = size > 0 ? realloc(records->items, size) : NULL;
    if (fitted) {
        *records = (hr_vector){fitted, records->count, records->count};
    }
}

static hr_status list_records(const builder *self, int64_t number) {
    const hr_shard_set *set = self->set;
    hr_catalog_shard *shard = &self->catalog->shards[number];
    bool has_index = self->indexes->paths.count > 0;
    hr_scanner scanner;
    hr_status status = hr_scanner_open(&scanner, set->storage, hr_shard_path(set, number),
                                       has_index ? HR_SCAN_SPOTS : HR_SCAN_HEADERS);
    if (status == HR_OK) {
        shard->size = scanner.size;
        status = has_index ? follow_index(self, number, &scanner) : scan(set, &scanner, shard);
    }
    hr_scanner_close(&scanner);
    finish(shard);
    return status;
}

static hr_status measure(const builder *self, int64_t number) {
    return hr_storage_measure(self->set->storage, hr_shard_path(self->set, number),
                              &self->catalog->shards[number].size);
}

/* The records are in order, and within the shards. */
static hr_status deal_records(hr_catalog *catalog, const hr_vector *records) {
    hr_catalog_shard *shard = catalog->shards;
    int64_t start = 0;
    for (int64_t i = 0; i < records->count; i++) {
        hr_record record = ((const hr_record *)records->items)[i];
        while (record.offset - start >= shard->size) {
            start += shard++->size;
        }
        record.offset -= start;
        record.size = HR_MIN(record.size, shard->size - record.offset);
        HR_TRY(hr_vector_append(&shard->records, &record, 1, sizeof record));
    }
    return HR_OK;
}

static hr_status read_shared_index(builder *self) {
    HR_TRY(for_all_shards(self, measure));
    int64_t total = 0;
    for (int64_t i = 0; i < self->catalog->shard_count; i++) {
        total += self->catalog->shards[i].size;
    }
    hr_vector records = {0};
    hr_status status = read_index(self, 0, total, &records);
    if (status == HR_OK) {
        status = deal_records(self->catalog, &records);
    }
    free(records.items);
    return status;
}

hr_status hr_catalog_build(hr_catalog *catalog, const hr_shard_set *set,
                           const hr_shard_set *indexes) {
    catalog->shards = calloc(set->paths.count, sizeof *catalog->shards);
    if (!catalog->shards) {
        return hr_fail_no_memory();
    }
    catalog->shard_count = set->paths.count;
    builder self = {
        .catalog = catalog, .set = set, .indexes = indexes, .lock = PTHREAD_MUTEX_INITIALIZER};
    if (share_an_index(&self)) {
        HR_TRY(read_shared_index(&self));
    }
    HR_TRY(for_all_shards(&self, list_records));
    for (int64_t i = 0; i < catalog->shard_count; i++) {
        hr_catalog_shard *shard = &catalog->shards[i];
        shard->first = catalog->record_count;
        catalog->record_count += shard->records.count;
        catalog->fingerprint = hr_mix(catalog->fingerprint, shard->fingerprint);
    }
    return HR_OK;
}

void hr_catalog_free(hr_catalog *catalog) {
    for (int64_t i = 0; i < catalog->shard_count; i++) {
        free(catalog->shards[i].records.items);
    }
    free(catalog->shards);
}

hr_place_in_set hr_catalog_find(const hr_catalog *catalog, int64_t index) {
    int64_t low = 0;
    for (int64_t high = catalog->shard_count; high - low > 1;) {
        int64_t middle = low + (high - low) / 2;
        if (catalog->shards[middle].first <= index) {
            low = middle;
        } else {
            high = middle;
        }
    }
    const hr_catalog_shard *shard = &catalog->shards[low];
    const hr_record *records = shard->records.items;
    return (hr_place_in_set){low, shard->size, records[index - shard->first]};
}
