#include "codecs/jpeg/cpu/segments.h"

/* What a lane is working on: a segment, or a few in a row. Its reader takes it in runs, which
 * restart markers divide. */
typedef struct segment {
    int32_t first_mcu, end_mcu;
    int32_t run_mcu, run_end_mcu;
    int32_t dc[HR_JPEG_MAX_COMPONENTS];
    int16_t *coefficients;
} segment;

typedef struct band {
    const hr_jpeg_segments *source;
    hr_jpeg_box mcus;
    int32_t mcus_across, all_mcus, restart_interval;
    int mcu_values;
    int32_t row, next_mcu; /* the first that is needed and that no lane has taken */
} band;

static void begin_run(const band *self, segment *work, hr_jpeg_reader *reader) {
    work->run_mcu = work->run_end_mcu;
    work->run_end_mcu = work->end_mcu;
    if (self->restart_interval) {
        int32_t restart_mcu = HR_ROUND_UP(work->run_mcu + 1, self->restart_interval);
        work->run_end_mcu = HR_MIN(work->end_mcu, restart_mcu);
    }
    reader->state = 0;
    reader->block = work->coefficients + (work->run_mcu - work->first_mcu) * self->mcu_values;
    reader->end = work->coefficients + (work->run_end_mcu - work->first_mcu) * self->mcu_values;
}

/* Moves next_mcu to `end_mcu` or beyond. Gives the end of the MCUs before that which are needed. */
static int32_t pass_needed_mcus(band *self, int32_t end_mcu) {
    int32_t needed_end = end_mcu;
    while (self->row < self->mcus.bottom && self->next_mcu < end_mcu) {
        int32_t row_end = self->row * self->mcus_across + self->mcus.right;
        needed_end = HR_MIN(row_end, end_mcu);
        self->next_mcu = needed_end;
        if (needed_end == row_end) {
            self->row++;
            self->next_mcu = self->row * self->mcus_across + self->mcus.left;
        }
    }
    return needed_end;
}

/* Takes the next segment, and those after it that are needed and fit. False if none is left. */
static bool begin_segment(band *self, segment *work, hr_jpeg_reader *reader) {
    if (self->row == self->mcus.bottom) {
        return false;
    }
    int32_t index = self->next_mcu / HR_JPEG_ENTRY_MCUS;
    hr_jpeg_entry entry = self->source->entries[index];
    work->first_mcu = index * HR_JPEG_ENTRY_MCUS;
    int32_t room = HR_JPEG_LANE_VALUES / self->mcu_values;
    int32_t end_mcu = work->first_mcu;
    int32_t needed_end;
    do {
        end_mcu = HR_MIN(end_mcu + HR_JPEG_ENTRY_MCUS, self->all_mcus);
        needed_end = pass_needed_mcus(self, end_mcu);
        room -= HR_JPEG_ENTRY_MCUS;
    } while (room >= HR_JPEG_ENTRY_MCUS && self->row < self->mcus.bottom &&
             self->next_mcu < end_mcu + HR_JPEG_ENTRY_MCUS);
    work->end_mcu = self->source->checks_entries ? end_mcu : needed_end;
    work->run_end_mcu = work->first_mcu;
    for (int c = 0; c < HR_JPEG_MAX_COMPONENTS; c++) {
        work->dc[c] = hr_jpeg_entry_dc(entry, c);
    }
    /* From past the end of the stream, any run ends past it, and is declined then. */
    reader->position = HR_MIN(hr_jpeg_entry_position(entry), self->source->stream->bits);
    begin_run(self, work, reader);
    return true;
}

HR_INLINE void pass_stall(const hr_jpeg_tables *tables, const uint8_t *bytes,
                          hr_jpeg_reader *reader) {
    uint64_t window = hr_jpeg_peek(bytes, reader->position);
    hr_jpeg_symbol symbol = hr_jpeg_search_symbol(tables, reader->state, window);
    reader->position += hr_jpeg_symbol_bits(symbol);
    hr_jpeg_take_symbol(tables, symbol, &window, &reader->state, &reader->block);
}

static bool read_to_end(const hr_jpeg_segments *source, hr_jpeg_reader *reader) {
    const hr_jpeg_tables *tables = source->tables;
    const uint8_t *bytes = source->stream->bytes;
    hr_jpeg_reader at = *reader;
    while (at.block < at.end) {
        uint64_t window = hr_jpeg_peek(bytes, at.position);
        for (int step = 0; step < HR_JPEG_DECODE_STEPS && at.block < at.end; step++) {
            hr_jpeg_symbol symbol = hr_jpeg_look_up(tables, at.state, window);
            at.position += hr_jpeg_symbol_bits(symbol);
            hr_jpeg_take_symbol(tables, symbol, &window, &at.state, &at.block);
        }
        if (at.state & HR_JPEG_STALLED) {
            pass_stall(tables, bytes, &at);
        }
    }
    *reader = at;
    return at.position <= source->stream->bits;
}

/* Turns the run's DC differences into values, and passes the restart marker if one follows. */
static void end_run(const band *self, segment *work, hr_jpeg_reader *reader) {
    const hr_jpeg_header *header = self->source->planes->header;
    int16_t *first = work->coefficients + (work->run_mcu - work->first_mcu) * self->mcu_values;
    int32_t mcu_count = work->run_end_mcu - work->run_mcu;
    int blocks = hr_jpeg_luma_blocks(header);
    for (int c = 0; c < header->component_count; c++) {
        int32_t dc = work->dc[c];
        for (int32_t mcu = 0; mcu < mcu_count; mcu++) {
            for (int i = 0; i < blocks; i++) {
                int16_t *block = first + mcu * self->mcu_values + i * HR_JPEG_BLOCK_VALUES;
                dc += block[0];
                block[0] = (int16_t)dc;
            }
        }
        work->dc[c] = dc;
        first += blocks * HR_JPEG_BLOCK_VALUES;
        blocks = 1;
    }
    if (self->restart_interval && work->run_end_mcu % self->restart_interval == 0) {
        reader->position = HR_ROUND_UP(reader->position, 8);
        memset(work->dc, 0, sizeof work->dc);
    }
}

static bool ends_at_next_entry(const band *self, const segment *work, uint32_t position) {
    hr_jpeg_entry reached;
    return work->end_mcu == self->all_mcus ||
           (hr_jpeg_entry_pack(position, work->dc, &reached) &&
            reached == self->source->entries[work->end_mcu / HR_JPEG_ENTRY_MCUS]);
}

/* Transforms what is needed of one component, in the MCUs `left` up to `right` of a row. `first`
 * is the component's first block in the first of them. */
static bool transform_plane(const band *self, const hr_jpeg_plane *plane, const int16_t *first,
                            int32_t row, int32_t left, int32_t right) {
    int across_shift = plane->across - 1;
    for (int i = 0; i < plane->across * plane->down; i++) {
        int32_t y = row * plane->down + (i >> across_shift);
        int32_t x_in_mcu = i & across_shift;
        int32_t begin =
            HR_MAX(left, (plane->blocks.left - x_in_mcu + across_shift) >> across_shift);
        int32_t end =
            HR_MIN(right, (plane->blocks.right - x_in_mcu + across_shift) >> across_shift);
        if (y < plane->blocks.top || y >= plane->blocks.bottom || begin >= end) {
            continue;
        }
        int32_t x = begin * plane->across + x_in_mcu;
        hr_jpeg_blocks blocks = {
            .coefficients = first + (begin - left) * self->mcu_values + i * HR_JPEG_BLOCK_VALUES,
            .quantization = plane->quantization,
            .samples = hr_jpeg_plane_at(plane, y * HR_JPEG_BLOCK_SIDE, x * HR_JPEG_BLOCK_SIDE),
            .count = end - begin,
            .coefficient_step = self->mcu_values,
            .sample_step = plane->across * HR_JPEG_BLOCK_SIDE,
            .row_stride = plane->row_stride,
        };
        if (!self->source->planes->routines->transform(&blocks)) {
            return false;
        }
    }
    return true;
}

static bool transform_segment(const band *self, const segment *work) {
    const hr_jpeg_planes *planes = self->source->planes;
    int32_t row = HR_MAX(work->first_mcu / self->mcus_across, self->mcus.top);
    for (; row < self->mcus.bottom && row * self->mcus_across < work->end_mcu; row++) {
        int32_t row_mcu = row * self->mcus_across;
        int32_t left = HR_MAX(work->first_mcu - row_mcu, 0);
        int32_t right = HR_MIN(work->end_mcu - row_mcu, self->mcus_across);
        const int16_t *first =
            work->coefficients + (row_mcu + left - work->first_mcu) * self->mcu_values;
        for (int c = 0; c < planes->count; c++) {
            const hr_jpeg_plane *plane = &planes->planes[c];
            if (!transform_plane(self, plane, first, row, left, right)) {
                return false;
            }
            first += plane->across * plane->down * HR_JPEG_BLOCK_VALUES;
        }
    }
    return true;
}

typedef enum progress {
    DECLINED,
    BUSY,
    IDLE,
} progress;

/* Completes a lane's run, and gives it the next run or segment. */
static progress complete_run(band *self, segment *work, hr_jpeg_reader *reader) {
    if (!read_to_end(self->source, reader)) {
        return DECLINED;
    }
    end_run(self, work, reader);
    if (work->run_end_mcu < work->end_mcu) {
        begin_run(self, work, reader);
        return BUSY;
    }
    if ((self->source->checks_entries && !ends_at_next_entry(self, work, reader->position)) ||
        !transform_segment(self, work)) {
        return DECLINED;
    }
    memset(work->coefficients, 0, (reader->end - work->coefficients) * sizeof *reader->end);
    return begin_segment(self, work, reader) ? BUSY : IDLE;
}

static bool are_all_busy(const progress lanes[HR_JPEG_DECODE_LANES]) {
    bool busy = true;
    for (int i = 0; i < HR_JPEG_DECODE_LANES; i++) {
        busy = busy && lanes[i] == BUSY;
    }
    return busy;
}

bool hr_jpeg_decode_band(const hr_jpeg_segments *segments, int32_t top, int32_t bottom) {
    const hr_jpeg_planes *planes = segments->planes;
    int32_t mcus_across = hr_jpeg_mcus_across(planes->header);
    band self = {
        .source = segments,
        .mcus = {top, planes->mcus.left, bottom, planes->mcus.right},
        .mcus_across = mcus_across,
        .all_mcus = mcus_across * hr_jpeg_mcus_down(planes->header),
        .restart_interval = planes->header->restart_interval,
        .mcu_values = segments->tables->block_count * HR_JPEG_BLOCK_VALUES,
        .row = top,
        .next_mcu = top * mcus_across + planes->mcus.left,
    };
    segment work[HR_JPEG_DECODE_LANES];
    hr_jpeg_reader readers[HR_JPEG_DECODE_LANES];
    progress lanes[HR_JPEG_DECODE_LANES];
    for (int i = 0; i < HR_JPEG_DECODE_LANES; i++) {
        work[i].coefficients = segments->coefficients + i * HR_JPEG_LANE_VALUES;
        lanes[i] = begin_segment(&self, &work[i], &readers[i]) ? BUSY : IDLE;
    }
    while (are_all_busy(lanes)) {
        planes->routines->decode_in_lanes(segments->tables, segments->stream->bytes, readers);
        for (int i = 0; i < HR_JPEG_DECODE_LANES; i++) {
            if (readers[i].state & HR_JPEG_STALLED) {
                pass_stall(segments->tables, segments->stream->bytes, &readers[i]);
            } else if (!hr_jpeg_has_room(readers[i].block, readers[i].end)) {
                lanes[i] = complete_run(&self, &work[i], &readers[i]);
            }
        }
    }
    for (int i = 0; i < HR_JPEG_DECODE_LANES; i++) {
        while (lanes[i] == BUSY) {
            lanes[i] = complete_run(&self, &work[i], &readers[i]);
        }
        if (lanes[i] == DECLINED) {
            return false;
        }
    }
    return true;
}
