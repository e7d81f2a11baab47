/* What audio_resample shares with the operators that decode. */
#ifndef HR_OPS_AUDIO_RESAMPLING_H
#define HR_OPS_AUDIO_RESAMPLING_H

#include "kernels/audio/routines.h"
#include "operator/operator.h"

/* For a float field. */
extern const hr_arg_info hr_quality_rows[];

/* Sets the job's step and out_length from its in_length. */
hr_status hr_sinc_set_rates(hr_sinc_job *job, double in_rate, double out_rate);

/* Sets the level maps that take the whole range of job->from to that of job->to. */
void hr_sinc_set_levels(hr_sinc_job *job);

hr_status hr_sinc_run(const hr_sinc_job *job, hr_arena *scratch);

#endif
