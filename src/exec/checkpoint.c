#include "exec/checkpoint.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/vector_stream.h"
#include "exec/checkpoint_format.h"
#include "graph/facts.h"

static int count_readers(const hr_program *program) {
    int count = 0;
    for (int i = 0; i < program->step_count; i++) {
        count += program->steps[i].op->reader ? 1 : 0;
    }
    return count;
}

static bool draws_but_reads_nothing(const hr_step *step) {
    return hr_step_has(step, HR_OP_RANDOM) && !step->op->reader;
}

static hr_status put_saved(hr_vector *body, const hr_step *reader, hr_mark mark) {
    hr_vector saved = {0};
    FILE *out = NULL;
    HR_TRY(hr_vector_stream_open(&saved, &out));
    const hr_reader_hooks *hooks = reader->op->reader;
    hr_status status = hooks->save ? hooks->save(reader->state, mark.cursor, out) : HR_OK;
    if (hr_vector_stream_close(out) != HR_OK) {
        status = HR_NO_MEMORY;
    }
    if (status == HR_OK) {
        status = hr_body_put_bytes(body, (hr_bytes){saved.items, saved.count});
    }
    free(saved.items);
    return status;
}

static hr_status put_reader(hr_vector *body, const hr_step *reader, hr_mark mark) {
    char *facts = NULL;
    HR_TRY(hr_reader_facts(reader, &facts));
    hr_status status = hr_body_put_text(body, facts);
    free(facts);
    HR_TRY(status);
    HR_TRY(hr_body_put_number(body, (int64_t)reader->key));
    return put_saved(body, reader, mark);
}

static hr_status put_body(hr_vector *body, const hr_program *program, hr_mark mark) {
    HR_TRY(hr_body_put_number(body, mark.step));
    HR_TRY(hr_body_put_number(body, mark.cursor));
    HR_TRY(hr_body_put_number(body, program->seed));
    HR_TRY(hr_body_put_text(body, program->facts));
    HR_TRY(hr_body_put_number(body, count_readers(program)));
    for (int i = 0; i < program->step_count; i++) {
        const hr_step *step = &program->steps[i];
        if (step->op->reader) {
            HR_TRY(hr_node_blame(step->node, put_reader(body, step, mark)));
        }
    }
    for (int i = 0; i < program->step_count; i++) {
        if (draws_but_reads_nothing(&program->steps[i])) {
            HR_TRY(hr_body_put_number(body, (int64_t)program->steps[i].key));
        }
    }
    return HR_OK;
}

hr_status hr_checkpoint_write(const hr_program *program, hr_mark mark, hr_bytes notes,
                              hr_vector *checkpoint) {
    hr_vector body = {0};
    hr_status status = put_body(&body, program, mark);
    if (status == HR_OK) {
        status = hr_checkpoint_pack(notes, (hr_bytes){body.items, body.count}, checkpoint);
    }
    free(body.items);
    return status;
}

static hr_status take_key(hr_bytes *body, uint64_t *key) {
    int64_t number = 0;
    HR_TRY(hr_body_take_number(body, &number));
    *key = (uint64_t)number;
    return HR_OK;
}

static hr_status take_reader(hr_bytes *body, const hr_step *reader, hr_resumption *resumption) {
    const char *stored = NULL;
    char *present = NULL;
    HR_TRY(hr_body_take_text(body, &stored));
    HR_TRY(hr_reader_facts(reader, &present));
    hr_status status = hr_facts_compare(stored, present);
    free(present);
    if (status != HR_OK) {
        return hr_annotate(status, "the checkpoint is from other data, or another order of it");
    }
    HR_TRY(take_key(body, &resumption->keys[reader->index]));
    return hr_body_take_bytes(body, &resumption->saved[reader->index]);
}

static hr_status take_readers(hr_bytes *body, const hr_program *program,
                              hr_resumption *resumption) {
    int64_t count = 0;
    HR_TRY(hr_body_take_number(body, &count));
    if (count != count_readers(program)) {
        return hr_fail(HR_INVALID,
                       "the checkpoint has %" PRId64 " readers, but this pipeline has %d", count,
                       count_readers(program));
    }
    for (int i = 0; i < program->step_count; i++) {
        const hr_step *step = &program->steps[i];
        if (step->op->reader) {
            HR_TRY(hr_node_blame(step->node, take_reader(body, step, resumption)));
        }
    }
    return HR_OK;
}

static hr_status take_mark(hr_bytes *body, hr_mark *mark) {
    HR_TRY(hr_body_take_number(body, &mark->step));
    HR_TRY(hr_body_take_number(body, &mark->cursor));
    bool is_sound = mark->step >= 0 && mark->step <= HR_MAX_POSITION && mark->cursor >= 0 &&
                    mark->cursor <= HR_MAX_POSITION;
    return is_sound ? HR_OK : hr_fail_damaged_checkpoint();
}

static hr_status take_body(hr_bytes body, const hr_program *program, unsigned flags,
                           hr_resumption *resumption) {
    const char *graph_facts = NULL;
    HR_TRY(take_mark(&body, &resumption->mark));
    HR_TRY(hr_body_take_number(&body, &resumption->seed));
    HR_TRY(hr_body_take_text(&body, &graph_facts));
    bool is_same_graph = hr_facts_compare(graph_facts, program->facts) == HR_OK;
    if (!is_same_graph && !(flags & HR_RESTORE_ANY_GRAPH)) {
        return hr_annotate(HR_INVALID, "the checkpoint is from another graph");
    }
    hr_program_derive_keys(program, resumption->seed, resumption->keys);
    HR_TRY(take_readers(&body, program, resumption));
    for (int i = 0; is_same_graph && i < program->step_count; i++) {
        if (draws_but_reads_nothing(&program->steps[i])) {
            HR_TRY(take_key(&body, &resumption->keys[i]));
        }
    }
    if (program->pace) {
        resumption->mark.cursor = hr_pace_settle(program->pace, resumption->mark.cursor);
    }
    return HR_OK;
}

hr_status hr_checkpoint_read(const hr_program *program, hr_bytes checkpoint, unsigned flags,
                             hr_resumption *resumption) {
    *resumption = (hr_resumption){
        .keys = calloc(program->step_count, sizeof(uint64_t)),
        .saved = calloc(program->step_count, sizeof(hr_bytes)),
    };
    if (!resumption->keys || !resumption->saved) {
        return hr_fail_no_memory();
    }
    hr_bytes body;
    HR_TRY(hr_checkpoint_unpack(checkpoint, &resumption->memory, &body));
    return take_body(body, program, flags, resumption);
}

void hr_resumption_free(hr_resumption *resumption) {
    free(resumption->keys);
    free(resumption->saved);
    free(resumption->memory);
}
