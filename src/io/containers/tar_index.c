/* DALI's index of a tar file: a line "v1.2 <samples>", and then one for each sample, with
 * "<extension> <offset> <size> <name>" for each of its members. Version 1.1 lacks the names.
 *
 * We write blanks and backslashes as \ooo, since DALI splits at blanks. We read them plain too. */
#include <inttypes.h>

#include "io/containers/tar_samples.h"

#define ESCAPE_SIZE 4
/* For a long name's header, and the attributes that may share its blocks. */
#define LEAD_BLOCKS 8
/* The count is written last, over these. */
#define ROOM_FOR_COUNT "            "

typedef struct entry {
    hr_text_span extension, name;
    int64_t offset, size;
} entry;

static bool take_place(hr_text_span *text, entry *member) {
    member->extension = hr_span_take_word(text);
    return hr_span_take_number(text, &member->offset) && hr_span_take_number(text, &member->size) &&
           member->offset > 0 && member->offset % HR_TAR_BLOCK == 0;
}

static bool begins_entry(hr_text_span text, int64_t earlier_offset) {
    entry member;
    return take_place(&text, &member) && member.offset > earlier_offset && text.start < text.end;
}

static bool take_entry(hr_text_span *text, bool has_name, entry *member) {
    if (!take_place(text, member)) {
        return false;
    }
    member->name = has_name ? hr_span_take_word(text) : member->extension;
    while (has_name && text->start < text->end && !begins_entry(*text, member->offset)) {
        member->name.end = hr_span_take_word(text).end;
    }
    return hr_span_size(member->name) > 0;
}

static bool is_escape(const char *letter, const char *end) {
    return letter[0] == '\\' && end - letter >= ESCAPE_SIZE && letter[1] >= '0' &&
           letter[1] <= '3' && letter[2] >= '0' && letter[2] <= '7' && letter[3] >= '0' &&
           letter[3] <= '7';
}

/* Returns whether the name is too long for a tar header, or has letters that one may lack. */
static bool unescape(hr_text_span text, char name[HR_TAR_MAX_NAME + 1]) {
    int length = 0;
    bool is_ascii = true;
    for (const char *letter = text.start; letter < text.end && length < HR_TAR_MAX_NAME; letter++) {
        int code = (unsigned char)*letter;
        if (is_escape(letter, text.end)) {
            code = (letter[1] - '0') << 6 | (letter[2] - '0') << 3 | (letter[3] - '0');
            letter += ESCAPE_SIZE - 1;
        } else if (code == '\\' && letter + 1 < text.end && letter[1] == '\\') {
            letter++;
        }
        is_ascii &= code <= INT8_MAX;
        name[length++] = (char)code;
    }
    name[length] = '\0';
    return length >= HR_TAR_NAME_FIELD || !is_ascii;
}

static void start_record(hr_record *record, int64_t data_offset, int64_t lead) {
    int64_t header = data_offset - HR_TAR_BLOCK;
    record->lead = (uint16_t)HR_MIN(lead, header / HR_TAR_BLOCK);
    record->offset = header - (int64_t)record->lead * HR_TAR_BLOCK;
}

/* DALI's tool gives a name that has no extension in that column too. */
static bool repeats_name(const entry *member) {
    int64_t size = hr_span_size(member->name);
    return hr_span_size(member->extension) == size &&
           memcmp(member->extension.start, member->name.start, size) == 0;
}

static bool parse_sample(const hr_tar_options *options, hr_text_span line, hr_record *record,
                         uint32_t *components) {
    while (line.start < line.end) {
        entry member;
        if (!take_entry(&line, !record->lacks_names, &member) ||
            member.offset <= hr_record_end(*record)) {
            return false;
        }
        char name[HR_TAR_MAX_NAME + 1];
        bool may_be_apart = unescape(member.name, name) || record->lacks_names;
        const char *extension = record->lacks_names ? name : hr_tar_extension(name);
        if (!extension && !repeats_name(&member)) {
            return false;
        }
        if (!extension) {
            continue;
        }
        if (record->size == 0) {
            int64_t name_blocks = (int64_t)strlen(name) / HR_TAR_BLOCK;
            start_record(record, member.offset, may_be_apart ? LEAD_BLOCKS + name_blocks : 0);
        }
        record->size = member.offset + member.size - record->offset;
        record->check = hr_tar_check(record->check, name, member.offset, member.size);
        *components |= options->skips_incomplete ? hr_tar_components(options, extension) : 0;
    }
    return true;
}

static hr_status read_heading(hr_line_reader *index, bool *lacks_names, int64_t *count) {
    hr_text_span line;
    HR_TRY(hr_lines_next(index, &line));
    hr_text_span word = hr_span_take_word(&line);
    int length = (int)hr_span_size(word);
    if (length == 0 || word.start[0] != 'v' || !hr_span_take_number(&line, count)) {
        return hr_lines_fail(index, "v1.2 <samples>");
    }
    bool is_version = length == sizeof "v1.2" - 1;
    *lacks_names = is_version && memcmp(word.start, "v1.1", length) == 0;
    if (!*lacks_names && !(is_version && memcmp(word.start, "v1.2", length) == 0)) {
        return hr_fail(
            HR_INVALID,
            "its version is %.*s, which needs a later Headrace: this one reads v1.1 and v1.2",
            length, word.start);
    }
    return HR_OK;
}

hr_status hr_tar_read_index(const void *options, hr_line_reader *index, int64_t size,
                            hr_vector *records) {
    (void)size;
    bool lacks_names = false;
    int64_t count = 0;
    HR_TRY(read_heading(index, &lacks_names, &count));
    for (int64_t i = 0; i < count; i++) {
        hr_text_span line;
        HR_TRY(hr_lines_next(index, &line));
        if (line.start == line.end) {
            return hr_fail(HR_INVALID, "it ends after %" PRId64 " of its %" PRId64 " samples", i,
                           count);
        }
        hr_record record = {.lacks_names = lacks_names};
        uint32_t components = 0;
        if (!parse_sample(options, line, &record, &components)) {
            return hr_lines_fail(index, "<extension> <offset> <size> <name> ...");
        }
        if (record.size > 0 && hr_tar_is_wanted(options, components)) {
            HR_TRY(hr_vector_append(records, &record, 1, sizeof record));
        }
    }
    return HR_OK;
}

static void write_escaped(const char *text, FILE *index) {
    for (const unsigned char *letter = (const unsigned char *)text; *letter; letter++) {
        if (*letter <= ' ' || *letter == '\\') {
            fprintf(index, "\\%03o", *letter);
        } else {
            putc_unlocked(*letter, index);
        }
    }
}

typedef struct line_writer {
    FILE *index;
    const char *separator;
} line_writer;

static hr_status write_member(void *context, const hr_tar_member *member, const char *extension) {
    line_writer *line = context;
    fputs(line->separator, line->index);
    write_escaped(extension, line->index);
    fprintf(line->index, " %" PRId64 " %" PRId64 " ", member->offset, member->size);
    write_escaped(member->name, line->index);
    line->separator = " ";
    return HR_OK;
}

hr_status hr_tar_write_index(hr_scanner *shard, FILE *index, int64_t *samples) {
    const hr_tar_options everything = {0};
    fputs("v1.2 " ROOM_FOR_COUNT "\n", index);
    for (hr_record record = {0};; ++*samples) {
        hr_scanner_mark(shard, hr_record_end(record));
        HR_TRY(hr_tar_format.next(&everything, shard, hr_record_end(record), &record));
        if (record.size == 0) {
            break;
        }
        line_writer line = {index, ""};
        HR_TRY(hr_tar_visit(shard, record, write_member, &line));
        fputc('\n', index);
    }
    if (fseek(index, 0, SEEK_SET) != 0) {
        return hr_fail(HR_IO_ERROR, "the index cannot be written: %m");
    }
    fprintf(index, "v1.2 %*" PRId64, (int)sizeof ROOM_FOR_COUNT - 1, *samples);
    return HR_OK;
}
