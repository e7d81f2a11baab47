/* Takes each image through its own list of steps. An operator's plan is an hr_steps. */
#ifndef HR_OPS_TORCHVISION_STEPS_H
#define HR_OPS_TORCHVISION_STEPS_H

#include "kernels/augment/step.h"
#include "operator/operator.h"

/* If the output's size is not the input's, there is one step, a window. */
typedef struct hr_steps {
    hr_step *list;
    int count;
} hr_steps;

/* The step that changes nothing. */
#define HR_COPY_STEP ((hr_step){.kind = HR_STEP_WINDOW, .window = {.down = 1, .across = 1}})

hr_status hr_steps_infer(hr_inference *inference);

/* Checks the input, gives the output its shape, and makes room for that many steps. */
hr_status hr_steps_start(hr_sample *sample, int64_t capacity);

hr_status hr_steps_run(hr_sample *sample);
hr_status hr_steps_launch(hr_launch *batch);

#endif
