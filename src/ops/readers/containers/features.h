/* How the features of a tf.train.Example become a reader's outputs. */
#ifndef HR_OPS_READERS_CONTAINERS_FEATURES_H
#define HR_OPS_READERS_CONTAINERS_FEATURES_H

#include "io/containers/example.h"
#include "operator/operator.h"

typedef struct hr_features_args {
    hr_strings feature_names, feature_types;
    hr_ints feature_ranks, feature_shapes;
    hr_strings feature_defaults;
} hr_features_args;

extern const hr_arg_info hr_features_rows[];

typedef struct hr_feature_form {
    hr_list_kind kind;
    hr_spec spec;
    int64_t shape[HR_MAX_DIMS];
    bool is_fixed;      /* or else the first extent follows from the number of values */
    int64_t item_count; /* the product of the known extents */
    const char *default_digits;
} hr_feature_form;

typedef struct hr_features {
    const char *const *names;
    int count;
    hr_feature_form forms[HR_MAX_OUTPUTS];
} hr_features;

/* The result points into the arguments. */
hr_status hr_features_init(hr_features *features, const hr_features_args *args);

/* Strings of an example that lies in sample->scratch may be left there. */
hr_status hr_features_fill(const hr_features *features, hr_proto example, bool is_in_scratch,
                           hr_sample *sample);

#endif
