#include "ops/readers/containers/window.h"

#include <stdlib.h>

#include "base/random.h"

#define FEWEST_RECORDS 16

static hr_status add_records(hr_interleave *interleave, hr_bookmark *bookmark, int64_t count,
                             const atomic_bool *stop, hr_vector *records) {
    for (int64_t first = records->count; records->count < count;) {
        if (*stop) {
            return hr_fail(HR_IO_ERROR, "the stream was stopped");
        }
        hr_stream_record record;
        bool ends_pass = false;
        HR_TRY(hr_interleave_next(interleave, bookmark, &record, &ends_pass));
        if (ends_pass && records->count > first) {
            break;
        }
        if (!ends_pass && hr_vector_append(records, &record, 1, sizeof record) != HR_OK) {
            hr_stream_record_free(&record);
            return HR_NO_MEMORY;
        }
    }
    return HR_OK;
}

static hr_bookmark *copy_bookmark(const hr_stream_order *order, const hr_bookmark *bookmark) {
    hr_bookmark *copy = malloc(hr_bookmark_size(order));
    return copy ? memcpy(copy, bookmark, hr_bookmark_size(order)) : NULL;
}

static hr_status add_spares(const hr_stream_order *order, hr_interleave *interleave,
                            const hr_bookmark *end, const atomic_bool *stop, hr_vector *records) {
    hr_bookmark *beyond = copy_bookmark(order, end);
    hr_status status = beyond ? HR_OK : hr_fail_no_memory();
    while (status == HR_OK && records->count < FEWEST_RECORDS) {
        status = add_records(interleave, beyond, FEWEST_RECORDS, stop, records);
    }
    free(beyond);
    return status;
}

hr_status hr_window_read(const hr_stream_order *order, hr_interleave *interleave,
                         hr_bookmark *bookmark, int64_t rows, const atomic_bool *stop,
                         hr_window **window) {
    hr_window *read = calloc(1, sizeof *read);
    if (!read) {
        return hr_fail_no_memory();
    }
    read->start = copy_bookmark(order, bookmark);
    hr_status status = read->start ? add_records(interleave, bookmark, rows, stop, &read->records)
                                   : hr_fail_no_memory();
    read->rows = read->records.count;
    if (status == HR_OK) {
        status = add_spares(order, interleave, bookmark, stop, &read->records);
    }
    if (status != HR_OK) {
        hr_window_free(read);
        return status;
    }
    *window = read;
    return HR_OK;
}

void hr_window_free(hr_window *window) {
    for (int64_t i = 0; i < window->records.count; i++) {
        hr_stream_record_free((hr_stream_record *)window->records.items + i);
    }
    free(window->records.items);
    free(window->start);
    free(window);
}

const hr_stream_record *hr_window_pick(const hr_stream_order *order, const hr_window *window,
                                       int64_t row, hr_draw draw) {
    const hr_bookmark *start = window->start;
    int64_t index = (row - start->row) % window->rows;
    if (order->shuffles) {
        uint64_t key = hr_mix(hr_mix(hr_mix(~order->key, start->epoch), order->rank), start->row);
        index = hr_permute(key, window->rows, index);
    }
    const hr_stream_record *records = window->records.items;
    return &records[hr_substitute(draw, window->records.count, index)];
}
