#include "graph/branches.h"

static bool encloses(const hr_branch *outer, const hr_branch *inner) {
    while (inner && inner != outer) {
        inner = inner->parent;
    }
    return inner == outer;
}

static hr_status find_innermost(hr_step *step) {
    for (int i = 0; i < step->operand_count; i++) {
        const hr_branch *branch = step->operands[i].value->branch;
        if (encloses(step->branch, branch)) {
            step->branch = branch;
        } else if (!encloses(branch, step->branch)) {
            return hr_fail(
                HR_INVALID,
                "it reads values from different branches of conditionals, or sets of a mixture");
        }
    }
    return HR_OK;
}

static hr_status find_merged(hr_step *step) {
    const hr_branch *first = step->operands[0].value->branch;
    const hr_branch *second = step->operands[1].value->branch;
    if (!first || !second || first->mixer || first->parent != second->parent ||
        first->predicate != second->predicate || first->side == second->side) {
        return hr_fail(HR_INVALID, "its inputs must come from the two sides of one condition");
    }
    step->branch = first->parent;
    return HR_OK;
}

static hr_status check_mixed(const hr_step *step) {
    for (int i = 0; i < step->operand_count; i++) {
        const hr_branch *branch = step->operands[i].value->branch;
        if (branch && branch->mixer != step) {
            return hr_fail(HR_INVALID, "input %d exists only in one branch of a conditional", i);
        }
    }
    return HR_OK;
}

static hr_status find_branch(hr_step *step) {
    if (step->op->branching == HR_MIXES) {
        return check_mixed(step);
    }
    return step->op->branching == HR_MERGES ? find_merged(step) : find_innermost(step);
}

/* Splits by the same predicate lead to the same branches. */
static const hr_branch *intern(hr_program *program, hr_branch wanted) {
    for (int i = 0; i < program->branch_count; i++) {
        const hr_branch *branch = &program->branches[i];
        if (branch->parent == wanted.parent && branch->predicate == wanted.predicate &&
            branch->side == wanted.side) {
            return branch;
        }
    }
    program->branches[program->branch_count] = wanted;
    return &program->branches[program->branch_count++];
}

hr_status hr_branches_assign(hr_program *program, hr_step *step) {
    HR_TRY(find_branch(step));
    for (int i = 0; i < step->node->output_count; i++) {
        step->outputs[i].branch =
            step->op->branching == HR_SPLITS
                ? intern(program, (hr_branch){.parent = step->branch,
                                              .predicate = step->operands[1].value,
                                              .side = i == 0})
                : step->branch;
    }
    return HR_OK;
}
