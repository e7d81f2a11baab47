/* Loads one epoch of training batches through the C API: train_loader FOLDER [cpu|gpu] */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <headrace/headrace.h>

enum {
    BATCH_SIZE = 32,
    SIDE = 224
};
enum {
    IMAGES,
    LABELS,
    OUTPUT_COUNT
};

#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

static void check(hr_status status) {
    if (status != HR_OK) {
        fprintf(stderr, "train_loader: %s\n", hr_last_error());
        exit(EXIT_FAILURE);
    }
}

static hr_edge add(hr_graph *graph, hr_call call) {
    hr_edge output;
    check(hr_graph_add(graph, &call, &output));
    return output;
}

static hr_edge apply(hr_graph *graph, const char *op, hr_device device, hr_edge input,
                     const hr_arg *args, int arg_count) {
    return add(graph, (hr_call){.op = op,
                                .device = device,
                                .inputs = &input,
                                .input_count = 1,
                                .args = args,
                                .arg_count = arg_count});
}

static hr_graph *describe_training(const char *folder, hr_device device) {
    hr_graph *graph = NULL;
    check(hr_graph_create(&graph));

    const hr_arg reading[] = {HR_STRINGS("file_root", folder), HR_INTS("random_shuffle", true)};
    const hr_edge files = add(graph, (hr_call){.op = "readers.file",
                                               .name = "reader",
                                               .args = reading,
                                               .arg_count = COUNT(reading)});
    const hr_edge labels = {.node = files.node, .output = 1};
    const hr_edge mirror = add(graph, (hr_call){.op = "random.coin_flip"});

    const hr_arg resizing[] = {HR_FLOATS("size", SIDE, SIDE)};
    const hr_arg normalizing[] = {
        HR_PER_SAMPLE("mirror", mirror),
        HR_FLOATS("mean", 123.675, 116.28, 103.53),
        HR_FLOATS("std", 58.395, 57.12, 57.375),
        HR_INTS("dtype", HR_FLOAT16),
    };
    hr_edge images = apply(graph, "decoders.image_random_crop", device, files, NULL, 0);
    images = apply(graph, "resize", device, images, resizing, COUNT(resizing));
    images = apply(graph, "crop_mirror_normalize", device, images, normalizing, COUNT(normalizing));

    check(hr_graph_add_output(graph, images, device));
    check(hr_graph_add_output(graph, labels, HR_CPU));
    return graph;
}

/* A model would read the dense array at hr_batch_data(images, 0). If it does so on a CUDA stream,
 * call hr_batch_use_on_stream() first: the batch can then be released without waiting. */
static void consume(const hr_batch *images, const hr_batch *labels) {
    const int64_t *shape = hr_batch_shape(images, 0);
    const int32_t *label = hr_batch_data(labels, 0);
    printf("%d x %d x %d x %d on the %s, starting with %s, label %d\n", hr_batch_size(images),
           (int)shape[0], (int)shape[1], (int)shape[2],
           hr_batch_device(images) == HR_GPU ? "GPU" : "CPU", hr_batch_source(images, 0), *label);
}

int main(int argc, char **argv) {
    const char *best = hr_gpu_count() > 0 ? "gpu" : "cpu";
    const char *choice = argc == 3 ? argv[2] : best;
    const bool on_gpu = strcmp(choice, "gpu") == 0;
    if (argc < 2 || argc > 3 || (!on_gpu && strcmp(choice, "cpu") != 0)) {
        fputs("usage: train_loader FOLDER [cpu|gpu]\n", stderr);
        return EXIT_FAILURE;
    }

    hr_pipeline_options options = HR_PIPELINE_DEFAULTS;
    options.batch_size = BATCH_SIZE;
    options.gpu_id = on_gpu ? 0 : -1;
    hr_graph *graph = describe_training(argv[1], on_gpu ? HR_GPU : HR_CPU);
    hr_pipeline *pipeline = NULL;
    check(hr_pipeline_build(graph, &options, &pipeline));
    hr_graph_destroy(graph);

    hr_reader_meta meta;
    check(hr_pipeline_reader_meta(pipeline, "reader", &meta));
    for (int64_t seen = 0; seen < meta.epoch_size; seen += BATCH_SIZE) {
        hr_batch *outputs[OUTPUT_COUNT];
        check(hr_pipeline_next(pipeline, -1, outputs));
        consume(outputs[IMAGES], outputs[LABELS]);
        hr_batch_release(outputs[IMAGES]);
        hr_batch_release(outputs[LABELS]);
    }
    hr_pipeline_destroy(pipeline);
    return EXIT_SUCCESS;
}
