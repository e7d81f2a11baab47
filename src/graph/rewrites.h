/* Rewrites join steps into chains, in which each step's output is read by the next alone. What a
 * chain saves is decided for each sample, once all its steps have been planned. */
#ifndef HR_GRAPH_REWRITES_H
#define HR_GRAPH_REWRITES_H

#include "graph/program.h"

/* Sets each step's leader and follower. `disabled` has HR_REWRITE_ flags. */
void hr_rewrites_link(hr_program *program, unsigned disabled);

/* Rewrites one sample's plans along the chain that ends in `last`. Both arrays are indexed by
 * step; `folded` is set for each step whose work its leader has taken over. */
void hr_rewrites_apply(const hr_step *last, hr_sample *samples, bool *folded);

#endif
