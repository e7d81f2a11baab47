#include "io/text.h"

#include <iconv.h>
#include <stdlib.h>
#include <string.h>

typedef struct buffer {
    char *bytes;
    size_t size;
} buffer;

static bool starts_with(const char *bytes, size_t size, const char *mark) {
    return size >= strlen(mark) && memcmp(bytes, mark, strlen(mark)) == 0;
}

static hr_status allocate_text(void *context, int64_t size, void **data) {
    buffer *text = context;
    *text = (buffer){malloc(size), size};
    *data = text->bytes;
    return *data ? HR_OK : hr_fail_no_memory();
}

static hr_status read_bytes(const char *path, const hr_storage_options *options, buffer *text) {
    hr_storage *storage = NULL;
    HR_TRY(hr_storage_open(path[0] == '/' ? "/" : NULL, options, &storage));
    hr_status status = hr_storage_read_whole(storage, path, allocate_text, text);
    hr_storage_close(storage);
    return status;
}

static hr_status convert_utf16(const char *bytes, size_t size, char *text, size_t *length) {
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1) {
        return hr_fail(HR_UNAVAILABLE, "this system cannot read UTF-16: save it as UTF-8");
    }
    char *in = (char *)bytes;
    char *out = text;
    size_t room = HR_TEXT_ROOM(size) - 1;
    bool valid = iconv(converter, &in, &size, &out, &room) != (size_t)-1;
    iconv_close(converter);
    *length = out - text;
    return valid ? HR_OK : hr_fail(HR_INVALID, "the file is not valid UTF-16");
}

hr_status hr_text_decode(const char *bytes, size_t size, char *text) {
    static const char utf8_mark[] = "\xEF\xBB\xBF";
    size_t length = 0;
    if (starts_with(bytes, size, "\xFF\xFE") || starts_with(bytes, size, "\xFE\xFF")) {
        HR_TRY(convert_utf16(bytes, size, text, &length));
    } else {
        size_t skipped = starts_with(bytes, size, utf8_mark) ? strlen(utf8_mark) : 0;
        length = size - skipped;
        memcpy(text, bytes + skipped, length);
    }
    text[length] = '\0';
    if (strlen(text) < length) {
        return hr_fail(HR_INVALID, "the file holds a zero byte, so it is not plain text");
    }
    return HR_OK;
}

hr_status hr_text_read(const char *path, char **text) {
    return hr_text_read_with(path, NULL, text);
}

hr_status hr_text_read_with(const char *path, const hr_storage_options *options, char **text) {
    buffer contents = {0};
    hr_status status = read_bytes(path, options, &contents);
    char *decoded = NULL;
    if (status == HR_OK) {
        decoded = malloc(HR_TEXT_ROOM(contents.size));
        status =
            decoded ? hr_text_decode(contents.bytes, contents.size, decoded) : hr_fail_no_memory();
    }
    free(contents.bytes);
    if (status != HR_OK) {
        free(decoded);
        return status == HR_BAD_SAMPLE ? HR_INVALID : status;
    }
    *text = decoded;
    return HR_OK;
}

char *hr_text_next_line(char **cursor) {
    char *line = *cursor;
    if (*line == '\0') {
        return NULL;
    }
    char *end = line + strcspn(line, "\r\n");
    *cursor = end;
    *cursor += **cursor == '\r';
    *cursor += **cursor == '\n';
    *end = '\0';
    return line;
}
