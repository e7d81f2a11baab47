/* WebP files, through libwebp. Of an animation, the first frame is read. */
#include <string.h>

#include <webp/decode.h>
#include <webp/demux.h>

#include "codecs/codec.h"

static hr_status refuse_damaged(const char *part) {
    return hr_fail(HR_BAD_SAMPLE, "the WebP file is damaged in its %s", part);
}

static hr_status refuse(const hr_image *image, VP8StatusCode code, const char *part) {
    if (code == VP8_STATUS_OUT_OF_MEMORY) {
        return hr_fail_no_memory();
    }
    if (code == VP8_STATUS_NOT_ENOUGH_DATA) {
        return hr_fail_cut_short("WebP", image);
    }
    return refuse_damaged(part);
}

static hr_status read_header(hr_image *image) {
    WebPBitstreamFeatures features;
    VP8StatusCode code = WebPGetFeatures(image->file, image->size, &features);
    if (code != VP8_STATUS_OK) {
        return refuse(image, code, "header");
    }
    image->height = features.height;
    image->width = features.width;
    image->channels = features.has_alpha ? 4 : 3;
    return HR_OK;
}

/* A frame may cover only part of the canvas, whose rest is transparent black. */
static hr_status decode_frame(const hr_image *image, const WebPIterator *frame, uint8_t *canvas) {
    if (frame->x_offset + frame->width > image->width ||
        frame->y_offset + frame->height > image->height) {
        return refuse_damaged("header");
    }
    size_t stride = (size_t)image->width * image->channels;
    size_t size = stride * image->height;
    if (frame->width < image->width || frame->height < image->height) {
        memset(canvas, 0, size);
    }
    size_t offset = frame->y_offset * stride + (size_t)frame->x_offset * image->channels;
    WebPDecoderConfig config;
    if (!WebPInitDecoderConfig(&config)) {
        return hr_fail(HR_UNAVAILABLE, "libwebp is not the version that this build was made for");
    }
    config.output.colorspace = image->channels == 4 ? MODE_RGBA : MODE_RGB;
    config.output.is_external_memory = 1;
    config.output.u.RGBA = (WebPRGBABuffer){canvas + offset, (int)stride, size - offset};
    VP8StatusCode code = WebPDecode(frame->fragment.bytes, frame->fragment.size, &config);
    return code == VP8_STATUS_OK ? HR_OK : refuse(image, code, "image data");
}

static hr_status decode_first_frame(const hr_image *image, uint8_t *canvas) {
    WebPData data = {image->file, image->size};
    WebPDemuxState state = WEBP_DEMUX_PARSE_ERROR;
    WebPDemuxer *demuxer = WebPDemuxPartial(&data, &state);
    WebPIterator frame;
    hr_status status;
    if (state != WEBP_DEMUX_DONE && state != WEBP_DEMUX_PARSE_ERROR) {
        status = hr_fail_cut_short("WebP", image);
    } else if (!WebPDemuxGetFrame(demuxer, 1, &frame)) {
        status = refuse_damaged("chunks");
    } else {
        status = decode_frame(image, &frame, canvas);
        WebPDemuxReleaseIterator(&frame);
    }
    WebPDemuxDelete(demuxer);
    return status;
}

/* libwebp's own cropping changes the pixels at the edges, and overlooks later damage. */
static hr_status decode(const hr_image *image, const hr_image_target *target, hr_arena *scratch) {
    size_t stride = (size_t)image->width * image->channels;
    uint8_t *canvas = hr_arena_allocate(scratch, stride * image->height);
    if (!canvas) {
        return HR_NO_MEMORY;
    }
    HR_TRY(decode_first_frame(image, canvas));
    hr_region region = target->region;
    const uint8_t *column = canvas + (size_t)region.x * image->channels;
    for (int32_t y = region.y; y < region.y + region.height; y++) {
        hr_image_store_row(target, y, column + y * stride, image->channels);
    }
    return HR_OK;
}

const hr_codec hr_webp_codec = {read_header, decode, hr_webp_orientation};
