#include "ops/readers/containers/stream.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/thread.h"

/* It rises whenever the order of records or the bookmark changes. */
#define SAVED_VERSION 1
#define NOTHING_WANTED (-1)

/* A bookmark follows. */
typedef struct saved_header {
    int64_t version, ranks, rank;
} saved_header;

/* A spot is an epoch and a row of this rank's, put together as a position is. */
struct hr_shard_stream {
    hr_stream_order order;
    int64_t rows_in_an_epoch, window_rows;
    size_t bookmark_size;

    /* The thread's own. */
    hr_interleave *interleave;
    hr_bookmark *reading;

    pthread_mutex_t lock;
    pthread_cond_t has_grown, has_work;
    pthread_t thread;
    bool is_running, is_interrupted;
    atomic_bool must_stop;

    hr_window *oldest, *newest;
    hr_bookmark *next; /* where the newest window ends */
    int64_t cursor_spot, wanted_spot;
    hr_status failure; /* of the window after the newest */
    char message[HR_MESSAGE_SIZE];
};

static int64_t spot_of(const hr_bookmark *bookmark) {
    return hr_position_at(bookmark->epoch, bookmark->row);
}

static int64_t row_at(const hr_shard_stream *stream, int64_t position) {
    return hr_position_slot(position) / stream->order.ranks;
}

/* Padding counts as the epoch's last row. */
static int64_t spot_at(const hr_shard_stream *stream, int64_t position) {
    int64_t row = HR_MIN(row_at(stream, position), stream->rows_in_an_epoch - 1);
    return hr_position_at(hr_position_epoch(position), row);
}

static int64_t end_of(const hr_window *window) {
    return spot_of(window->start) + window->rows;
}

static void drop_windows_before(hr_shard_stream *stream, int64_t spot) {
    while (stream->oldest && end_of(stream->oldest) <= spot) {
        hr_window *window = stream->oldest;
        stream->oldest = window->next;
        hr_window_free(window);
    }
    stream->newest = stream->oldest ? stream->newest : NULL;
}

static hr_status read_window(hr_shard_stream *stream, hr_window **window) {
    hr_bookmark *bookmark = stream->reading;
    int64_t rows = HR_MIN(stream->window_rows, stream->rows_in_an_epoch - bookmark->row);
    HR_TRY(hr_window_read(&stream->order, stream->interleave, bookmark, rows, &stream->must_stop,
                          window));
    if (bookmark->row == stream->rows_in_an_epoch) {
        hr_bookmark_start(&stream->order, bookmark->epoch + 1, bookmark);
    }
    return HR_OK;
}

static void publish(hr_shard_stream *stream, hr_window *window) {
    if (stream->newest) {
        stream->newest->next = window;
    } else {
        stream->oldest = window;
    }
    stream->newest = window;
    memcpy(stream->next, stream->reading, stream->bookmark_size);
    drop_windows_before(stream, stream->cursor_spot);
}

static bool is_far_enough_ahead(const hr_shard_stream *stream) {
    return stream->newest && spot_of(stream->newest->start) > stream->wanted_spot;
}

static void *read_windows(void *argument) {
    hr_shard_stream *stream = argument;
    pthread_mutex_lock(&stream->lock);
    memcpy(stream->reading, stream->next, stream->bookmark_size);
    while (!stream->must_stop && stream->failure == HR_OK) {
        if (is_far_enough_ahead(stream)) {
            pthread_cond_wait(&stream->has_work, &stream->lock);
            continue;
        }
        pthread_mutex_unlock(&stream->lock);
        hr_window *window = NULL;
        hr_status status = read_window(stream, &window);
        pthread_mutex_lock(&stream->lock);
        stream->failure = status;
        if (status == HR_OK) {
            publish(stream, window);
        } else {
            snprintf(stream->message, sizeof stream->message, "%s", hr_last_error());
        }
        pthread_cond_broadcast(&stream->has_grown);
    }
    pthread_mutex_unlock(&stream->lock);
    return NULL;
}

/* No worker may be reading. */
static void stop_thread(hr_shard_stream *stream) {
    pthread_mutex_lock(&stream->lock);
    stream->must_stop = true;
    pthread_cond_signal(&stream->has_work);
    pthread_mutex_unlock(&stream->lock);
    if (stream->is_running) {
        pthread_join(stream->thread, NULL);
    }
    stream->is_running = false;
    stream->must_stop = false;
    stream->failure = HR_OK;
}

hr_status hr_stream_create(hr_stream_order order, int64_t epoch_size, int64_t window_rows,
                           hr_shard_stream **stream) {
    hr_shard_stream *created = *stream = malloc(sizeof *created);
    if (!created) {
        return hr_fail_no_memory();
    }
    size_t bookmark_size = hr_bookmark_size(&order);
    *created = (hr_shard_stream){
        .order = order,
        .rows_in_an_epoch = HR_DIVIDE_UP(epoch_size - order.rank, order.ranks),
        .window_rows = window_rows,
        .bookmark_size = bookmark_size,
        .reading = calloc(1, bookmark_size),
        .next = calloc(1, bookmark_size),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .has_grown = PTHREAD_COND_INITIALIZER,
        .has_work = PTHREAD_COND_INITIALIZER,
        .wanted_spot = NOTHING_WANTED,
    };
    if (!created->reading || !created->next) {
        return hr_fail_no_memory();
    }
    return hr_interleave_create(&created->order, &created->interleave);
}

void hr_stream_destroy(hr_shard_stream *stream) {
    if (stream) {
        stop_thread(stream);
        drop_windows_before(stream, INT64_MAX);
        hr_interleave_destroy(stream->interleave);
        free(stream->reading);
        free(stream->next);
        free(stream);
    }
}

static hr_status keep_running(hr_shard_stream *stream) {
    if (!stream->is_running) {
        HR_TRY(hr_thread_start(&stream->thread, "hr-stream", read_windows, stream));
        stream->is_running = true;
    }
    return HR_OK;
}

/* The thread has ended. A lack of memory costs one batch, so the next reader starts it again. */
static hr_status report_failure(hr_shard_stream *stream) {
    hr_status status = hr_fail(stream->failure, "%s", stream->message);
    if (status == HR_NO_MEMORY) {
        pthread_join(stream->thread, NULL);
        stream->is_running = false;
        stream->failure = HR_OK;
    }
    return status;
}

static hr_status wait_for_window(hr_shard_stream *stream, int64_t spot, const hr_window **found) {
    HR_TRY(keep_running(stream));
    if (spot > stream->wanted_spot) {
        stream->wanted_spot = spot;
        if (!is_far_enough_ahead(stream)) {
            pthread_cond_signal(&stream->has_work);
        }
    }
    while (spot_of(stream->next) <= spot) {
        if (stream->is_interrupted) {
            return hr_fail(HR_IO_ERROR, "the stream was stopped");
        }
        if (stream->failure != HR_OK) {
            return report_failure(stream);
        }
        HR_TRY(keep_running(stream));
        pthread_cond_wait(&stream->has_grown, &stream->lock);
    }
    const hr_window *window = stream->oldest;
    while (window && end_of(window) <= spot) {
        window = window->next;
    }
    if (!window || spot_of(window->start) > spot) {
        return hr_fail(HR_INVALID, "a stream of shards cannot be read out of order");
    }
    *found = window;
    return HR_OK;
}

hr_status hr_stream_take(hr_shard_stream *stream, hr_draw draw, const hr_stream_record **record) {
    const hr_window *window = NULL;
    pthread_mutex_lock(&stream->lock);
    hr_status status = wait_for_window(stream, spot_at(stream, draw.position), &window);
    pthread_mutex_unlock(&stream->lock);
    if (status == HR_OK) {
        *record = hr_window_pick(&stream->order, window, row_at(stream, draw.position), draw);
    }
    return status;
}

void hr_stream_interrupt(hr_shard_stream *stream) {
    pthread_mutex_lock(&stream->lock);
    stream->is_interrupted = true;
    pthread_cond_broadcast(&stream->has_grown);
    pthread_mutex_unlock(&stream->lock);
}

void hr_stream_advance(hr_shard_stream *stream, int64_t cursor) {
    pthread_mutex_lock(&stream->lock);
    stream->cursor_spot = spot_at(stream, cursor);
    drop_windows_before(stream, stream->cursor_spot);
    pthread_mutex_unlock(&stream->lock);
}

static bool leads_to(const hr_bookmark *bookmark, int64_t spot) {
    return bookmark->epoch == hr_position_epoch(spot) && bookmark->row <= hr_position_slot(spot);
}

/* The latest bookmark at hand from which the spot can be reached, or NULL. */
static const hr_bookmark *find_bookmark(const hr_shard_stream *stream, int64_t spot) {
    const hr_bookmark *found = NULL;
    for (const hr_window *window = stream->oldest; window; window = window->next) {
        found = leads_to(window->start, spot) ? window->start : found;
    }
    return leads_to(stream->next, spot) ? stream->next : found;
}

void hr_stream_save(hr_shard_stream *stream, int64_t cursor, FILE *saved) {
    saved_header header = {SAVED_VERSION, stream->order.ranks, stream->order.rank};
    fwrite(&header, sizeof header, 1, saved);
    pthread_mutex_lock(&stream->lock);
    const hr_bookmark *bookmark = find_bookmark(stream, spot_at(stream, cursor));
    if (bookmark && bookmark->row > 0) {
        fwrite(bookmark, stream->bookmark_size, 1, saved);
    }
    pthread_mutex_unlock(&stream->lock);
}

static hr_status fail_damaged_place(void) {
    return hr_fail(HR_INVALID, "the checkpoint's place in the stream is damaged");
}

/* Leaves `bookmark` as it is where the saved one is absent, or is another rank's. */
static hr_status load(const hr_shard_stream *stream, int64_t cursor, hr_bytes saved,
                      hr_bookmark *bookmark) {
    saved_header header = {0};
    memcpy(&header, saved.data, HR_MIN(saved.size, sizeof header));
    if (header.version > SAVED_VERSION) {
        return hr_fail(HR_INVALID,
                       "the checkpoint's stream has version %" PRId64
                       ", from a later Headrace: this one reads up to version %d",
                       header.version, SAVED_VERSION);
    }
    if (header.version < 1) {
        return fail_damaged_place();
    }
    if (header.ranks != stream->order.ranks && hr_position_slot(cursor) > 0) {
        return hr_fail(HR_INVALID,
                       "the checkpoint has num_shards=%" PRId64 ", but the pipeline has %" PRId64
                       ": a stream can change its number of ranks only at an epoch's start",
                       header.ranks, stream->order.ranks);
    }
    if (saved.size == sizeof header || header.rank != stream->order.rank) {
        return HR_OK;
    }
    if (saved.size == sizeof header + stream->bookmark_size) {
        memcpy(bookmark, (const char *)saved.data + sizeof header, stream->bookmark_size);
        if (hr_bookmark_is_sound(&stream->order, bookmark) &&
            leads_to(bookmark, spot_at(stream, cursor))) {
            return HR_OK;
        }
    }
    return fail_damaged_place();
}

hr_status hr_stream_move(hr_shard_stream *stream, int64_t cursor, hr_bytes saved) {
    stop_thread(stream);
    int64_t spot = spot_at(stream, cursor);
    const hr_bookmark *known = find_bookmark(stream, spot);
    if (known) {
        memcpy(stream->reading, known, stream->bookmark_size);
    } else {
        hr_bookmark_start(&stream->order, hr_position_epoch(cursor), stream->reading);
    }
    if (saved.size > 0) {
        HR_TRY(load(stream, cursor, saved, stream->reading));
    }
    drop_windows_before(stream, INT64_MAX);
    memcpy(stream->next, stream->reading, stream->bookmark_size);
    stream->cursor_spot = spot;
    stream->wanted_spot = NOTHING_WANTED;
    return HR_OK;
}
