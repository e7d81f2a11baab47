#include "graph/dali/names.h"

#include <ctype.h>
#include <string.h>

#include "base/common.h"

/* The names that DALI has or had beside ours. */
static const struct {
    const char *theirs, *ours;
} synonyms[] = {
    {"audio_decoder", "decoders.audio"},
    {"caffe2_reader", "readers.caffe2"},
    {"caffe_reader", "readers.caffe"},
    {"coco_reader", "readers.coco"},
    {"coin_flip", "random.coin_flip"},
    {"debayer", "experimental.debayer"},
    {"decoders.inflate", "experimental.inflate"},
    {"decoders.video", "experimental.decoders.video"},
    {"equalize", "experimental.equalize"},
    {"experimental.audio_resample", "audio_resample"},
    {"fast_resize_crop_mirror", "resize_crop_mirror"},
    {"file_reader", "readers.file"},
    {"filter", "experimental.filter"},
    {"image_decoder", "decoders.image"},
    {"image_decoder_crop", "decoders.image_crop"},
    {"image_decoder_random_crop", "decoders.image_random_crop"},
    {"image_decoder_slice", "decoders.image_slice"},
    {"mxnet_reader", "readers.mxnet"},
    {"nemo_asr_reader", "readers.nemo_asr"},
    {"normal_distribution", "random.normal"},
    {"numpy_reader", "readers.numpy"},
    {"sequence_reader", "readers.sequence"},
    {"shape", "shapes"},
    {"tensor_resize", "experimental.tensor_resize"},
    {"tfrecord_reader", "readers.tfrecord"},
    {"transform_translation", "transforms.translation"},
    {"uniform", "random.uniform"},
    {"video_reader", "readers.video"},
    {"video_reader_resize", "readers.video_resize"},
};

/* tolower() would follow the locale. */
static int lower(char letter) {
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

/* "decoders__ImageCrop" is "decoders.image_crop": they differ only in case and separators. */
static bool spell_alike(const char *first, const char *second) {
    static const char separators[] = "_.";
    for (;; first++, second++) {
        first += strspn(first, separators);
        second += strspn(second, separators);
        if (lower(*first) != lower(*second)) {
            return false;
        }
        if (!*first) {
            return true;
        }
    }
}

hr_status hr_dali_find_operator(const char *schema, const hr_operator_info **info) {
    if (strstr(schema, "PythonFunction") || strstr(schema, "NumbaFunc") ||
        strstr(schema, "JaxFunction")) {
        return hr_fail(HR_INVALID, "a serialized pipeline may not call a Python function");
    }
    const char *name = schema;
    for (int i = 0; i < HR_COUNT(synonyms); i++) {
        name = spell_alike(schema, synonyms[i].theirs) ? synonyms[i].ours : name;
    }
    for (int i = 0; (*info = hr_operator_at(i)); i++) {
        if (spell_alike(name, (*info)->name)) {
            return HR_OK;
        }
    }
    return hr_fail(HR_UNKNOWN_NAME, "Headrace has no such operator; a plugin that brings it must "
                                    "be loaded first");
}
