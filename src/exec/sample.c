#include "exec/sample.h"

#include "exec/frames.h"
#include "exec/given.h"
#include "exec/hollow.h"
#include "exec/replacement.h"

/* Writes only what differs, as neighbouring samples are on other cores. */
static void set_share(const hr_turn *turn, const hr_step *step, int count) {
    hr_share *share = &turn->iteration->works[step->index].shares[turn->index];
    if (share->count != count || share->frame_plans) {
        *share = (hr_share){.count = count};
    }
}

static hr_status place_outputs(const hr_turn *turn, const hr_step *step) {
    const hr_step *follower = step->follower;
    if (follower && turn->workspace->progress[follower->index] == HR_FOLDED) {
        HR_TRY(hr_turn_place(turn, follower->outputs));
        hr_turn_tensor(turn, step->outputs)->data = hr_turn_tensor(turn, follower->outputs)->data;
        return HR_OK;
    }
    for (int i = 0; i < step->node->output_count; i++) {
        HR_TRY(hr_turn_place(turn, &step->outputs[i]));
    }
    return HR_OK;
}

/* On the GPU, the launch points the outputs at the bytes. */
static hr_status view(const hr_turn *turn, const hr_step *step) {
    const hr_value *viewed = hr_iteration_viewed(turn->iteration, step, turn->index);
    const hr_tensor *source = hr_turn_tensor(turn, viewed);
    for (int i = 0; i < step->node->output_count; i++) {
        hr_tensor *output = hr_turn_tensor(turn, &step->outputs[i]);
        if (hr_tensor_is_absent(output)) {
            continue;
        }
        if (hr_tensor_bytes(output) != hr_tensor_bytes(source)) {
            return hr_fail(HR_INVALID, "the result would have %zu bytes, but the input has %zu",
                           hr_tensor_bytes(output), hr_tensor_bytes(source));
        }
        output->data = step->device == HR_CPU ? source->data : NULL;
        if (hr_tensor_is_misaligned(output)) {
            HR_TRY(hr_turn_place(turn, &step->outputs[i]));
            memcpy(output->data, source->data, hr_tensor_bytes(output));
        }
    }
    return HR_OK;
}

static hr_status run(const hr_turn *turn, const hr_step *step) {
    hr_sample *sample = hr_turn_sample(turn, step);
    if (hr_step_has(step, HR_OP_VIEW)) {
        return view(turn, step);
    }
    if (step->device == HR_GPU) {
        return step->op->prepare ? step->op->prepare(sample) : HR_OK;
    }
    if (!step->op->plan) {
        return step->op->run(sample);
    }
    HR_TRY(place_outputs(turn, step));
    if (hr_sample_is_hollow(sample)) {
        return HR_OK;
    }
    /* What one step uses as scratch, the next finds in the cache. */
    hr_arena_mark mark = hr_arena_tell(sample->scratch);
    hr_status status = step->op->run(sample);
    hr_arena_rewind(sample->scratch, mark);
    return status;
}

static void charge(const hr_turn *turn, const hr_step *step) {
    hr_meter_charge(&turn->workspace->meter, step->index, hr_iteration_step(turn->iteration));
}

static hr_status run_and_charge(const hr_turn *turn, const hr_step *step) {
    hr_range_push(step->op->info.name);
    hr_status status = run(turn, step);
    hr_range_pop();
    charge(turn, step);
    return status;
}

static bool has_waiting_leader(const hr_turn *turn, const hr_step *step) {
    return step->leader && turn->workspace->progress[step->leader->index] == HR_PLANNED;
}

/* Runs `last`, and the steps that have been waiting for it. */
static hr_status run_chain(const hr_turn *turn, const hr_step *last) {
    hr_workspace *workspace = turn->workspace;
    const hr_step *first = last;
    while (has_waiting_leader(turn, first)) {
        first = first->leader;
    }
    hr_rewrites_apply(first, last, workspace->samples, workspace->progress);
    for (const hr_step *step = first; step != last->follower; step = step->follower) {
        bool folded = workspace->progress[step->index] == HR_FOLDED;
        set_share(turn, step, folded ? 0 : 1);
        if (!folded) {
            HR_TRY(hr_turn_blame(turn, step, run_and_charge(turn, step)));
        }
    }
    return HR_OK;
}

static void skip_step(const hr_turn *turn, const hr_step *step) {
    set_share(turn, step, 0);
    for (int i = 0; i < step->node->output_count; i++) {
        *hr_turn_tensor(turn, &step->outputs[i]) = HR_ABSENT;
    }
}

/* A sequence takes no part in rewrites, so it breaks the chain. */
static hr_status process_sequence(const hr_turn *turn, const hr_step *step) {
    turn->workspace->progress[step->index] = HR_FINISHED;
    if (has_waiting_leader(turn, step)) {
        HR_TRY(run_chain(turn, step->leader));
    }
    hr_range_push(step->op->info.name);
    hr_status status = hr_process_frames(turn, step);
    hr_range_pop();
    charge(turn, step);
    return hr_turn_blame(turn, step, status);
}

static hr_status prepare_again(const hr_turn *turn, const hr_step *step) {
    const hr_share *share = &turn->iteration->works[step->index].shares[turn->index];
    if (step->device == HR_CPU || !step->op->prepare || share->count == 0 || share->frame_plans) {
        return HR_OK;
    }
    hr_status status = step->op->prepare(hr_turn_open(turn, step));
    charge(turn, step);
    return hr_turn_blame(turn, step, status);
}

static hr_status process_step(const hr_turn *turn, const hr_step *step) {
    const hr_iteration *iteration = turn->iteration;
    if (iteration->repeating) {
        return prepare_again(turn, step);
    }
    if (step->branch && !hr_iteration_reaches(iteration, step, turn->index)) {
        skip_step(turn, step);
        return HR_OK;
    }
    if (hr_step_is_given(step)) {
        hr_status status = hr_given_take_sample(turn, step);
        charge(turn, step);
        return hr_turn_blame(turn, step, status);
    }
    if (step->may_see_frames && hr_iteration_has_frames(iteration, step, turn->index)) {
        return process_sequence(turn, step);
    }
    hr_turn_open(turn, step);
    turn->workspace->progress[step->index] = HR_PLANNED;
    HR_TRY(hr_turn_blame(turn, step, hr_turn_plan(turn, step, HR_WHOLE_SAMPLE)));
    if (step->follower || has_waiting_leader(turn, step)) {
        charge(turn, step); /* others run between its plan and its own run */
    }
    return step->follower ? HR_OK : run_chain(turn, step);
}

static hr_status process_stage(const hr_turn *turn) {
    const hr_program *program = turn->iteration->resources->program;
    hr_status status = HR_OK;
    for (int i = 0; i < program->step_count && status == HR_OK; i++) {
        if (program->steps[i].stage == turn->iteration->stage) {
            status = process_step(turn, &program->steps[i]);
        }
    }
    hr_arena_reset(&turn->workspace->scratch);
    return status;
}

static const hr_step *find_note_taker(const hr_iteration *iteration) {
    const hr_program *program = iteration->resources->program;
    for (int i = 0; i < program->step_count; i++) {
        if (program->steps[i].op->note_fault && program->steps[i].stage == iteration->stage) {
            return &program->steps[i];
        }
    }
    return NULL;
}

static hr_status note_fault(const hr_turn *turn, const hr_step *taker, hr_bad_sample bad) {
    const hr_iteration *iteration = turn->iteration;
    const hr_program *program = iteration->resources->program;
    hr_sample *sample = hr_turn_open(turn, taker);
    if (iteration->repeating) {
        const hr_batch *gathered = iteration->columns[taker->outputs->index].batches[HR_CPU];
        sample->outputs[0]->data = hr_batch_data(gathered, turn->index);
        return taker->op->note_fault(sample, bad);
    }
    for (int i = 0; i < program->step_count; i++) {
        if (program->steps[i].stage == iteration->stage) {
            skip_step(turn, &program->steps[i]);
        }
    }
    set_share(turn, taker, 1);
    return taker->op->note_fault(sample, bad);
}

void hr_process_sample(hr_iteration *iteration, int index, hr_workspace *workspace) {
    hr_slot *slot = &iteration->slots[index];
    if (iteration->stage == 0 && slot->is_read && !iteration->repeating) {
        return;
    }
    hr_turn turn = {iteration, index, workspace};
    hr_bad_sample bad = {workspace->source, workspace->reason};
    hr_status status = process_stage(&turn);
    const hr_step *taker = status == HR_BAD_SAMPLE ? find_note_taker(iteration) : NULL;
    if (taker) {
        status = note_fault(&turn, taker, bad);
    }
    while (status == HR_BAD_SAMPLE && hr_replace_sample(iteration, index, bad) &&
           !iteration->cancelled) {
        status = process_stage(&turn);
    }
    slot->is_read = status == HR_OK && (slot->is_read || iteration->stage == 0);
    if (status != HR_OK && status != HR_BAD_SAMPLE) {
        hr_iteration_fail(iteration, index, status);
    }
}
