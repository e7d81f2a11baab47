/* Turns what an annotation file says into the images that a reader is to give. */
#include "ops/readers/coco/dataset.h"

#include <inttypes.h>
#include <stdlib.h>

#include "ops/readers/coco/parser.h"

size_t hr_coco_item_size(hr_coco_table table) {
    static const size_t sizes[HR_COCO_TABLE_COUNT] = {
        [HR_COCO_IMAGES] = sizeof(hr_coco_image),  [HR_COCO_OBJECTS] = sizeof(hr_coco_object),
        [HR_COCO_POLYGONS] = sizeof(hr_coco_span), [HR_COCO_VERTICES] = sizeof(hr_coco_vertex),
        [HR_COCO_RUNS] = sizeof(uint32_t),         [HR_COCO_NAMES] = sizeof(char),
        [HR_COCO_POSES] = sizeof(hr_coco_pose),    [HR_COCO_KEYPOINTS] = sizeof(hr_coco_keypoint),
    };
    return sizes[table];
}

hr_status hr_coco_append(hr_coco_dataset *set, hr_coco_table table, const void *items,
                         int64_t count) {
    return hr_vector_append(&set->tables[table], items, count, hr_coco_item_size(table));
}

void *hr_coco_item(const hr_coco_dataset *set, hr_coco_table table, int64_t index) {
    return (char *)set->tables[table].items + index * hr_coco_item_size(table);
}

void hr_coco_free(hr_coco_dataset *set) {
    for (int i = 0; i < HR_COCO_TABLE_COUNT; i++) {
        free(set->tables[i].items);
    }
}

static int compare_poses(const void *first, const void *second) {
    return HR_COMPARE(((const hr_coco_pose *)first)->place, ((const hr_coco_pose *)second)->place);
}

hr_coco_span hr_coco_keypoints_of(const hr_coco_dataset *set, const hr_coco_object *object) {
    hr_coco_pose key = {.place = object->place};
    const hr_coco_pose *found =
        hr_vector_search(&set->tables[HR_COCO_POSES], &key, sizeof key, compare_poses);
    return found ? found->keypoints : (hr_coco_span){0};
}

static int compare_categories(const void *first, const void *second) {
    return HR_COMPARE(((const hr_coco_category *)first)->id,
                      ((const hr_coco_category *)second)->id);
}

static int compare_image_ids(const void *first, const void *second) {
    return HR_COMPARE(((const hr_coco_image *)first)->id, ((const hr_coco_image *)second)->id);
}

/* Numbers come first. Names are stored in the file's order, which decides the rest. */
static int compare_reading_order(const void *first, const void *second) {
    const hr_coco_image *one = first;
    const hr_coco_image *other = second;
    if (one->id_is_text != other->id_is_text) {
        return HR_COMPARE(one->id_is_text, other->id_is_text);
    }
    return one->id_is_text ? HR_COMPARE(one->name, other->name) : compare_image_ids(one, other);
}

static int compare_objects(const void *first, const void *second) {
    const hr_coco_object *one = first;
    const hr_coco_object *other = second;
    return one->image_id != other->image_id ? HR_COMPARE(one->image_id, other->image_id)
                                            : HR_COMPARE(one->place, other->place);
}

static hr_status assign_labels(hr_coco_dataset *set, hr_vector *categories, const hr_setup *setup) {
    hr_vector_sort(categories, sizeof(hr_coco_category), compare_categories);
    int64_t unlisted = 0;
    for (int64_t i = 0; i < set->tables[HR_COCO_OBJECTS].count; i++) {
        hr_coco_object *object = hr_coco_item(set, HR_COCO_OBJECTS, i);
        hr_coco_category key = {.id = object->category};
        const hr_coco_category *found =
            hr_vector_search(categories, &key, sizeof key, compare_categories);
        object->category = found ? found->label : 0;
        unlisted += !found;
    }
    if (unlisted == 0) {
        return HR_OK;
    }
    return hr_setup_warn(setup, "%" PRId64 " annotations get label 0: their category is not listed",
                         unlisted);
}

static hr_status refuse_shared_ids(const hr_coco_dataset *set) {
    const hr_coco_image *images = set->tables[HR_COCO_IMAGES].items;
    for (int64_t i = 1; i < set->tables[HR_COCO_IMAGES].count; i++) {
        const char *name = hr_coco_item(set, HR_COCO_NAMES, images[i].name);
        const char *previous = hr_coco_item(set, HR_COCO_NAMES, images[i - 1].name);
        if (images[i].id == images[i - 1].id && strcmp(name, previous) != 0) {
            return hr_fail(HR_INVALID, "\"%s\" and \"%s\" have the same id", previous, name);
        }
    }
    return HR_OK;
}

static hr_status attach_objects(hr_coco_dataset *set, const hr_setup *setup) {
    hr_vector_sort(&set->tables[HR_COCO_IMAGES], sizeof(hr_coco_image), compare_image_ids);
    hr_vector_sort(&set->tables[HR_COCO_OBJECTS], sizeof(hr_coco_object), compare_objects);
    HR_TRY(refuse_shared_ids(set));
    const hr_coco_object *objects = set->tables[HR_COCO_OBJECTS].items;
    int64_t object_count = set->tables[HR_COCO_OBJECTS].count;
    int64_t strays = object_count;
    int64_t first = 0;
    for (int64_t i = 0; i < set->tables[HR_COCO_IMAGES].count; i++) {
        hr_coco_image *image = hr_coco_item(set, HR_COCO_IMAGES, i);
        while (first < object_count && objects[first].image_id < image->id) {
            first++;
        }
        int64_t end = first;
        while (end < object_count && objects[end].image_id == image->id) {
            end++;
        }
        image->objects = (hr_coco_span){first, end - first};
        bool is_repeat = i > 0 && image[-1].id == image->id;
        strays -= is_repeat ? 0 : end - first;
    }
    if (strays == 0) {
        return HR_OK;
    }
    return hr_setup_warn(setup, "%" PRId64 " annotations are ignored: their image is not listed",
                         strays);
}

typedef struct named_image {
    const char *name;
    hr_coco_image image;
} named_image;

static int compare_names(const void *first, const void *second) {
    return strcmp(((const named_image *)first)->name, ((const named_image *)second)->name);
}

static hr_status keep_named(hr_coco_dataset *set, hr_strings names, hr_vector *by_name) {
    hr_vector *images = &set->tables[HR_COCO_IMAGES];
    for (int64_t i = 0; i < images->count; i++) {
        const hr_coco_image *image = hr_coco_item(set, HR_COCO_IMAGES, i);
        named_image entry = {hr_coco_item(set, HR_COCO_NAMES, image->name), *image};
        HR_TRY(hr_vector_append(by_name, &entry, 1, sizeof entry));
    }
    hr_vector_sort(by_name, sizeof(named_image), compare_names);
    images->count = 0;
    for (int64_t i = 0; i < names.count; i++) {
        named_image key = {.name = names.values[i]};
        const named_image *found = hr_vector_search(by_name, &key, sizeof key, compare_names);
        if (!found) {
            return hr_fail(HR_INVALID, "`images` has \"%s\", which is not listed", key.name);
        }
        HR_TRY(hr_coco_append(set, HR_COCO_IMAGES, &found->image, 1));
    }
    return HR_OK;
}

static hr_status order_images(hr_coco_dataset *set, hr_strings names) {
    if (names.count == 0) {
        hr_vector_sort(&set->tables[HR_COCO_IMAGES], sizeof(hr_coco_image), compare_reading_order);
        return HR_OK;
    }
    hr_vector by_name = {0};
    hr_status status = keep_named(set, names, &by_name);
    free(by_name.items);
    return status;
}

static void drop_empty_images(hr_vector *table) {
    hr_coco_image *images = table->items;
    int64_t kept = 0;
    for (int64_t i = 0; i < table->count; i++) {
        if (images[i].objects.count > 0) {
            images[kept++] = images[i];
        }
    }
    table->count = kept;
}

hr_status hr_coco_read(hr_coco_dataset *set, const char *path, const hr_coco_selection *selection,
                       const hr_setup *setup) {
    hr_vector categories = {0};
    hr_status status = hr_coco_parse(path, selection, set, &categories);
    if (status == HR_OK && !selection->avoid_class_remapping) {
        status = assign_labels(set, &categories, setup);
    }
    free(categories.items);
    HR_TRY(status);
    HR_TRY(attach_objects(set, setup));
    HR_TRY(order_images(set, selection->images));
    if (selection->skip_empty) {
        drop_empty_images(&set->tables[HR_COCO_IMAGES]);
    }
    if (set->tables[HR_COCO_IMAGES].count == 0) {
        return hr_fail(HR_INVALID, "no images%s are listed",
                       selection->skip_empty ? " with objects" : "");
    }
    return HR_OK;
}
