#include "codecs/jpeg/cuda/layout.h"

/* A run of samples, blocks or MCUs along one axis. */
typedef struct span {
    int32_t first, last;
} span;

static span divided(span run, int32_t divisor) {
    return (span){run.first / divisor, run.last / divisor};
}

static hr_region region_of(span rows, span columns) {
    return (hr_region){rows.first, columns.first, rows.last - rows.first + 1,
                       columns.last - columns.first + 1};
}

/* The chroma samples that the pixels blend, where there are `factor` pixels to a sample. */
static span chroma_span(span pixels, int32_t factor, int32_t extent) {
    if (factor == 1) {
        return pixels;
    }
    int32_t last_sample = (extent - 1) / 2;
    return (span){HR_MAX(pixels.first - 1, 0) / 2, HR_MIN((pixels.last + 1) / 2, last_sample)};
}

static void choose_blocks(hr_jpeg_gpu_job *job) {
    const hr_jpeg_header *header = &job->header;
    span rows = {job->region.y, job->region.y + job->region.height - 1};
    span columns = {job->region.x, job->region.x + job->region.width - 1};
    job->planes[0].blocks =
        region_of(divided(rows, HR_JPEG_BLOCK_SIDE), divided(columns, HR_JPEG_BLOCK_SIDE));
    /* An MCU has one block of each chroma component, and chroma reaches at least as far as luma. */
    job->mcus = region_of(
        divided(chroma_span(rows, header->luma_down, header->height), HR_JPEG_BLOCK_SIDE),
        divided(chroma_span(columns, header->luma_across, header->width), HR_JPEG_BLOCK_SIDE));
    for (int component = 1; component < job->plane_count; component++) {
        job->planes[component].blocks = job->mcus;
    }
}

static uint32_t first_mcu(const hr_jpeg_gpu_job *job) {
    return job->mcus.y * hr_jpeg_mcus_across(&job->header) + job->mcus.x;
}

static uint32_t last_mcu(const hr_jpeg_gpu_job *job) {
    int32_t later_rows = (job->mcus.height - 1) * hr_jpeg_mcus_across(&job->header);
    return first_mcu(job) + later_rows + job->mcus.width - 1;
}

static void walk_segments(hr_jpeg_gpu_job *job, uint32_t segment_mcus) {
    job->segment_mcus = segment_mcus;
    job->segments_across = HR_DIVIDE_UP(job->mcus.width - 1, segment_mcus) + 1;
}

bool hr_jpeg_lay_out(const hr_jpeg_request *request, hr_color color, hr_jpeg_gpu_job *job) {
    const hr_jpeg_header *header = request->header;
    *job = (hr_jpeg_gpu_job){
        .header = *header,
        .file = request->file,
        .plane_count = color == HR_COLOR_GRAY ? 1 : header->component_count,
        .region = request->region,
        .pixels = request->pixels,
        .row_stride = request->row_stride,
    };
    choose_blocks(job);

    uint32_t mcu_count = hr_jpeg_mcus_across(header) * hr_jpeg_mcus_down(header);
    uint32_t interval = header->restart_interval;
    job->interval_count = interval > 0 ? HR_DIVIDE_UP(mcu_count, interval) : 1;
    if (job->interval_count > 1) {
        walk_segments(job, interval);
        return interval * hr_jpeg_mcu_blocks(header) <= HR_JPEG_MAX_INTERVAL_BLOCKS;
    }
    if (request->entries) {
        walk_segments(job, HR_JPEG_ENTRY_MCUS);
        job->first_entry = first_mcu(job) / HR_JPEG_ENTRY_MCUS;
    } else {
        job->located_mcus = request->wants_entries ? mcu_count : last_mcu(job) + 1;
    }
    return true;
}

uint32_t hr_jpeg_entries_read(const hr_jpeg_gpu_job *job) {
    if (!hr_jpeg_is_walked(job) || job->interval_count > 1) {
        return 0;
    }
    /* The entry after the last segment checks it. */
    uint32_t end = last_mcu(job) / HR_JPEG_ENTRY_MCUS + 2;
    return HR_MIN(end, (uint32_t)hr_jpeg_entry_count(&job->header)) - job->first_entry;
}
