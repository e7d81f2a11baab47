#include <inttypes.h>
#include <stdlib.h>

#include "device/jobs.h"
#include "kernels/boxes/anchors.h"
#include "ops/boxes/box.h"

#define BOX_NUMBERS 4
#define MAX_BOXES (1 << 24)

enum {
    BOXES,
    LABELS
};

typedef struct encoder_args {
    hr_floats anchors, means, stds;
    float criteria, scale;
    bool offset;
} encoder_args;

static const hr_arg_info encoder_rows[] = {
    {HR_FIELD(encoder_args, anchors, HR_ARG_FLOATS), .flags = HR_ARG_REQUIRED,
     .help = "The left, top, right and bottom of each anchor in turn."},
    {HR_FIELD(encoder_args, criteria, HR_ARG_FLOAT), HR_DEFAULT(0.5), HR_RANGE(0, 1),
     .help = "The intersection over union that an anchor must exceed to take a box."},
    {HR_FIELD(encoder_args, offset, HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "Give each box relative to its anchor: the centres' distance in anchor sizes, and the "
             "logarithm of the sizes' ratio. The background is then all zeros."},
    {HR_FIELD(encoder_args, scale, HR_ARG_FLOAT), HR_DEFAULT(1),
     .help = "Multiplies boxes and anchors before offsets are taken."},
    {HR_FIELD(encoder_args, means, HR_ARG_FLOATS), HR_DEFAULT(0, 0, 0, 0),
     .help = "Subtracted from the offsets of x, y, width and height."},
    {HR_FIELD(encoder_args, stds, HR_ARG_FLOATS), HR_DEFAULT(1, 1, 1, 1),
     .help = "Divide the offsets after that."},
    {0},
};

static hr_centered_box box_of(hr_floats list) {
    return (hr_centered_box){list.values[0], list.values[1], list.values[2], list.values[3]};
}

static hr_status check_arguments(const encoder_args *args) {
    int64_t numbers = args->anchors.count;
    if (numbers == 0 || numbers % BOX_NUMBERS != 0 || numbers / BOX_NUMBERS > MAX_BOXES) {
        return hr_fail(HR_INVALID,
                       "`anchors` needs four numbers for each of 1 to %d anchors, but has %" PRId64,
                       MAX_BOXES, numbers);
    }
    if (args->means.count != BOX_NUMBERS || args->stds.count != BOX_NUMBERS) {
        return hr_fail(HR_INVALID, "`means` and `stds` need four numbers each");
    }
    for (int i = 0; i < BOX_NUMBERS; i++) {
        if (args->offset && (args->stds.values[i] == 0 || args->scale == 0)) {
            return hr_fail(HR_INVALID, "`stds` and `scale` cannot be zero");
        }
    }
    return HR_OK;
}

static hr_status setup(const hr_setup *context) {
    const encoder_args *args = context->args;
    HR_TRY(check_arguments(args));
    int64_t count = args->anchors.count / BOX_NUMBERS;
    float *edges = malloc(args->anchors.count * sizeof *edges);
    if (!edges) {
        return hr_fail_no_memory();
    }
    for (int64_t i = 0; i < args->anchors.count; i++) {
        edges[i % BOX_NUMBERS * count + i / BOX_NUMBERS] = args->anchors.values[i];
    }
    *(hr_anchor_set *)context->state = (hr_anchor_set){
        .edges = edges,
        .count = (int32_t)count,
        .least_overlap = args->criteria,
        .gives_offsets = args->offset,
        .scale = args->scale,
        .means = box_of(args->means),
        .deviations = box_of(args->stds),
    };
    return HR_OK;
}

static void teardown(void *state) {
    free((void *)((hr_anchor_set *)state)->edges);
}

static hr_status infer(hr_inference *inference) {
    HR_TRY(hr_boxes_check_specs(inference, BOXES));
    if (inference->inputs[LABELS].dtype != HR_INT32) {
        return hr_fail(HR_INVALID, "the labels must be int32, not %s",
                       hr_format_spec(&inference->inputs[LABELS]).text);
    }
    inference->outputs[BOXES] = hr_spec_of(HR_FLOAT32, 2, "");
    inference->outputs[LABELS] = hr_spec_of(HR_INT32, 1, "");
    return HR_OK;
}

static hr_status plan(hr_sample *sample) {
    const hr_anchor_set *anchors = sample->state;
    HR_TRY(hr_boxes_check_shapes(sample, BOXES, 2));
    int64_t count = sample->inputs[BOXES]->shape[0];
    if (count > MAX_BOXES || hr_tensor_elements(sample->inputs[LABELS]) != count) {
        return hr_fail(HR_INVALID, "takes up to %d boxes, with one label each", MAX_BOXES);
    }
    sample->outputs[BOXES]->shape[0] = anchors->count;
    sample->outputs[BOXES]->shape[1] = BOX_NUMBERS;
    sample->outputs[LABELS]->shape[0] = anchors->count;
    return HR_OK;
}

static hr_anchor_job job_for(const hr_anchor_set *anchors, const hr_tensor *boxes,
                             const hr_tensor *labels, void *out_boxes, void *out_labels) {
    return (hr_anchor_job){
        .anchors = *anchors,
        .boxes = boxes->data,
        .labels = labels->data,
        .box_count = (int32_t)boxes->shape[0],
        .out_boxes = out_boxes,
        .out_labels = out_labels,
    };
}

static hr_status run(hr_sample *sample) {
    hr_anchor_job job = job_for(sample->state, sample->inputs[BOXES], sample->inputs[LABELS],
                                sample->outputs[BOXES]->data, sample->outputs[LABELS]->data);
    uint32_t *scratch = hr_arena_allocate(sample->scratch, 2 * sizeof *scratch * job.anchors.count);
    if (!scratch) {
        return HR_NO_MEMORY;
    }
    hr_match_anchors(&job, scratch);
    return HR_OK;
}

static hr_status launch(hr_launch *batch) {
    static const hr_kernel claim = {"anchors", "claim_anchors", HR_ANCHOR_THREADS};
    static const hr_kernel encode = {"anchors", "encode_anchors", HR_ANCHOR_THREADS};
    int64_t box_count = 0;
    for (int i = 0; i < batch->count; i++) {
        box_count += batch->inputs[BOXES][i].shape[0];
    }
    int32_t *claims = hr_queue_scratch(batch->queue, HR_MAX(box_count, 1) * sizeof *claims);
    hr_anchor_set anchors = *(const hr_anchor_set *)batch->state;
    anchors.edges = hr_queue_upload(batch->queue, anchors.edges, anchors.count * sizeof(hr_edges));
    if (!claims || !anchors.edges) {
        return HR_NO_MEMORY;
    }
    hr_job_list claiming = hr_job_list_of(batch->queue, sizeof(hr_anchor_job), batch->count);
    hr_job_list encoding = hr_job_list_of(batch->queue, sizeof(hr_anchor_job), batch->count);
    for (int i = 0; i < batch->count; i++) {
        hr_anchor_job job = job_for(&anchors, &batch->inputs[BOXES][i], &batch->inputs[LABELS][i],
                                    batch->outputs[BOXES][i].data, batch->outputs[LABELS][i].data);
        job.claims = claims;
        claims += job.box_count;
        HR_TRY(hr_job_list_add(&claiming, &job, job.box_count));
        HR_TRY(hr_job_list_add(&encoding, &job, HR_DIVIDE_UP(anchors.count, HR_ANCHOR_THREADS)));
    }
    hr_job_list_launch(&claiming, &claim);
    hr_job_list_launch(&encoding, &encode);
    return HR_OK;
}

HR_OPERATOR(box_encoder) = {
    .info =
        {
            .name = "box_encoder",
            .help = "Assigns boxes and their labels to anchors, as SSD's training targets.\n\n"
                    "Boxes come in as left, top, right and bottom. For each anchor, the centre, "
                    "width and height of its box go out, with its label; an anchor that has none "
                    "gives itself and 0. Each box gets the anchor that it overlaps most, however "
                    "little.",
            .min_inputs = 2,
            .max_inputs = 2,
            .outputs = 2,
        },
    .arg_groups = {{encoder_rows, 0}},
    .args_size = sizeof(encoder_args),
    .state_size = sizeof(hr_anchor_set),
    .setup = setup,
    .teardown = teardown,
    .infer = infer,
    .plan = plan,
    .run = run,
    .launch = launch,
};
