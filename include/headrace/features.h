/* What this build, on this machine, can use: processor paths, the GPU, codecs and other libraries.
 */
#ifndef HEADRACE_FEATURES_H
#define HEADRACE_FEATURES_H

#include "headrace/core.h"

#define HR_FEATURE_TEXT_SIZE 256

/* Such as "FFmpeg". Gives NULL past the last index. Names last, but their order may change. */
HR_API const char *hr_feature_name(int index);

/* Opens the feature's library, where it has one, and describes what was found, for people to read.
 * A missing feature is HR_UNAVAILABLE, and hr_last_error() then gives the remedy. */
HR_API hr_status hr_feature_check(int index, char text[HR_FEATURE_TEXT_SIZE]);

#endif
