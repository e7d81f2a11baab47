/* Upsamples the chroma planes and writes the region's pixels, four at a time. */
#include "codecs/jpeg/cuda/pack.cuh"
#include "codecs/jpeg/cuda/verdict.cuh"
#include "kernels/color.h"

#define QUAD HR_JPEG_QUAD_PIXELS
#define RGB_CHANNELS 3

/* A plane, in the coordinates of its component. */
struct plane_view {
    const uint8_t *samples;
    int32_t top, left;
    int32_t stride;
    int32_t last_column; /* that lies inside both the plane and the image */
};

/* A copy of what the loop reads, as its stores could otherwise alias the job. */
struct image_view {
    plane_view luma, chroma;
    const uint8_t *red_chroma; /* laid out as `chroma`, which is the blue */
    int32_t chroma_rows;
    bool has_chroma, halved_across, halved_down, blends;
};

/* Which four samples of a row to read. A column past an edge gives the edge's own sample. */
struct columns {
    int32_t first_word, second_word;
    uint32_t selector;
};

HR_DEVICE plane_view view_plane(const hr_jpeg_plane *plane, int32_t columns_in_image) {
    int32_t left = plane->blocks.x * HR_JPEG_BLOCK_SIDE;
    int32_t stride = plane->blocks.width * HR_JPEG_BLOCK_SIDE;
    return {plane->samples, plane->blocks.y * HR_JPEG_BLOCK_SIDE, left, stride,
            HR_MIN(left + stride, columns_in_image) - 1};
}

HR_DEVICE image_view view_image(const hr_jpeg_gpu_job *job) {
    const hr_jpeg_header *header = &job->header;
    image_view image;
    image.luma = view_plane(&job->planes[0], header->width);
    image.chroma = view_plane(&job->planes[1], HR_DIVIDE_UP(header->width, header->luma_across));
    image.red_chroma = job->planes[2].samples;
    image.chroma_rows = HR_DIVIDE_UP(header->height, header->luma_down);
    image.has_chroma = job->plane_count > 1;
    image.halved_across = header->luma_across == 2;
    image.halved_down = header->luma_down == 2;
    image.blends = hr_jpeg_blends_chroma(header->width, header->luma_across);
    return image;
}

/* The columns (first + i) >> shift, for i from 0 to 3. */
HR_DEVICE columns choose_columns(const plane_view *plane, int32_t first, int shift) {
    int32_t offsets[QUAD];
#pragma unroll
    for (int i = 0; i < QUAD; i++) {
        offsets[i] = HR_CLAMP((first + i) >> shift, plane->left, plane->last_column) - plane->left;
    }
    columns chosen = {offsets[0] >> 2, offsets[QUAD - 1] >> 2, 0};
#pragma unroll
    for (int i = 0; i < QUAD; i++) {
        chosen.selector |= (uint32_t)(offsets[i] - QUAD * chosen.first_word) << (4 * i);
    }
    return chosen;
}

HR_DEVICE uint32_t read_quad(const plane_view *plane, const uint8_t *samples, int32_t y,
                             columns chosen) {
    const auto *row = (const uint32_t *)(samples + (size_t)(y - plane->top) * plane->stride);
    return __byte_perm(__ldg(row + chosen.first_word), __ldg(row + chosen.second_word),
                       chosen.selector);
}

/* Four samples, from the one at (x - 1) / 2, give five pixels. The first of those is odd. */
HR_DEVICE void blend_across(uint32_t near_row, uint32_t far_row, bool halved_down, int32_t x,
                            int32_t values[QUAD]) {
    int32_t pixels[QUAD + 1];
#pragma unroll
    for (int i = 0; i <= QUAD; i++) {
        int position = i + 1;
        int near = position / 2;
        int far = hr_jpeg_far_sample(position, QUAD);
        int32_t near_column = hr_jpeg_blend(unpack(near_row, near), unpack(far_row, near));
        int32_t far_column = hr_jpeg_blend(unpack(near_row, far), unpack(far_row, far));
        pixels[i] = halved_down ? hr_jpeg_upsample_h2v2(near_column, far_column, position)
                                : hr_jpeg_upsample_h2v1(unpack(near_row, near),
                                                        unpack(near_row, far), position);
    }
#pragma unroll
    for (int i = 0; i < QUAD; i++) {
        values[i] = x & 1 ? pixels[i] : pixels[i + 1];
    }
}

HR_DEVICE void upsample(const image_view *image, const uint8_t *samples, int32_t y, int32_t x,
                        columns chosen, int32_t values[QUAD]) {
    uint32_t near = read_quad(&image->chroma, samples, image->halved_down ? y >> 1 : y, chosen);
    bool blends_down = image->blends && image->halved_down;
    uint32_t far = near;
    if (blends_down) {
        far = read_quad(&image->chroma, samples, hr_jpeg_far_sample(y, image->chroma_rows), chosen);
    }
    if (image->blends && image->halved_across) {
        blend_across(near, far, blends_down, x, values);
        return;
    }
#pragma unroll
    for (int i = 0; i < QUAD; i++) {
        values[i] = blends_down ? hr_jpeg_upsample_h1v2(unpack(near, i), unpack(far, i), y)
                                : unpack(near, i);
    }
}

/* The pixels from (y, x) of the image. Those outside the region are of no meaning. */
HR_DEVICE void convert_quad(const image_view *image, int32_t y, int32_t x, hr_color color,
                            uint8_t bytes[QUAD * RGB_CHANNELS]) {
    columns chosen = choose_columns(&image->luma, x, 0);
    uint32_t luma = read_quad(&image->luma, image->luma.samples, y, chosen);
    int32_t blue[QUAD] = {HR_JPEG_CENTER, HR_JPEG_CENTER, HR_JPEG_CENTER, HR_JPEG_CENTER};
    int32_t red[QUAD] = {HR_JPEG_CENTER, HR_JPEG_CENTER, HR_JPEG_CENTER, HR_JPEG_CENTER};
    if (image->has_chroma) {
        if (image->halved_across) {
            chosen = image->blends ? choose_columns(&image->chroma, (x - 1) >> 1, 0)
                                   : choose_columns(&image->chroma, x, 1);
        }
        upsample(image, image->chroma.samples, y, x, chosen, blue);
        upsample(image, image->red_chroma, y, x, chosen, red);
    }
#pragma unroll
    for (int i = 0; i < QUAD; i++) {
        hr_jpeg_rgb rgb = hr_jpeg_to_rgb(unpack(luma, i), blue[i], red[i]);
        hr_store_color(&bytes[i * RGB_CHANNELS], color, rgb.red, rgb.green, rgb.blue);
    }
}

/* The quad starts at pixel `x` of the row, where its address is a word's. */
template <int CHANNELS>
HR_DEVICE void store_quad(uint8_t *row, int32_t x, int32_t width, const uint8_t *bytes) {
    uint8_t *quad = row + x * CHANNELS;
    if (x >= 0 && x + QUAD <= width) {
#pragma unroll
        for (int word = 0; word < CHANNELS; word++) {
            const uint8_t *four = bytes + word * QUAD;
            ((uint32_t *)quad)[word] = pack_saturated(four[0], four[1], four[2], four[3]);
        }
        return;
    }
#pragma unroll
    for (int i = 0; i < QUAD * CHANNELS; i++) {
        if ((uint32_t)(x + i / CHANNELS) < (uint32_t)width) {
            quad[i] = bytes[i];
        }
    }
}

template <hr_color COLOR>
HR_DEVICE void write_quad(const image_view *image, hr_region region, uint8_t *row, int32_t y,
                          int32_t quad) {
    /* A pixel is one byte or three, so stepping back by pixels soon reaches a word's address. */
    uint32_t address = (uint32_t)(uintptr_t)row;
    int32_t lead = (int32_t)((COLOR == HR_COLOR_GRAY ? address : 0 - address) % QUAD);
    int32_t x = quad * QUAD - lead;
    uint8_t bytes[QUAD * RGB_CHANNELS];
    if (COLOR == HR_COLOR_GRAY) {
        columns chosen = choose_columns(&image->luma, region.x + x, 0);
        uint32_t luma = read_quad(&image->luma, image->luma.samples, region.y + y, chosen);
#pragma unroll
        for (int i = 0; i < QUAD; i++) {
            bytes[i] = unpack(luma, i);
        }
        store_quad<1>(row, x, region.width, bytes);
    } else {
        convert_quad(image, region.y + y, region.x + x, COLOR, bytes);
        store_quad<RGB_CHANNELS>(row, x, region.width, bytes);
    }
}

template <hr_color COLOR> HR_DEVICE void write_tile(const hr_jpeg_gpu_job *job, uint32_t tile) {
    image_view image = view_image(job);
    hr_region region = job->region;
    uint8_t *pixels = job->pixels;
    int64_t row_stride = job->row_stride;
    uint32_t across = hr_jpeg_quads_across(job);
    uint32_t begin = tile * HR_JPEG_COLOR_TILE_QUADS;
    uint32_t end = HR_MIN(begin + HR_JPEG_COLOR_TILE_QUADS, across * region.height);
    for (uint32_t index = begin + threadIdx.x; index < end; index += HR_JPEG_COLOR_THREADS) {
        uint32_t y = index / across;
        write_quad<COLOR>(&image, region, pixels + y * row_stride, y, index % across);
    }
}

/* Later steps run before the host hears that a file was declined, and may read no stale memory. */
HR_DEVICE void blank_tile(const hr_jpeg_gpu_job *job, uint32_t tile, int channels) {
    uint32_t across = hr_jpeg_quads_across(job);
    uint32_t row_bytes = job->region.width * channels;
    uint32_t begin = tile * HR_JPEG_COLOR_TILE_QUADS;
    uint32_t end = HR_MIN(begin + HR_JPEG_COLOR_TILE_QUADS, across * job->region.height);
    for (uint32_t index = begin + threadIdx.x; index < end; index += HR_JPEG_COLOR_THREADS) {
        uint8_t *row = job->pixels + index / across * job->row_stride;
        uint32_t first = index % across * QUAD * channels;
        for (uint32_t byte = first; byte < HR_MIN(first + QUAD * channels, row_bytes); byte++) {
            row[byte] = 0;
        }
    }
}

HR_KERNEL(jpeg_color, HR_JPEG_COLOR_THREADS, hr_jpeg_params) {
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    const hr_jpeg_gpu_job *job = &params.jobs[tile.job];
    if (is_declined(job)) {
        blank_tile(job, tile.index, hr_color_channels(params.color));
        return;
    }
    switch (params.color) {
    case HR_COLOR_GRAY:
        write_tile<HR_COLOR_GRAY>(job, tile.index);
        break;
    case HR_COLOR_BGR:
        write_tile<HR_COLOR_BGR>(job, tile.index);
        break;
    case HR_COLOR_YCBCR:
        write_tile<HR_COLOR_YCBCR>(job, tile.index);
        break;
    default:
        write_tile<HR_COLOR_RGB>(job, tile.index);
    }
}
