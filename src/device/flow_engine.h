/* The GPU's optical flow engine, through the driver's library, which is opened on first use. Call
 * these between hr_gpu_enter() and hr_gpu_leave(). */
#ifndef HR_DEVICE_FLOW_ENGINE_H
#define HR_DEVICE_FLOW_ENGINE_H

#include "base/common.h"
#include "base/status.h"

/* The numbers are the engine's. */
typedef enum hr_flow_effort {
    HR_FLOW_SLOW = 5,
    HR_FLOW_MEDIUM = 10,
    HR_FLOW_FAST = 20,
} hr_flow_effort;

typedef struct hr_flow_settings {
    int width, height;
    int grid;      /* pixels for each vector */
    int hint_grid; /* 0 where there are no hints */
    hr_flow_effort effort;
} hr_flow_settings;

/* Four bytes for each cell: a pixel in RGBA, or a vector of two int16 in 32nds of a pixel. */
typedef struct hr_flow_surface {
    void *handle;
    void *data;
    int pitch, width, height;
} hr_flow_surface;

/* All zeros is a closed one. */
typedef struct hr_flow_session {
    void *handle;
    hr_stream stream;
    hr_flow_settings settings;
    hr_flow_surface frames[2], hints, vectors;
} hr_flow_session;

/* Loads the library. It needs no GPU to be entered. */
hr_status hr_flow_load(void);

/* hr_flow_close() follows, even on failure. No work on the stream may still use the session. */
hr_status hr_flow_open(hr_flow_session *session, hr_flow_settings settings, hr_stream stream);
void hr_flow_close(hr_flow_session *session);

/* Queues the search for where each cell of frames[from] lies in the other frame. With `follows`, it
 * starts from the previous result. */
hr_status hr_flow_estimate(const hr_flow_session *session, int from, bool follows);

#endif
