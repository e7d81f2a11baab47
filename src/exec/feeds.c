#include "exec/feeds.h"

#include <stdio.h>
#include <stdlib.h>

#include "exec/given.h"
#include "graph/inference.h"
#include "tensor/batch.h"

hr_status hr_feeds_init(hr_feeds *feeds, const hr_program *program) {
    *feeds = (hr_feeds){.sources = calloc(program->step_count, sizeof(hr_feed))};
    if (!feeds->sources) {
        return hr_fail_no_memory();
    }
    for (int i = 0; i < program->step_count; i++) {
        if (hr_step_has(&program->steps[i], HR_OP_FED)) {
            feeds->sources[feeds->count++].step = &program->steps[i];
        }
    }
    return HR_OK;
}

static hr_fed_batch pop(hr_feed *feed) {
    hr_fed_batch first = *feed->first;
    free(feed->first);
    feed->first = first.next;
    return first;
}

void hr_feeds_clear(hr_feeds *feeds) {
    for (int i = 0; i < feeds->count; i++) {
        while (feeds->sources[i].first) {
            hr_batch_release(pop(&feeds->sources[i]).batch);
        }
    }
}

void hr_feeds_free(hr_feeds *feeds) {
    hr_feeds_clear(feeds);
    free(feeds->sources);
}

hr_status hr_feeds_find(const hr_feeds *feeds, const char *name, hr_feed **feed) {
    for (int i = 0; i < feeds->count; i++) {
        if (strcmp(feeds->sources[i].step->node->name, name) == 0) {
            *feed = &feeds->sources[i];
            return HR_OK;
        }
    }
    return hr_fail(HR_UNKNOWN_NAME, "the pipeline has no external_source named \"%s\"", name);
}

hr_status hr_feed_admit(const hr_feed *feed, const hr_resources *resources, hr_batch *batch,
                        hr_fed_batch **admitted) {
    if (hr_batch_size(batch) > resources->batch_size) {
        return hr_fail(HR_INVALID, "got %d samples, but the pipeline's batch size is %d",
                       hr_batch_size(batch), resources->batch_size);
    }
    hr_inference inference = {.outputs[0] = *hr_batch_spec(batch)};
    HR_TRY(hr_step_infer(feed->step, false, &inference));
    hr_batch *moved = NULL;
    HR_TRY(hr_given_move(feed->step, resources, batch, &moved));
    *admitted = malloc(sizeof **admitted);
    if (!*admitted) {
        hr_batch_release(moved);
        return hr_fail_no_memory();
    }
    **admitted = (hr_fed_batch){.batch = moved, .spec = inference.outputs[0]};
    return HR_OK;
}

hr_status hr_feed_push(hr_feed *feed, hr_fed_batch *admitted) {
    hr_spec spec = admitted->spec;
    if (feed->has_been_fed && (spec.dtype != feed->spec.dtype || spec.ndim != feed->spec.ndim)) {
        hr_batch_release(admitted->batch);
        free(admitted);
        return hr_fail(HR_INVALID, "got %s samples of %d axes, after %s samples of %d",
                       hr_dtype_name(spec.dtype), spec.ndim, hr_dtype_name(feed->spec.dtype),
                       feed->spec.ndim);
    }
    feed->has_been_fed = true;
    feed->spec = spec;
    if (feed->first) {
        feed->last->next = admitted;
    } else {
        feed->first = admitted;
    }
    feed->last = admitted;
    return HR_OK;
}

const hr_feed *hr_feeds_find_empty(const hr_feeds *feeds) {
    for (int i = 0; i < feeds->count; i++) {
        if (!feeds->sources[i].first) {
            return &feeds->sources[i];
        }
    }
    return NULL;
}

/* Not through the thread's message, which may hold the previous batch's failure. */
static void refuse_size(const hr_feeds *feeds, hr_iteration *iteration, const hr_step *step,
                        int size) {
    if (iteration->resources->program->pace) {
        snprintf(iteration->message, sizeof iteration->message,
                 "external_source \"%s\" has %d samples, but the reader's batch has %d",
                 step->node->name, size, iteration->count);
    } else {
        snprintf(iteration->message, sizeof iteration->message,
                 "external_source \"%s\" has %d samples, but \"%s\" has %d", step->node->name, size,
                 feeds->sources->step->node->name, iteration->count);
    }
    iteration->status = HR_INVALID;
    iteration->failed_sample = 0;
}

void hr_feeds_begin(hr_feeds *feeds, hr_iteration *iteration, hr_mark mark) {
    const hr_resources *resources = iteration->resources;
    int count =
        feeds->count > 0 ? hr_batch_size(feeds->sources->first->batch) : resources->batch_size;
    hr_iteration_begin(iteration, hr_course_span(resources->program, mark, count));
    for (int i = 0; i < feeds->count; i++) {
        const hr_step *step = feeds->sources[i].step;
        hr_fed_batch fed = pop(&feeds->sources[i]);
        iteration->columns[step->outputs->index].fed = hr_batch_retain(fed.batch);
        hr_given_set(iteration, step->outputs, fed.batch, fed.spec);
        if (hr_batch_size(fed.batch) != iteration->count) {
            refuse_size(feeds, iteration, step, hr_batch_size(fed.batch));
        }
    }
}
