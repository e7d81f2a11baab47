#include "io/text.h"

#include <iconv.h>
#include <stdlib.h>
#include <string.h>

/* `size` bytes, and a zero after them. */
typedef struct buffer {
    char *bytes;
    size_t size;
} buffer;

static bool starts_with(const buffer *text, const char *mark) {
    return strncmp(text->bytes, mark, strlen(mark)) == 0;
}

static hr_status allocate_text(void *context, int64_t size, void **data) {
    buffer *text = context;
    *text = (buffer){calloc(size + 1, 1), size};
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

static hr_status convert_utf16(iconv_t converter, buffer *text) {
    size_t room = text->size / 2 * 3; /* two bytes become three at most */
    char *converted = calloc(room + 1, 1);
    if (!converted) {
        return hr_fail_no_memory();
    }
    char *in = text->bytes;
    char *out = converted;
    bool valid = iconv(converter, &in, &text->size, &out, &room) != (size_t)-1;
    free(text->bytes);
    *text = (buffer){converted, out - converted};
    return valid ? HR_OK : hr_fail(HR_INVALID, "the file is not valid UTF-16");
}

static hr_status decode(buffer *text) {
    static const char utf8_mark[] = "\xEF\xBB\xBF";
    if (starts_with(text, utf8_mark)) {
        text->size -= strlen(utf8_mark);
        memmove(text->bytes, text->bytes + strlen(utf8_mark), text->size + 1);
    } else if (starts_with(text, "\xFF\xFE") || starts_with(text, "\xFE\xFF")) {
        iconv_t converter = iconv_open("UTF-8", "UTF-16");
        if ((intptr_t)converter == -1) {
            return hr_fail(HR_UNAVAILABLE, "this system cannot read UTF-16: save it as UTF-8");
        }
        hr_status status = convert_utf16(converter, text);
        iconv_close(converter);
        HR_TRY(status);
    }
    if (strlen(text->bytes) < text->size) {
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
    if (status == HR_OK) {
        status = decode(&contents);
    }
    if (status != HR_OK) {
        free(contents.bytes);
        return status == HR_BAD_SAMPLE ? HR_INVALID : status;
    }
    *text = contents.bytes;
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
