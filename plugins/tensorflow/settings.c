#include "settings.h"

#include <stdlib.h>
#include <string.h>

/* The row of an output in the attribute `expectations`. */
typedef struct expectation_row {
    int64_t dtype;
    int64_t sparse;
    int64_t rank;
    int64_t extents[MAX_RANK];
} expectation_row;

#define ROW_LENGTH ((int)(sizeof(expectation_row) / sizeof(int64_t)))

typedef struct attributes {
    tf_construction *construction;
    tf_status *status;
} attributes;

static bool read_integer(attributes from, const char *name, int64_t *value) {
    tf.attribute_integer(from.construction, name, value, from.status);
    return is_ok(from.status);
}

static bool read_option(attributes from, const char *name, int64_t *value) {
    TRY(read_integer(from, name, value));
    return *value <= INT32_MAX || refuse(from.status, "%s is too large", name);
}

static bool read_bool(attributes from, const char *name, bool *value) {
    unsigned char byte = 0;
    tf.attribute_bool(from.construction, name, &byte, from.status);
    *value = byte != 0;
    return is_ok(from.status);
}

static bool read_string(attributes from, const char *name, byte_string *string) {
    int32_t items = 0;
    int32_t bytes = 0;
    tf.attribute_size(from.construction, name, &items, &bytes, from.status);
    TRY(is_ok(from.status));
    *string = (byte_string){calloc((size_t)bytes + 1, 1), bytes};
    if (!string->data) {
        return fail_no_memory(from.status);
    }
    tf.attribute_string(from.construction, name, string->data, string->size, from.status);
    return is_ok(from.status);
}

static bool convert_rows(const expectation_row *rows, loader_settings *settings,
                         tf_status *status) {
    for (int i = 0; i < settings->output_count; i++) {
        if (rows[i].rank < ANY || rows[i].rank > MAX_RANK) {
            return refuse(status, "output %d cannot have more than %d axes", i, MAX_RANK);
        }
        expectation *output = &settings->outputs[i];
        *output = (expectation){(hr_dtype)rows[i].dtype, rows[i].sparse, {.rank = rows[i].rank}};
        memcpy(output->shape.extents, rows[i].extents, sizeof rows[i].extents);
    }
    return true;
}

static bool read_expectations(attributes from, loader_settings *settings) {
    int32_t items = 0;
    int32_t bytes = 0;
    tf.attribute_size(from.construction, "expectations", &items, &bytes, from.status);
    TRY(is_ok(from.status));
    if (items < ROW_LENGTH || items % ROW_LENGTH != 0) {
        return refuse(from.status, "expectations needs %d numbers for each output", ROW_LENGTH);
    }
    settings->output_count = items / ROW_LENGTH;
    settings->outputs = calloc(settings->output_count, sizeof *settings->outputs);
    expectation_row *rows = calloc(settings->output_count, sizeof *rows);
    if (!settings->outputs || !rows) {
        free(rows);
        return fail_no_memory(from.status);
    }
    tf.attribute_integers(from.construction, "expectations", (int64_t *)rows, items, from.status);
    bool ok = is_ok(from.status) && convert_rows(rows, settings, from.status);
    free(rows);
    return ok;
}

bool settings_read(tf_construction *construction, loader_settings *settings, tf_status *status) {
    attributes from = {construction, status};
    TRY(read_string(from, "pipeline", &settings->pipeline));
    TRY(read_option(from, "batch_size", &settings->batch_size));
    TRY(read_option(from, "threads", &settings->threads));
    TRY(read_option(from, "gpu_id", &settings->gpu_id));
    TRY(read_option(from, "prefetch_depth", &settings->prefetch_depth));
    TRY(read_integer(from, "start_step", &settings->start_step));
    TRY(read_bool(from, "resumable", &settings->resumable));
    TRY(read_bool(from, "by_ticket", &settings->by_ticket));
    TRY(read_string(from, "feed_names", &settings->feeds));
    return read_expectations(from, settings);
}

void settings_free(loader_settings *settings) {
    free(settings->pipeline.data);
    free(settings->feeds.data);
    free(settings->outputs);
}
