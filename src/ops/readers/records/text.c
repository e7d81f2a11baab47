/* Checks a text file in the engine, so that a binding can decode it later without failing. */
#include <inttypes.h>
#include <string.h>

#include "ops/readers/records/records.h"

#define FIRST_TRAIL 0x80
#define LAST_TRAIL 0xBF

/* The well-formed sequences of UTF-8, by their first byte. Only the second has its own range. */
static const struct sequence {
    uint8_t first_low, first_high, second_low, second_high, length;
} sequences[] = {
    {0xC2, 0xDF, 0x80, 0xBF, 2}, {0xE0, 0xE0, 0xA0, 0xBF, 3}, {0xE1, 0xEC, 0x80, 0xBF, 3},
    {0xED, 0xED, 0x80, 0x9F, 3}, {0xEE, 0xEF, 0x80, 0xBF, 3}, {0xF0, 0xF0, 0x90, 0xBF, 4},
    {0xF1, 0xF3, 0x80, 0xBF, 4}, {0xF4, 0xF4, 0x80, 0x8F, 4},
};

static bool matches(const struct sequence *form, const uint8_t *text, int64_t size) {
    bool fits = size >= form->length && text[0] >= form->first_low && text[0] <= form->first_high &&
                text[1] >= form->second_low && text[1] <= form->second_high;
    for (int i = 2; fits && i < form->length; i++) {
        fits = text[i] >= FIRST_TRAIL && text[i] <= LAST_TRAIL;
    }
    return fits;
}

/* 0 if no character begins there. */
static int character_length(const uint8_t *text, int64_t size) {
    if (text[0] < FIRST_TRAIL) {
        return 1;
    }
    for (int i = 0; i < HR_COUNT(sequences); i++) {
        if (matches(&sequences[i], text, size)) {
            return sequences[i].length;
        }
    }
    return 0;
}

static hr_status check_text(hr_sample *sample) {
    const uint8_t *text = sample->inputs[0]->data;
    int64_t size = sample->inputs[0]->shape[0];
    bool is_utf16 = size >= 2 && size % 2 == 0 &&
                    (memcmp(text, "\xFF\xFE", 2) == 0 || memcmp(text, "\xFE\xFF", 2) == 0);
    for (int64_t at = 0; !is_utf16 && at < size;) {
        int length = character_length(text + at, size - at);
        if (length == 0) {
            return hr_fail(HR_BAD_SAMPLE,
                           "its text is not UTF-8, at byte %" PRId64
                           ": save it as that, or give the source an encoding",
                           at);
        }
        at += length;
    }
    return hr_plan_same_shape(sample);
}

HR_OPERATOR(records_text) = {
    .info =
        {
            .name = "records.text",
            .help = "Gives its input if that is UTF-8, or has the mark of UTF-16.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
            .flags = HR_OP_INTERNAL | HR_OP_VIEW | HR_OP_HOST_INPUT,
        },
    .infer = hr_records_infer_bytes,
    .plan = check_text,
};
