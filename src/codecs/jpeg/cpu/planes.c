#include "codecs/jpeg/cpu/planes.h"

enum {
    RING_BYTES = 192 << 10, /* small enough to stay in a core's own cache */
    MIN_RING_MCU_ROWS = 2,
};

/* Chroma samples along an axis of the image. */
static int32_t chroma_extent(int32_t extent, int32_t luma_blocks) {
    return HR_DIVIDE_UP(extent, luma_blocks);
}

/* The blocks along one axis that `count` pixels from `first` on are made from. */
static void find_blocks(int32_t first, int32_t count, int32_t extent, bool is_halved,
                        int32_t *begin, int32_t *end) {
    int32_t last = first + count - 1;
    if (is_halved) {
        int32_t samples = chroma_extent(extent, 2);
        first = HR_MIN(first / 2, hr_jpeg_far_sample(first, samples));
        last = HR_MAX(last / 2, hr_jpeg_far_sample(last, samples));
    }
    *begin = first / HR_JPEG_BLOCK_SIDE;
    *end = last / HR_JPEG_BLOCK_SIDE + 1;
}

/* A factor that needs 16 bits puts any coefficient but zero out of range, and so does this. */
static void read_quantization(const uint8_t *file, const hr_jpeg_component *component,
                              int16_t *factors) {
    static const uint8_t zigzag[] = HR_JPEG_ZIGZAG;
    const uint8_t *table = file + component->quantization;
    for (int k = 0; k < HR_JPEG_BLOCK_VALUES; k++) {
        int factor = component->wide_quantization ? table[2 * k] << 8 | table[2 * k + 1] : table[k];
        factors[hr_jpeg_slot(zigzag[k])] = HR_MIN(factor, INT16_MAX);
    }
}

static void plan_plane(const hr_jpeg_header *header, hr_region region, bool is_luma,
                       hr_jpeg_plane *plane) {
    hr_jpeg_box *blocks = &plane->blocks;
    plane->across = is_luma ? header->luma_across : 1;
    plane->down = is_luma ? header->luma_down : 1;
    find_blocks(region.y, region.height, header->height, plane->down < header->luma_down,
                &blocks->top, &blocks->bottom);
    find_blocks(region.x, region.width, header->width, plane->across < header->luma_across,
                &blocks->left, &blocks->right);
    /* With room for the sample that is repeated at either edge. */
    plane->row_stride = (blocks->right - blocks->left + 1) * HR_JPEG_BLOCK_SIDE;
}

static uint8_t *allocate_rows(hr_arena *scratch, size_t size) {
    uint8_t *rows = hr_arena_allocate(scratch, size + 2 * HR_JPEG_ROW_SLACK);
    return rows ? rows + HR_JPEG_ROW_SLACK : NULL;
}

static hr_status allocate_rings(hr_jpeg_planes *self, hr_arena *scratch) {
    int64_t mcu_row_bytes = 0;
    for (int c = 0; c < self->count; c++) {
        mcu_row_bytes += self->planes[c].row_stride * self->planes[c].down * HR_JPEG_BLOCK_SIDE;
    }
    int32_t mcu_rows = MIN_RING_MCU_ROWS;
    while (mcu_rows <= self->mcus.bottom - self->mcus.top &&
           2 * mcu_rows * mcu_row_bytes <= RING_BYTES) {
        mcu_rows *= 2;
    }
    self->band_mcu_rows = mcu_rows - 1;
    for (int c = 0; c < self->count; c++) {
        hr_jpeg_plane *plane = &self->planes[c];
        plane->ring_rows = mcu_rows * plane->down * HR_JPEG_BLOCK_SIDE;
        plane->samples = allocate_rows(scratch, plane->ring_rows * plane->row_stride);
        if (!plane->samples) {
            return HR_NO_MEMORY;
        }
    }
    for (int c = 0; c < HR_COUNT(self->full_chroma); c++) {
        self->full_chroma[c] = allocate_rows(scratch, self->target->region.width + 2);
        if (!self->full_chroma[c]) {
            return HR_NO_MEMORY;
        }
    }
    return HR_OK;
}

hr_status hr_jpeg_plan_planes(const hr_jpeg_header *header, const uint8_t *file,
                              const hr_image_target *target, hr_arena *scratch,
                              hr_jpeg_planes *planes) {
    planes->header = header;
    planes->target = target;
    planes->routines = hr_jpeg_best_routines();
    planes->count = target->color == HR_COLOR_GRAY ? 1 : header->component_count;
    planes->next_row = target->region.y;
    for (int c = 0; c < planes->count; c++) {
        plan_plane(header, target->region, c == 0, &planes->planes[c]);
        read_quantization(file, &header->components[c], planes->planes[c].quantization);
    }
    /* Chroma reaches at least as far as luma. */
    const hr_jpeg_plane *widest = &planes->planes[planes->count - 1];
    planes->mcus = (hr_jpeg_box){
        .top = widest->blocks.top / widest->down,
        .left = widest->blocks.left / widest->across,
        .bottom = HR_DIVIDE_UP(widest->blocks.bottom, widest->down),
        .right = HR_DIVIDE_UP(widest->blocks.right, widest->across),
    };
    HR_TRY(allocate_rings(planes, scratch));
    /* A grey file has no chroma, so this stands in for it. */
    memset(planes->full_chroma[0], HR_JPEG_CENTER, target->region.width);
    return HR_OK;
}

/* Samples `first` up to `end` of a chroma row, with the image's edges repeated beyond them. */
static const uint8_t *with_edges(const hr_jpeg_planes *self, const hr_jpeg_plane *plane, int32_t y,
                                 int32_t first, int32_t end) {
    uint8_t *samples = hr_jpeg_plane_at(plane, y, first);
    if (first == 0) {
        samples[-1] = samples[0];
    }
    if (end == chroma_extent(self->header->width, 2)) {
        samples[end - first] = samples[end - first - 1];
    }
    return samples;
}

/* A chroma sample for each pixel of the region's row y, in `buffer` if they must be made. */
static const uint8_t *chroma_row(const hr_jpeg_planes *self, const hr_jpeg_plane *plane, int32_t y,
                                 uint8_t *buffer) {
    const hr_jpeg_header *header = self->header;
    hr_region region = self->target->region;
    bool halved_down = header->luma_down == 2;
    int32_t near_y = halved_down ? y / 2 : y;
    int32_t far_y = hr_jpeg_far_sample(y, chroma_extent(header->height, 2));
    if (header->luma_across == 1) {
        const uint8_t *near = hr_jpeg_plane_at(plane, near_y, region.x);
        if (!halved_down) {
            return near;
        }
        const uint8_t *far = hr_jpeg_plane_at(plane, far_y, region.x);
        self->routines->upsample_down(near, far, y, region.width, buffer);
        return buffer;
    }
    if (!hr_jpeg_blends_chroma(header->width, header->luma_across)) {
        for (int32_t x = 0; x < region.width; x++) {
            buffer[x] = *hr_jpeg_plane_at(plane, near_y, (region.x + x) / 2);
        }
        return buffer;
    }
    int32_t first = region.x / 2;
    int32_t end = HR_DIVIDE_UP(region.x + region.width, 2);
    const uint8_t *near = with_edges(self, plane, near_y, first, end);
    const uint8_t *far = halved_down ? with_edges(self, plane, far_y, first, end) : NULL;
    self->routines->upsample_across(near, far, end - first, buffer);
    return buffer + region.x % 2;
}

static void write_row(const hr_jpeg_planes *self, int32_t y) {
    const hr_image_target *target = self->target;
    hr_region region = target->region;
    uint8_t *pixels = target->pixels + (y - region.y) * target->row_stride;
    const uint8_t *rows[3] = {hr_jpeg_plane_at(&self->planes[0], y, region.x), self->full_chroma[0],
                              self->full_chroma[0]};
    if (target->color == HR_COLOR_GRAY) {
        memcpy(pixels, rows[0], region.width);
        return;
    }
    for (int c = 1; c < self->count; c++) {
        rows[c] = chroma_row(self, &self->planes[c], y, self->full_chroma[c - 1]);
    }
    self->routines->convert(rows, region.width, target->color, pixels);
}

void hr_jpeg_write_rows(hr_jpeg_planes *planes, int32_t mcu_bottom) {
    int32_t end = planes->target->region.y + planes->target->region.height;
    if (mcu_bottom < planes->mcus.bottom) {
        /* The band's last row may blend with the chroma of the next. */
        end = HR_MIN(end, mcu_bottom * planes->header->luma_down * HR_JPEG_BLOCK_SIDE - 1);
    }
    for (; planes->next_row < end; planes->next_row++) {
        write_row(planes, planes->next_row);
    }
}
