#include "graph/fusion.h"

#include <stdlib.h>

#include "operator/formula.h"

/* A step's formula, with those of the steps that it takes over written in. */
typedef struct fusion {
    hr_formula formula;
    hr_step_operand inputs[HR_MAX_TERMS];
    int input_count;
    hr_value *taken[HR_MAX_TERMS];
    int taken_count;
} fusion;

static bool formula_of(const hr_step *step, hr_formula *formula) {
    formula->count = 0;
    return step->op->as_formula &&
           step->op->as_formula(step->node->arguments.values, step->state, formula);
}

static void add_uses(const hr_step *step, int change) {
    for (int i = 0; i < step->operand_count; i++) {
        step->operands[i].value->use_count += change;
    }
}

static int count_uses(const hr_value *value) {
    return value->use_count + (hr_value_is_output(value) ? 1 : 0);
}

static bool can_take(const hr_step *step, const hr_value *value, const hr_formula *formula) {
    const hr_step *producer = value->producer;
    if (formula->count == 1 && formula->terms->action == HR_ACTION_CONSTANT) {
        return true;
    }
    /* A step from outside a branch has other samples, and errors that they may raise. Casts alone
     * are better left to fold into the step before them. */
    return producer->device == step->device && producer->stage == step->stage &&
           producer->branch == step->branch && !(producer->op->as_store && step->op->as_store) &&
           count_uses(value) == 1;
}

static void add_term(fusion *fused, hr_term term, const hr_step *owner) {
    if (term.action == HR_ACTION_LOAD) {
        fused->inputs[fused->input_count] = owner->operands[term.input];
        term.input = fused->input_count++;
    }
    hr_formula_add(&fused->formula, term);
}

static void gather_terms(const hr_step *step, const hr_formula *own, fusion *fused) {
    for (int i = 0; i < own->count; i++) {
        hr_term term = own->terms[i];
        hr_value *value = term.action == HR_ACTION_LOAD ? step->operands[term.input].value : NULL;
        int room = HR_MAX_TERMS - fused->formula.count - (own->count - i - 1);
        hr_formula inner;
        if (!value || !formula_of(value->producer, &inner) || inner.count > room ||
            !can_take(step, value, &inner)) {
            add_term(fused, term, step);
            continue;
        }
        for (int k = 0; k < inner.count; k++) {
            add_term(fused, inner.terms[k], value->producer);
        }
        fused->taken[fused->taken_count++] = value;
    }
}

/* The graph's node is shared, so the step gets one of its own, with the same name and location. */
static hr_status replace_node(hr_step *step, const hr_operator *op, int input_count) {
    const hr_node *old = step->node;
    hr_node *node = malloc(sizeof *node);
    if (!node) {
        return hr_fail_no_memory();
    }
    *node = (hr_node){
        .references = 1,
        .op = op,
        .name = strdup(old->name),
        .location = old->location ? strdup(old->location) : NULL,
        .device = old->device,
        .input_count = input_count,
        .output_count = 1,
    };
    bool complete = node->name && (node->location || !old->location);
    hr_node_release(step->node);
    step->node = node;
    step->op = op;
    return complete ? HR_OK : hr_fail_no_memory();
}

/* Operators with a formula and inputs have no teardown. */
static hr_status replace_step(hr_step *step, const fusion *fused) {
    add_uses(step, -1);
    free(step->state);
    free(step->operands);
    step->state = malloc(sizeof fused->formula);
    step->operands = calloc(HR_MAX(fused->input_count, 1), sizeof *step->operands);
    if (!step->state || !step->operands) {
        return hr_fail_no_memory();
    }
    *(hr_formula *)step->state = fused->formula;
    memcpy(step->operands, fused->inputs, fused->input_count * sizeof *step->operands);
    step->operand_count = fused->input_count;
    add_uses(step, 1);
    const hr_operator *evaluator = NULL;
    HR_TRY(hr_operator_find(HR_FORMULA_OPERATOR, &evaluator));
    return replace_node(step, evaluator, fused->input_count);
}

static void drop_if_unused(hr_program *program, hr_value *value) {
    if (count_uses(value) == 0 && value->producer->stage != HR_NO_STAGE) {
        add_uses(value->producer, -1);
        program->steps[value->producer->index].stage = HR_NO_STAGE;
        *value = (hr_value){.index = value->index, .producer = value->producer};
    }
}

hr_status hr_fuse_expressions(hr_program *program) {
    for (int i = 0; i < program->step_count; i++) {
        add_uses(&program->steps[i], 1);
    }
    for (int i = 0; i < program->step_count; i++) {
        hr_step *step = &program->steps[i];
        hr_formula own;
        fusion fused = {0};
        if (formula_of(step, &own)) {
            gather_terms(step, &own, &fused);
        }
        if (fused.taken_count > 0) {
            HR_TRY(replace_step(step, &fused));
        }
        for (int k = 0; k < fused.taken_count; k++) {
            drop_if_unused(program, fused.taken[k]);
        }
    }
    return HR_OK;
}
