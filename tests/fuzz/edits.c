/* The two targets whose inputs are scenes. A mutation is an edit that leaves a scene, and operators
 * and arguments come from the descriptors, so a new one is fuzzed with no change here. */
#include "exec/checkpoint_format.h"
#include "operator/registry.h"
#include "play.h"
#include "values.h"

#define ATTEMPTS 8
#define MOST_CHANNELS 4

typedef void edit(scene *changed);

/* An external source, or any other node. NULL if there is none. */
static scene_node *draw_node(scene *changed, bool fed) {
    scene_node *found = NULL;
    int count = 0;
    for (int i = 0; i < changed->node_count; i++) {
        if (is_fed(&changed->nodes[i]) == fed && draw(++count) == 0) {
            found = &changed->nodes[i];
        }
    }
    return found;
}

static const hr_arg_info *draw_row(const hr_operator_info *op, unsigned flags) {
    const hr_arg_info *found = NULL;
    const hr_arg_info *row = NULL;
    for (int i = 0, count = 0; (row = hr_operator_arg_at(op, i)); i++) {
        if ((row->flags & (flags | HR_ARG_HINT)) == flags && draw(++count) == 0) {
            found = row;
        }
    }
    return found;
}

/* The node's argument of that row, which is added if it has none. */
static hr_arg *argument_for(scene_node *node, const hr_arg_info *row) {
    for (int i = 0; i < node->arg_count; i++) {
        if (strcmp(node->args[i].name, row->name) == 0) {
            return &node->args[i];
        }
    }
    node->arg_count = HR_MIN(node->arg_count + 1, MOST_ARGS);
    node->args[node->arg_count - 1] = (hr_arg){.name = row->name};
    return &node->args[node->arg_count - 1];
}

static const hr_arg_info *row_named(const hr_operator_info *op, const char *name) {
    const hr_arg_info *row = NULL;
    for (int i = 0; (row = hr_operator_arg_at(op, i)) && strcmp(row->name, name) != 0; i++) {
    }
    return row;
}

static void set_argument(scene *changed) {
    scene_node *node = draw_node(changed, draw(20) == 0);
    const hr_arg_info *row = node ? draw_row(node->op, 0) : NULL;
    if (row && node->arg_count > 0 && draw(2)) {
        row = row_named(node->op, node->args[draw(node->arg_count)].name);
    }
    if (row) {
        draw_constant(&changed->memory, row, argument_for(node, row));
    }
}

static void drop_argument(scene *changed) {
    scene_node *node = draw_node(changed, false);
    if (node && node->arg_count > 0) {
        int index = draw(node->arg_count);
        node->args[index] = node->args[--node->arg_count];
    }
}

/* Puts a source of scalars or short lists before all nodes, each of which moves up by one. */
static hr_edge add_source(scene *changed, hr_dtype dtype) {
    memmove(changed->nodes + 1, changed->nodes, changed->node_count++ * sizeof(scene_node));
    for (scene_node *node = changed->nodes + 1; node < changed->nodes + changed->node_count;
         node++) {
        for (int i = 0; i < node->input_count; i++) {
            node->inputs[i].node++;
        }
        for (int i = 0; i < node->arg_count; i++) {
            node->args[i].edge.node += node->args[i].per_sample;
        }
    }
    const hr_operator *op = NULL;
    CHECK_OK(hr_operator_find("external_source", &op));
    scene_node *source = changed->nodes;
    *source = (scene_node){&op->info, .spec = hr_spec_of(dtype, draw(2), "")};
    int64_t length = 1 + draw(4);
    for (int i = 0; i < MOST_SAMPLES; i++) {
        hr_bytes values = with_other_elements(&changed->memory, (hr_bytes){0}, dtype);
        source->samples[i] = (fed_sample){{length}, values};
    }
    return (hr_edge){0, 0};
}

static void feed_argument(scene *changed) {
    scene_node *node = draw_node(changed, false);
    const hr_arg_info *row = node ? draw_row(node->op, HR_ARG_PER_SAMPLE) : NULL;
    if (row && changed->node_count < MOST_NODES) {
        bool takes_floats = row->type == HR_ARG_FLOAT || row->type == HR_ARG_FLOATS;
        hr_edge source = add_source(changed, takes_floats ? HR_FLOAT32 : HR_INT64);
        *argument_for(node + 1, row) = (hr_arg)HR_PER_SAMPLE(row->name, source);
    }
}

static hr_edge draw_edge(const scene *changed, const scene_node *reader) {
    int earlier = (int)(reader - changed->nodes);
    return (hr_edge){draw(HR_MAX(earlier, 1)), draw(4) == 0};
}

static void change_input(scene *changed) {
    scene_node *node = draw_node(changed, false);
    if (!node || node->op->max_inputs == 0 || changed->node_count == MOST_NODES) {
        return;
    }
    hr_edge edge = draw_edge(changed, node);
    if (draw(2)) {
        edge = add_source(changed, draw_dtype());
        node++;
    }
    int index = draw(HR_MIN(node->input_count + 1, MOST_INPUTS));
    node->inputs[index] = edge;
    node->input_count = draw(4) ? HR_MAX(node->input_count, index + 1) : index;
}

/* The node keeps the inputs and the arguments that the new operator can take. */
static void draw_operator(scene *changed, scene_node *node) {
    int count = 0;
    while (hr_operator_at(count)) {
        count++;
    }
    const hr_operator_info *op = hr_operator_at(draw(count));
    node->op = op->flags & HR_OP_FED ? node->op : op;
    op = node->op;
    node->input_count = HR_MIN(node->input_count, op->max_inputs);
    while (node->input_count < HR_MIN(op->min_inputs, MOST_INPUTS)) {
        node->inputs[node->input_count++] = draw_edge(changed, node);
    }
    for (int i = node->arg_count - 1; i >= 0; i--) {
        if (!row_named(op, node->args[i].name)) {
            node->args[i] = node->args[--node->arg_count];
        }
    }
    const hr_arg_info *row = NULL;
    for (int i = 0; (row = hr_operator_arg_at(op, i)); i++) {
        if (row->flags & HR_ARG_REQUIRED) {
            draw_constant(&changed->memory, row, argument_for(node, row));
        }
    }
}

static void replace_operator(scene *changed) {
    scene_node *node = draw_node(changed, false);
    if (node) {
        draw_operator(changed, node);
    }
}

static void append_operator(scene *changed) {
    const scene_node *last = &changed->nodes[changed->node_count - 1];
    if (changed->node_count < MOST_NODES && !is_fed(last)) {
        scene_node *node = &changed->nodes[changed->node_count];
        *node = (scene_node){last->op, .inputs = {{changed->node_count - 1, 0}}, .input_count = 1};
        changed->node_count++;
        draw_operator(changed, node);
    }
}

static void change_options(scene *changed) {
    changed->options.batch_size = 1 + draw(MOST_SAMPLES);
    changed->options.on_error = draw(4) ? HR_ON_ERROR_RAISE : HR_ON_ERROR_REPLACE;
}

static void change_spec(scene *changed) {
    scene_node *source = draw_node(changed, true);
    if (source && draw(2)) {
        source->spec.dtype = draw_dtype();
    } else if (source) {
        const char *layout = draw_layout();
        int ndim = *layout ? (int)strlen(layout) : draw(HR_MAX_DIMS + 1);
        for (int axis = source->spec.ndim; axis < ndim; axis++) {
            int64_t extent = 1 + draw(3);
            for (int i = 0; i < MOST_SAMPLES; i++) {
                source->samples[i].shape[axis] = extent;
            }
        }
        source->spec = hr_spec_of(source->spec.dtype, ndim, layout);
    }
}

static void change_shape(scene *changed) {
    scene_node *source = draw_node(changed, true);
    if (source && source->spec.ndim > 0) {
        int axis = draw(source->spec.ndim);
        int64_t extent = draw(4) ? draw(6) : draw(70);
        int only = draw(2) ? draw(changed->options.batch_size) : -1;
        for (int i = 0; i < MOST_SAMPLES; i++) {
            source->samples[i].shape[axis] =
                only < 0 || only == i ? extent : source->samples[i].shape[axis];
        }
    }
}

/* A sample with no elements costs nothing to send, however long its other axes are. */
static void make_hollow(scene *changed) {
    static const int64_t extents[] = {1, 1 << 30, INT32_MAX, (int64_t)1 << 31, (int64_t)1 << 32};
    scene_node *source = draw_node(changed, true);
    if (source && source->spec.ndim > 0) {
        int long_axis = draw(source->spec.ndim);
        int empty_axis = draw(source->spec.ndim);
        int64_t extent = DRAW_FROM(extents);
        for (int i = 0, count = draw(2) ? 1 : MOST_SAMPLES; i < count; i++) {
            int64_t *shape = source->samples[i].shape;
            for (int axis = 0; axis < source->spec.ndim; axis++) {
                shape[axis] = shape[axis] > MOST_CHANNELS ? 1 : shape[axis]; /* within the limit */
            }
            shape[long_axis] = extent;
            shape[empty_axis] = 0;
        }
    }
}

static void change_values(scene *changed) {
    scene_node *source = draw_node(changed, true);
    if (!source) {
        return;
    }
    fed_sample *sample = &source->samples[draw(changed->options.batch_size)];
    bool may_be_file = source->spec.dtype == HR_UINT8 && source->spec.ndim == 1;
    if (may_be_file) {
        sample->values = with_other_bytes(&changed->memory, sample->values);
        sample->shape[0] = (int64_t)sample->values.size;
    } else {
        sample->values = with_other_elements(&changed->memory, sample->values, source->spec.dtype);
    }
}

static void change_file(scene *changed) {
    if (changed->file_count > 0) {
        scene_file *file = &changed->files[draw(changed->file_count)];
        file->contents = with_other_bytes(&changed->memory, file->contents);
        changed->checkpoint.size = 0; /* which would be refused, as from other data */
    }
}

static void change_reader(scene *changed) {
    set_argument(changed);
    changed->checkpoint.size = draw(4) ? 0 : changed->checkpoint.size;
}

/* A body begins with its positions and ends with its readers' states, all of them words. */
static hr_bytes with_other_word(hr_arena *memory, hr_bytes body) {
    size_t count = body.size / sizeof(int64_t);
    uint8_t *copy = copy_into(memory, body, 0);
    size_t reach = draw(2) ? 3 : 40;
    size_t distance = draw((int)HR_MIN(count, reach)) * sizeof(int64_t);
    size_t offset = draw(3) ? body.size - sizeof(int64_t) - distance : distance;
    memcpy(copy + offset, &(int64_t){draw_integer()}, sizeof(int64_t));
    return (hr_bytes){copy, body.size};
}

static void change_checkpoint_body(scene *changed) {
    void *memory = NULL;
    hr_bytes body;
    hr_vector packed = {0};
    if (changed->checkpoint.size > 0 &&
        hr_checkpoint_unpack(changed->checkpoint, &memory, &body) == HR_OK &&
        body.size >= sizeof(int64_t)) {
        body = (draw(2) ? with_other_word : with_other_bytes)(&changed->memory, body);
        CHECK_OK(hr_checkpoint_pack((hr_bytes){0}, body, &packed));
        hr_bytes bytes = {packed.items, packed.count};
        changed->checkpoint = (hr_bytes){copy_into(&changed->memory, bytes, 0), bytes.size};
    }
    free(packed.items);
    free(memory);
}

static void change_checkpoint_frame(scene *changed) {
    hr_bytes bytes = with_other_bytes(&changed->memory, changed->checkpoint);
    if (bytes.size >= sizeof(uint64_t)) {
        seal((uint8_t *)bytes.data, bytes.size - sizeof(uint64_t));
    }
    changed->checkpoint = bytes;
}

/* Tries edits until one gives another scene, whose nodes the library takes. */
static size_t apply(edit *const *edits, int count, uint8_t *bytes, size_t size, size_t capacity) {
    static scene changed;
    bool is_done = false;
    for (int attempt = 0; attempt < ATTEMPTS && !is_done; attempt++) {
        hr_vector written = {0};
        if (read_scene((hr_bytes){bytes, size}, &changed) == HR_OK) {
            edits[draw(count)](&changed);
            is_done = write_scene(&changed, &written) == HR_OK &&
                      (size_t)written.count <= capacity &&
                      ((size_t)written.count != size || memcmp(written.items, bytes, size) != 0);
        }
        free_scene(&changed);
        if (is_done) {
            size = written.count;
            memcpy(bytes, written.items, size);
        }
        free(written.items);
    }
    return size;
}

/* An edit that is listed more often is drawn more often. */
static size_t mutate_operators(uint8_t *bytes, size_t size, size_t capacity) {
    static edit *const edits[] = {
        set_argument,  set_argument,  set_argument,     set_argument,    set_argument,
        set_argument,  drop_argument, feed_argument,    change_input,    change_spec,
        change_shape,  change_shape,  make_hollow,      make_hollow,     change_values,
        change_values, change_values, replace_operator, append_operator, change_options,
    };
    return apply(edits, HR_COUNT(edits), bytes, size, capacity);
}

static size_t mutate_readers(uint8_t *bytes, size_t size, size_t capacity) {
    static edit *const edits[] = {
        change_checkpoint_body,
        change_checkpoint_body,
        change_checkpoint_body,
        change_checkpoint_body,
        change_checkpoint_frame,
        change_file,
        change_file,
        change_file,
        change_reader,
        change_reader,
        change_options,
    };
    return apply(edits, HR_COUNT(edits), bytes, size, capacity);
}

const fuzz_target operators_target = {"operators", play_scene, mutate_operators};
const fuzz_target readers_target = {"readers", play_scene, mutate_readers};
