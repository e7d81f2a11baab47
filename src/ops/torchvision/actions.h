/* What a leaf of an augmentation's tree can do: each action turns an amount into steps. */
#ifndef HR_OPS_TORCHVISION_ACTIONS_H
#define HR_OPS_TORCHVISION_ACTIONS_H

#include "ops/torchvision/steps.h"

typedef struct hr_action_call {
    double amount;
    int32_t height, width;
    hr_step_kind sampling; /* for an affine map: HR_STEP_NEAREST, or a later kind */
    hr_rgb fill;
} hr_action_call;

typedef struct hr_leaf_action {
    const char *name;
    void (*write)(const struct hr_leaf_action *action, const hr_action_call *call, hr_step *steps);
    int step_count;
    hr_step_kind kind; /* where the amount is just that of one step */
    bool is_vertical;
    bool is_relative; /* the amount is a share of the image's side */
    bool is_whole;    /* and is cut to whole pixels */
} hr_leaf_action;

/* NULL if there is none of that name. */
const hr_leaf_action *hr_find_action(const char *name);

#endif
