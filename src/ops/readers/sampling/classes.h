/* Samples grouped by label, in the order of the labels. */
#ifndef HR_OPS_READERS_SAMPLING_CLASSES_H
#define HR_OPS_READERS_SAMPLING_CLASSES_H

#include "base/vector.h"

/* All zeros may be freed. */
typedef struct hr_classes {
    struct hr_class_member *members; /* all samples, class by class */
    hr_vector starts;                /* of each class among them, and then their count */
} hr_classes;

typedef int64_t hr_label_function(const void *state, int64_t index);

hr_status hr_classes_init(hr_classes *classes, int64_t count, hr_label_function *label,
                          const void *state);
void hr_classes_free(hr_classes *classes);

int64_t hr_classes_count(const hr_classes *classes);
int64_t hr_classes_size(const hr_classes *classes, int64_t group);

/* The index of one of a class's samples. They keep their order. */
int64_t hr_classes_member(const hr_classes *classes, int64_t group, int64_t offset);

/* A balanced draw. Each round takes one sample of every class, in a new order, and a class gives
 * all its samples before it repeats one. A bad sample is replaced from its own class, if it can be.
 */
int64_t hr_classes_draw(const hr_classes *classes, uint64_t key, int64_t turn, int attempt);

#endif
