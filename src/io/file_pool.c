#include "io/file_pool.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* A path's hash chooses a set, and each set has its own lock, so that threads rarely meet. */
enum {
    SETS = 512,
    WAYS = 8,
    SHARE_OF_LIMIT = 4,
};

typedef struct hr_file_slot {
    char *path; /* NULL in a vacant slot */
    uint64_t hash;
    uint64_t last_use;
    hr_file file;
    int borrowers;
    bool failed;
} hr_file_slot;

typedef struct slot_set {
    pthread_mutex_t lock;
    uint64_t uses;
    hr_file_slot slots[WAYS];
} slot_set;

struct hr_file_pool {
    int folder;
    int64_t process_budget;
    slot_set sets[SETS];
};

static atomic_int_fast64_t kept_in_process;

hr_status hr_file_pool_create(int folder, hr_file_pool **pool) {
    *pool = calloc(1, sizeof **pool);
    if (!*pool) {
        return hr_fail_no_memory();
    }
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    (*pool)->folder = folder;
    (*pool)->process_budget = (int64_t)(limit.rlim_cur / SHARE_OF_LIMIT);
    for (int i = 0; i < SETS; i++) {
        pthread_mutex_init(&(*pool)->sets[i].lock, NULL);
    }
    return HR_OK;
}

static void vacate(hr_file_slot *slot) {
    if (slot->path) {
        hr_file_close(&slot->file);
        free(slot->path);
        *slot = (hr_file_slot){0};
        kept_in_process--;
    }
}

static void close_idle(hr_file_pool *pool) {
    for (slot_set *set = pool->sets; set < pool->sets + SETS; set++) {
        pthread_mutex_lock(&set->lock);
        for (int i = 0; i < WAYS; i++) {
            if (set->slots[i].borrowers == 0) {
                vacate(&set->slots[i]);
            }
        }
        pthread_mutex_unlock(&set->lock);
    }
}

void hr_file_pool_destroy(hr_file_pool *pool) {
    if (pool) {
        close_idle(pool);
        free(pool);
    }
}

static hr_file_slot *find(slot_set *set, uint64_t hash, const char *path) {
    for (hr_file_slot *slot = set->slots; slot < set->slots + WAYS; slot++) {
        if (slot->hash == hash && slot->path && !slot->failed && strcmp(slot->path, path) == 0) {
            return slot;
        }
    }
    return NULL;
}

/* A vacant slot while the budget allows, or else the one that has been idle longest. */
static hr_file_slot *choose_slot(const hr_file_pool *pool, slot_set *set) {
    bool may_grow = kept_in_process < pool->process_budget;
    hr_file_slot *oldest = NULL;
    for (hr_file_slot *slot = set->slots; slot < set->slots + WAYS; slot++) {
        bool is_usable = slot->path ? slot->borrowers == 0 : may_grow;
        if (is_usable && (!oldest || slot->last_use < oldest->last_use)) {
            oldest = slot;
        }
    }
    return oldest;
}

static hr_file_slot *keep(const hr_file_pool *pool, slot_set *set, uint64_t hash, const char *path,
                          hr_file file) {
    hr_file_slot *slot = find(set, hash, path) ? NULL : choose_slot(pool, set);
    char *copy = slot ? strdup(path) : NULL;
    if (!copy) {
        return NULL;
    }
    vacate(slot);
    *slot = (hr_file_slot){copy, hash, ++set->uses, file, .borrowers = 1};
    kept_in_process++;
    return slot;
}

/* The process may have run out of descriptors, of which the pool can spare some. */
static hr_status open_container(hr_file_pool *pool, const char *path, hr_file *file) {
    hr_status status = hr_file_open_container(pool->folder, path, file);
    if (status != HR_IO_ERROR) {
        return status;
    }
    close_idle(pool);
    return hr_file_open_container(pool->folder, path, file);
}

hr_status hr_file_pool_borrow(hr_file_pool *pool, const char *path, hr_file_loan *loan) {
    uint64_t hash = XXH3_64bits(path, strlen(path));
    slot_set *set = &pool->sets[hash % SETS];
    pthread_mutex_lock(&set->lock);
    loan->slot = find(set, hash, path);
    if (loan->slot) {
        loan->slot->borrowers++;
        loan->slot->last_use = ++set->uses;
        loan->file = loan->slot->file;
    }
    pthread_mutex_unlock(&set->lock);
    if (loan->slot) {
        return HR_OK;
    }
    HR_TRY(open_container(pool, path, &loan->file));
    pthread_mutex_lock(&set->lock);
    loan->slot = keep(pool, set, hash, path, loan->file);
    pthread_mutex_unlock(&set->lock);
    return HR_OK;
}

void hr_file_pool_return(hr_file_pool *pool, const hr_file_loan *loan, bool failed) {
    hr_file_slot *slot = loan->slot;
    if (!slot) {
        hr_file_close(&loan->file);
        return;
    }
    slot_set *set = &pool->sets[slot->hash % SETS];
    pthread_mutex_lock(&set->lock);
    slot->failed |= failed;
    if (--slot->borrowers == 0 && slot->failed) {
        vacate(slot);
    }
    pthread_mutex_unlock(&set->lock);
}
