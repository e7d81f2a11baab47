/* Every kind of JPEG file, through libjpeg-turbo. */
#include <setjmp.h>
#include <stdio.h>

#include <jpeglib.h>

#include <jerror.h>

#include "base/limits.h"
#include "codecs/codec.h"
#include "codecs/jpeg/markers.h"

/* A scan visits all its blocks, however few its bytes, so a small file could ask for hours of
 * work. The usual ten scans of the largest image make less than half of these visits. */
#define MAX_SCANS 1024
#define USUAL_BLOCK_VISITS ((int64_t)1 << 27)
#define PIXELS_FOR_A_VISIT 2 /* where the limit on pixels has been raised */
#define ARITHMETIC_VISIT_COST 16

typedef struct reader {
    struct jpeg_decompress_struct jpeg; /* first, so that callbacks can find the rest */
    struct jpeg_error_mgr errors;
    struct jpeg_source_mgr source;
    struct jpeg_progress_mgr progress;
    jmp_buf escape;
    hr_status status;

    const hr_image *image;
    size_t size;       /* how much of the file the library sees */
    bool supplies_end; /* the file has no end marker, so one is put after it */
    bool ran_out;      /* the library has asked for more than `size` */
    bool lacks_data;   /* a scan met a marker before its last block */
    bool has_all_rows;
    int counted_scans;
    int64_t block_visits;

    hr_image *header; /* for read_header */
    const hr_image_target *target;
    hr_arena *scratch;
} reader;

static _Noreturn void leave(reader *self, hr_status status) {
    self->status = status;
    longjmp(self->escape, 1);
}

/* Fails for the errors that say nothing of the file, which must not then count as a bad sample. */
static hr_status blame_machine(int code, const char *cause) {
    switch (code) {
    case JERR_OUT_OF_MEMORY:
        return hr_fail_no_memory();
    case JERR_NO_BACKING_STORE:
        return hr_fail(HR_NO_MEMORY, "libjpeg-turbo needs more memory than JPEGMEM allows");
    case JERR_BAD_LIB_VERSION:
    case JERR_BAD_STRUCT_SIZE:
        return hr_fail(HR_UNAVAILABLE, "Headrace was built for another libjpeg: %s", cause);
    default:
        return HR_OK;
    }
}

static void on_error(j_common_ptr jpeg) {
    reader *self = (reader *)jpeg;
    char cause[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, cause);
    hr_status status = blame_machine(jpeg->err->msg_code, cause);
    if (status != HR_OK) {
        leave(self, status);
    }
    if (self->ran_out) {
        leave(self, hr_fail_cut_short("JPEG", self->image));
    }
    if (self->lacks_data) {
        leave(self, hr_fail(HR_BAD_SAMPLE, "the JPEG file is cut short or damaged: %s", cause));
    }
    leave(self, hr_fail(HR_BAD_SAMPLE, "libjpeg-turbo cannot read this JPEG file: %s", cause));
}

static void on_message(j_common_ptr jpeg, int level) {
    (void)level;
    int code = jpeg->err->msg_code;
    if (code == JWRN_HIT_MARKER || code == JWRN_MUST_RESYNC) {
        ((reader *)jpeg)->lacks_data = true;
    }
}

/* Charges for each scan as it begins. */
static void on_progress(j_common_ptr common) {
    reader *self = (reader *)common;
    const struct jpeg_decompress_struct *jpeg = &self->jpeg;
    if (jpeg->input_scan_number == self->counted_scans) {
        return;
    }
    self->counted_scans = jpeg->input_scan_number;
    int64_t blocks = (int64_t)jpeg->MCUs_per_row * jpeg->MCU_rows_in_scan * jpeg->blocks_in_MCU;
    self->block_visits += jpeg->arith_code ? blocks * ARITHMETIC_VISIT_COST : blocks;
    int64_t most_visits =
        HR_MAX(USUAL_BLOCK_VISITS, hr_limit(HR_LIMIT_IMAGE_PIXELS) / PIXELS_FOR_A_VISIT);
    if (self->counted_scans > MAX_SCANS || self->block_visits > most_visits) {
        leave(self,
              hr_fail(HR_BAD_SAMPLE, "the JPEG file is past the limit on decoding work, at scan %d",
                      self->counted_scans));
    }
}

/* Past the last row, the library would only warn of this. */
static _Noreturn void leave_at_end_of_file(reader *self) {
    leave(self, self->has_all_rows ? HR_OK : hr_fail_cut_short("JPEG", self->image));
}

static boolean on_end_of_data(j_decompress_ptr jpeg) {
    static const uint8_t end_marker[] = {HR_JPEG_MARK, HR_JPEG_EOI};
    reader *self = (reader *)jpeg;
    if (!self->supplies_end || self->ran_out) {
        leave_at_end_of_file(self);
    }
    self->ran_out = true;
    self->source.next_input_byte = end_marker;
    self->source.bytes_in_buffer = sizeof end_marker;
    return TRUE;
}

static void skip_data(j_decompress_ptr jpeg, long count) {
    reader *self = (reader *)jpeg;
    if (count <= 0) {
        return;
    }
    if ((size_t)count > self->source.bytes_in_buffer) {
        leave_at_end_of_file(self);
    }
    self->source.next_input_byte += count;
    self->source.bytes_in_buffer -= count;
}

static void do_nothing(j_decompress_ptr jpeg) {
    (void)jpeg;
}

/* Reads the headers and does `work`, either of which may leave(). */
static hr_status read_with(reader *self, void (*work)(reader *)) {
    self->jpeg.err = jpeg_std_error(&self->errors);
    self->errors.error_exit = on_error;
    self->errors.emit_message = on_message;
    self->progress.progress_monitor = on_progress;
    self->source = (struct jpeg_source_mgr){
        .next_input_byte = self->image->file,
        .bytes_in_buffer = self->size,
        .init_source = do_nothing,
        .fill_input_buffer = on_end_of_data,
        .skip_input_data = skip_data,
        .resync_to_restart = jpeg_resync_to_restart,
        .term_source = do_nothing,
    };
    if (setjmp(self->escape) == 0) {
        jpeg_create_decompress(&self->jpeg);
        self->jpeg.src = &self->source;
        self->jpeg.progress = &self->progress;
        jpeg_read_header(&self->jpeg, TRUE);
        work(self);
    }
    jpeg_destroy_decompress(&self->jpeg);
    return self->status;
}

static void describe(reader *self) {
    const struct jpeg_decompress_struct *jpeg = &self->jpeg;
    if (jpeg->data_precision != 8) {
        leave(self, hr_fail(HR_BAD_SAMPLE, "JPEG files of %d-bit precision are not supported",
                            jpeg->data_precision));
    }
    if (jpeg->jpeg_color_space == JCS_UNKNOWN) {
        leave(self, hr_fail(HR_BAD_SAMPLE, "JPEG files of %d components are not supported",
                            jpeg->num_components));
    }
    hr_image *image = self->header;
    image->height = (int32_t)jpeg->image_height;
    image->width = (int32_t)jpeg->image_width;
    image->channels = jpeg->num_components == 1 ? 1 : 3;
    image->is_progressive_jpeg = jpeg->progressive_mode;
    size_t scan_begin = self->source.next_input_byte - image->file;
    image->lacks_end_marker = hr_jpeg_find_end(image->file, scan_begin, image->size) == 0;
}

static hr_status read_header(hr_image *image) {
    image->is_baseline_jpeg = hr_jpeg_parse_header(image->file, image->size, &image->jpeg);
    if (image->is_baseline_jpeg) {
        image->height = image->jpeg.height;
        image->width = image->jpeg.width;
        image->channels = image->jpeg.component_count;
        return HR_OK;
    }
    reader self = {.image = image, .size = image->size, .header = image};
    return read_with(&self, describe);
}

/* Whether the scans so far have brought every bit of every component. */
static bool has_all_scans(const struct jpeg_decompress_struct *jpeg) {
    for (int component = 0; component < jpeg->num_components; component++) {
        /* A component gets its table when its first scan begins. */
        if (!jpeg->comp_info[component].quant_table) {
            return false;
        }
        for (int k = 0; jpeg->progressive_mode && k < DCTSIZE2; k++) {
            if (jpeg->coef_bits[component][k] != 0) {
                return false;
            }
        }
    }
    return true;
}

static JSAMPROW allocate_row(reader *self) {
    size_t size = (size_t)self->jpeg.output_width * self->jpeg.output_components;
    JSAMPROW row = hr_arena_allocate(self->scratch, size);
    if (!row) {
        leave(self, HR_NO_MEMORY);
    }
    return row;
}

/* The library reports no progress on a lone scan until it is asked for a row. */
static void start(reader *self) {
    jpeg_start_decompress(&self->jpeg);
    on_progress((j_common_ptr)&self->jpeg);
}

/* Learns whether data is lacking. The smallest scale leaves little but the entropy decoding. */
static void scan_whole(reader *self) {
    struct jpeg_decompress_struct *jpeg = &self->jpeg;
    jpeg->scale_denom = DCTSIZE;
    start(self);
    JSAMPROW row = allocate_row(self);
    while (jpeg->output_scanline < jpeg->output_height && !self->lacks_data) {
        jpeg_read_scanlines(jpeg, &row, 1);
    }
    self->lacks_data = self->lacks_data || !has_all_scans(jpeg);
}

/* A file with no end marker is good if its data ends with its last block. The library reads ahead
 * and does not say how far, so we ask twice: the data must suffice, and one byte less must not. */
static hr_status check_unmarked_end(const hr_image *image, hr_arena *scratch) {
    size_t size = image->size;
    while (image->file[size - 1] == HR_JPEG_MARK) {
        size--; /* the first half of the marker */
    }
    reader whole = {.image = image, .size = size, .supplies_end = true, .scratch = scratch};
    reader shorter = whole;
    shorter.size--;
    HR_TRY(read_with(&whole, scan_whole));
    if (whole.lacks_data) {
        return hr_fail_cut_short("JPEG", image);
    }
    HR_TRY(read_with(&shorter, scan_whole));
    if (!shorter.lacks_data) {
        return hr_fail(HR_BAD_SAMPLE, "the JPEG file is cut short or overwritten: it has no end "
                                      "marker, and its data does not end with its last block");
    }
    return HR_OK;
}

/* The library cannot crop a lossless file, whose scan header differs. And it smooths the blocks
 * of a progressive file that lacks scans with their neighbours, which cropping would change. */
static bool can_crop(const struct jpeg_decompress_struct *jpeg) {
    if (jpeg->progressive_mode) {
        return has_all_scans(jpeg);
    }
    return jpeg->Ss == 0;
}

/* Has the library leave out what the region does not need. Gives the first column of its rows. */
static int32_t crop_to(struct jpeg_decompress_struct *jpeg, hr_region region) {
    /* Chroma is interpolated between neighbours, and in another way in a very narrow image. */
    int32_t margin = jpeg->max_h_samp_factor > 1 ? 2 * jpeg->max_h_samp_factor : 0;
    JDIMENSION left = HR_MAX(region.x - margin, 0);
    JDIMENSION right = HR_MIN(region.x + region.width + margin, (int32_t)jpeg->output_width);
    JDIMENSION width = right - left;
    jpeg_crop_scanline(jpeg, &left, &width);
    if (region.y > 0) {
        jpeg_skip_scanlines(jpeg, region.y);
    }
    return (int32_t)left;
}

/* In place, and as Pillow does it: the values are taken as inverted, which is Adobe's custom. */
static void cmyk_to_rgb(uint8_t *pixels, int32_t count) {
    for (int32_t i = 0; i < count; i++, pixels += 4) {
        int light = pixels[3];
        for (int channel = 0; channel < 3; channel++) {
            int absorbed = ((255 - pixels[channel]) * light + 127) / 255;
            pixels[channel] = (uint8_t)(light - absorbed);
        }
    }
}

/* Several scans are all read before the first row, and a lone scan that reaches its end marker
 * cannot fail once it has begun. In any other file, stopping early could hide a failure. */
static bool can_stop_early(reader *self) {
    const hr_image *image = self->image;
    size_t scan_begin = self->source.next_input_byte - image->file;
    return image->lacks_end_marker /* and was scanned whole */ ||
           jpeg_has_multiple_scans(&self->jpeg) ||
           hr_jpeg_scan_reaches_end(image->file, scan_begin, image->size);
}

static void decode_region(reader *self) {
    struct jpeg_decompress_struct *jpeg = &self->jpeg;
    const hr_image_target *target = self->target;
    hr_region region = target->region;
    if (target->color == HR_COLOR_GRAY && jpeg->jpeg_color_space == JCS_YCbCr) {
        jpeg->out_color_space = JCS_GRAYSCALE;
    }
    bool stops_early = can_stop_early(self);
    start(self);
    int32_t left = stops_early && can_crop(jpeg) ? crop_to(jpeg, region) : 0;
    int32_t bottom = stops_early ? region.y + region.height : self->image->height;
    JSAMPROW row = allocate_row(self);
    uint8_t *first = row + (size_t)(region.x - left) * jpeg->output_components;
    for (int32_t y = (int32_t)jpeg->output_scanline; y < bottom; y++) {
        jpeg_read_scanlines(jpeg, &row, 1);
        if (jpeg->out_color_space == JCS_CMYK) {
            cmyk_to_rgb(first, region.width);
        }
        hr_image_store_row(target, y, first, jpeg->output_components);
    }
    if (!stops_early) {
        self->has_all_rows = true;
        jpeg_finish_decompress(jpeg);
    }
}

static hr_status decode(const hr_image *image, const hr_image_target *target, hr_arena *scratch) {
    if (image->lacks_end_marker) {
        HR_TRY(check_unmarked_end(image, scratch));
    }
    reader self = {
        .image = image,
        .size = image->size,
        .supplies_end = image->lacks_end_marker,
        .target = target,
        .scratch = scratch,
    };
    return read_with(&self, decode_region);
}

const hr_codec hr_jpeg_codec = {read_header, decode, hr_jpeg_orientation};
