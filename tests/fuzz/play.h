#ifndef HR_TESTS_FUZZ_PLAY_H
#define HR_TESTS_FUZZ_PLAY_H

#include "target.h"

/* Runs a stored scene, and gives whether it made its batches. Where it did, it must make the same
 * ones with no rewrites, and whatever its memory held before. HEADRACE_FUZZ_PRINT shows it first.
 */
bool play_scene(const uint8_t *bytes, size_t size);

#endif
