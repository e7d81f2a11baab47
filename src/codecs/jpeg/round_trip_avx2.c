#include "codecs/jpeg/round_trip_loops.h"

void hr_trip_avx2(const hr_trip_job *job, uint8_t *scratch) {
    hr_trip_reference(job, scratch);
}
