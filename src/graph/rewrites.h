/* Rewrites join steps into chains, in which each step's output is read by the next alone. What a
 * chain saves is decided for each sample, once all its steps have been planned. */
#ifndef HR_GRAPH_REWRITES_H
#define HR_GRAPH_REWRITES_H

#include "graph/program.h"

/* Sets each step's leader and follower. `disabled` has HR_REWRITE_ flags. */
void hr_rewrites_link(hr_program *program, unsigned disabled);

/* How far a step has come with one sample. */
typedef enum hr_progress {
    HR_PLANNED,
    HR_FOLDED,   /* its leader has taken its work over */
    HR_FINISHED, /* apart from its chain */
} hr_progress;

/* Rewrites one sample's plans along a part of a chain. Both arrays are indexed by step. */
void hr_rewrites_apply(const hr_step *first, const hr_step *last, hr_sample *samples,
                       hr_progress *progress);

#endif
