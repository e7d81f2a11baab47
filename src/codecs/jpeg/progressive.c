#include "codecs/jpeg/progressive.h"

#include "codecs/jpeg/cpu/planes.h"
#include "codecs/jpeg/progression.h"

/* Up to here, no file that we accept is past the limit on work that libjpeg-turbo is held to. */
#define MAX_PIXELS (1 << 26)

typedef struct component {
    int32_t blocks_across; /* in a scan of this component alone */
    hr_jpeg_box kept;      /* empty where the component is not needed */
    uint64_t *masks;       /* of all blocks, down to the last row that is kept */
    int16_t *coefficients; /* of the kept blocks, by slot */
    hr_jpeg_band_code code;
    int32_t dc;
} component;

typedef struct decoder {
    const uint8_t *file;
    hr_jpeg_progression progression;
    hr_jpeg_planes planes;
    component components[HR_JPEG_MAX_COMPONENTS];
    uint8_t slots[HR_JPEG_BLOCK_VALUES];
} decoder;

static void *allocate_zeros(hr_arena *scratch, size_t size) {
    void *memory = hr_arena_allocate(scratch, size);
    return memory ? memset(memory, 0, size) : NULL;
}

static hr_status set_up_component(decoder *self, int index, hr_arena *scratch) {
    const hr_jpeg_header *header = &self->progression.header;
    component *part = &self->components[index];
    int32_t block_pixels = HR_JPEG_BLOCK_SIDE * (index == 0 ? 1 : header->luma_across);
    part->blocks_across = HR_DIVIDE_UP(header->width, block_pixels);
    part->kept = index < self->planes.count ? self->planes.planes[index].blocks : (hr_jpeg_box){0};
    size_t kept =
        (size_t)(part->kept.bottom - part->kept.top) * (part->kept.right - part->kept.left);
    size_t masks = (size_t)part->kept.bottom * part->blocks_across;
    part->masks = allocate_zeros(scratch, masks * sizeof *part->masks);
    part->coefficients = allocate_zeros(scratch, kept * HR_JPEG_BLOCK_VALUES * sizeof(int16_t));
    return part->masks && part->coefficients ? HR_OK : HR_NO_MEMORY;
}

/* NULL for a block that is not kept. */
static int16_t *block_at(const component *part, int32_t y, int32_t x) {
    hr_jpeg_box kept = part->kept;
    if (y < kept.top || y >= kept.bottom || x < kept.left || x >= kept.right) {
        return NULL;
    }
    size_t index = (size_t)(y - kept.top) * (kept.right - kept.left) + (x - kept.left);
    return part->coefficients + index * HR_JPEG_BLOCK_VALUES;
}

static bool read_dc(hr_jpeg_band_reader *reader, bool refines, component *part, int16_t *block) {
    uint64_t window = hr_jpeg_peek(reader->bytes, reader->position);
    int32_t bits = (int32_t)(window >> 63);
    if (refines) {
        reader->position++;
    } else {
        hr_jpeg_word word = hr_jpeg_read_word(&part->code, window);
        reader->position += word.length + word.symbol;
        part->dc += hr_jpeg_signed_value(window << word.length, word.symbol);
        bits = part->dc;
        if (word.length == 0 || !hr_jpeg_in_range(bits * (1 << reader->shift))) {
            return false;
        }
    }
    if (block) {
        block[0] |= bits * (1 << reader->shift);
    }
    return reader->position <= reader->limit;
}

static bool read_dc_alone(hr_jpeg_band_reader *reader, bool refines, component *part) {
    for (int32_t y = 0; y < part->kept.bottom; y++) {
        for (int32_t x = 0; x < part->blocks_across; x++) {
            if (!read_dc(reader, refines, part, block_at(part, y, x))) {
                return false;
            }
        }
    }
    return true;
}

static bool read_dc_of_mcu(decoder *self, const hr_jpeg_scan *scan, hr_jpeg_band_reader *reader,
                           int32_t mcu_y, int32_t mcu_x) {
    const hr_jpeg_header *header = &self->progression.header;
    for (int c = 0; c < header->component_count; c++) {
        component *part = &self->components[c];
        int32_t down = c == 0 ? header->luma_down : 1;
        int32_t across = c == 0 ? header->luma_across : 1;
        for (int32_t y = 0; scan->components >> c & 1 && y < down; y++) {
            for (int32_t x = 0; x < across; x++) {
                int16_t *block = block_at(part, mcu_y * down + y, mcu_x * across + x);
                if (!read_dc(reader, scan->refines, part, block)) {
                    return false;
                }
            }
        }
    }
    return true;
}

static bool read_dc_interleaved(decoder *self, const hr_jpeg_scan *scan,
                                hr_jpeg_band_reader *reader) {
    int32_t across = hr_jpeg_mcus_across(&self->progression.header);
    for (int32_t y = 0; y < self->planes.mcus.bottom; y++) {
        for (int32_t x = 0; x < across; x++) {
            if (!read_dc_of_mcu(self, scan, reader, y, x)) {
                return false;
            }
        }
    }
    return true;
}

static bool read_ac(const hr_jpeg_routines *routines, hr_jpeg_band_reader *reader, bool refines,
                    const component *part) {
    reader->code = &part->code;
    for (int32_t y = 0; y < part->kept.bottom; y++) {
        hr_jpeg_block_row row = {
            .masks = part->masks + (size_t)y * part->blocks_across,
            .coefficients = block_at(part, y, part->kept.left),
            .count = part->blocks_across,
            .left = part->kept.left,
            .right = y >= part->kept.top ? part->kept.right : part->kept.left,
        };
        if (!(refines ? routines->refine_band : routines->start_band)(reader, &row)) {
            return false;
        }
    }
    return true;
}

static bool read_scan(decoder *self, const hr_jpeg_scan *scan, const hr_jpeg_stream *stream) {
    for (int c = 0; c < HR_JPEG_MAX_COMPONENTS; c++) {
        if (scan->tables[c]) {
            hr_jpeg_build_band_code(self->file + scan->tables[c], &self->components[c].code);
        }
        self->components[c].dc = 0;
    }
    hr_jpeg_band_reader reader = {
        .bytes = stream->bytes,
        .limit = stream->bits,
        .first = scan->first,
        .last = scan->last,
        .shift = scan->shift,
        .slots = self->slots,
    };
    if (__builtin_popcount(scan->components) > 1) {
        return read_dc_interleaved(self, scan, &reader);
    }
    component *part = &self->components[__builtin_ctz(scan->components)];
    return scan->first == 0 ? read_dc_alone(&reader, scan->refines, part)
                            : read_ac(self->planes.routines, &reader, scan->refines, part);
}

static hr_status read_scans(decoder *self, hr_arena *scratch, bool *is_sound) {
    hr_arena_mark mark = hr_arena_tell(scratch);
    hr_jpeg_header header = self->progression.header;
    *is_sound = true;
    for (int i = 0; i < self->progression.scan_count && *is_sound; i++) {
        const hr_jpeg_scan *scan = &self->progression.scans[i];
        header.scan_begin = scan->begin;
        header.scan_end = scan->end;
        hr_jpeg_stream stream;
        HR_TRY(hr_jpeg_read_stream(&header, self->file, UINT32_MAX, scratch, &stream));
        *is_sound = read_scan(self, scan, &stream);
        hr_arena_rewind(scratch, mark);
    }
    return HR_OK;
}

static bool transform_mcu_row(const decoder *self, int index, int32_t mcu_y) {
    const hr_jpeg_plane *plane = &self->planes.planes[index];
    hr_jpeg_box kept = plane->blocks;
    int32_t bottom = HR_MIN((mcu_y + 1) * plane->down, kept.bottom);
    for (int32_t y = HR_MAX(mcu_y * plane->down, kept.top); y < bottom; y++) {
        hr_jpeg_blocks blocks = {
            .coefficients = block_at(&self->components[index], y, kept.left),
            .quantization = plane->quantization,
            .samples =
                hr_jpeg_plane_at(plane, y * HR_JPEG_BLOCK_SIDE, kept.left * HR_JPEG_BLOCK_SIDE),
            .count = kept.right - kept.left,
            .coefficient_step = HR_JPEG_BLOCK_VALUES,
            .sample_step = HR_JPEG_BLOCK_SIDE,
            .row_stride = plane->row_stride,
        };
        if (!self->planes.routines->transform(&blocks)) {
            return false;
        }
    }
    return true;
}

static bool write_pixels(decoder *self) {
    hr_jpeg_planes *planes = &self->planes;
    for (int32_t y = planes->mcus.top; y < planes->mcus.bottom; y++) {
        for (int c = 0; c < planes->count; c++) {
            if (!transform_mcu_row(self, c, y)) {
                return false;
            }
        }
        hr_jpeg_write_rows(planes, y + 1);
    }
    return true;
}

static hr_status decode(const uint8_t *file, size_t size, const hr_image_target *target,
                        hr_arena *scratch, bool *decoded) {
    static const uint8_t zigzag[] = HR_JPEG_ZIGZAG;
    decoder *self = hr_arena_allocate(scratch, sizeof *self);
    if (!self) {
        return HR_NO_MEMORY;
    }
    const hr_jpeg_header *header = &self->progression.header;
    if (!hr_jpeg_parse_progression(file, size, &self->progression) ||
        (int64_t)header->height * header->width > MAX_PIXELS) {
        return HR_OK;
    }
    self->file = file;
    for (int k = 0; k < HR_JPEG_BLOCK_VALUES; k++) {
        self->slots[k] = hr_jpeg_slot(zigzag[k]);
    }
    HR_TRY(hr_jpeg_plan_planes(header, file, target, scratch, &self->planes));
    for (int c = 0; c < header->component_count; c++) {
        HR_TRY(set_up_component(self, c, scratch));
    }
    bool is_sound = false;
    HR_TRY(read_scans(self, scratch, &is_sound));
    *decoded = is_sound && write_pixels(self);
    return HR_OK;
}

hr_status hr_jpeg_decode_progressive(const uint8_t *file, size_t size,
                                     const hr_image_target *target, hr_arena *scratch,
                                     bool *decoded) {
    hr_arena_mark mark = hr_arena_tell(scratch);
    *decoded = false;
    hr_status status = decode(file, size, target, scratch, decoded);
    hr_arena_rewind(scratch, mark);
    return status;
}
