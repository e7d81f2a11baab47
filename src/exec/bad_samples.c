#include "exec/bad_samples.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

hr_status hr_findings_add(hr_vector *findings, int sample, int attempt, hr_bad_sample bad) {
    size_t source_size = strlen(bad.source) + 1;
    size_t reason_size = strlen(bad.reason) + 1;
    char *text = malloc(source_size + reason_size);
    if (!text) {
        return hr_fail_no_memory();
    }
    memcpy(mempcpy(text, bad.source, source_size), bad.reason, reason_size);
    hr_finding finding = {sample, attempt, text, text + source_size};
    hr_status status = hr_vector_append(findings, &finding, 1, sizeof finding);
    if (status != HR_OK) {
        free(text);
    }
    return status;
}

void hr_findings_keep_sample(hr_vector *findings, int sample) {
    hr_finding *all = findings->items;
    int64_t kept = 0;
    for (int64_t i = 0; i < findings->count; i++) {
        if (all[i].sample == sample) {
            all[kept++] = all[i];
        } else {
            free(all[i].source);
        }
    }
    findings->count = kept;
}

void hr_findings_clear(hr_vector *findings) {
    for (int64_t i = 0; i < findings->count; i++) {
        free(((hr_finding *)findings->items)[i].source);
    }
    free(findings->items);
    *findings = (hr_vector){0};
}

static void leave_alone(void *source) {
    (void)source;
}

void hr_bad_samples_free(hr_bad_samples *list) {
    tdestroy(list->sources, leave_alone);
    hr_findings_clear(&list->distinct);
}

static int compare_texts(const void *first, const void *second) {
    return strcmp(first, second);
}

static int compare_places(const void *first, const void *second) {
    const hr_finding *one = first;
    const hr_finding *other = second;
    int by_sample = HR_COMPARE(one->sample, other->sample);
    return by_sample != 0 ? by_sample : HR_COMPARE(one->attempt, other->attempt);
}

static void note_read(hr_bad_samples *list, bool is_bad) {
    list->recent_bad += (int)is_bad - (int)list->recent[list->next_recent];
    list->recent[list->next_recent] = is_bad;
    list->next_recent = (list->next_recent + 1) % HR_RECENT_READS;
    list->mostly_bad |= list->recent_bad > HR_RECENT_READS / 2;
}

/* Takes the strings of a finding that is new. */
static hr_status keep_if_new(hr_bad_samples *list, hr_finding *finding) {
    if (tfind(finding->source, &list->sources, compare_texts)) {
        return HR_OK;
    }
    HR_TRY(hr_vector_append(&list->distinct, finding, 1, sizeof *finding));
    char *source = finding->source;
    finding->source = NULL;
    return tsearch(source, &list->sources, compare_texts) ? HR_OK : hr_fail_no_memory();
}

hr_status hr_bad_samples_enter(hr_bad_samples *list, hr_vector *findings, int count) {
    if (findings->count == 0 && list->recent_bad == 0) {
        return HR_OK;
    }
    hr_vector_sort(findings, sizeof(hr_finding), compare_places);
    hr_finding *all = findings->items;
    int64_t next = 0;
    hr_status status = HR_OK;
    for (int sample = 0; sample < count; sample++) {
        for (; status == HR_OK && next < findings->count && all[next].sample == sample; next++) {
            note_read(list, true);
            status = keep_if_new(list, &all[next]);
        }
        note_read(list, false);
    }
    hr_findings_clear(findings);
    return status;
}

hr_status hr_bad_samples_check(const hr_bad_samples *list, int64_t most) {
    int64_t count = list->distinct.count;
    if (count == 0 || (most < 0 ? !list->mostly_bad : count <= most)) {
        return HR_OK;
    }
    const hr_finding *last = (const hr_finding *)list->distinct.items + count - 1;
    if (most < 0) {
        return hr_fail(HR_BROKEN_DATA,
                       "the data is broken: more than half of %d samples in a row were bad "
                       "(max_bad_samples sets another limit). One is %s: %s",
                       HR_RECENT_READS, last->source, last->reason);
    }
    return hr_fail(HR_BROKEN_DATA,
                   "%" PRId64 " samples are bad, but max_bad_samples is %" PRId64
                   ". The last is %s: %s",
                   count, most, last->source, last->reason);
}

void hr_bad_samples_forget_recent(hr_bad_samples *list) {
    memset(list->recent, 0, sizeof list->recent);
    list->recent_bad = 0;
    list->mostly_bad = false;
}
