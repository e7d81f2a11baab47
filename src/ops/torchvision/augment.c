/* A whole tree of random augmentations as one operator. plan walks the tree and draws a list of
 * steps, so a batch costs the same few launches whatever its samples draw.
 *
 * The nodes come in preorder. A node is a "sequence" of its children, a "choice" among them, or a
 * leaf that names an action. python/headrace/_torchvision/trees.py writes them. */
#include <stdlib.h>

#include "kernels/random/variates.h"
#include "ops/torchvision/actions.h"
#include "ops/torchvision/draws.h"

#define MAX_DEPTH 64
#define MAX_STEPS 1024
#define MAX_DISTINCT 64 /* children of a choice without replacement: the bits of a mask */
#define MAX_NUMBER 1e6

typedef struct augment_args {
    hr_strings nodes;
    hr_ints numbers;
} augment_args;

typedef struct node_numbers {
    double weight; /* against its siblings in a choice */
    double children, draws, replaces;
    /* level = uniform(low, high) + deviation * normal, held between floor and ceiling */
    double low, high, deviation, floor, ceiling;
    /* amount = offset + slope * level, held between least and most; the product may be truncated */
    double slope, truncates, offset, least, most;
    double filter; /* counted from HR_STEP_NEAREST */
    double red, green, blue;
} node_numbers;

#define NODE_NUMBERS ((int64_t)(sizeof(node_numbers) / sizeof(double)))

typedef struct node {
    node_numbers is;
    const hr_leaf_action *action; /* of a leaf */
    bool is_choice;
    int64_t size;       /* the nodes of its subtree */
    int64_t most_steps; /* at least 1, so that it also bounds the work of a walk */
} node;

typedef struct augment_state {
    node *nodes;
} augment_state;

static const hr_arg_info augment_rows[] = {
    {HR_FIELD(augment_args, nodes, HR_ARG_STRINGS), .flags = HR_ARG_REQUIRED,
     .help = "The kind of each node of the tree, in preorder."},
    {HR_FIELD(augment_args, numbers, HR_ARG_INTS), .flags = HR_ARG_REQUIRED,
     .help = "The numbers of each node, as the bits of doubles: they decide roundings."},
    {0},
};

static hr_status read_node(const augment_args *args, int64_t index, node *read) {
    if (index >= args->nodes.count) {
        return hr_fail(HR_INVALID, "the tree ends before its last node");
    }
    const char *name = args->nodes.values[index];
    double numbers[NODE_NUMBERS];
    memcpy(numbers, args->numbers.values + index * NODE_NUMBERS, sizeof numbers);
    for (int i = 0; i < NODE_NUMBERS; i++) {
        if (!(fabs(numbers[i]) <= MAX_NUMBER)) {
            return hr_fail(HR_INVALID, "%s has the number %g, but the limit is %g", name,
                           numbers[i], MAX_NUMBER);
        }
    }
    *read = (node){.action = hr_find_action(name), .is_choice = strcmp(name, "choice") == 0};
    memcpy(&read->is, numbers, sizeof numbers);
    if (!read->action && !read->is_choice && strcmp(name, "sequence") != 0) {
        return hr_fail(HR_INVALID, "\"%s\" is no augmentation that this version knows", name);
    }
    return HR_OK;
}

static hr_status check_choice(const node *choice, int64_t likely_children) {
    bool replaces = choice->is.replaces != 0;
    if (choice->is.draws < 0 || likely_children < (replaces ? 1 : (int64_t)choice->is.draws)) {
        return hr_fail(HR_INVALID, "a choice has too few options with a weight above 0");
    }
    if (!replaces && choice->is.children > MAX_DISTINCT) {
        return hr_fail(HR_INVALID, "at most %d steps can be put in random order", MAX_DISTINCT);
    }
    return HR_OK;
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth is limited. */
static hr_status read_tree(const augment_args *args, node *nodes, int64_t index, int depth) {
    if (depth > MAX_DEPTH) {
        return hr_fail(HR_INVALID, "the steps are nested more than %d deep", MAX_DEPTH);
    }
    node *root = &nodes[index];
    HR_TRY(read_node(args, index, root));
    root->size = 1;
    int64_t steps = root->action ? root->action->step_count : 0;
    int64_t likely_children = 0;
    for (int64_t i = 0; !root->action && i < (int64_t)root->is.children; i++) {
        HR_TRY(read_tree(args, nodes, index + root->size, depth + 1));
        const node *child = root + root->size;
        root->size += child->size;
        likely_children += child->is.weight > 0;
        steps = root->is_choice ? HR_MAX(steps, child->most_steps * (int64_t)root->is.draws)
                                : steps + child->most_steps;
    }
    if (steps > MAX_STEPS) {
        return hr_fail(HR_INVALID, "an image could take more than %d steps", MAX_STEPS);
    }
    root->most_steps = HR_MAX(steps, 1);
    return root->is_choice ? check_choice(root, likely_children) : HR_OK;
}

static hr_status setup(const hr_setup *context) {
    const augment_args *args = context->args;
    augment_state *state = context->state;
    if (args->numbers.count != args->nodes.count * NODE_NUMBERS) {
        return hr_fail(HR_INVALID, "each node needs %d numbers", (int)NODE_NUMBERS);
    }
    state->nodes = calloc(args->nodes.count + 1, sizeof *state->nodes);
    if (!state->nodes) {
        return hr_fail(HR_NO_MEMORY, "no memory for the tree of augmentations");
    }
    return read_tree(args, state->nodes, 0, 0);
}

static void teardown(void *state) {
    free(((augment_state *)state)->nodes);
}

static double draw_amount(const node_numbers *is, hr_rng *rng) {
    double level = hr_draw_between(rng, is->low, is->high);
    if (is->deviation != 0) {
        level += is->deviation * hr_rng_normal(rng);
    }
    double change = is->slope * HR_CLAMP(level, is->floor, is->ceiling);
    double amount = is->offset + (is->truncates != 0 ? trunc(change) : change);
    return HR_CLAMP(amount, is->least, is->most);
}

static void add_leaf(const node *leaf, hr_sample *sample) {
    const node_numbers *is = &leaf->is;
    hr_action_call call = {
        .amount = draw_amount(is, &sample->rng),
        .height = (int32_t)sample->inputs[0]->shape[0],
        .width = (int32_t)sample->inputs[0]->shape[1],
        .sampling = (hr_step_kind)HR_CLAMP(HR_STEP_NEAREST + (int)is->filter, HR_STEP_NEAREST,
                                           HR_STEP_FADING),
        .fill = hr_rgb_of(hr_truncated_level((float)is->red), hr_truncated_level((float)is->green),
                          hr_truncated_level((float)is->blue)),
    };
    hr_steps *steps = sample->plan;
    leaf->action->write(leaf->action, &call, steps->list + steps->count);
    steps->count += leaf->action->step_count;
}

/* Draws by weight, in one pass: each child displaces the earlier ones by its share so far. */
static const node *draw_child(const node *choice, hr_rng *rng, uint64_t *taken) {
    const node *chosen = NULL;
    uint64_t chosen_bit = 0;
    double total = 0;
    double threshold = 0;
    const node *child = choice + 1;
    for (int64_t i = 0; i < (int64_t)choice->is.children; i++, child += child->size) {
        uint64_t bit = choice->is.replaces != 0 ? 0 : (uint64_t)1 << i;
        if (child->is.weight <= 0 || (*taken & bit)) {
            continue;
        }
        total += child->is.weight;
        if (total > threshold) {
            chosen = child;
            chosen_bit = bit;
            threshold = total / hr_rng_positive(rng); /* the total at which it is displaced */
        }
    }
    *taken |= chosen_bit;
    return chosen;
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth is limited. */
static void walk(const node *root, hr_sample *sample) {
    if (root->action) {
        add_leaf(root, sample);
    } else if (root->is_choice) {
        uint64_t taken = 0;
        for (int64_t draw = 0; draw < (int64_t)root->is.draws; draw++) {
            walk(draw_child(root, &sample->rng, &taken), sample);
        }
    } else {
        for (const node *child = root + 1; child < root + root->size; child += child->size) {
            walk(child, sample);
        }
    }
}

static hr_status plan(hr_sample *sample) {
    const node *root = ((const augment_state *)sample->state)->nodes;
    hr_steps *steps = sample->plan;
    HR_TRY(hr_steps_start(sample, root->most_steps));
    walk(root, sample);
    if (steps->count == 0) {
        steps->list[steps->count++] = HR_COPY_STEP;
    }
    return HR_OK;
}

HR_OPERATOR(torchvision_augment) = {
    .info =
        {
            .name = "_torchvision.augment",
            .help = "Draws steps from a tree of augmentations, and does them as Pillow does.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
            .flags = HR_OP_RANDOM | HR_OP_INTERNAL,
        },
    .arg_groups = {{augment_rows, 0}},
    .args_size = sizeof(augment_args),
    .state_size = sizeof(augment_state),
    .plan_size = sizeof(hr_steps),
    .setup = setup,
    .teardown = teardown,
    .infer = hr_steps_infer,
    .plan = plan,
    .run = hr_steps_run,
    .launch = hr_steps_launch,
};
