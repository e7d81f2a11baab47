#include "graph/pacing.h"

#include <stdlib.h>

/* Marks the steps that these inputs of the mixer depend on, as far back as readers. */
static void mark_ancestors(const hr_program *program, const hr_step *mixer, int member,
                           bool *marks) {
    int width = mixer->node->output_count;
    memset(marks, 0, program->step_count * sizeof *marks);
    for (int i = member * width; i < (member + 1) * width; i++) {
        marks[mixer->node->inputs[i].node] = true;
    }
    for (int index = mixer->index - 1; index >= 0; index--) {
        const hr_node *node = program->steps[index].node;
        if (!marks[index] || node->op->reader) {
            continue;
        }
        for (int i = 0; i < node->input_count; i++) {
            marks[node->inputs[i].node] = true;
        }
        for (int i = 0; i < node->arguments.given_count; i++) {
            if (node->arguments.given[i].per_sample) {
                marks[node->arguments.given[i].edge.node] = true;
            }
        }
    }
}

static hr_status enrol(hr_program *program, const hr_step *mixer, int member, const bool *marks) {
    hr_branch *branch = NULL;
    for (int i = 0; i < mixer->index; i++) {
        hr_step *step = &program->steps[i];
        if (!marks[i] || !step->op->reader) {
            continue;
        }
        if (step->branch || step->op->branching == HR_MIXES) {
            return hr_fail(HR_INVALID, "a set cannot be a mixture, or share a reader with another");
        }
        if (!branch) {
            branch = &program->branches[program->branch_count++];
            *branch = (hr_branch){.mixer = mixer, .member = member};
        }
        step->branch = branch;
    }
    return branch ? HR_OK : hr_fail(HR_INVALID, "set %d comes from no reader", member);
}

static hr_status find_members(hr_program *program, const hr_step *mixer) {
    bool *marks = malloc(program->step_count * sizeof *marks);
    if (!marks) {
        return hr_fail_no_memory();
    }
    hr_status status = HR_OK;
    int members = mixer->node->input_count / mixer->node->output_count;
    for (int member = 0; member < members && status == HR_OK; member++) {
        mark_ancestors(program, mixer, member, marks);
        status = enrol(program, mixer, member, marks);
    }
    free(marks);
    return status;
}

hr_status hr_pacing_find_members(hr_program *program) {
    for (int i = 0; i < program->step_count; i++) {
        const hr_step *step = &program->steps[i];
        if (step->op->branching == HR_MIXES) {
            HR_TRY(hr_node_blame(step->node, find_members(program, step)));
        }
    }
    return HR_OK;
}

static bool are_alike(const hr_pace *one, const hr_pace *other) {
    if (!one || !other) {
        return one == other;
    }
    return one->epoch_size == other->epoch_size && one->ranks == other->ranks &&
           one->rank == other->rank && one->last_batch == other->last_batch &&
           one->buckets == other->buckets;
}

static hr_status check_needs(const hr_program *program) {
    for (int i = 0; i < program->step_count; i++) {
        const hr_step *step = &program->steps[i];
        if (step->op->needs_pace && !program->pace) {
            hr_set_message("the pipeline has no epochs: it needs a reader with `sampling`");
            return hr_node_blame(step->node, HR_INVALID);
        }
    }
    return HR_OK;
}

hr_status hr_pacing_choose(hr_program *program) {
    const hr_step *first = NULL;
    for (int i = 0; i < program->step_count; i++) {
        const hr_step *step = &program->steps[i];
        program->is_fed |= hr_step_has(step, HR_OP_FED);
        if (!step->op->reader || step->branch) {
            continue;
        }
        const hr_pace *pace = step->op->reader->pace(step->state);
        if (!first) {
            first = step;
            program->pace = pace;
        } else if (!are_alike(program->pace, pace)) {
            hr_set_message("its epochs differ from those of \"%s\": give `sampling` to both or "
                           "neither, with one epoch size, shard and last_batch, and no buckets",
                           first->node->name);
            return hr_node_blame(step->node, HR_INVALID);
        }
    }
    return check_needs(program);
}
