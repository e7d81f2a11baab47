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
    LANE_NOTES = MAX_PIECE_BITS / MIN_BLOCK_BITS + HR_JPEG_SKIP_STEPS + 2,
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

HR_INLINE int32_t read_dc_difference(const search *self, int block, uint32_t position) {
    uint32_t state = block * HR_JPEG_BLOCK_STATES;
    uint64_t window = hr_jpeg_peek(self->bytes, position);
    hr_jpeg_symbol symbol = *hr_jpeg_look_up(self->tables, state, window);
    if (symbol.bits == 0) {
        symbol = hr_jpeg_search_symbol(self->tables, state, window);
    }
    return hr_jpeg_symbol_value(symbol, window);
}

/* Moves the true path over MCUs whose blocks begin at `starts`, which ends with the next MCU's. */
static void follow(search *self, const uint32_t *starts, int32_t mcu_count) {
    int blocks = self->tables->block_count;
    int32_t last_mcu = HR_MIN(self->mcu + mcu_count, self->last_mcu);
    while (self->mcu < last_mcu && !self->failed) {
        int32_t in_segment = self->mcu % HR_JPEG_ENTRY_MCUS;
        if (in_segment == 0) {
            hr_jpeg_entry *entry = &self->entries[self->mcu / HR_JPEG_ENTRY_MCUS];
            self->failed = !hr_jpeg_entry_pack(starts[0], self->dc, entry);
        }
        int32_t count = HR_MIN(HR_JPEG_ENTRY_MCUS - in_segment, last_mcu - self->mcu);
        for (int block = 0; block < blocks; block++) {
            int32_t sum = 0;
            for (int32_t i = 0; i < count; i++) {
                sum += read_dc_difference(self, block, starts[i * blocks + block]);
            }
            self->dc[self->tables->component_of[block]] += sum;
        }
        starts += count * blocks;
        self->mcu += count;
    }
    self->position = starts[0];
    self->failed = self->failed || self->position > self->end;
}

static void skip_one_mcu(search *self) {
    const hr_jpeg_tables *tables = self->tables;
    uint32_t starts[HR_JPEG_MAX_MCU_BLOCKS + 1] = {self->position};
    uint32_t position = self->position;
    uint32_t state = 0;
    for (int block = 0; block < tables->block_count; block += tables->ends_block[state]) {
        uint64_t window = hr_jpeg_peek(self->bytes, position);
        hr_jpeg_skip_step(tables, self->bytes, &position, &window, &state);
        starts[block + 1] = position;
    }
    follow(self, starts, 1);
}

static void join_lane(search *self, const uint32_t *starts, const uint32_t *end) {
    int blocks = self->tables->block_count;
    while (end - starts > blocks && is_running(self)) {
        if (starts[0] < self->position) {
            starts += blocks;
        } else if (starts[0] > self->position) {
            skip_one_mcu(self);
        } else {
            follow(self, starts, (end - starts - 1) / blocks);
            return;
        }
    }
}

static void skip_pieces(search *self, uint32_t piece_bits) {
    hr_jpeg_skipper lanes[HR_JPEG_SKIP_LANES];
    for (int i = 0; i < HR_JPEG_SKIP_LANES; i++) {
        uint32_t position = self->position + i * piece_bits;
        lanes[i] = (hr_jpeg_skipper){position, position + piece_bits, self->notes + i * LANE_NOTES};
    }
    hr_jpeg_best_routines()->skip_in_lanes(self->tables, self->bytes, lanes);
    for (int i = 0; i < HR_JPEG_SKIP_LANES; i++) {
        join_lane(self, self->notes + i * LANE_NOTES, lanes[i].starts);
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
