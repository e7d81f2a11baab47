#include "codecs/jpeg/cpu/huffman.h"

#include "codecs/jpeg/cpu/routines.h"

enum {
    MAX_SYMBOL_BITS = HR_JPEG_PEEK_BITS / HR_JPEG_DECODE_STEPS,
    MAX_SKIP_BITS = HR_JPEG_PEEK_BITS / HR_JPEG_SKIP_STEPS,
    /* A block may end on its last coefficient, unmarked. So a skip of several symbols passes fewer
     * coefficients than this, and the tail of a block is skipped one symbol at a time. */
    GROUP_COEFFICIENTS = 12,
};

/* A component's tables, in the order in which they lie. */
enum {
    DC_TABLE,
    AC_TABLE,
    SYMBOL_TABLES,
    TAIL_TABLE = SYMBOL_TABLES,
    SKIP_TABLES,
};

/* What a symbol stands for. */
typedef struct meaning {
    int value_bits;
    int advance;
} meaning;

static meaning meaning_of(const hr_jpeg_code *code, int symbol) {
    int run = symbol >> 4;
    int value_bits = symbol & 15;
    bool ends_block = !code->is_dc && value_bits == 0 && run != HR_JPEG_LONGEST_RUN;
    return (meaning){value_bits, ends_block ? HR_JPEG_BLOCK_VALUES : run + 1};
}

/* Value bits that begin with a zero stand for a negative number. */
static hr_jpeg_symbol make_symbol(uint32_t word, int length, meaning what, bool is_negative) {
    uint32_t offset = ((1U << what.value_bits) - 1) * is_negative;
    uint32_t addend = 0 - (word << what.value_bits) - offset;
    return (length + what.value_bits) | what.advance << 8 | addend << 16;
}

static void read_code(const uint8_t *counts, bool is_dc, hr_jpeg_code *code) {
    code->counts = counts;
    code->is_dc = is_dc;
    int32_t word = 0;
    int32_t index = HR_JPEG_MAX_CODE_BITS;
    for (int i = 0; i < HR_JPEG_MAX_CODE_BITS; i++, word *= 2) {
        code->word_to_index[i] = index - word;
        word += counts[i];
        index += counts[i];
        code->ends[i] = word << (HR_JPEG_MAX_CODE_BITS - 1 - i);
    }
}

hr_jpeg_symbol hr_jpeg_search_symbol(const hr_jpeg_tables *tables, uint32_t state,
                                     uint64_t window) {
    state = tables->resume[state];
    int owner = tables->owner_of[state / HR_JPEG_BLOCK_STATES];
    bool is_dc = state % HR_JPEG_BLOCK_STATES == 0;
    const hr_jpeg_code *code = is_dc ? &tables->dc_codes[owner] : &tables->ac_codes[owner];
    uint16_t first_bits = window >> (64 - HR_JPEG_MAX_CODE_BITS);
    uint16_t length = 1;
#pragma GCC unroll 1 /* which leaves it to the vectoriser */
    for (int i = 0; i < HR_JPEG_MAX_CODE_BITS; i++) {
        length += first_bits >= code->ends[i];
    }
    int32_t word = window >> (64 - length);
    bool is_code = length <= HR_JPEG_MAX_CODE_BITS;
    int symbol = is_code ? code->counts[word + code->word_to_index[length - 1]] : 0;
    return make_symbol(word, length, meaning_of(code, symbol), (window << length) >> 63 == 0);
}

static void fill(uint32_t *table, size_t count, uint32_t entry) {
    for (size_t i = 0; i < count; i++) {
        table[i] = entry;
    }
}

/* An entry needs to see the code and the first of the value bits. */
static void build_symbols(const hr_jpeg_code *code, hr_jpeg_symbol *table) {
    const hr_jpeg_symbol stall = make_symbol(0, 0, (meaning){.advance = HR_JPEG_STALLED}, false);
    const uint8_t *symbols = code->counts + HR_JPEG_MAX_CODE_BITS;
    const hr_jpeg_symbol *end = table + (1 << HR_JPEG_DECODE_BITS);
    uint32_t word = 0;
    for (int length = 1; length <= HR_JPEG_DECODE_BITS; length++, word *= 2) {
        int span = 1 << (HR_JPEG_DECODE_BITS - length);
        for (int i = 0; i < code->counts[length - 1]; i++, word++, table += span) {
            meaning what = meaning_of(code, *symbols++);
            if (length + what.value_bits <= MAX_SYMBOL_BITS && (span > 1 || what.value_bits == 0)) {
                int half = span / 2;
                fill(table, half, make_symbol(word, length, what, true));
                fill(table + half, span - half, make_symbol(word, length, what, false));
            } else {
                fill(table, span, stall);
            }
        }
    }
    fill(table, end - table, stall);
}

static int next_block(const hr_jpeg_tables *tables, int block) {
    return (block + 1) % tables->block_count;
}

/* Gives each state its table, where a component has `count` of them, each `width` bits wide. */
static void assign_tables(const hr_jpeg_tables *tables, int count, int width, uint32_t *table_of) {
    int tail = HR_JPEG_BLOCK_VALUES - (count > TAIL_TABLE ? GROUP_COEFFICIENTS - 1 : 0);
    for (int block = 0; block < tables->block_count; block++) {
        uint32_t own = tables->owner_of[block] * count;
        uint32_t next = tables->owner_of[next_block(tables, block)] * count;
        uint32_t *states = table_of + block * HR_JPEG_BLOCK_STATES;
        for (int k = 0; k < HR_JPEG_BLOCK_VALUES; k++) {
            states[k] = (own + (k < tail ? AC_TABLE : TAIL_TABLE)) << width;
            states[HR_JPEG_BLOCK_VALUES + k] = (next + DC_TABLE) << width;
        }
        states[0] = (own + DC_TABLE) << width;
        memcpy(states + HR_JPEG_STALLED, states, HR_JPEG_BLOCK_VALUES * sizeof *states);
    }
}

/* As in libjpeg-turbo, a run that overshoots the block lands on its last coefficient. */
static void build_states(hr_jpeg_tables *tables) {
    static const uint8_t zigzag[] = HR_JPEG_ZIGZAG;
    uint8_t slots[HR_JPEG_BLOCK_STATES];
    memset(slots, hr_jpeg_slot(HR_JPEG_BLOCK_VALUES - 1), sizeof slots);
    for (int k = 0; k < HR_JPEG_BLOCK_VALUES; k++) {
        slots[k + 1] = hr_jpeg_slot(zigzag[k]);
    }
    for (int block = 0; block < tables->block_count; block++) {
        size_t first = block * HR_JPEG_BLOCK_STATES;
        uint32_t next = next_block(tables, block) * HR_JPEG_BLOCK_STATES;
        memcpy(&tables->slot[first], slots, sizeof slots);
        for (size_t state = first; state < first + HR_JPEG_BLOCK_VALUES; state++) {
            tables->resume[state] = state;
            tables->resume[state + HR_JPEG_BLOCK_VALUES] = next;
            tables->resume[state + HR_JPEG_STALLED] = state;
            tables->block_step[state] = 0;
            tables->block_step[state + HR_JPEG_BLOCK_VALUES] = HR_JPEG_BLOCK_VALUES;
            tables->block_step[state + HR_JPEG_STALLED] = 0;
        }
    }
}

static int find_owner(const hr_jpeg_component *components, int component) {
    int owner = 0;
    while (components[owner].dc_table != components[component].dc_table ||
           components[owner].ac_table != components[component].ac_table) {
        owner++;
    }
    return owner;
}

static bool is_first_with_codes(const hr_jpeg_tables *tables, int block) {
    return memchr(tables->owner_of, tables->owner_of[block], block) == NULL;
}

void hr_jpeg_build_tables(const hr_jpeg_header *header, const uint8_t *file,
                          hr_jpeg_tables *tables) {
    int luma_blocks = hr_jpeg_luma_blocks(header);
    tables->block_count = hr_jpeg_mcu_blocks(header);
    for (int block = 0; block < tables->block_count; block++) {
        int c = HR_MAX(block + 1 - luma_blocks, 0);
        tables->component_of[block] = c;
        tables->owner_of[block] = find_owner(header->components, c);
        if (is_first_with_codes(tables, block)) {
            read_code(file + header->components[c].dc_table, true, &tables->dc_codes[c]);
            read_code(file + header->components[c].ac_table, false, &tables->ac_codes[c]);
            hr_jpeg_symbol *own = tables->symbols + (c * SYMBOL_TABLES << HR_JPEG_DECODE_BITS);
            build_symbols(&tables->dc_codes[c], own + (DC_TABLE << HR_JPEG_DECODE_BITS));
            build_symbols(&tables->ac_codes[c], own + (AC_TABLE << HR_JPEG_DECODE_BITS));
        }
    }
    assign_tables(tables, SYMBOL_TABLES, HR_JPEG_DECODE_BITS, tables->symbol_table);
    build_states(tables);
}

/* Each entry is the first symbol, followed by the entry of `rest` if they may form a group. */
static void join_skips(hr_jpeg_skip *restrict table, int count, int bits, int advance,
                       const hr_jpeg_skip *restrict rest) {
    hr_jpeg_skip first = hr_jpeg_make_skip(bits, advance);
    for (int i = 0; i < count; i++) {
        int more_bits = (int)hr_jpeg_cursor_position(rest[i]);
        int more_coefficients = (int)hr_jpeg_cursor_state(rest[i]) & ~HR_JPEG_BLOCK_VALUES;
        bool fits = (more_bits <= MAX_SKIP_BITS - bits) &
                    (more_coefficients < GROUP_COEFFICIENTS - advance);
        table[i] = first + (fits ? rest[i] : 0);
    }
}

/* A table for windows of `width` bits. A symbol that leaves n of them is followed by what the AC
 * table for n bits holds, which lies at narrower[1 << n]; or by nothing, without `narrower`. */
static void build_skips(const hr_jpeg_code *code, int width, const hr_jpeg_skip *narrower,
                        hr_jpeg_skip *table) {
    const hr_jpeg_skip stall = hr_jpeg_make_skip(0, HR_JPEG_STALLED);
    const uint8_t *symbols = code->counts + HR_JPEG_MAX_CODE_BITS;
    const hr_jpeg_skip *end = table + (1 << width);
    for (int length = 1; length <= width; length++) {
        int span = 1 << (width - length);
        for (int i = 0; i < code->counts[length - 1]; i++, table += span) {
            meaning what = meaning_of(code, *symbols++);
            int bits = length + what.value_bits;
            if (narrower && bits < width && what.advance < GROUP_COEFFICIENTS) {
                int rest = 1 << (width - bits);
                join_skips(table, rest, bits, what.advance, narrower + rest);
                for (int done = rest; done < span; done *= 2) {
                    memcpy(table + done, table, done * sizeof *table);
                }
            } else {
                bool fits = bits <= MAX_SKIP_BITS;
                fill(table, span, fits ? hr_jpeg_make_skip(bits, what.advance) : stall);
            }
        }
    }
    fill(table, end - table, stall);
}

static void build_component_skips(hr_jpeg_tables *tables, int component) {
    const int width = HR_JPEG_SKIP_BITS;
    const hr_jpeg_code *ac_code = &tables->ac_codes[component];
    hr_jpeg_skip *own = tables->skips + (component * SKIP_TABLES << width);
    /* The tail's table is built last, so the narrower ones can borrow its place. */
    hr_jpeg_skip *narrower = own + (TAIL_TABLE << width);
    for (int less = 1; less < width; less++) {
        build_skips(ac_code, less, narrower, narrower + (1 << less));
    }
    build_skips(&tables->dc_codes[component], width, narrower, own + (DC_TABLE << width));
    build_skips(ac_code, width, narrower, own + (AC_TABLE << width));
    build_skips(ac_code, width, NULL, own + (TAIL_TABLE << width));
}

void hr_jpeg_build_skips(hr_jpeg_tables *tables) {
    for (int block = 0; block < tables->block_count; block++) {
        if (is_first_with_codes(tables, block)) {
            build_component_skips(tables, tables->owner_of[block]);
        }
        size_t first = block * HR_JPEG_BLOCK_STATES;
        for (size_t state = first; state < first + HR_JPEG_STALLED + HR_JPEG_BLOCK_VALUES;
             state++) {
            hr_jpeg_cursor new_notes = tables->block_step[state] / HR_JPEG_BLOCK_VALUES;
            tables->cursor_step[state] = (new_notes << HR_JPEG_NOTE_SHIFT) +
                                         ((tables->resume[state] - state) << HR_JPEG_STATE_SHIFT);
        }
    }
    assign_tables(tables, SKIP_TABLES, HR_JPEG_SKIP_BITS, tables->skip_table);
}
