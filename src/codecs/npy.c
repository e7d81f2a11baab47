#include "codecs/npy.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "codecs/bytes.h"

#define MAGIC "\x93NUMPY"
#define ZIP_MAGIC "PK\x03\x04"
#define BLANKS " \t\r\n"
#define QUOTES "'\""

enum {
    VERSION_OFFSET = 6,
    LENGTH_OFFSET = 8,
    LATEST_VERSION = 3,
    SMALLEST_FILE = 12,
};

static const struct {
    char code[3];
    hr_dtype dtype;
} types[] = {
    {"f4", HR_FLOAT32}, {"u1", HR_UINT8},  {"f2", HR_FLOAT16}, {"f8", HR_FLOAT64},
    {"i1", HR_INT8},    {"i2", HR_INT16},  {"i4", HR_INT32},   {"i8", HR_INT64},
    {"u2", HR_UINT16},  {"u4", HR_UINT32}, {"u8", HR_UINT64},  {"b1", HR_BOOL},
};

static hr_status fail_damaged(const char *key) {
    return hr_fail(HR_BAD_SAMPLE, "the .npy header is damaged: it has no valid '%s'", key);
}

/* The header is a Python dictionary. Gives what follows the key and its colon, or "". */
static const char *value_of(const char *dictionary, const char *key) {
    const char *text = strstr(dictionary, key);
    if (!text) {
        return "";
    }
    text += strlen(key);
    return text + strspn(text, QUOTES BLANKS ":");
}

static const char *kind_of_type(char letter) {
    switch (letter) {
    case 'c':
        return "complex numbers";
    case 'O':
        return "Python objects";
    case 'S':
    case 'U':
        return "text";
    case 'M':
    case 'm':
        return "dates or durations";
    default:
        return "elements of an unknown kind";
    }
}

static hr_status parse_type(const char *text, hr_npy_header *header) {
    if (*text == '\0') {
        return fail_damaged("descr");
    }
    if (*text == '[') {
        return hr_fail(HR_BAD_SAMPLE, "the array has named fields, which no tensor can hold");
    }
    header->is_big_endian = *text == '>';
    const char *code = text + strspn(text, "<>|=");
    size_t length = strcspn(code, QUOTES);
    for (int i = 0; i < HR_COUNT(types); i++) {
        if (length == strlen(types[i].code) && memcmp(code, types[i].code, length) == 0) {
            header->dtype = types[i].dtype;
            return HR_OK;
        }
    }
    return hr_fail(HR_BAD_SAMPLE, "the array has %s ('%.*s'), which no tensor can hold",
                   kind_of_type(*code), (int)HR_MIN(length, 16), code);
}

static hr_status parse_order(const char *text, hr_npy_header *header) {
    header->is_fortran = strncmp(text, "True", strlen("True")) == 0;
    bool is_valid = header->is_fortran || strncmp(text, "False", strlen("False")) == 0;
    return is_valid ? HR_OK : fail_damaged("fortran_order");
}

static hr_status parse_shape(const char *text, hr_npy_header *header) {
    if (*text != '(') {
        return fail_damaged("shape");
    }
    text += 1 + strspn(text + 1, BLANKS);
    while (isdigit((unsigned char)*text)) {
        if (header->ndim == HR_MAX_DIMS) {
            return hr_fail(HR_BAD_SAMPLE, "the array has more than %d axes", HR_MAX_DIMS);
        }
        char *end = NULL;
        header->shape[header->ndim++] = strtoll(text, &end, 10);
        text = end + strspn(end, "L," BLANKS); /* Python 2 wrote 3L */
    }
    return *text == ')' ? HR_OK : fail_damaged("shape");
}

static hr_status check_size(const hr_npy_header *header, int64_t file_size) {
    hr_tensor array = {.spec = hr_spec_of(header->dtype, header->ndim, "")};
    memcpy(array.shape, header->shape, sizeof array.shape);
    if (hr_tensor_check_shape(&array) != HR_OK) {
        return HR_BAD_SAMPLE;
    }
    int64_t needed = header->size + (int64_t)hr_tensor_bytes(&array);
    if (file_size < needed) {
        return hr_fail(HR_BAD_SAMPLE,
                       "the file is cut short: it has %" PRId64 " bytes, but an array of %s with "
                       "the shape %s needs %" PRId64,
                       file_size, hr_dtype_name(header->dtype),
                       hr_format_shape(header->shape, header->ndim).text, needed);
    }
    return HR_OK;
}

static bool starts_with(const char *start, int64_t file_size, const char *magic) {
    return memcmp(start, magic, HR_MIN((size_t)file_size, strlen(magic))) == 0;
}

static hr_status check_signature(const char *start, int64_t file_size) {
    if (file_size == 0) {
        return hr_fail(HR_BAD_SAMPLE, "the file is empty");
    }
    if (starts_with(start, file_size, ZIP_MAGIC)) {
        return hr_fail(HR_BAD_SAMPLE, "the file is a zip archive, such as .npz: unzip it first");
    }
    if (!starts_with(start, file_size, MAGIC)) {
        return hr_fail(HR_BAD_SAMPLE, "the file is not in NumPy's .npy format");
    }
    return HR_OK;
}

static hr_status find_dictionary(const char *start, int64_t file_size, int64_t *begin,
                                 int64_t *end) {
    const uint8_t *bytes = (const uint8_t *)start;
    *end = SMALLEST_FILE;
    if (file_size >= SMALLEST_FILE) {
        int version = bytes[VERSION_OFFSET];
        if (version < 1 || version > LATEST_VERSION) {
            return hr_fail(HR_BAD_SAMPLE,
                           "version %d of the .npy format is not known, only 1 to %d", version,
                           LATEST_VERSION);
        }
        int length_size = version == 1 ? sizeof(uint16_t) : sizeof(uint32_t);
        *begin = LENGTH_OFFSET + length_size;
        *end = *begin + hr_little_endian(bytes + LENGTH_OFFSET, length_size);
    }
    return *end <= file_size ? HR_OK
                             : hr_fail(HR_BAD_SAMPLE, "the file is cut short within its header");
}

hr_status hr_npy_parse(const char *start, int64_t file_size, hr_npy_header *header) {
    *header = (hr_npy_header){0};
    int64_t begin = 0;
    HR_TRY(check_signature(start, file_size));
    HR_TRY(find_dictionary(start, file_size, &begin, &header->size));

    /* The rest of a longer header is padding, or names fields. */
    char dictionary[HR_NPY_MAX_HEADER_BYTES];
    int64_t length = HR_MIN(header->size, HR_NPY_MAX_HEADER_BYTES) - begin;
    memcpy(dictionary, start + begin, length);
    dictionary[length] = '\0';

    HR_TRY(parse_type(value_of(dictionary, "descr"), header));
    HR_TRY(parse_order(value_of(dictionary, "fortran_order"), header));
    HR_TRY(parse_shape(value_of(dictionary, "shape"), header));
    return check_size(header, file_size);
}
