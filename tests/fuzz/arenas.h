/* The targets' arenas refuse large pieces, which would only be slow. They also hide no overflow
 * from AddressSanitizer, but for the HR_MEMORY_SLACK bytes that a vector load may touch. */
#ifndef HR_TESTS_FUZZ_ARENAS_H
#define HR_TESTS_FUZZ_ARENAS_H

#include "device/arena.h"

/* What each new piece is filled with. A result that depends on this has read what nobody wrote. */
extern uint8_t arena_filling;

#endif
