#include "io/remote/ahead.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

#include "io/remote/url.h"

enum {
    BUDGET_BYTES = 256 << 20,
    FIRST_SIZE_GUESS = 1 << 20,
    SIZES_AVERAGED = 16,

    /* Receiving a gap this long costs less than another request. */
    MAX_GAP_BYTES = 32 << 10,
    MAX_JOINED_BYTES = 2 << 20,
    LARGE_BYTES = 1 << 20,
    /* A small range waits for this many later expectations, among which it may find neighbours. */
    GATHERED_EXPECTATIONS = 256,

    FETCHED_EXPECTATIONS = HR_REMOTE_DISTANCE / 2,
    MAX_EXPECTATIONS = 4 * HR_REMOTE_DISTANCE,

    /* An expectation is given up when this many later ones have been read. */
    PATIENCE = 512,
    SHORT_PATIENCE = 48, /* if it was read in part, or the budget is spent */
    MISSES_BEFORE_RESTART = 32,

    /* Connections are added only while workers have to wait. */
    FIRST_CONNECTIONS = 16,
    CONNECTIONS_PER_WAIT = 8,
};

/* One request, made or still to make, for one expectation or several. */
typedef struct fetch {
    TAILQ_ENTRY(fetch) link; /* until it starts */
    bool is_queued;
    int users;
    int64_t first_number;
    int64_t charge; /* against the budget */
    hr_transfer *transfer;
    uint64_t url_hash;
    hr_request request;
    char strings[];
} fetch;

typedef struct expectation {
    TAILQ_ENTRY(expectation) link;
    fetch *fetch;
    int64_t number;
    int64_t offset, size;
    int64_t bytes_read;
    bool is_claimed;
} expectation;

struct hr_ahead {
    pthread_mutex_t lock;
    hr_transfers *transfers;
    TAILQ_HEAD(, expectation) expectations; /* oldest first, so that a search ends early */
    TAILQ_HEAD(, fetch) queue;
    int64_t expected, settled; /* how many there have been; of those, claimed or given up */
    int64_t charged, usual_size;
    int connections, max_connections;
    int64_t misses, tolerated_misses;
    bool reads_samples; /* rather than the chunks of a stream */
};

hr_status hr_ahead_create(hr_transfers *transfers, int connections, hr_ahead **ahead) {
    *ahead = malloc(sizeof **ahead);
    if (!*ahead) {
        return hr_fail_no_memory();
    }
    **ahead = (hr_ahead){
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .transfers = transfers,
        .usual_size = FIRST_SIZE_GUESS,
        .connections = HR_MIN(FIRST_CONNECTIONS, connections),
        .max_connections = connections,
    };
    TAILQ_INIT(&(*ahead)->expectations);
    TAILQ_INIT(&(*ahead)->queue);
    return HR_OK;
}

static void dequeue(hr_ahead *ahead, fetch *job) {
    if (job->is_queued) {
        TAILQ_REMOVE(&ahead->queue, job, link);
        job->is_queued = false;
    }
}

static void forget(hr_ahead *ahead, expectation *entry) {
    fetch *job = entry->fetch;
    ahead->settled += !entry->is_claimed;
    TAILQ_REMOVE(&ahead->expectations, entry, link);
    free(entry);
    if (--job->users == 0) {
        dequeue(ahead, job);
        ahead->charged -= job->charge;
        hr_transfer_release(job->transfer);
        free(job);
    }
}

static bool is_stale(const hr_ahead *ahead, const expectation *entry) {
    bool is_short = entry->is_claimed || ahead->charged >= BUDGET_BYTES;
    return ahead->settled - entry->number > (is_short ? SHORT_PATIENCE : PATIENCE) ||
           ahead->expected - entry->number > MAX_EXPECTATIONS;
}

static void forget_oldest(hr_ahead *ahead, bool all) {
    expectation *next = TAILQ_FIRST(&ahead->expectations);
    while (next && (all || is_stale(ahead, next))) {
        expectation *entry = next;
        next = TAILQ_NEXT(entry, link);
        forget(ahead, entry);
    }
}

void hr_ahead_destroy(hr_ahead *ahead) {
    if (ahead) {
        forget_oldest(ahead, true);
        free(ahead);
    }
}

static void start(hr_ahead *ahead, fetch *job) {
    int64_t size = job->request.extent.size;
    dequeue(ahead, job);
    if (hr_transfer_start(ahead->transfers, &job->request, &job->transfer) == HR_OK) {
        job->charge = size == HR_WHOLE_FILE ? ahead->usual_size : size;
        ahead->charged += job->charge;
    }
}

static bool is_small_range(hr_extent extent) {
    return extent.size != HR_WHOLE_FILE && extent.size < LARGE_BYTES;
}

/* A stream's last chunk may be small, and has nothing to wait for. */
static bool is_gathering(const hr_ahead *ahead, const fetch *job) {
    return is_small_range(job->request.extent) && ahead->reads_samples &&
           ahead->expected - job->first_number < GATHERED_EXPECTATIONS;
}

static bool is_due(const hr_ahead *ahead, const fetch *job) {
    return !is_gathering(ahead, job) && job->first_number - ahead->settled < FETCHED_EXPECTATIONS;
}

static bool has_room(const hr_ahead *ahead) {
    return ahead->charged < BUDGET_BYTES &&
           hr_transfers_in_flight(ahead->transfers) < ahead->connections;
}

static void start_due(hr_ahead *ahead) {
    fetch *next = TAILQ_FIRST(&ahead->queue);
    while (next && is_due(ahead, next) && has_room(ahead)) {
        start(ahead, next);
        next = TAILQ_FIRST(&ahead->queue);
    }
}

static bool is_for(const fetch *job, const char *url, uint64_t url_hash) {
    return job->url_hash == url_hash && strcmp(job->request.extent.path, url) == 0;
}

static bool widen(hr_extent *range, hr_extent other) {
    int64_t begin = HR_MIN(range->offset, other.offset);
    int64_t size = HR_MAX(range->offset + range->size, other.offset + other.size) - begin;
    if (range->size == HR_WHOLE_FILE || size > MAX_JOINED_BYTES ||
        size > range->size + other.size + MAX_GAP_BYTES) {
        return false;
    }
    range->offset = begin;
    range->size = size;
    return true;
}

static fetch *join_neighbour(hr_ahead *ahead, hr_extent extent, uint64_t url_hash) {
    fetch *job = NULL;
    TAILQ_FOREACH(job, &ahead->queue, link) {
        if (is_for(job, extent.path, url_hash) && widen(&job->request.extent, extent)) {
            break;
        }
    }
    return job;
}

static fetch *add_fetch(hr_ahead *ahead, const hr_request *request, uint64_t url_hash,
                        bool needed) {
    fetch *job = malloc(sizeof *job + hr_request_text_size(request));
    if (job) {
        *job = (fetch){.is_queued = needed, .first_number = ahead->expected, .url_hash = url_hash};
        job->request = hr_request_copy(request, job->strings);
        if (needed) {
            TAILQ_INSERT_TAIL(&ahead->queue, job, link);
        }
    }
    return job;
}

static void add_expectation(hr_ahead *ahead, const hr_request *request, bool needed) {
    hr_extent extent = request->extent;
    uint64_t url_hash = hr_url_hash(extent.path);
    expectation *entry = malloc(sizeof *entry);
    if (!entry) {
        return;
    }
    fetch *job = needed && is_small_range(extent) ? join_neighbour(ahead, extent, url_hash) : NULL;
    job = job ? job : add_fetch(ahead, request, url_hash, needed);
    if (!job) {
        free(entry);
        return;
    }
    job->users++;
    *entry = (expectation){
        .fetch = job, .number = ahead->expected++, .offset = extent.offset, .size = extent.size};
    TAILQ_INSERT_TAIL(&ahead->expectations, entry, link);
}

static bool covers(const expectation *entry, hr_extent extent) {
    return entry->size == HR_WHOLE_FILE ||
           (extent.size != HR_WHOLE_FILE && extent.offset >= entry->offset &&
            extent.offset + extent.size <= entry->offset + entry->size);
}

static expectation *find(const hr_ahead *ahead, hr_extent extent) {
    uint64_t url_hash = hr_url_hash(extent.path);
    expectation *entry = NULL;
    TAILQ_FOREACH(entry, &ahead->expectations, link) {
        if (covers(entry, extent) && is_for(entry->fetch, extent.path, url_hash)) {
            break;
        }
    }
    return entry;
}

void hr_ahead_expect(hr_ahead *ahead, const hr_request *request, bool needed) {
    pthread_mutex_lock(&ahead->lock);
    forget_oldest(ahead, false);
    /* A stream tells of a shard's first chunks again when it opens the shard. */
    if (ahead->reads_samples || !find(ahead, request->extent)) {
        add_expectation(ahead, request, needed);
    }
    start_due(ahead);
    pthread_mutex_unlock(&ahead->lock);
}

/* The parts of a small extent may be read in any order. A large one is too dear to keep in case. */
static bool is_used_up(const expectation *entry, hr_extent read) {
    if (entry->size == HR_WHOLE_FILE) {
        return read.size == HR_WHOLE_FILE;
    }
    bool reaches_end = read.offset + read.size == entry->offset + entry->size;
    return entry->bytes_read >= entry->size || (reaches_end && entry->size >= LARGE_BYTES);
}

static hr_claim claim(hr_ahead *ahead, expectation *entry, hr_extent read) {
    fetch *job = entry->fetch;
    if (job->is_queued) {
        start(ahead, job);
    }
    if (job->transfer && !hr_transfer_has_ended(job->transfer)) {
        ahead->connections =
            HR_MIN(ahead->connections + CONNECTIONS_PER_WAIT, ahead->max_connections);
    }
    hr_claim result = {{read.path, entry->offset, entry->size}, hr_transfer_retain(job->transfer)};
    ahead->settled += !entry->is_claimed;
    entry->is_claimed = true;
    entry->bytes_read += read.size;
    if (is_used_up(entry, read)) {
        forget(ahead, entry);
    }
    return result;
}

hr_claim hr_ahead_claim(hr_ahead *ahead, hr_extent extent) {
    hr_claim result = {extent, NULL};
    pthread_mutex_lock(&ahead->lock);
    forget_oldest(ahead, false);
    expectation *entry = find(ahead, extent);
    if (entry) {
        result = claim(ahead, entry, extent);
        ahead->misses = 0;
        ahead->tolerated_misses = HR_MIN(ahead->tolerated_misses, MISSES_BEFORE_RESTART);
    } else {
        ahead->misses++;
    }
    start_due(ahead);
    pthread_mutex_unlock(&ahead->lock);
    return result;
}

hr_transfer *hr_ahead_peek(hr_ahead *ahead, hr_extent extent) {
    pthread_mutex_lock(&ahead->lock);
    const expectation *entry = find(ahead, extent);
    hr_transfer *transfer = entry ? hr_transfer_retain(entry->fetch->transfer) : NULL;
    pthread_mutex_unlock(&ahead->lock);
    return transfer;
}

void hr_ahead_note_size(hr_ahead *ahead, int64_t size) {
    pthread_mutex_lock(&ahead->lock);
    ahead->usual_size += (HR_MIN(size, HR_MAX_BODY_BYTES) - ahead->usual_size) / SIZES_AVERAGED;
    pthread_mutex_unlock(&ahead->lock);
}

bool hr_ahead_restarts(hr_ahead *ahead) {
    pthread_mutex_lock(&ahead->lock);
    bool restarts = ahead->misses >= ahead->tolerated_misses;
    if (restarts) {
        forget_oldest(ahead, true);
        ahead->reads_samples = true;
        ahead->misses = 0;
        /* It doubles while restarting does not help. */
        ahead->tolerated_misses = HR_MAX(2 * ahead->tolerated_misses, MISSES_BEFORE_RESTART);
    }
    pthread_mutex_unlock(&ahead->lock);
    return restarts;
}
