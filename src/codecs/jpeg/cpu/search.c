/* Huffman codes synchronise themselves: a reader that starts at a wrong bit soon falls into step
 * with the true one. So lanes skip through neighbouring pieces of the stream at once, each on the
 * guess that an MCU begins where its piece does. The true path then takes over each lane's notes
 * from the first MCU that the two have in common, and covers any gap on its own. */
#include "codecs/jpeg/cpu/search.h"

#include "codecs/jpeg/cpu/routines.h"

enum {
    MIN_PIECE_BITS = 1 << 11, /* falling into step takes a few hundred */
    MAX_PIECE_BITS = 1 << 16,
    MIN_BLOCK_BITS = 2,
    OVERSHOOT_BITS = 256, /* more than a lane can pass the end of its piece by */
    LANE_NOTES = (MAX_PIECE_BITS + OVERSHOOT_BITS) / MIN_BLOCK_BITS,
};

typedef struct search {
    const hr_jpeg_tables *tables;
    const uint8_t *bytes;
    hr_jpeg_entry *entries;
    uint32_t *notes; /* LANE_NOTES for each lane */

    /* The true path. */
    int32_t mcu;
    uint32_t position;
    int32_t dc[HR_JPEG_MAX_COMPONENTS];
    bool failed;

    /* Of the restart interval. */
    int32_t last_mcu; /* that is wanted, exclusive */
    int32_t end_mcu;
    uint32_t end;
} search;

static bool is_running(const search *self) {
    return self->mcu < self->last_mcu && !self->failed;
}

HR_INLINE int32_t read_dc_difference(const hr_jpeg_tables *tables, const uint8_t *bytes, int block,
                                     uint32_t note) {
    uint64_t window = hr_jpeg_peek(bytes, hr_jpeg_cursor_position(note));
    hr_jpeg_symbol symbol = hr_jpeg_read_symbol(tables, block * HR_JPEG_BLOCK_STATES, window);
    return hr_jpeg_symbol_value(symbol, window);
}

/* A position in the stream, from that of a cursor which counts from byte `base`. */
static uint32_t locate(uint32_t base, hr_jpeg_cursor cursor) {
    return base * 8 + hr_jpeg_cursor_position(cursor);
}

/* Moves the true path over MCUs, given a note for each of their blocks and for the next. */
static void follow(search *self, uint32_t base, const uint32_t *notes, int32_t mcu_count) {
    const hr_jpeg_tables *tables = self->tables;
    const uint8_t *bytes = self->bytes + base;
    int blocks = tables->block_count;
    int32_t last_mcu = HR_MIN(self->mcu + mcu_count, self->last_mcu);
    while (self->mcu < last_mcu && !self->failed) {
        int32_t in_segment = self->mcu % HR_JPEG_ENTRY_MCUS;
        if (in_segment == 0) {
            hr_jpeg_entry *entry = &self->entries[self->mcu / HR_JPEG_ENTRY_MCUS];
            self->failed = !hr_jpeg_entry_pack(locate(base, notes[0]), self->dc, entry);
        }
        int32_t count = HR_MIN(HR_JPEG_ENTRY_MCUS - in_segment, last_mcu - self->mcu);
        for (int block = 0; block < blocks; block++) {
            int32_t sum = 0;
            for (int32_t i = 0; i < count; i++) {
                sum += read_dc_difference(tables, bytes, block, notes[i * blocks + block]);
            }
            self->dc[tables->component_of[block]] += sum;
        }
        notes += count * blocks;
        self->mcu += count;
    }
    self->position = locate(base, notes[0]);
    self->failed = self->failed || self->position > self->end;
}

/* A cursor at the start of an MCU, which is its note `first`. */
static hr_jpeg_cursor begin_notes(uint32_t *notes, uint32_t first, uint32_t position) {
    notes[first] = position;
    return (hr_jpeg_cursor)(first + 1) << HR_JPEG_NOTE_SHIFT | position;
}

/* One step, which never stalls. */
HR_INLINE void skip_alone(const hr_jpeg_tables *tables, const uint8_t *bytes,
                          hr_jpeg_cursor *cursor, uint32_t *notes) {
    uint64_t window = hr_jpeg_peek(bytes, hr_jpeg_cursor_position(*cursor));
    hr_jpeg_skip skip = hr_jpeg_find_skip(tables, *cursor, window);
    if (hr_jpeg_cursor_state(skip) == HR_JPEG_STALLED) {
        hr_jpeg_symbol symbol =
            hr_jpeg_search_symbol(tables, hr_jpeg_cursor_state(*cursor), window);
        skip = hr_jpeg_make_skip(hr_jpeg_symbol_bits(symbol), hr_jpeg_symbol_advance(symbol));
    }
    hr_jpeg_take_skip(tables, skip, cursor, notes);
}

static void skip_one_mcu(search *self) {
    const hr_jpeg_tables *tables = self->tables;
    uint32_t notes[HR_JPEG_MAX_MCU_BLOCKS + 1] = {0};
    uint32_t base = self->position / 8;
    hr_jpeg_cursor cursor = begin_notes(notes, 0, self->position % 8);
    do {
        skip_alone(tables, self->bytes + base, &cursor, notes);
    } while (tables->resume[hr_jpeg_cursor_state(cursor)] != 0);
    follow(self, base, notes, 1);
}

static void join_lane(search *self, uint32_t base, const uint32_t *notes, const uint32_t *end) {
    int blocks = self->tables->block_count;
    while (end - notes > blocks && is_running(self)) {
        uint32_t position = locate(base, notes[0]);
        if (position < self->position) {
            notes += blocks;
        } else if (position > self->position) {
            skip_one_mcu(self);
        } else {
            follow(self, base, notes, (end - notes - 1) / blocks);
            return;
        }
    }
}

/* The lanes all stop when the first of them has reached the end of its piece. */
static void skip_pieces(search *self, int32_t piece_bits) {
    const hr_jpeg_routines *routines = hr_jpeg_best_routines();
    uint32_t base = self->position / 8;
    int32_t first_bit = self->position % 8;
    hr_jpeg_skippers lanes = {.bytes = self->bytes + base, .notes = self->notes};
    for (int i = 0; i < HR_JPEG_SKIP_LANES; i++) {
        lanes.cursors[i] = begin_notes(lanes.notes, i * LANE_NOTES, first_bit + i * piece_bits);
    }
    for (int32_t bits_left = piece_bits; bits_left > 0;) {
        routines->skip_in_lanes(self->tables, &lanes, bits_left / HR_JPEG_PEEK_BITS + 1);
        for (int i = 0; i < HR_JPEG_SKIP_LANES; i++) {
            hr_jpeg_cursor *cursor = &lanes.cursors[i];
            if (hr_jpeg_cursor_state(*cursor) & HR_JPEG_STALLED) {
                skip_alone(self->tables, lanes.bytes, cursor, lanes.notes);
            }
            int32_t end = first_bit + (i + 1) * piece_bits;
            bits_left = HR_MIN(bits_left, end - (int32_t)hr_jpeg_cursor_position(*cursor));
        }
    }
    for (int i = 0; i < HR_JPEG_SKIP_LANES; i++) {
        const uint32_t *end = lanes.notes + (lanes.cursors[i] >> HR_JPEG_NOTE_SHIFT);
        join_lane(self, base, lanes.notes + i * LANE_NOTES, end);
    }
}

/* Divides the bits that the wanted MCUs will probably take into equal pieces. */
static uint32_t choose_piece_bits(const search *self) {
    uint32_t bits = (uint64_t)(self->end - self->position) * (self->last_mcu - self->mcu) /
                    (self->end_mcu - self->mcu);
    uint32_t rounds = bits / (HR_JPEG_SKIP_LANES * MAX_PIECE_BITS) + 1;
    return bits / (HR_JPEG_SKIP_LANES * rounds);
}

static void search_interval(search *self) {
    while (is_running(self)) {
        uint32_t piece_bits = choose_piece_bits(self);
        int32_t first_mcu = self->mcu;
        if (piece_bits >= MIN_PIECE_BITS) {
            skip_pieces(self, piece_bits);
        }
        if (self->mcu == first_mcu && is_running(self)) {
            skip_one_mcu(self);
        }
    }
}

hr_status hr_jpeg_search_entries(const hr_jpeg_header *header, const hr_jpeg_tables *tables,
                                 const hr_jpeg_stream *stream, int32_t mcu_count, hr_arena *scratch,
                                 hr_jpeg_entry *entries, bool *found) {
    search self = {.tables = tables, .bytes = stream->bytes, .entries = entries};
    self.notes = hr_arena_allocate(scratch, sizeof *self.notes * HR_JPEG_SKIP_LANES * LANE_NOTES);
    if (!self.notes) {
        return HR_NO_MEMORY;
    }
    int32_t all_mcus = hr_jpeg_mcus_across(header) * hr_jpeg_mcus_down(header);
    int32_t interval_mcus = header->restart_interval ? header->restart_interval : all_mcus;
    for (int32_t interval = 0; self.mcu < mcu_count && !self.failed; interval++) {
        /* Only the padding of a byte may lie between an interval's last MCU and its marker. */
        if (interval == stream->interval_count || HR_ROUND_UP(self.position, 8) != self.end) {
            self.failed = true;
            break;
        }
        self.position = self.end;
        memset(self.dc, 0, sizeof self.dc);
        self.end = stream->interval_ends[interval];
        self.end_mcu = HR_MIN(self.mcu + interval_mcus, all_mcus);
        self.last_mcu = HR_MIN(self.end_mcu, mcu_count);
        search_interval(&self);
    }
    *found = !self.failed;
    return HR_OK;
}
