#include "ops/readers/video/clips.h"

#include <inttypes.h>
#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/digest.h"
#include "base/thread.h"
#include "io/list_file.h"
#include "ops/readers/parts.h"

#define SURVEY_BLOCK_BYTES (1 << 20)
#define UNREADABLE (-1)

static const char *const video_patterns[] = {
    "*.mp4", "*.m4v", "*.mov",  "*.3gp", "*.mkv",  "*.webm", "*.avi",
    "*.ts",  "*.mts", "*.m2ts", "*.mpg", "*.mpeg", "*.flv",  "*.wmv",
    "*.ogv", "*.ivf", "*.mxf",  "*.y4m", "*.h264", "*.h265", "*.hevc",
};

typedef struct stored_file {
    hr_storage *storage;
    const char *name;
} stored_file;

static hr_status read_stored(void *context, int64_t offset, int64_t size, void *to) {
    const stored_file *file = context;
    return hr_storage_read(file->storage, (hr_extent){file->name, offset, size}, to);
}

static hr_status find_source(const hr_clip_set *set, int64_t file, hr_arena *memory,
                             hr_media_source *source) {
    stored_file *stored = hr_arena_allocate(memory, sizeof *stored);
    if (!stored) {
        return HR_NO_MEMORY;
    }
    *stored = (stored_file){set->source.reader.storage, set->source.files.entries[file].name};
    *source = (hr_media_source){.read = read_stored, .context = stored};
    source->is_remote = hr_file_source_is_remote(&set->source, file);
    return hr_storage_measure(stored->storage, stored->name, &source->size);
}

/* A negative bound counts from the end. */
static int64_t step_at(const hr_cutting *cutting, hr_timeline timeline, double bound, bool up) {
    if (!cutting->in_frames) {
        return hr_timeline_step(timeline, bound < 0 ? timeline.index->duration + bound : bound, up);
    }
    double length = (double)hr_timeline_length(timeline);
    double step = (up ? ceil(bound) : floor(bound)) + (bound < 0 ? length : 0);
    return (int64_t)HR_CLAMP(step, 0, length);
}

static hr_step_range range_of(const hr_clip_set *set, int64_t file, hr_timeline timeline) {
    const hr_cutting *cutting = &set->cutting;
    hr_step_range range = {0, hr_timeline_length(timeline)};
    if (set->ranges.count == 0) {
        return range;
    }
    hr_list_range listed = ((const hr_list_range *)set->ranges.items)[file];
    if (listed.start == listed.end) {
        return (hr_step_range){0};
    }
    range.begin = step_at(cutting, timeline, listed.start, cutting->rounds_start_up);
    if (listed.end != 0) {
        int64_t end = step_at(cutting, timeline, listed.end, cutting->rounds_end_up);
        range.end = HR_MIN(end + cutting->includes_end, range.end);
    }
    return range;
}

static int64_t count_clips(const hr_cutting *cutting, hr_step_range range) {
    int64_t steps = range.end - range.begin;
    if (cutting->is_uniform) {
        return steps > 0;
    }
    int64_t whole = steps < cutting->room ? 0 : (steps - cutting->room) / cutting->step + 1;
    if (cutting->padding == HR_PAD_NONE || steps <= 0) {
        return whole;
    }
    int64_t begun = HR_DIVIDE_UP(steps, cutting->step);
    return cutting->pads_one_clip ? HR_MIN(begun, whole + 1) : begun;
}

/* Threads share the files among them. */
typedef struct survey {
    const hr_clip_set *set;
    hr_pool *pool;
    atomic_int_fast64_t next_file;
    _Atomic hr_status failure; /* the first that is no file's fault */
    char message[HR_MESSAGE_SIZE];
} survey;

static hr_status count_file(const hr_clip_set *set, int64_t file, hr_arena *memory,
                            int64_t *count) {
    hr_media_source source;
    hr_timeline timeline = {.rate = set->cutting.frame_rate};
    HR_TRY(find_source(set, file, memory, &source));
    HR_TRY(hr_index_cache_get(&set->clips.caches->indexes, file, &source, memory, &timeline.index));
    *count = count_clips(&set->cutting, range_of(set, file, timeline));
    return HR_OK;
}

static void *survey_files(void *context) {
    survey *work = context;
    const hr_file_set *files = &work->set->source.files;
    hr_arena memory = {.pool = work->pool, .block_size = SURVEY_BLOCK_BYTES};
    for (int64_t file = work->next_file++; file < files->count && work->failure == HR_OK;
         file = work->next_file++) {
        int64_t *count = &work->set->first_clips[file];
        *count = UNREADABLE;
        hr_status status = count_file(work->set, file, &memory, count);
        hr_status none = HR_OK;
        if (status != HR_OK && status != HR_BAD_SAMPLE &&
            atomic_compare_exchange_strong(&work->failure, &none, status)) {
            snprintf(work->message, sizeof work->message, "%s: %s", files->entries[file].name,
                     hr_last_error());
        }
        hr_arena_reset(&memory);
    }
    hr_arena_release(&memory);
    return NULL;
}

/* Leaves each file's count in first_clips. */
static hr_status run_survey(const hr_clip_set *set, int threads) {
    survey work = {.set = set};
    HR_TRY(hr_pool_create(HR_MEMORY_HOST, NULL, &work.pool));
    int surveyors = (int)HR_MIN(threads, set->source.files.count);
    hr_thread_share(surveyors, "headrace-video", survey_files, &work);
    hr_pool_close(work.pool);
    return work.failure == HR_OK ? HR_OK : hr_fail(work.failure, "%s", work.message);
}

/* The files of one kind, for a warning. */
typedef struct tally {
    int64_t count;
    const char *first;
} tally;

static void add_to(tally *files, const char *name) {
    files->first = files->count++ == 0 ? name : files->first;
}

static hr_status warn_of(const hr_setup *setup, tally files, const char *what) {
    return files.count == 0 ? HR_OK
                            : hr_setup_warn(setup, "%s: %" PRId64 ", such as \"%s\"", what,
                                            files.count, files.first);
}

static hr_status number_clips(hr_clip_set *set, const hr_setup *setup, hr_dataset *dataset) {
    const hr_file_set *files = &set->source.files;
    tally unreadable = {0};
    tally short_files = {0};
    dataset->count = 0;
    for (int64_t file = 0; file < files->count; file++) {
        int64_t count = set->first_clips[file];
        if (count <= 0) {
            add_to(count == UNREADABLE ? &unreadable : &short_files, files->entries[file].name);
        }
        set->first_clips[file] = dataset->count;
        dataset->count += count == UNREADABLE ? 1 : count;
        dataset->fingerprint = hr_mix(dataset->fingerprint, (uint64_t)count);
    }
    set->first_clips[files->count] = dataset->count;
    if (dataset->count == 0) {
        return hr_fail(HR_INVALID,
                       "no video, or range of one, has the %" PRId64 " frames that a clip spans",
                       set->cutting.padding == HR_PAD_NONE ? set->cutting.room : 1);
    }
    HR_TRY(warn_of(setup, unreadable, "videos that cannot be read, each of which is a bad sample"));
    return warn_of(setup, short_files, "videos or ranges that are too short for a clip");
}

static int64_t file_of(const hr_clip_set *set, int64_t clip) {
    return hr_part_of(set->first_clips + 1, set->source.files.count, clip);
}

static int64_t label_of(const void *state, int64_t clip) {
    const hr_clip_set *set = state;
    return set->source.files.entries[file_of(set, clip)].label;
}

static uint64_t add_ranges(uint64_t fingerprint, const hr_vector *ranges) {
    size_t size = ranges->count * sizeof(hr_list_range);
    return size > 0 ? hr_digest(ranges->items, size, fingerprint) : fingerprint;
}

hr_status hr_clip_set_open(hr_clip_set *set, hr_file_source_args files,
                           const hr_reader_args *reader_args, const hr_setup *setup) {
    files.file_filters = (hr_strings){video_patterns, HR_COUNT(video_patterns)};
    files.ranges = &set->ranges;
    hr_dataset dataset;
    HR_TRY(hr_file_source_find(&set->source, &files, reader_args, setup, &dataset));
    set->first_clips = calloc(dataset.count + 1, sizeof *set->first_clips);
    if (!set->first_clips) {
        return hr_fail_no_memory();
    }
    HR_TRY(run_survey(set, setup->threads));
    dataset = (hr_dataset){.fingerprint = add_ranges(dataset.fingerprint, &set->ranges),
                           .label = label_of};
    HR_TRY(number_clips(set, setup, &dataset));
    return hr_reader_start(&set->source.reader, reader_args, dataset, setup);
}

void hr_clip_set_close(hr_clip_set *set) {
    hr_file_source_close(&set->source);
    hr_clip_state_free(&set->clips);
    free(set->ranges.items);
    free(set->first_clips);
}

/* The step of a clip's frame, from the start of the range. */
static int64_t offset_of(const hr_cutting *cutting, hr_step_range range, int64_t clip,
                         int64_t frame) {
    if (!cutting->is_uniform) {
        return clip * cutting->step + frame * cutting->stride;
    }
    int64_t gaps = HR_MAX(cutting->length - 1, 1);
    return (2 * frame * (range.end - 1 - range.begin) + gaps) / (2 * gaps);
}

hr_status hr_clip_set_pick(const hr_clip_set *set, hr_sample *sample, int32_t *label) {
    const hr_cutting *cutting = &set->cutting;
    int64_t number = hr_reader_pick(&set->source.reader, sample);
    int64_t file = file_of(set, number);
    hr_file_source_name(&set->source, file, sample);
    *label = set->source.files.entries[file].label;

    hr_clip *clip = sample->plan;
    hr_media_source source;
    HR_TRY(find_source(set, file, sample->scratch, &source));
    HR_TRY(hr_clip_open(sample, &set->clips, source, file));
    hr_timeline timeline = {clip->index, cutting->frame_rate};
    hr_step_range range = range_of(set, file, timeline);
    if (count_clips(cutting, range) != set->first_clips[file + 1] - set->first_clips[file]) {
        return hr_fail(HR_BAD_SAMPLE, "the file has changed since the pipeline was built");
    }
    HR_TRY(hr_clip_reserve(sample, cutting->length));
    for (int64_t i = 0; i < clip->count; i++) {
        int64_t step = range.begin + offset_of(cutting, range, number - set->first_clips[file], i);
        clip->frames[i] = hr_padded_frame(timeline, range, cutting->padding, step);
    }
    return HR_OK;
}
