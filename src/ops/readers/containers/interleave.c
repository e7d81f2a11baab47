#include "ops/readers/containers/interleave.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/limits.h"
#include "base/random.h"
#include "ops/readers/sampling/permutation.h"

enum {
    MOST_LANES_IN_A_GROUP = 8,
    LANES_TO_SHARE = 16,
    /* How many shards in a row may give a rank nothing, beyond two passes. */
    BARREN_VISITS = 64,
};

/* What all lanes together fetch ahead of a server: 30 ms at 3 GB/s. */
#define REMOTE_REACH ((int64_t)96 << 20)

enum {
    DRAWS_KEY,
    PASSES_KEY,
};

/* Ranks that share a shard take its records in turn. */
typedef struct visit {
    int64_t shard;
    int64_t sharers, turn;
} visit;

typedef struct open_shard {
    int64_t epoch, number; /* of the visit */
    visit visit;
    hr_scanner scanner;
    bool is_ending; /* and a later visit has been announced */
} open_shard;

struct hr_interleave {
    const hr_stream_order *order;
    int64_t barren_visits[HR_MAX_GROUPS];
    open_shard shards[]; /* one for each lane of a bookmark */
};

typedef struct group {
    int number;
    int64_t first_shard, shard_count;
    int64_t visits_in_a_pass;
    int lane_count;
    hr_stream_lane *lanes;
    int64_t *visits;
} group;

static int count_groups(const hr_stream_order *order) {
    return (int)HR_MAX(order->weights.count, 1);
}

static int lanes_in_a_group(const hr_stream_order *order) {
    int share = HR_CLAMP(LANES_TO_SHARE / count_groups(order), 1, MOST_LANES_IN_A_GROUP);
    return order->shuffles ? share : 1;
}

static int count_lanes(const hr_stream_order *order) {
    return count_groups(order) * (lanes_in_a_group(order) + 1);
}

size_t hr_bookmark_size(const hr_stream_order *order) {
    return sizeof(hr_bookmark) + count_lanes(order) * sizeof(hr_stream_lane);
}

void hr_bookmark_start(const hr_stream_order *order, int64_t epoch, hr_bookmark *bookmark) {
    memset(bookmark, 0, hr_bookmark_size(order));
    bookmark->epoch = epoch;
}

bool hr_bookmark_is_sound(const hr_stream_order *order, const hr_bookmark *bookmark) {
    uint64_t bits = bookmark->epoch | bookmark->row;
    for (int i = 0; i < count_lanes(order); i++) {
        bits |= bookmark->lanes[i].visit | bookmark->lanes[i].offset | bookmark->lanes[i].records;
    }
    return bits < (uint64_t)HR_MAX_SHARD_BYTES;
}

hr_status hr_interleave_create(const hr_stream_order *order, hr_interleave **interleave) {
    *interleave = calloc(1, sizeof **interleave + count_lanes(order) * sizeof(open_shard));
    if (!*interleave) {
        return hr_fail_no_memory();
    }
    (*interleave)->order = order;
    return HR_OK;
}

void hr_interleave_destroy(hr_interleave *interleave) {
    for (int i = 0; interleave && i < count_lanes(interleave->order); i++) {
        hr_scanner_close(&interleave->shards[i].scanner);
    }
    free(interleave);
}

void hr_stream_record_free(const hr_stream_record *record) {
    free(record->bytes);
    free(record->fault);
}

static int draw_pattern(hr_floats weights, hr_rng *rng) {
    double total = 0;
    for (int i = 0; i < weights.count; i++) {
        total += weights.values[i];
    }
    double rest = hr_rng_unit(rng) * total;
    int drawn = 0;
    for (int i = 0; i < weights.count && rest >= 0; i++) {
        drawn = weights.values[i] > 0 ? i : drawn;
        rest -= weights.values[i];
    }
    return drawn;
}

static group draw_group(const hr_stream_order *order, hr_bookmark *bookmark, hr_rng *rng) {
    group drawn = {.shard_count = order->set->paths.count};
    if (order->weights.count > 0) {
        const int64_t *ends = order->set->ends.items;
        drawn.number = draw_pattern(order->weights, rng);
        drawn.first_shard = drawn.number > 0 ? ends[drawn.number - 1] : 0;
        drawn.shard_count = ends[drawn.number] - drawn.first_shard;
    }
    drawn.visits_in_a_pass = HR_DIVIDE_UP(drawn.shard_count, order->ranks);
    drawn.lane_count = lanes_in_a_group(order);
    drawn.lanes = bookmark->lanes + (ptrdiff_t)drawn.number * (drawn.lane_count + 1);
    drawn.visits = &drawn.lanes[drawn.lane_count].visit;
    return drawn;
}

/* The ranks take whole shards in turn. Those that are left over are each shared by several. */
static visit plan_visit(const hr_stream_order *order, const group *within, int64_t epoch,
                        int64_t number) {
    uint64_t key = hr_mix(hr_mix(hr_mix(order->key, PASSES_KEY), epoch), within->number);
    if (order->resamples) {
        uint64_t draw = hr_mix(hr_mix(key, order->rank), number);
        return (visit){within->first_shard + (int64_t)(draw % within->shard_count), 1, 0};
    }
    int64_t pass = (number - 1) / within->visits_in_a_pass;
    int64_t dealt = (number - 1) % within->visits_in_a_pass * order->ranks;
    int64_t left = HR_MIN(within->shard_count - dealt, order->ranks);
    int64_t own = order->rank % left;
    int64_t shard = dealt + own;
    if (order->shuffles) {
        shard = hr_permute(hr_mix(key, pass), within->shard_count, shard);
    }
    return (visit){within->first_shard + shard, HR_DIVIDE_UP(order->ranks - own, left),
                   order->rank / left};
}

/* Gives idle lanes further visits, though none of the next pass while this one has a busy lane.
 * Returns how many lanes are busy. */
static int fill_lanes(const hr_stream_order *order, const group *within) {
    int busy = 0;
    for (int i = 0; i < within->lane_count; i++) {
        busy += within->lanes[i].visit > 0;
    }
    for (int i = 0; i < within->lane_count; i++) {
        bool starts_pass = !order->resamples && *within->visits % within->visits_in_a_pass == 0;
        if (within->lanes[i].visit == 0 && !(starts_pass && busy > 0)) {
            within->lanes[i] = (hr_stream_lane){.visit = ++*within->visits};
            busy++;
        }
    }
    return busy;
}

static hr_stream_lane *busy_lane(const group *within, int skipped) {
    hr_stream_lane *lane = within->lanes;
    while (lane->visit == 0 || skipped-- > 0) {
        lane++;
    }
    return lane;
}

static hr_status open_visit(const hr_stream_order *order, const group *within, int64_t epoch,
                            int64_t number, open_shard *shard) {
    if (shard->epoch == epoch && shard->number == number) {
        return HR_OK;
    }
    hr_scanner_close(&shard->scanner);
    shard->number = 0;
    shard->is_ending = false;
    shard->visit = plan_visit(order, within, epoch, number);
    const char *path = hr_shard_path(order->set, shard->visit.shard);
    bool wants_all = shard->visit.sharers == 1;
    HR_TRY(hr_scanner_open(&shard->scanner, order->set->storage, path,
                           wants_all ? HR_SCAN_STREAM : HR_SCAN_HEADERS));
    if (hr_path_is_remote(path)) {
        int64_t share = REMOTE_REACH / count_groups(order) / within->lane_count;
        shard->scanner.reach = HR_MAX(shard->scanner.reach, share);
    }
    shard->epoch = epoch;
    shard->number = number;
    return HR_OK;
}

/* Each lane that is idle, or soon will be, takes one of the next visits. All lanes would wait while
 * a server answers about its shard, so that is asked for early. */
static void announce_visit(hr_interleave *self, const hr_bookmark *bookmark, const group *within,
                           open_shard *ending) {
    const open_shard *shards = &self->shards[within->lanes - bookmark->lanes];
    int64_t number = *within->visits;
    ending->is_ending = true;
    for (int i = 0; i < within->lane_count; i++) {
        int64_t own = within->lanes[i].visit;
        number += own == 0 || (own == shards[i].number && shards[i].is_ending);
    }
    visit next = plan_visit(self->order, within, bookmark->epoch, number);
    hr_scanner_announce(&ending->scanner, hr_shard_path(self->order->set, next.shard));
}

static hr_status keep_bytes(hr_scanner *scanner, hr_stream_record *record) {
    hr_record place = record->place.record;
    void *bytes = malloc(place.size);
    if (!bytes) {
        return hr_fail_no_memory();
    }
    hr_status status = hr_scanner_copy(scanner, place.offset, place.size, bytes);
    if (status != HR_OK) {
        free(bytes);
        return status;
    }
    record->bytes = bytes;
    return HR_OK;
}

static hr_status keep_fault(hr_stream_record *record) {
    record->fault = strdup(hr_last_error());
    return record->fault ? HR_OK : hr_fail_no_memory();
}

static bool is_own_turn(const open_shard *shard, const hr_stream_lane *lane) {
    return lane->records % shard->visit.sharers == shard->visit.turn;
}

/* This rank's next record in the shard. Its size is 0 at the shard's end. */
static hr_status read_own_record(const hr_shard_set *set, open_shard *shard, hr_stream_lane *lane,
                                 hr_stream_record *record) {
    hr_scanner *scanner = &shard->scanner;
    hr_record *found = &record->place.record;
    for (bool is_own = false; !is_own; lane->records++) {
        hr_scanner_mark(scanner, lane->offset);
        HR_TRY(hr_format_next(set->format, set->options, scanner, lane->offset, found));
        if (found->is_abrupt_end) {
            return hr_fail(HR_BAD_SAMPLE, "the file lacks its end mark, so it may be cut short");
        }
        is_own = found->size == 0 || is_own_turn(shard, lane);
        /* A record past the limit is refused in its turn. */
        bool is_readable = found->size > 0 && found->size <= hr_limit(HR_LIMIT_RECORD_BYTES);
        if (is_own && is_readable && hr_path_is_remote(scanner->path)) {
            HR_TRY(keep_bytes(scanner, record));
        }
        lane->offset = hr_record_end(*found);
    }
    record->place.shard_size = scanner->size;
    return HR_OK;
}

/* A lane that meets its shard's end, or damage, becomes idle. */
static hr_status read_lane(hr_interleave *self, hr_bookmark *bookmark, const group *within,
                           hr_stream_lane *lane, hr_stream_record *record) {
    const hr_shard_set *set = self->order->set;
    open_shard *shard = &self->shards[lane - bookmark->lanes];
    *record = (hr_stream_record){0};
    hr_status status = open_visit(self->order, within, bookmark->epoch, lane->visit, shard);
    if (status == HR_OK) {
        status = read_own_record(set, shard, lane, record);
    }
    if (status == HR_OK && !shard->is_ending && hr_scanner_nears_end(&shard->scanner)) {
        announce_visit(self, bookmark, within, shard);
    }
    record->place.shard = shard->visit.shard;
    if (status == HR_BAD_SAMPLE) {
        record->place.record = (hr_record){.offset = lane->offset};
        if (is_own_turn(shard, lane)) {
            HR_TRY(keep_fault(record));
        }
    } else if (status != HR_OK) {
        return hr_annotate(status, "%s", hr_shard_name(set, shard->visit.shard));
    }
    if (record->place.record.size == 0) {
        *lane = (hr_stream_lane){0};
    }
    return HR_OK;
}

static hr_status note_barren_visit(hr_interleave *self, const group *within) {
    int64_t limit = 2 * within->visits_in_a_pass + BARREN_VISITS;
    if (++self->barren_visits[within->number] <= limit) {
        return HR_OK;
    }
    self->barren_visits[within->number] = 0;
    return hr_fail(HR_INVALID, "the shards from %s on have no sample for rank %" PRId64,
                   hr_shard_name(self->order->set, within->first_shard), self->order->rank);
}

hr_status hr_interleave_next(hr_interleave *interleave, hr_bookmark *bookmark,
                             hr_stream_record *record, bool *ends_pass) {
    const hr_stream_order *order = interleave->order;
    uint64_t key = hr_mix(hr_mix(hr_mix(order->key, DRAWS_KEY), bookmark->epoch), order->rank);
    hr_rng rng = hr_rng_at(key, bookmark->row);
    group within = draw_group(order, bookmark, &rng);
    double draw = hr_rng_unit(&rng);
    for (*ends_pass = false; !*ends_pass;) {
        int busy = fill_lanes(order, &within);
        hr_stream_lane *lane = busy_lane(&within, (int)(draw * busy));
        HR_TRY(read_lane(interleave, bookmark, &within, lane, record));
        if (record->fault || record->place.record.size > 0) {
            interleave->barren_visits[within.number] = 0;
            bookmark->row++;
            return HR_OK;
        }
        HR_TRY(note_barren_visit(interleave, &within));
        *ends_pass = busy == 1 && *within.visits % within.visits_in_a_pass == 0 &&
                     count_groups(order) == 1 && !order->resamples;
    }
    return HR_OK;
}
