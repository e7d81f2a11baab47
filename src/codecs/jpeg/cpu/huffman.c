#include "codecs/jpeg/cpu/huffman.h"

#include "codecs/jpeg/cpu/routines.h"

enum {
    LONGEST_RUN = 15,
    MAX_SYMBOL_BITS = HR_JPEG_PEEK_BITS / HR_JPEG_DECODE_STEPS,
    MAX_SKIP_BITS = (HR_JPEG_PEEK_BITS - HR_JPEG_SKIP_BITS) / (HR_JPEG_SKIP_STEPS - 1),
    /* A block may end on its last coefficient, unmarked. So a skip of several symbols passes fewer
     * coefficients than this, and the end of a block is skipped one symbol at a time. */
    GROUP_COEFFICIENTS = 12,
};

/* What a symbol stands for. */
typedef struct meaning {
    int value_bits;
    int advance;
} meaning;

static meaning meaning_of(hr_jpeg_code code, int symbol) {
    int run = symbol >> 4;
    int value_bits = symbol & 15;
    bool ends_block = !code.is_dc && value_bits == 0 && run != LONGEST_RUN;
    return (meaning){value_bits, ends_block ? HR_JPEG_BLOCK_VALUES : run + 1};
}

/* Value bits that begin with a zero stand for a negative number. */
static hr_jpeg_symbol make_symbol(uint32_t word, int length, meaning what, bool is_negative) {
    uint32_t offset = is_negative ? (1U << what.value_bits) - 1 : 0;
    return (hr_jpeg_symbol){length + what.value_bits, what.advance,
                            (uint16_t)(0 - (word << what.value_bits) - offset)};
}

hr_jpeg_symbol hr_jpeg_search_symbol(const hr_jpeg_tables *tables, uint32_t state,
                                     uint64_t window) {
    state = tables->resume[state];
    int component = tables->component_of[state / HR_JPEG_BLOCK_STATES];
    bool is_dc = state % HR_JPEG_BLOCK_STATES == 0;
    hr_jpeg_code code = is_dc ? tables->dc_codes[component] : tables->ac_codes[component];
    const uint8_t *symbols = code.counts + HR_JPEG_MAX_CODE_BITS;
    uint32_t first_word = 0;
    for (int length = 1; length <= HR_JPEG_MAX_CODE_BITS; length++) {
        uint32_t word = window >> (64 - length);
        uint32_t count = code.counts[length - 1];
        if (word - first_word < count) {
            bool is_negative = (window << length) >> 63 == 0;
            return make_symbol(word, length, meaning_of(code, symbols[word - first_word]),
                               is_negative);
        }
        symbols += count;
        first_word = (first_word + count) * 2;
    }
    int length = HR_JPEG_MAX_CODE_BITS + 1;
    return make_symbol(window >> (64 - length), length, meaning_of(code, 0), false);
}

static void fill_symbols(hr_jpeg_symbol *table, int count, hr_jpeg_symbol symbol) {
    for (int i = 0; i < count; i++) {
        table[i] = symbol;
    }
}

/* An entry needs to see the code and the first of the value bits. */
static void build_symbols(hr_jpeg_code code, hr_jpeg_symbol *table) {
    const uint8_t *symbols = code.counts + HR_JPEG_MAX_CODE_BITS;
    memset(table, 0, sizeof *table << HR_JPEG_DECODE_BITS);
    uint32_t word = 0;
    for (int length = 1; length <= HR_JPEG_DECODE_BITS; length++, word *= 2) {
        int span = 1 << (HR_JPEG_DECODE_BITS - length);
        for (int i = 0; i < code.counts[length - 1]; i++, word++, table += span) {
            meaning what = meaning_of(code, *symbols++);
            if (length + what.value_bits <= MAX_SYMBOL_BITS && (span > 1 || what.value_bits == 0)) {
                int half = span / 2;
                fill_symbols(table, half, make_symbol(word, length, what, true));
                fill_symbols(table + half, span - half, make_symbol(word, length, what, false));
            }
        }
    }
}

/* Gives each state of each block its table: `starts` has a component's first for a DC
 * coefficient, its second for the AC coefficients before `tail`, and its third for the rest. */
static void assign_tables(const hr_jpeg_tables *tables, uint32_t starts[][3], int tail,
                          uint32_t *table_of) {
    for (int block = 0; block < tables->block_count; block++) {
        const uint32_t *own = starts[tables->owner_of[tables->component_of[block]]];
        int next_block = (block + 1) % tables->block_count;
        uint32_t next_dc = starts[tables->owner_of[tables->component_of[next_block]]][0];
        uint32_t *states = table_of + block * HR_JPEG_BLOCK_STATES;
        for (int k = 0; k < HR_JPEG_BLOCK_VALUES; k++) {
            states[k] = k < tail ? own[1] : own[2];
            states[HR_JPEG_BLOCK_VALUES + k] = next_dc;
        }
        states[0] = own[0];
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
        int first = block * HR_JPEG_BLOCK_STATES;
        int next = (block + 1) % tables->block_count * HR_JPEG_BLOCK_STATES;
        memcpy(&tables->slot[first], slots, sizeof slots);
        for (int k = 0; k < HR_JPEG_BLOCK_STATES; k++) {
            bool ended = k >= HR_JPEG_BLOCK_VALUES;
            tables->ends_block[first + k] = ended;
            tables->resume[first + k] = ended ? next : first + k;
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

void hr_jpeg_build_tables(const hr_jpeg_header *header, const uint8_t *file,
                          hr_jpeg_tables *tables) {
    int luma_blocks = header->luma_across * header->luma_down;
    tables->block_count = luma_blocks + header->component_count - 1;
    for (int block = 0; block < tables->block_count; block++) {
        tables->component_of[block] = HR_MAX(block + 1 - luma_blocks, 0);
    }
    uint32_t starts[HR_JPEG_MAX_COMPONENTS][3] = {0};
    for (int c = 0; c < header->component_count; c++) {
        tables->dc_codes[c] = (hr_jpeg_code){file + header->components[c].dc_table, true};
        tables->ac_codes[c] = (hr_jpeg_code){file + header->components[c].ac_table, false};
        tables->owner_of[c] = find_owner(header->components, c);
        if (tables->owner_of[c] == c) {
            starts[c][0] = 2 * c << HR_JPEG_DECODE_BITS;
            starts[c][1] = (2 * c + 1) << HR_JPEG_DECODE_BITS;
            build_symbols(tables->dc_codes[c], tables->symbols + starts[c][0]);
            build_symbols(tables->ac_codes[c], tables->symbols + starts[c][1]);
        }
    }
    assign_tables(tables, starts, HR_JPEG_BLOCK_VALUES, tables->symbol_table);
    build_states(tables);
}

static void fill_skips(hr_jpeg_skip *table, int count, hr_jpeg_skip skip) {
    for (int i = 0; i < count; i++) {
        table[i].both = skip.both;
    }
}

/* Each entry is `first`, followed by the entry of `rest` if they may form a group. */
static void join_skips(hr_jpeg_skip *restrict table, int count, hr_jpeg_skip first,
                       const hr_jpeg_skip *restrict rest) {
    int16_t bits_left = MAX_SKIP_BITS - first.bits;
    int16_t coefficients_left = GROUP_COEFFICIENTS - first.advance;
    for (int i = 0; i < count; i++) {
        int16_t bits = rest[i].both & UINT8_MAX;
        int16_t coefficients = (rest[i].both >> 8) % HR_JPEG_BLOCK_VALUES;
        bool fits = (bits <= bits_left) & (coefficients < coefficients_left);
        table[i].both = first.both + (fits ? rest[i].both : 0);
    }
}

/* A table for windows of `width` bits. A symbol that leaves n of them is followed by what the AC
 * table for n bits holds, which lies at narrower[1 << n]; or by nothing, without `narrower`. */
static void build_skips(hr_jpeg_code code, int width, const hr_jpeg_skip *narrower,
                        hr_jpeg_skip *table) {
    const uint8_t *symbols = code.counts + HR_JPEG_MAX_CODE_BITS;
    memset(table, 0, sizeof *table << width);
    for (int length = 1; length <= width; length++) {
        int span = 1 << (width - length);
        for (int i = 0; i < code.counts[length - 1]; i++, table += span) {
            meaning what = meaning_of(code, *symbols++);
            hr_jpeg_skip skip = {{length + what.value_bits, what.advance}};
            if (narrower && skip.bits < width && skip.advance < GROUP_COEFFICIENTS) {
                int rest = 1 << (width - skip.bits);
                join_skips(table, rest, skip, narrower + rest);
                for (int done = rest; done < span; done *= 2) {
                    memcpy(table + done, table, done * sizeof *table);
                }
            } else if (skip.bits <= MAX_SKIP_BITS) {
                fill_skips(table, span, skip);
            }
        }
    }
}

void hr_jpeg_build_skips(hr_jpeg_tables *tables) {
    uint32_t starts[HR_JPEG_MAX_COMPONENTS][3] = {0};
    for (int c = 0; c <= tables->component_of[tables->block_count - 1]; c++) {
        if (tables->owner_of[c] != c) {
            continue;
        }
        hr_jpeg_skip narrower[1 << HR_JPEG_SKIP_BITS];
        for (int width = 1; width < HR_JPEG_SKIP_BITS; width++) {
            build_skips(tables->ac_codes[c], width, narrower, narrower + (1 << width));
        }
        for (int kind = 0; kind < 3; kind++) {
            starts[c][kind] = (3 * c + kind) << HR_JPEG_SKIP_BITS;
        }
        build_skips(tables->dc_codes[c], HR_JPEG_SKIP_BITS, narrower, tables->skips + starts[c][0]);
        build_skips(tables->ac_codes[c], HR_JPEG_SKIP_BITS, narrower, tables->skips + starts[c][1]);
        build_skips(tables->ac_codes[c], HR_JPEG_SKIP_BITS, NULL, tables->skips + starts[c][2]);
    }
    assign_tables(tables, starts, HR_JPEG_BLOCK_VALUES - GROUP_COEFFICIENTS + 1,
                  tables->skip_table);
}
