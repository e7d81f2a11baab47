/* A data set as one file: a header, then its tables as they are in memory. Version 2 adds the
 * tables of keypoints, whose counts follow the header. A set without them is saved as version 1. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/digest.h"
#include "io/file.h"
#include "io/replace.h"
#include "ops/readers/coco/dataset.h"

#define FILE_NAME "annotations.headrace"
#define MAGIC "HRCOCO\r\n"
#define PLAIN_VERSION 1
#define KEYPOINTS_VERSION 2
#define PLAIN_TABLES HR_COCO_POSES

typedef struct header {
    char magic[sizeof MAGIC - 1];
    uint32_t version;
    uint8_t ltrb, ratio, has_masks, unused;
    int64_t counts[PLAIN_TABLES];
    uint64_t digest;
    int64_t later_counts[HR_COCO_TABLE_COUNT - PLAIN_TABLES];
} header;

static size_t table_bytes(const hr_coco_dataset *set, hr_coco_table table) {
    return set->tables[table].count * hr_coco_item_size(table);
}

static int table_count(const hr_coco_dataset *set) {
    return set->has_keypoints ? HR_COCO_TABLE_COUNT : PLAIN_TABLES;
}

static size_t header_bytes(const hr_coco_dataset *set) {
    return set->has_keypoints ? sizeof(header) : offsetof(header, later_counts);
}

static int64_t *count_in(header *start, int table) {
    return table < PLAIN_TABLES ? &start->counts[table]
                                : &start->later_counts[table - PLAIN_TABLES];
}

static header header_of(const hr_coco_dataset *set) {
    header made = {
        .version = set->has_keypoints ? KEYPOINTS_VERSION : PLAIN_VERSION,
        .ltrb = set->ltrb,
        .ratio = set->ratio,
        .has_masks = set->has_masks,
    };
    memcpy(made.magic, MAGIC, sizeof made.magic);
    for (int i = 0; i < table_count(set); i++) {
        *count_in(&made, i) = set->tables[i].count;
        made.digest = hr_digest(set->tables[i].items, table_bytes(set, i), made.digest);
    }
    made.digest = hr_digest(&made, header_bytes(set), 0);
    return made;
}

static hr_status write_set(void *context, FILE *file) {
    const hr_coco_dataset *set = context;
    header start = header_of(set);
    fwrite(&start, header_bytes(set), 1, file);
    for (int i = 0; i < HR_COCO_TABLE_COUNT; i++) {
        if (table_bytes(set, i) > 0) {
            fwrite(set->tables[i].items, table_bytes(set, i), 1, file);
        }
    }
    return HR_OK;
}

hr_status hr_coco_save(const hr_coco_dataset *set, const char *folder) {
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/" FILE_NAME, folder) >= PATH_MAX) {
        return hr_fail(HR_INVALID, "the path is too long");
    }
    return hr_file_replace(path, write_set, (void *)set);
}

static hr_status fail_to_read(void) {
    return hr_fail(HR_IO_ERROR, "cannot read " FILE_NAME ": %m");
}

static hr_status refuse_damage(void) {
    return hr_fail(HR_INVALID, FILE_NAME " is damaged; save it again");
}

static hr_status read_table(hr_coco_dataset *set, hr_coco_table table, int64_t count, FILE *file) {
    if (count == 0) {
        return HR_OK;
    }
    void *items = calloc(count, hr_coco_item_size(table));
    if (!items) {
        return hr_fail_no_memory();
    }
    set->tables[table] = (hr_vector){items, count, count};
    return fread(items, table_bytes(set, table), 1, file) == 1 ? HR_OK : refuse_damage();
}

static hr_status read_header(hr_coco_dataset *set, FILE *file, header *found) {
    if (fread(found, offsetof(header, later_counts), 1, file) != 1 ||
        memcmp(found->magic, MAGIC, sizeof found->magic) != 0 || found->version < PLAIN_VERSION) {
        return refuse_damage();
    }
    if (found->version > KEYPOINTS_VERSION) {
        return hr_fail(HR_INVALID,
                       FILE_NAME " is damaged, or has version %u, from a later Headrace: this one "
                                 "reads up to version %d",
                       found->version, KEYPOINTS_VERSION);
    }
    set->ltrb = found->ltrb;
    set->ratio = found->ratio;
    set->has_masks = found->has_masks;
    set->has_keypoints = found->version == KEYPOINTS_VERSION;
    if (set->has_keypoints &&
        fread(found->later_counts, sizeof found->later_counts, 1, file) != 1) {
        return refuse_damage();
    }
    return HR_OK;
}

static hr_status read_set(hr_coco_dataset *set, FILE *file) {
    header found = {0};
    struct stat facts;
    if (fstat(fileno(file), &facts) != 0) {
        return fail_to_read();
    }
    HR_TRY(read_header(set, file, &found));
    for (int i = 0; i < table_count(set); i++) {
        int64_t count = *count_in(&found, i);
        if ((uint64_t)count > facts.st_size / hr_coco_item_size(i)) {
            return refuse_damage();
        }
        HR_TRY(read_table(set, i, count, file));
    }
    return header_of(set).digest == found.digest ? HR_OK : refuse_damage();
}

hr_status hr_coco_load(hr_coco_dataset *set, const char *folder) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/" FILE_NAME, folder);
    FILE *file = fopen(path, "rbe");
    if (!file && hr_is_outage(errno)) {
        return fail_to_read();
    }
    if (!file) {
        return hr_fail(HR_INVALID, "cannot open " FILE_NAME ": %m. Headrace writes it with "
                                   "`save_preprocessed_annotations`, and does not read DALI's");
    }
    hr_status status = read_set(set, file);
    if (ferror(file)) {
        status = fail_to_read();
    }
    fclose(file);
    return status;
}
