#include "base/limits.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <string.h>

#include "headrace/limits.h"

#define TWO_TO(power) ((int64_t)1 << (power))

typedef struct limit {
    hr_limit_info info;
    _Atomic int64_t value;
    const char *unit;
} limit;

#define LIMIT(name, unit, default_value, ceiling, help)                                            \
    {{name, help, default_value, ceiling}, default_value, unit}

static limit limits[HR_LIMIT_COUNT] = {
    [HR_LIMIT_IMAGE_PIXELS] = LIMIT("image_pixels", "pixels", TWO_TO(28), INT32_MAX,
                                    "Pixels of an image that is decoded"),
    [HR_LIMIT_AUDIO_SAMPLES] = LIMIT("audio_samples", "samples", INT32_MAX, INT32_MAX,
                                     "Samples of a sound that is decoded, over all its channels"),
    [HR_LIMIT_VIDEO_FRAMES] = LIMIT("video_frames", "frames", TWO_TO(24), HR_MAX_VIDEO_FRAMES,
                                    "Frames of a video file, and of a clip"),
    [HR_LIMIT_VIDEO_PIXELS] =
        LIMIT("video_pixels", "pixels", TWO_TO(27), TWO_TO(27), "Pixels of a video's frame"),
    [HR_LIMIT_SEQUENCE_FRAMES] = LIMIT("sequence_frames", "frames", TWO_TO(20), TWO_TO(30),
                                       "Frames of a sequence that an operator takes one by one"),
    [HR_LIMIT_SAMPLE_BYTES] =
        LIMIT("sample_bytes", "bytes", HR_MAX_SAMPLE_BYTES, HR_MAX_SAMPLE_BYTES,
              "Bytes of a sample that is fed, or that any operator gives"),
    [HR_LIMIT_FILE_BYTES] = LIMIT("file_bytes", "bytes", TWO_TO(32), HR_MAX_SAMPLE_BYTES,
                                  "Bytes of a file that is read whole, and of a FITS image"),
    [HR_LIMIT_LABEL_FILE_BYTES] = LIMIT("label_file_bytes", "bytes", TWO_TO(24), TWO_TO(30),
                                        "Bytes of one image's YOLO labels"),
    [HR_LIMIT_RECORD_BYTES] =
        LIMIT("record_bytes", "bytes", HR_MAX_SAMPLE_BYTES, HR_MAX_SAMPLE_BYTES,
              "Bytes of one sample in a tar, TFRecord, RecordIO or LMDB file"),
    [HR_LIMIT_CHECKPOINT_BYTES] = LIMIT("checkpoint_bytes", "bytes", TWO_TO(28), TWO_TO(34),
                                        "Bytes of a checkpoint, once it is unpacked"),
    [HR_LIMIT_SET_SAMPLES] =
        LIMIT("set_samples", "samples", HR_MAX_SAMPLES, HR_MAX_SAMPLES, "Samples of a data set"),
    [HR_LIMIT_PATTERN_NAMES] = LIMIT("pattern_names", "names", TWO_TO(24), INT32_MAX,
                                     "Names that the braces in paths give"),
    [HR_LIMIT_JSON_DEPTH] = LIMIT("json_depth", "levels", 128, 512,
                                  "Levels of lists and objects in a JSON value that a reader uses"),
    [HR_LIMIT_FOLDER_DEPTH] = LIMIT("folder_depth", "levels", 2048, 2048,
                                    "Levels of folders that are listed below a root"),
    [HR_LIMIT_GRAPH_NODES] =
        LIMIT("graph_nodes", "operators", TWO_TO(20), TWO_TO(24), "Operators of a pipeline"),
    [HR_LIMIT_BUFFER_SAMPLES] = LIMIT("buffer_samples", "samples", TWO_TO(28), HR_MAX_SAMPLES,
                                      "Samples that a stream holds to shuffle them"),
};

int64_t hr_limit(hr_limit_id id) {
    return atomic_load_explicit(&limits[id].value, memory_order_relaxed);
}

void hr_explain_limit(hr_limit_id id) {
    const hr_limit_info *info = &limits[id].info;
    int64_t value = hr_limit(id);
    hr_set_message("%s, past the limit of %" PRId64 " %s", hr_last_error(), value, limits[id].unit);
    if (value == info->ceiling) {
        hr_set_message("%s (%s, which cannot be raised)", hr_last_error(), info->name);
    } else {
        hr_set_message("%s; headrace.limits(%s=...) or hr_limit_set() can raise it to %" PRId64,
                       hr_last_error(), info->name, info->ceiling);
    }
}

const hr_limit_info *hr_limit_at(int index) {
    return index >= 0 && index < HR_LIMIT_COUNT ? &limits[index].info : NULL;
}

static hr_status find(const char *name, limit **found) {
    for (int i = 0; i < HR_LIMIT_COUNT; i++) {
        if (strcmp(limits[i].info.name, name) == 0) {
            *found = &limits[i];
            return HR_OK;
        }
    }
    return hr_fail(HR_UNKNOWN_NAME, "there is no limit named \"%s\"", name);
}

hr_status hr_limit_get(const char *name, int64_t *value) {
    limit *found = NULL;
    HR_TRY(find(name, &found));
    *value = found->value;
    return HR_OK;
}

hr_status hr_limit_set(const char *name, int64_t value) {
    limit *found = NULL;
    HR_TRY(find(name, &found));
    if (value < 1 || value > found->info.ceiling) {
        return hr_fail(HR_INVALID, "the limit %s must be from 1 to %" PRId64 ", not %" PRId64, name,
                       found->info.ceiling, value);
    }
    found->value = value;
    return HR_OK;
}
