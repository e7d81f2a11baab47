/* The steps of an operator that multiplies one axis by a banded matrix. */
#ifndef HR_OPS_AUDIO_PROJECTOR_H
#define HR_OPS_AUDIO_PROJECTOR_H

#include "ops/audio/features.h"
#include "ops/audio/tables.h"

/* The most rows, and the most columns, of a matrix. */
#define HR_MAX_PROJECTED (1 << 24)

typedef struct hr_projector_plan {
    hr_projection_job job;
    hr_audio_table matrix;
} hr_projector_plan;

hr_status hr_projector_setup(const hr_setup *setup);
void hr_projector_teardown(void *state);

/* The recipe is given the axis's extent, and makes a matrix with that many rows. */
hr_status hr_projector_plan_axis(hr_sample *sample, const hr_table_recipe *recipe, int axis,
                                 int64_t rows);
hr_status hr_projector_run(hr_sample *sample);
hr_status hr_projector_launch(hr_launch *batch);

#define HR_PROJECTOR_MEMBERS                                                                       \
    .state_size = sizeof(hr_table_cache *), .plan_size = sizeof(hr_projector_plan),                \
    .teardown = hr_projector_teardown, .run = hr_projector_run, .launch = hr_projector_launch

#endif
