/* Deals the slots of an epoch to several sets, each as evenly spaced as its share allows. */
#ifndef HR_OPS_READERS_SAMPLING_SHARES_H
#define HR_OPS_READERS_SAMPLING_SHARES_H

#include "base/status.h"
#include "operator/arguments.h"

/* Cuts `total` slots into a share for each weight. Refuses to leave a weighted set with none. */
hr_status hr_shares_cut(hr_floats weights, int64_t total, int64_t *shares);

/* The set that has this slot, and how many of its slots come before. */
int hr_shares_deal(const int64_t *shares, int64_t total, int64_t slot, int64_t *rank);

#endif
