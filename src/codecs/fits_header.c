#include "codecs/fits_header.h"

#include <stdlib.h>
#include <string.h>

enum {
    CARD_BYTES = 80,
    KEYWORD_BYTES = 8,
    VALUE_OFFSET = 10,
};

/* What the last ZNAMEn said that the next ZVALn is. */
typedef enum parameter {
    OTHER,
    BLOCK_SIZE,
    BYTES_PER_PIXEL,
} parameter;

static bool starts_with(const char *card, const char *keyword) {
    return strncmp(card, keyword, strlen(keyword)) == 0;
}

static bool is_sound(const char *card, parameter named) {
    long long value = strtoll(card + VALUE_OFFSET, NULL, 10);
    bool is_parameter = starts_with(card, "ZVAL");
    if (is_parameter && named == BYTES_PER_PIXEL) {
        return value == sizeof(int8_t) || value == sizeof(int16_t) || value == sizeof(int32_t);
    }
    if (starts_with(card, "ZTILE") || (is_parameter && named == BLOCK_SIZE)) {
        return value >= 1 && value <= INT32_MAX;
    }
    return true;
}

hr_status hr_fits_check_header(const char *header, int64_t size) {
    parameter named = OTHER;
    char card[CARD_BYTES + 1] = "";
    for (int64_t at = 0; at + CARD_BYTES <= size && !starts_with(card, "END "); at += CARD_BYTES) {
        memcpy(card, header + at, CARD_BYTES);
        if (starts_with(card, "ZNAME")) {
            named = strstr(card, "'BYTEPIX") ? BYTES_PER_PIXEL : OTHER;
            named = strstr(card, "'BLOCKSIZE") ? BLOCK_SIZE : named;
        } else if (!is_sound(card, named)) {
            return hr_fail(HR_BAD_SAMPLE, "the header is damaged: %.*s cannot be %lld",
                           (int)HR_MIN(strcspn(card, " ="), KEYWORD_BYTES), card,
                           strtoll(card + VALUE_OFFSET, NULL, 10));
        }
    }
    return HR_OK;
}
