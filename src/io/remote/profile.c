#include "io/remote/profile.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "io/text.h"

#define BLANKS " \t"
#define S3_GROUP "s3."

typedef struct setting {
    const char *services; /* the name of its section, or NULL in the profile itself */
    const char *group;    /* what it is indented below, or NULL */
    const char *key, *value;
} setting;

typedef struct parser {
    hr_profile *profile;
    const char *name;
    bool is_config;
    bool section_matters;
    const char *services, *group;
    size_t group_indent;
} parser;

static char *trim(char *text) {
    text += strspn(text, BLANKS);
    size_t length = strlen(text);
    while (length > 0 && strchr(BLANKS, text[length - 1])) {
        length--;
    }
    text[length] = '\0';
    return text;
}

/* What follows the word in a title such as `profile name`, or NULL. */
static char *named_after(char *title, const char *word) {
    size_t length = strlen(word);
    if (strncmp(title, word, length) != 0 || strspn(title + length, BLANKS) == 0) {
        return NULL;
    }
    char *name = trim(title + length);
    return *name == '"' ? strsep(&(char *){name + 1}, "\"") : name;
}

static void begin_section(parser *in, char *title) {
    const char *profile = title;
    in->services = in->is_config ? named_after(title, "services") : NULL;
    if (in->is_config && strcmp(title, "default") != 0) {
        profile = named_after(title, "profile");
    }
    bool is_ours = profile && strcmp(profile, in->name) == 0;
    in->profile->exists |= is_ours;
    in->section_matters = is_ours || in->services;
    in->group = NULL;
}

static void cut_comment(char *value) {
    for (char *mark = strpbrk(value, "#;"); mark; mark = strpbrk(mark + 1, "#;")) {
        if (mark > value && strchr(BLANKS, mark[-1])) {
            *mark = '\0';
            return;
        }
    }
}

static hr_status parse_line(parser *in, char *line) {
    size_t indent = strspn(line, BLANKS);
    char *rest = line + indent;
    if (*rest == '[') {
        rest++;
        begin_section(in, trim(strsep(&rest, "]")));
        return HR_OK;
    }
    if (!in->section_matters || *rest == '#' || *rest == ';' || !strchr(rest, '=')) {
        return HR_OK;
    }
    const char *key = trim(strsep(&rest, "="));
    cut_comment(rest);
    if (indent <= in->group_indent) {
        in->group = NULL;
    }
    setting found = {in->services, in->group, key, trim(rest)};
    if (*found.value) {
        return hr_vector_append(&in->profile->settings, &found, 1, sizeof found);
    }
    if (!in->group) {
        in->group = key;
        in->group_indent = indent;
    }
    return HR_OK;
}

static hr_status parse_file(parser in, const char *path, char **text) {
    struct stat info;
    if (stat(path, &info) != 0 || info.st_size == 0) {
        return HR_OK;
    }
    hr_status status = hr_text_read(path, text);
    if (status != HR_OK) {
        return hr_annotate(status, "\"%s\"", path);
    }
    char *cursor = *text;
    for (char *line = hr_text_next_line(&cursor); line; line = hr_text_next_line(&cursor)) {
        HR_TRY(parse_line(&in, line));
    }
    return HR_OK;
}

hr_status hr_profile_read(const char *config_path, const char *credentials_path, const char *name,
                          hr_profile *profile) {
    *profile = (hr_profile){0};
    parser config = {.profile = profile, .name = name, .is_config = true};
    parser credentials = {.profile = profile, .name = name};
    HR_TRY(parse_file(config, config_path, &profile->config_text));
    return parse_file(credentials, credentials_path, &profile->credentials_text);
}

void hr_profile_free(hr_profile *profile) {
    free(profile->settings.items);
    free(profile->config_text);
    free(profile->credentials_text);
}

static bool same(const char *left, const char *right) {
    return left && right ? strcasecmp(left, right) == 0 : left == right;
}

static const char *find(const hr_profile *profile, setting wanted) {
    const setting *settings = profile->settings.items;
    for (int64_t i = profile->settings.count - 1; i >= 0; i--) {
        if (same(settings[i].services, wanted.services) && same(settings[i].group, wanted.group) &&
            same(settings[i].key, wanted.key)) {
            return settings[i].value;
        }
    }
    return NULL;
}

const char *hr_profile_get(const hr_profile *profile, const char *key) {
    if (strncmp(key, S3_GROUP, strlen(S3_GROUP)) != 0) {
        return find(profile, (setting){.key = key});
    }
    setting nested = {.group = "s3", .key = key + strlen(S3_GROUP)};
    setting in_services = nested;
    in_services.services = find(profile, (setting){.key = "services"});
    const char *value = find(profile, in_services);
    return value ? value : find(profile, nested);
}
