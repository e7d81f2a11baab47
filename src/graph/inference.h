/* Types, ranks and layouts: at build time where they can be known, and else for each sample. */
#ifndef HR_GRAPH_INFERENCE_H
#define HR_GRAPH_INFERENCE_H

#include "graph/program.h"

/* Calls the operator's infer, once the caller has set the inputs. With `by_frames`, the inputs that
 * are sequences are replaced by their frames, and the outputs are those of one frame. */
hr_status hr_step_infer(const hr_step *step, bool by_frames, hr_inference *inference);

/* Sets the specs of the step's outputs, or infers_late, and refuses what is already wrong. */
hr_status hr_step_infer_early(hr_step *step);

#endif
