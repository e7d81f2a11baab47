/* Records never change or move, so a lock is held only to find or to set a pointer to one. */
#include "codecs/jpeg/index.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/digest.h"

enum {
    SHARD_BITS = 6,
    SHARDS = 1 << SHARD_BITS,
    MIN_SLOTS = 4,
    MAX_SLOTS_PER_RECORD = 4, /* a table doubles when it is half full */
    CACHE_LINE = 64,
    CHUNK_BYTES = 2 << 20, /* a huge page, which saves a page fault for every other file */
};

typedef struct slot {
    uint64_t key;
    const hr_jpeg_record *record; /* NULL where the slot is free */
} slot;

/* A hash table with linear probing. */
typedef struct shard {
    _Alignas(CACHE_LINE) pthread_mutex_t lock;
    slot *slots;
    size_t capacity, count;
} shard;

typedef struct chunk {
    struct chunk *older;
    size_t size, used; /* with these fields */
} chunk;

struct hr_jpeg_index {
    shard shards[SHARDS];
    pthread_mutex_t chunk_lock;
    chunk *newest_chunk;
    atomic_size_t bytes_left;
    _Atomic int64_t surplus;    /* of all records */
    _Atomic(void *) next_chunk; /* of CHUNK_BYTES, with its pages mapped */
    atomic_bool wants_next_chunk;
};

static size_t cost_of(const hr_jpeg_identity *identity) {
    return hr_jpeg_record_bytes(identity) + MAX_SLOTS_PER_RECORD * sizeof(slot);
}

bool hr_jpeg_index_admits(const hr_jpeg_identity *identity) {
    return cost_of(identity) <= (uint64_t)identity->size * HR_JPEG_RECORD_PERCENT / 100;
}

/* What the record leaves of its file's share; negative where it takes more. */
static int64_t surplus_of(const hr_jpeg_identity *identity) {
    return (int64_t)identity->size * HR_JPEG_INDEX_PERCENT / 100 - (int64_t)cost_of(identity);
}

static bool is_within_share(const hr_jpeg_index *index, const hr_jpeg_identity *identity) {
    return surplus_of(identity) + HR_MAX(index->surplus, 0) >= 0;
}

hr_status hr_jpeg_index_create(size_t limit, hr_jpeg_index **index) {
    hr_jpeg_index *self = aligned_alloc(CACHE_LINE, sizeof *self);
    if (!self) {
        return hr_fail_no_memory();
    }
    *self = (hr_jpeg_index){.chunk_lock = PTHREAD_MUTEX_INITIALIZER, .bytes_left = limit};
    for (int i = 0; i < SHARDS; i++) {
        pthread_mutex_init(&self->shards[i].lock, NULL);
    }
    *index = self;
    return HR_OK;
}

void hr_jpeg_index_destroy(hr_jpeg_index *index) {
    if (!index) {
        return;
    }
    for (int i = 0; i < SHARDS; i++) {
        free(index->shards[i].slots);
    }
    while (index->newest_chunk) {
        chunk *older = index->newest_chunk->older;
        free(index->newest_chunk);
        index->newest_chunk = older;
    }
    free(index->next_chunk);
    free(index);
}

static shard *shard_of(hr_jpeg_index *index, uint64_t key) {
    return &index->shards[key >> (64 - SHARD_BITS)];
}

/* The key's slot, or the free one where it belongs. */
static slot *find_slot(slot *slots, size_t capacity, uint64_t key) {
    size_t place = key & (capacity - 1);
    while (slots[place].record && slots[place].key != key) {
        place = (place + 1) & (capacity - 1);
    }
    return &slots[place];
}

static const hr_jpeg_record *find_record(hr_jpeg_index *index, uint64_t key) {
    shard *table = shard_of(index, key);
    pthread_mutex_lock(&table->lock);
    const hr_jpeg_record *record =
        table->slots ? find_slot(table->slots, table->capacity, key)->record : NULL;
    pthread_mutex_unlock(&table->lock);
    return record;
}

static bool is_record_of(const hr_jpeg_record *record, const hr_jpeg_identity *identity) {
    return record && memcmp(&record->identity, identity, sizeof *identity) == 0;
}

static uint64_t key_of(hr_origin origin) {
    const char *folder = origin.folder ? origin.folder : "";
    return hr_digest(origin.name, strlen(origin.name), hr_digest(folder, strlen(folder), 0));
}

static void *allocate_chunk(size_t size) {
    void *memory = NULL;
    if (posix_memalign(&memory, CHUNK_BYTES, size) != 0) {
        return NULL;
    }
    madvise(memory, size, MADV_HUGEPAGE);
    return memory;
}

/* One thread adds all the records of a GPU's batch, so the many that look files up take the page
 * faults for it. */
static void prepare_next_chunk(hr_jpeg_index *index) {
    if (index->wants_next_chunk && atomic_exchange(&index->wants_next_chunk, false)) {
        void *memory = allocate_chunk(CHUNK_BYTES);
        if (memory) {
            explicit_bzero(memory, CHUNK_BYTES);
            free(atomic_exchange(&index->next_chunk, memory));
        }
    }
}

hr_jpeg_lookup hr_jpeg_index_look_up(hr_jpeg_index *index, hr_origin origin, const uint8_t *file,
                                     size_t size, const hr_jpeg_header *header) {
    hr_jpeg_lookup found = {.identity = {.size = size, .entry_count = hr_jpeg_entry_count(header)}};
    if (!origin.name || !origin.name[0] || !hr_jpeg_index_admits(&found.identity)) {
        return found;
    }
    found.identity.key = key_of(origin);
    const hr_jpeg_record *record = find_record(index, found.identity.key);
    bool has_room =
        cost_of(&found.identity) <= index->bytes_left && is_within_share(index, &found.identity);
    if (record || has_room) {
        found.identity.digest = hr_digest(file, size, 0);
        found.entries = is_record_of(record, &found.identity) ? record->entries : NULL;
        found.wants_entries = !found.entries && has_room;
    }
    if (found.wants_entries) {
        prepare_next_chunk(index);
    }
    return found;
}

/* What the old chunk leaves unused counts against the limit. */
static bool add_chunk(hr_jpeg_index *index, size_t record_size) {
    chunk *older = index->newest_chunk;
    if (older) {
        index->bytes_left -= HR_MIN(older->size - older->used, index->bytes_left);
        older->used = older->size;
    }
    size_t size = sizeof(chunk) + HR_MIN(CHUNK_BYTES - sizeof(chunk), index->bytes_left);
    size = HR_MAX(size, sizeof(chunk) + record_size);
    if (record_size > index->bytes_left) {
        return false;
    }
    void *memory = size <= CHUNK_BYTES ? atomic_exchange(&index->next_chunk, NULL) : NULL;
    memory = memory ? memory : allocate_chunk(size);
    if (!memory) {
        return false;
    }
    index->wants_next_chunk = index->bytes_left >= size + CHUNK_BYTES;
    index->newest_chunk = memory;
    *index->newest_chunk = (chunk){older, size, sizeof(chunk)};
    return true;
}

static hr_jpeg_record *allocate_record(hr_jpeg_index *index, const hr_jpeg_identity *identity,
                                       bool is_restored) {
    size_t size = hr_jpeg_record_bytes(identity);
    hr_jpeg_record *record = NULL;
    pthread_mutex_lock(&index->chunk_lock);
    const chunk *last = index->newest_chunk;
    bool fits = (is_restored || is_within_share(index, identity)) &&
                ((last && size <= last->size - last->used) || add_chunk(index, size));
    if (fits && cost_of(identity) <= index->bytes_left) {
        record = (hr_jpeg_record *)((char *)index->newest_chunk + index->newest_chunk->used);
        index->newest_chunk->used += size;
        index->bytes_left -= cost_of(identity);
        index->surplus += surplus_of(identity);
    }
    pthread_mutex_unlock(&index->chunk_lock);
    return record;
}

static bool grow(shard *table) {
    size_t capacity = HR_MAX(2 * table->capacity, MIN_SLOTS);
    slot *slots = calloc(capacity, sizeof *slots);
    if (!slots) {
        return false;
    }
    for (size_t i = 0; i < table->capacity; i++) {
        if (table->slots[i].record) {
            *find_slot(slots, capacity, table->slots[i].key) = table->slots[i];
        }
    }
    free(table->slots);
    table->slots = slots;
    table->capacity = capacity;
    return true;
}

static bool publish(hr_jpeg_index *index, const hr_jpeg_record *record) {
    uint64_t key = record->identity.key;
    shard *table = shard_of(index, key);
    pthread_mutex_lock(&table->lock);
    bool has_room = 2 * table->count < table->capacity || grow(table);
    if (has_room) {
        slot *place = find_slot(table->slots, table->capacity, key);
        table->count += place->record == NULL;
        *place = (slot){key, record};
    }
    pthread_mutex_unlock(&table->lock);
    return has_room;
}

static bool add(hr_jpeg_index *index, const hr_jpeg_identity *identity,
                const hr_jpeg_entry *entries, bool is_restored) {
    /* A file may be in flight several times over. */
    if (is_record_of(find_record(index, identity->key), identity)) {
        return true;
    }
    hr_jpeg_record *record = allocate_record(index, identity, is_restored);
    if (!record) {
        return false;
    }
    record->identity = *identity;
    memcpy(record->entries, entries, identity->entry_count * sizeof *entries);
    return publish(index, record);
}

bool hr_jpeg_index_add(hr_jpeg_index *index, const hr_jpeg_identity *identity,
                       const hr_jpeg_entry *entries) {
    return add(index, identity, entries, false);
}

bool hr_jpeg_index_restore(hr_jpeg_index *index, const hr_jpeg_record *record) {
    return add(index, &record->identity, record->entries, true);
}

static bool list_shard(const shard *table, const hr_jpeg_record ***records, size_t *count) {
    const hr_jpeg_record **longer =
        reallocarray(*records, *count + table->count + 1, sizeof(hr_jpeg_record *));
    if (!longer) {
        return false;
    }
    *records = longer;
    for (size_t i = 0; i < table->capacity; i++) {
        if (table->slots[i].record) {
            longer[(*count)++] = table->slots[i].record;
        }
    }
    return true;
}

hr_status hr_jpeg_index_list(hr_jpeg_index *index, const hr_jpeg_record ***records, size_t *count) {
    *records = NULL;
    *count = 0;
    for (int i = 0; i < SHARDS; i++) {
        pthread_mutex_lock(&index->shards[i].lock);
        bool listed = list_shard(&index->shards[i], records, count);
        pthread_mutex_unlock(&index->shards[i].lock);
        if (!listed) {
            free(*records);
            return hr_fail_no_memory();
        }
    }
    return HR_OK;
}
