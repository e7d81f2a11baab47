/* The first frame of a GIF file, through giflib. */
#include <string.h>

#include <gif_lib.h>

#include "codecs/codec.h"

#define MAX_COLORS 256

typedef struct reader {
    GifFileType *gif;
    const hr_image *image;
    size_t position;
    bool ran_out;
    int transparent; /* the index of that colour, or NO_TRANSPARENT_COLOR */
} reader;

static int read_bytes(GifFileType *gif, GifByteType *bytes, int count) {
    reader *self = gif->UserData;
    if ((size_t)count > self->image->size - self->position) {
        self->ran_out = true;
        return 0;
    }
    memcpy(bytes, self->image->file + self->position, count);
    self->position += count;
    return count;
}

static hr_status refuse(const reader *self, int code) {
    if (self->ran_out) {
        return hr_fail_cut_short("GIF", self->image);
    }
    const char *cause = GifErrorString(code);
    return hr_fail(HR_BAD_SAMPLE, "the GIF file is damaged: %s", cause ? cause : "bad image data");
}

static hr_status check(const reader *self, int result) {
    return result == GIF_OK ? HR_OK : refuse(self, self->gif->Error);
}

static hr_status read_extension(reader *self) {
    int code;
    GifByteType *block; /* its size, then its bytes */
    HR_TRY(check(self, DGifGetExtension(self->gif, &code, &block)));
    GraphicsControlBlock control;
    if (block && code == GRAPHICS_EXT_FUNC_CODE &&
        DGifExtensionToGCB(block[0], block + 1, &control) == GIF_OK) {
        self->transparent = control.TransparentColor;
    }
    while (block) {
        HR_TRY(check(self, DGifGetExtensionNext(self->gif, &block)));
    }
    return HR_OK;
}

/* Reads up to the first frame's pixels. close_file() follows, even after a failure. */
static hr_status open_file(reader *self, const hr_image *image) {
    *self = (reader){.image = image, .transparent = NO_TRANSPARENT_COLOR};
    int code = 0;
    self->gif = DGifOpen(self, read_bytes, &code);
    if (!self->gif) {
        return refuse(self, code);
    }
    GifRecordType record;
    HR_TRY(check(self, DGifGetRecordType(self->gif, &record)));
    while (record == EXTENSION_RECORD_TYPE) {
        HR_TRY(read_extension(self));
        HR_TRY(check(self, DGifGetRecordType(self->gif, &record)));
    }
    if (record == IMAGE_DESC_RECORD_TYPE) {
        HR_TRY(check(self, DGifGetImageDesc(self->gif)));
    }
    if (self->gif->Image.Width <= 0 || self->gif->Image.Height <= 0) {
        return hr_fail(HR_BAD_SAMPLE, "the GIF file has no pixels");
    }
    return HR_OK;
}

static void close_file(reader *self) {
    DGifCloseFile(self->gif, NULL);
}

static hr_status read_header(hr_image *image) {
    reader self;
    hr_status status = open_file(&self, image);
    if (status == HR_OK) {
        /* As in Pillow, the canvas grows to hold the frame. */
        const GifImageDesc *frame = &self.gif->Image;
        image->height = HR_MAX(self.gif->SHeight, frame->Top + frame->Height);
        image->width = HR_MAX(self.gif->SWidth, frame->Left + frame->Width);
        image->channels = 3;
        image->hides_alpha = self.transparent != NO_TRANSPARENT_COLOR;
    }
    close_file(&self);
    return status;
}

static hr_status read_rows(reader *self, uint8_t *canvas, int first, int step) {
    const GifImageDesc *frame = &self->gif->Image;
    for (int y = first; y < frame->Height; y += step) {
        uint8_t *row = canvas + (size_t)(frame->Top + y) * self->image->width + frame->Left;
        HR_TRY(check(self, DGifGetLine(self->gif, row, frame->Width)));
    }
    return HR_OK;
}

/* Fills the canvas with a colour index for each pixel. */
static hr_status read_frame(reader *self, uint8_t *canvas) {
    static const struct {
        int first, step;
    } interlaced_passes[] = {{0, 8}, {4, 8}, {2, 4}, {1, 2}};
    memset(canvas, HR_MAX(self->transparent, 0), (size_t)self->image->height * self->image->width);
    if (!self->gif->Image.Interlace) {
        return read_rows(self, canvas, 0, 1);
    }
    for (int i = 0; i < HR_COUNT(interlaced_passes); i++) {
        HR_TRY(read_rows(self, canvas, interlaced_passes[i].first, interlaced_passes[i].step));
    }
    return HR_OK;
}

/* Indices past the file's colours are black. A file with no colours at all is grey. */
static void read_palette(const GifFileType *gif, GifColorType palette[MAX_COLORS]) {
    const ColorMapObject *map = gif->Image.ColorMap ? gif->Image.ColorMap : gif->SColorMap;
    for (int index = 0; index < MAX_COLORS; index++) {
        if (!map) {
            palette[index] = (GifColorType){index, index, index};
        } else {
            palette[index] = index < map->ColorCount ? map->Colors[index] : (GifColorType){0};
        }
    }
}

static hr_status decode_region(reader *self, const hr_image_target *target, hr_arena *scratch) {
    hr_region region = target->region;
    size_t stride = self->image->width;
    uint8_t *canvas = hr_arena_allocate(scratch, stride * self->image->height);
    int channels = self->image->channels;
    uint8_t *row = hr_arena_allocate(scratch, (size_t)region.width * channels);
    if (!canvas || !row) {
        return HR_NO_MEMORY;
    }
    HR_TRY(read_frame(self, canvas));
    GifColorType palette[MAX_COLORS];
    read_palette(self->gif, palette);
    for (int32_t y = region.y; y < region.y + region.height; y++) {
        uint8_t *end = row;
        for (int32_t x = 0; x < region.width; x++) {
            int index = canvas[y * stride + region.x + x];
            end = mempcpy(end, &palette[index], sizeof *palette);
            if (channels == 4) {
                *end++ = index == self->transparent ? 0 : UINT8_MAX;
            }
        }
        hr_image_store_row(target, y, row, channels);
    }
    return HR_OK;
}

static hr_status decode(const hr_image *image, const hr_image_target *target, hr_arena *scratch) {
    reader self;
    hr_status status = open_file(&self, image);
    if (status == HR_OK) {
        status = decode_region(&self, target, scratch);
    }
    close_file(&self);
    return status;
}

const hr_codec hr_gif_codec = {read_header, decode, NULL};
