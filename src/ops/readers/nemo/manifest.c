#include "ops/readers/nemo/manifest.h"

#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/digest.h"
#include "codecs/audio/sound.h"
#include "io/file.h"
#include "io/json_value.h"
#include "io/remote/url.h"
#include "io/text.h"

#define BLANKS " \t\r\n"

typedef struct manifest_parser {
    hr_manifest *manifest;
    hr_manifest_filter filter;
    const char *path;
    int64_t folder_length; /* within the path, with its slash */
} manifest_parser;

/* Leaves the value as it is if the member is absent or null. Some tools write numbers as text. */
static hr_status read_seconds(const hr_json_value *entry, const char *name, double *seconds) {
    const hr_json_value *value = hr_json_member(entry, name);
    if (value->type == HR_JSON_NULL) {
        return HR_OK;
    }
    *seconds = hr_json_to_real(value);
    bool is_number = hr_json_is_number(value) ||
                     (value->type == HR_JSON_TEXT && (*seconds != 0 || value->text[0] == '0'));
    if (!is_number || !isfinite(*seconds)) {
        return hr_fail(HR_INVALID, "\"%s\" must be a number of seconds, not %s", name,
                       hr_json_show(value).text);
    }
    return HR_OK;
}

static hr_status read_text(const hr_json_value *entry, const char *name,
                           const hr_json_value **text) {
    static const hr_json_value empty = {.type = HR_JSON_TEXT, .text = ""};
    const hr_json_value *value = hr_json_member(entry, name);
    *text = value->type == HR_JSON_NULL ? &empty : value;
    if ((*text)->type != HR_JSON_TEXT) {
        return hr_fail(HR_INVALID, "\"%s\" must be text, not %s", name, hr_json_show(value).text);
    }
    return HR_OK;
}

/* As in NeMo, a relative path starts from the manifest's folder unless it names a file as it is. */
static hr_status add_path(const manifest_parser *parser, const char *path) {
    hr_vector *strings = &parser->manifest->strings;
    if (hr_path_is_relative(path)) {
        struct stat info;
        HR_TRY(hr_path_examine(AT_FDCWD, path, 0, &info));
        if (info.st_mode == 0) {
            HR_TRY(hr_vector_append(strings, parser->path, parser->folder_length, 1));
        }
    }
    return hr_vector_append(strings, path, (int64_t)strlen(path) + 1, 1);
}

/* Takes a file's name without its folder or query, so that the data may move or be signed anew. */
static void add_to_fingerprint(hr_manifest *manifest, const char *path, const hr_json_value *text,
                               const hr_utterance *utterance) {
    size_t folder_length = hr_url_folder_length(path);
    const char *name = path + folder_length;
    size_t name_length = hr_url_length_before_query(path) - folder_length;
    const double times[] = {utterance->offset, utterance->duration};
    manifest->fingerprint = hr_digest(name, name_length, manifest->fingerprint);
    manifest->fingerprint = hr_digest(text->text, text->count, manifest->fingerprint);
    manifest->fingerprint = hr_digest(times, sizeof times, manifest->fingerprint);
}

static bool is_filtered_out(hr_manifest_filter filter, double duration) {
    return (filter.max_duration > 0 && duration > filter.max_duration) ||
           (filter.min_duration > 0 && duration < filter.min_duration);
}

static hr_status add_entry(const manifest_parser *parser, const hr_json_value *entry) {
    if (entry->type != HR_JSON_OBJECT) {
        return hr_fail(HR_INVALID, "an entry must be an object, not %s", hr_json_show(entry).text);
    }
    hr_manifest *manifest = parser->manifest;
    hr_utterance utterance = {.path = manifest->strings.count, .duration = HR_TO_THE_END};
    const hr_json_value *path;
    const hr_json_value *text;
    HR_TRY(read_text(entry, "audio_filepath", &path));
    HR_TRY(read_text(entry, "text", &text));
    HR_TRY(read_seconds(entry, "offset", &utterance.offset));
    HR_TRY(read_seconds(entry, "duration", &utterance.duration));
    if (utterance.offset < 0) {
        return hr_fail(HR_INVALID, "\"offset\" is negative: %g", utterance.offset);
    }
    manifest->pathless += path->count == 0;
    if (path->count == 0 || is_filtered_out(parser->filter, utterance.duration)) {
        return HR_OK;
    }
    utterance.is_segment = hr_json_member(entry, "offset")->type != HR_JSON_NULL;
    utterance.text_size = parser->filter.keeps_text ? text->count : 0;
    add_to_fingerprint(manifest, path->text, text, &utterance);
    HR_TRY(add_path(parser, path->text));
    HR_TRY(hr_vector_append(&manifest->strings, text->text, utterance.text_size, 1));
    return hr_vector_append(&manifest->utterances, &utterance, 1, sizeof utterance);
}

static hr_status add_value(const manifest_parser *parser, const hr_json_value *value) {
    if (value->type != HR_JSON_LIST) {
        return add_entry(parser, value);
    }
    HR_JSON_FOR_EACH(entry, value) {
        HR_TRY(add_entry(parser, entry));
    }
    return HR_OK;
}

static int64_t line_number(const char *text, const char *place) {
    int64_t line = 1;
    for (; text < place; text++) {
        line += text[0] == '\n' || (text[0] == '\r' && text[1] != '\n');
    }
    return line;
}

static hr_status add_entries(const manifest_parser *parser, const char *text,
                             hr_json_document *document) {
    const char *cursor = text;
    for (cursor += strspn(cursor, BLANKS); *cursor; cursor += strspn(cursor, BLANKS)) {
        const char *start = cursor;
        hr_json_document_clear(document);
        hr_status status = hr_json_document_parse(document, &cursor);
        if (status == HR_OK) {
            status = add_value(parser, hr_json_root(document));
        }
        if (status != HR_OK) {
            return hr_annotate(status, "manifest \"%s\", line %" PRId64, parser->path,
                               line_number(text, start));
        }
    }
    return HR_OK;
}

hr_status hr_manifest_read(hr_manifest *manifest, const char *path,
                           const hr_storage_options *storage, hr_manifest_filter filter) {
    manifest_parser parser = {manifest, filter, path, (int64_t)hr_url_folder_length(path)};
    char *text;
    hr_status status = hr_text_read_with(path, storage, &text);
    if (status != HR_OK) {
        return hr_annotate(status, "manifest \"%s\"", path);
    }
    hr_json_document document = {0};
    status = add_entries(&parser, text, &document);
    hr_json_document_free(&document);
    free(text);
    return status;
}

void hr_manifest_free(hr_manifest *manifest) {
    free(manifest->utterances.items);
    free(manifest->strings.items);
}
