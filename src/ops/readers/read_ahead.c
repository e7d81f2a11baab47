#include "ops/readers/read_ahead.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "io/file.h"

/* In files. */
enum {
    DISTANCE = 128,
    PROBE_INTERVAL = 256,
    /* Longer than the interval, so that a few cached files do not stop it. */
    ACTIVE_SPAN = 4 * PROBE_INTERVAL,
};

struct hr_read_ahead {
    const hr_file_source *source;
    const hr_sampler *sampler;
    atomic_int_fast64_t active_until; /* a position */
};

hr_status hr_read_ahead_create(const hr_file_source *source, const hr_sampler *sampler,
                               hr_read_ahead **ahead) {
    *ahead = malloc(sizeof **ahead);
    if (!*ahead) {
        return hr_fail_no_memory();
    }
    **ahead = (hr_read_ahead){.source = source, .sampler = sampler};
    return HR_OK;
}

void hr_read_ahead_destroy(hr_read_ahead *ahead) {
    free(ahead);
}

void hr_read_ahead_step(hr_read_ahead *ahead, int64_t position) {
    bool probes = position % PROBE_INTERVAL == 0;
    if (!probes && position >= ahead->active_until) {
        return;
    }
    const hr_file_source *source = ahead->source;
    int64_t index = hr_sampler_index(ahead->sampler, position + DISTANCE);
    hr_file file;
    if (hr_file_open(source->root, source->files.entries[index].name, &file) != HR_OK) {
        return; /* it is reported in its turn */
    }
    if (probes && hr_file_is_uncached(&file)) {
        ahead->active_until = position + ACTIVE_SPAN;
    }
    hr_file_prefetch(&file);
    hr_file_close(&file);
}
