#include "codecs/jpeg/cpu.h"

#include "codecs/jpeg/cpu/search.h"
#include "codecs/jpeg/cpu/segments.h"

/* No entry can name a later bit. */
#define MAX_STREAM_BITS (1U << HR_JPEG_ENTRY_POSITION_BITS)

typedef struct decoder {
    _Alignas(64) int16_t coefficients[HR_JPEG_DECODE_LANES * HR_JPEG_LANE_VALUES];
    hr_jpeg_tables tables;
    hr_jpeg_planes planes;
    hr_jpeg_stream stream;
} decoder;

/* The MCU after the last one that the region needs. */
static int32_t find_end_mcu(const hr_jpeg_planes *planes) {
    return (planes->mcus.bottom - 1) * hr_jpeg_mcus_across(planes->header) + planes->mcus.right;
}

static uint32_t count_wanted_bits(const hr_jpeg_job *job, const hr_jpeg_planes *planes) {
    int32_t next_entry = HR_DIVIDE_UP(find_end_mcu(planes), HR_JPEG_ENTRY_MCUS);
    if (job->entries && next_entry < hr_jpeg_entry_count(job->header)) {
        return hr_jpeg_entry_position(job->entries[next_entry]);
    }
    return MAX_STREAM_BITS;
}

/* Leaves `entries` NULL where the search fails. */
static hr_status search(decoder *self, const hr_jpeg_job *job, hr_arena *scratch,
                        const hr_jpeg_entry **entries) {
    const hr_jpeg_header *header = job->header;
    int32_t mcu_count = hr_jpeg_mcus_across(header) * hr_jpeg_mcus_down(header);
    hr_jpeg_entry *room = job->found;
    if (!room) {
        mcu_count = find_end_mcu(&self->planes);
        room = hr_arena_allocate(scratch, hr_jpeg_entry_count(header) * sizeof *room);
    }
    if (!room) {
        return HR_NO_MEMORY;
    }
    bool found = false;
    hr_jpeg_build_skips(&self->tables);
    HR_TRY(hr_jpeg_search_entries(header, &self->tables, &self->stream, mcu_count, scratch, room,
                                  &found));
    *entries = found ? room : NULL;
    return HR_OK;
}

static bool decode_bands(const hr_jpeg_segments *segments, hr_jpeg_planes *planes) {
    for (int32_t top = planes->mcus.top; top < planes->mcus.bottom; top += planes->band_mcu_rows) {
        int32_t bottom = HR_MIN(top + planes->band_mcu_rows, planes->mcus.bottom);
        if (!hr_jpeg_decode_band(segments, top, bottom)) {
            return false;
        }
        hr_jpeg_write_rows(planes, bottom);
    }
    return true;
}

static hr_status decode(const hr_jpeg_job *job, hr_arena *scratch, bool *decoded) {
    decoder *self = hr_arena_allocate(scratch, sizeof *self);
    if (!self) {
        return HR_NO_MEMORY;
    }
    HR_TRY(hr_jpeg_plan_planes(job->header, job->file, &job->target, scratch, &self->planes));
    HR_TRY(hr_jpeg_read_stream(job->header, job->file, count_wanted_bits(job, &self->planes),
                               scratch, &self->stream));
    hr_jpeg_build_tables(job->header, job->file, &self->tables);
    hr_jpeg_segments segments = {
        .tables = &self->tables,
        .stream = &self->stream,
        .planes = &self->planes,
        .entries = job->entries,
        .checks_entries = job->entries != NULL,
        .coefficients = self->coefficients,
    };
    if (!segments.entries) {
        HR_TRY(search(self, job, scratch, &segments.entries));
    }
    memset(self->coefficients, 0, sizeof self->coefficients);
    *decoded = segments.entries && decode_bands(&segments, &self->planes);
    return HR_OK;
}

hr_status hr_jpeg_decode_on_cpu(const hr_jpeg_job *job, hr_arena *scratch, bool *decoded) {
    hr_arena_mark mark = hr_arena_tell(scratch);
    *decoded = false;
    hr_status status = decode(job, scratch, decoded);
    hr_arena_rewind(scratch, mark);
    return status;
}
