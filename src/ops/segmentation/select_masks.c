#include <inttypes.h>

#include "kernels/convert.h"
#include "operator/operator.h"

enum {
    IDS_INPUT,
    POLYGONS_INPUT,
    VERTICES_INPUT,
    INPUT_COUNT
};
enum {
    POLYGONS_OUTPUT,
    VERTICES_OUTPUT,
    OUTPUT_COUNT
};
enum {
    MASK_ID,
    FIRST_VERTEX,
    END_VERTEX,
    POLYGON_NUMBERS
};

typedef struct select_args {
    bool reindex_masks;
} select_args;

typedef struct totals {
    int64_t polygons, vertices;
} totals;

static const hr_arg_info select_rows[] = {
    {HR_FIELD(select_args, reindex_masks, HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "Number the masks by their places in the first input, rather than keeping their ids."},
    {0},
};

static hr_status infer(hr_inference *inference) {
    static const char *const names[] = {"mask ids", "polygons", "vertices"};
    for (int i = 0; i < INPUT_COUNT; i++) {
        const hr_spec *in = &inference->inputs[i];
        int ndim = i == IDS_INPUT ? 1 : 2;
        bool needs_integers = i != VERTICES_INPUT;
        if (in->ndim != ndim || (needs_integers && hr_dtype_is_float(in->dtype))) {
            return hr_fail(HR_INVALID, "the %s must be %s with %d axes, not %s", names[i],
                           needs_integers ? "integers" : "numbers", ndim, hr_format_spec(in).text);
        }
    }
    inference->outputs[POLYGONS_OUTPUT] = inference->inputs[POLYGONS_INPUT];
    inference->outputs[VERTICES_OUTPUT] = inference->inputs[VERTICES_INPUT];
    return HR_OK;
}

static double number_at(const hr_tensor *tensor, int64_t index) {
    return hr_load_double(tensor->data, tensor->spec.dtype, index);
}

static hr_status check_polygons(const hr_tensor *polygons, int64_t vertex_count) {
    if (polygons->shape[1] != POLYGON_NUMBERS) {
        return hr_fail(HR_INVALID, "a polygon needs %d numbers, not %" PRId64, POLYGON_NUMBERS,
                       polygons->shape[1]);
    }
    for (int64_t i = 0; i < polygons->shape[0]; i++) {
        double first = number_at(polygons, i * POLYGON_NUMBERS + FIRST_VERTEX);
        double end = number_at(polygons, i * POLYGON_NUMBERS + END_VERTEX);
        if (first < 0 || end < first || end > (double)vertex_count) {
            return hr_fail(HR_BAD_SAMPLE,
                           "polygon %" PRId64 " spans vertices %g to %g, but there are %" PRId64, i,
                           first, end, vertex_count);
        }
    }
    return HR_OK;
}

static void write_polygon(const hr_sample *sample, totals place, double id, int64_t first,
                          int64_t count) {
    const hr_tensor *polygons = sample->outputs[POLYGONS_OUTPUT];
    const double row[] = {id, (double)place.vertices, (double)(place.vertices + count)};
    for (int i = 0; i < POLYGON_NUMBERS; i++) {
        hr_store_double(polygons->data, polygons->spec.dtype, place.polygons * POLYGON_NUMBERS + i,
                        row[i]);
    }
    const hr_tensor *vertices = sample->inputs[VERTICES_INPUT];
    size_t size = vertices->shape[1] * hr_dtype_size(vertices->spec.dtype);
    memcpy((char *)sample->outputs[VERTICES_OUTPUT]->data + place.vertices * size,
           (const char *)vertices->data + first * size, count * size);
}

/* Runs twice: to measure the outputs, and to write them. */
static totals select_polygons(const hr_sample *sample, bool writes) {
    bool reindexes = ((const select_args *)sample->args)->reindex_masks;
    const hr_tensor *ids = sample->inputs[IDS_INPUT];
    const hr_tensor *polygons = sample->inputs[POLYGONS_INPUT];
    totals done = {0};
    for (int64_t i = 0; i < ids->shape[0]; i++) {
        double id = number_at(ids, i);
        for (int64_t row = 0; row < polygons->shape[0] * POLYGON_NUMBERS; row += POLYGON_NUMBERS) {
            if (number_at(polygons, row + MASK_ID) != id) {
                continue;
            }
            int64_t first = (int64_t)number_at(polygons, row + FIRST_VERTEX);
            int64_t count = (int64_t)number_at(polygons, row + END_VERTEX) - first;
            if (writes) {
                write_polygon(sample, done, reindexes ? (double)i : id, first, count);
            }
            done.polygons++;
            done.vertices += count;
        }
    }
    return done;
}

static hr_status run(hr_sample *sample) {
    const hr_tensor *vertices = sample->inputs[VERTICES_INPUT];
    HR_TRY(check_polygons(sample->inputs[POLYGONS_INPUT], vertices->shape[0]));
    totals needed = select_polygons(sample, false);
    HR_TRY(hr_sample_allocate_rows(sample, POLYGONS_OUTPUT, needed.polygons, POLYGON_NUMBERS));
    HR_TRY(hr_sample_allocate_rows(sample, VERTICES_OUTPUT, needed.vertices, vertices->shape[1]));
    select_polygons(sample, true);
    return HR_OK;
}

HR_OPERATOR(segmentation_select_masks) = {
    .info =
        {
            .name = "segmentation.select_masks",
            .help = "Keeps the polygons of some masks, in the order of their ids.\n\n"
                    "Takes the ids, then polygons and vertices as readers.coco gives them, and "
                    "gives polygons and vertices.",
            .min_inputs = INPUT_COUNT,
            .max_inputs = INPUT_COUNT,
            .outputs = OUTPUT_COUNT,
        },
    .arg_groups = {{select_rows, 0}},
    .args_size = sizeof(select_args),
    .infer = infer,
    .run = run,
};
