#include "operator/registry.h"

#include <string.h>

#include "operator/adapter.h"
#include "operator/spelling.h"

const hr_arg_info hr_seed_row = {
    .name = "seed",
    .type = HR_ARG_INT,
    HR_DEFAULT(-1),
    .help = "Replaces the pipeline's seed: operators with equal seeds draw equal numbers. "
            "Negative means none.",
};

static const hr_arg_info unused_seed_row = {HR_HINT("seed", HR_ARG_INT), HR_DEFAULT(-1)};

static const hr_arg_info common_rows[] = {
    {HR_HINT("bytes_per_sample_hint", HR_ARG_INTS), HR_DEFAULT(0)},
    {HR_HINT("preserve", HR_ARG_BOOL)},
};

hr_status hr_operator_find(const char *name, const hr_operator **op) {
    hr_spelling spelling = hr_spelling_of(name);
    const hr_operator_info *info = NULL;
    for (int index = 0; (info = hr_operator_at(index)); index++) {
        if (strcmp(info->name, name) == 0) {
            *op = (const hr_operator *)info;
            return HR_OK;
        }
    }
    for (int index = 0; (info = hr_operator_at(index)); index++) {
        hr_spelling_consider(&spelling, info->name);
    }
    hr_spelling_report(&spelling, "operator");
    return HR_UNKNOWN_NAME;
}

hr_arg_slot hr_operator_slot(const hr_operator *op, int index) {
    for (int i = 0; i < HR_MAX_ARG_GROUPS && op->arg_groups[i].rows; i++) {
        const hr_arg_group *group = &op->arg_groups[i];
        for (const hr_arg_info *row = group->rows; row->name; row++) {
            if (index-- == 0) {
                bool all_frames = row->flags & HR_ARG_PER_FRAME && !(op->info.flags & HR_OP_FRAMES);
                return (hr_arg_slot){row, group->offset + row->offset, all_frames};
            }
        }
    }
    if (index-- == 0) {
        return (hr_arg_slot){.row =
                                 op->info.flags & HR_OP_RANDOM ? &hr_seed_row : &unused_seed_row};
    }
    bool is_common = index >= 0 && index < HR_COUNT(common_rows);
    return (hr_arg_slot){.row = is_common ? &common_rows[index] : NULL};
}

const hr_operator_info *hr_operator_at(int index) {
    if (index < hr_operator_count) {
        return index >= 0 ? &hr_operators[index]->info : NULL;
    }
    const hr_operator *added = hr_added_operator(index - hr_operator_count);
    return added ? &added->info : NULL;
}

const hr_arg_info *hr_operator_arg_at(const hr_operator_info *info, int index) {
    /* The info is the descriptor's first member. */
    return hr_operator_slot((const hr_operator *)info, index).row;
}
