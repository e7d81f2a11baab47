#include "device/flow_engine.h"

#include <stdio.h>

#include "base/library.h"

/* Version 2.0 of the library's interface. */
enum {
    INTERFACE_VERSION = 0x20,
    MODE_FLOW = 1,
    AS_DEVICE_MEMORY = 2,
    USAGE_INPUT = 1,
    USAGE_OUTPUT = 2,
    USAGE_HINT = 3,
    FORMAT_RGBA = 3,
    FORMAT_VECTORS = 5,
    RESULT_NO_ENGINE = 1,
    RESULT_OTHER_DEVICE = 2,
    MOST_PLANES = 3,
    LONGEST_COMPLAINT = 256,
};

typedef struct session_parameters {
    uint32_t width, height, grid, hint_grid, mode, effort, takes_hints, gives_costs;
    void *reserved;
    uint32_t disparity_range, takes_regions;
} session_parameters;

typedef struct surface_parameters {
    uint32_t width, height, usage, format;
} surface_parameters;

typedef struct surface_strides {
    struct {
        uint32_t across, down;
    } planes[MOST_PLANES];
    uint32_t plane_count;
} surface_strides;

typedef struct search_inputs {
    void *frame, *reference, *hints;
    uint32_t ignores_previous, padding;
    void *reserved;
    uint32_t more_padding, region_count;
    void *regions;
} search_inputs;

typedef struct search_outputs {
    void *vectors, *costs, *reserved;
} search_outputs;

static struct engine_functions {
    int (*create)(void *context, void **session);
    int (*start)(void *session, const session_parameters *parameters);
    int (*create_surface)(void *session, const surface_parameters *parameters, int kind,
                          void **surface);
    void *(*surface_array)(void *surface);
    void *(*surface_data)(void *surface);
    int (*surface_strides)(void *surface, surface_strides *strides);
    int (*set_streams)(void *session, void *inputs, void *outputs);
    int (*search)(void *session, const search_inputs *inputs, search_outputs *outputs);
    int (*destroy_surface)(void *surface);
    int (*destroy)(void *session);
    int (*last_error)(void *session, char *text, uint32_t *size);
    int (*capability)(void *session, int which, uint32_t *values, uint32_t *count);
} engine;

static int (*current_context)(void **context);

static hr_status load(void) {
    int (*fill_table)(uint32_t version, struct engine_functions *table) = NULL;
    const hr_symbol entry = {"NvOFAPICreateInstanceCuda", (void **)&fill_table};
    const hr_symbol context = {"cuCtxGetCurrent", (void **)&current_context};
    HR_TRY(hr_library_load((const char *const[]){"libnvidia-opticalflow.so.1", NULL}, &entry, 1));
    HR_TRY(hr_library_load((const char *const[]){"libcuda.so.1", NULL}, &context, 1));
    int result = fill_table(INTERFACE_VERSION, &engine);
    return result == 0 ? HR_OK : hr_fail(HR_UNAVAILABLE, "it refuses with error %d", result);
}

hr_status hr_flow_load(void) {
    static hr_loading loading = HR_NOT_LOADED;
    if (hr_load_once(&loading, load) != HR_OK) {
        return hr_fail(HR_UNAVAILABLE,
                       "the driver's optical flow library cannot be used (%s). In a container, add "
                       "\"video\" to NVIDIA_DRIVER_CAPABILITIES",
                       hr_last_error());
    }
    return HR_OK;
}

static hr_status check(const hr_flow_session *session, int result) {
    if (result == 0) {
        return HR_OK;
    }
    if (result == RESULT_NO_ENGINE || result == RESULT_OTHER_DEVICE) {
        return hr_fail(HR_UNAVAILABLE, "this GPU has no optical flow engine");
    }
    char complaint[LONGEST_COMPLAINT] = "";
    uint32_t size = sizeof complaint - 1;
    if (session->handle) {
        engine.last_error(session->handle, complaint, &size);
    }
    return hr_fail(
        HR_GPU_ERROR,
        "the optical flow engine refuses frames of %d x %d with a grid of %d (error %d) %s",
        session->settings.width, session->settings.height, session->settings.grid, result,
        complaint);
}

static hr_status add_surface(const hr_flow_session *session, int usage, int grid,
                             hr_flow_surface *surface) {
    surface->width = HR_DIVIDE_UP(session->settings.width, grid);
    surface->height = HR_DIVIDE_UP(session->settings.height, grid);
    const surface_parameters parameters = {surface->width, surface->height, usage,
                                           usage == USAGE_INPUT ? FORMAT_RGBA : FORMAT_VECTORS};
    HR_TRY(check(session, engine.create_surface(session->handle, &parameters, AS_DEVICE_MEMORY,
                                                &surface->handle)));
    surface_strides strides = {0};
    HR_TRY(check(session, engine.surface_strides(surface->handle, &strides)));
    surface->data = engine.surface_data(surface->handle);
    surface->pitch = (int)strides.planes[0].across;
    return HR_OK;
}

hr_status hr_flow_open(hr_flow_session *session, hr_flow_settings settings, hr_stream stream) {
    *session = (hr_flow_session){.stream = stream, .settings = settings};
    void *context = NULL;
    current_context(&context);
    HR_TRY(check(session, engine.create(context, &session->handle)));
    const session_parameters parameters = {
        .width = settings.width,
        .height = settings.height,
        .grid = settings.grid,
        .hint_grid = settings.hint_grid,
        .mode = MODE_FLOW,
        .effort = settings.effort,
        .takes_hints = settings.hint_grid > 0,
    };
    HR_TRY(check(session, engine.start(session->handle, &parameters)));
    HR_TRY(check(session, engine.set_streams(session->handle, stream, stream)));
    HR_TRY(add_surface(session, USAGE_INPUT, 1, &session->frames[0]));
    HR_TRY(add_surface(session, USAGE_INPUT, 1, &session->frames[1]));
    if (settings.hint_grid > 0) {
        HR_TRY(add_surface(session, USAGE_HINT, settings.hint_grid, &session->hints));
    }
    return add_surface(session, USAGE_OUTPUT, settings.grid, &session->vectors);
}

void hr_flow_close(hr_flow_session *session) {
    void *surfaces[] = {session->frames[0].handle, session->frames[1].handle, session->hints.handle,
                        session->vectors.handle};
    for (int i = 0; i < HR_COUNT(surfaces); i++) {
        if (surfaces[i]) {
            engine.destroy_surface(surfaces[i]);
        }
    }
    if (session->handle) {
        engine.destroy(session->handle);
    }
    *session = (hr_flow_session){0};
}

hr_status hr_flow_estimate(const hr_flow_session *session, int from, bool follows) {
    const search_inputs inputs = {
        .frame = session->frames[from].handle,
        .reference = session->frames[1 - from].handle,
        .hints = session->hints.handle,
        .ignores_previous = !follows,
    };
    search_outputs outputs = {.vectors = session->vectors.handle};
    return check(session, engine.search(session->handle, &inputs, &outputs));
}
