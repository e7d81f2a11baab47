/* The features of DALI's TFRecord reader, as our reader's parallel lists. */
#ifndef HR_GRAPH_DALI_FEATURES_H
#define HR_GRAPH_DALI_FEATURES_H

#include "base/vector.h"
#include "graph/dali/definition.h"

/* Appends to an array of hr_arg, whose values are in `memory`. */
hr_status hr_dali_translate_features(const hr_dali_argument *features, hr_arena *memory,
                                     hr_vector *args);

#endif
