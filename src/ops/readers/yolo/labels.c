#include "ops/readers/yolo/labels.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "io/file.h"
#include "io/text.h"

#define BOX_NUMBERS 4
#define LEAST_VERTICES 3
#define SPACES " \t"
#define LONGEST_QUOTE 40

/* Tools let a coordinate stray past the image. One that is further out is in another unit. */
#define MAX_OVERHANG 0.5F

hr_status hr_yolo_label_path(const char *folder, const char *image, char path[PATH_MAX]) {
    static const char images[] = "images/";
    static const char labels[] = "labels/";
    static const char ending[] = ".txt";
    int length = snprintf(path, PATH_MAX, "%s%s%s", folder ? folder : "", folder ? "/" : "", image);
    if (length + sizeof ending > PATH_MAX) {
        return hr_fail(HR_BAD_SAMPLE, "the path is too long");
    }
    char *last = NULL;
    for (char *found = strstr(path, images); found; found = strstr(found + 1, images)) {
        last = found == path || found[-1] == '/' ? found : last;
    }
    if (last) {
        memcpy(last, labels, sizeof labels - 1); /* NOLINT(bugprone-not-null-terminated-result) */
    }
    char *dot = strrchr(path, '.');
    memcpy(dot && !strchr(dot, '/') ? dot : path + length, ending, sizeof ending);
    return HR_OK;
}

static locale_t c_locale;

static void make_c_locale(void) {
    c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

static hr_status read_numbers(const char *line, float *numbers, int64_t *count) {
    *count = 0;
    for (line += strspn(line, SPACES); *line; line += strspn(line, SPACES)) {
        size_t length = strcspn(line, SPACES);
        char *end = NULL;
        float number = strtof_l(line, &end, c_locale);
        if (end != line + length || !isfinite(number)) {
            return hr_fail(HR_BAD_SAMPLE, "\"%.*s\" is not a number",
                           (int)HR_MIN(length, LONGEST_QUOTE), line);
        }
        numbers[(*count)++] = number;
        line = end;
    }
    return HR_OK;
}

static hr_status check_shares(const float *numbers, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        if (numbers[i] < -MAX_OVERHANG || numbers[i] > 1 + MAX_OVERHANG) {
            return hr_fail(HR_BAD_SAMPLE,
                           "%g is no coordinate: they are shares of the image, from 0 to 1",
                           numbers[i]);
        }
    }
    return HR_OK;
}

static hr_status take_box(const float *numbers, hr_yolo_object *object) {
    HR_TRY(check_shares(numbers, BOX_NUMBERS));
    for (int axis = 0; axis < 2; axis++) {
        float extent = numbers[2 + axis];
        if (extent < 0) {
            return hr_fail(HR_BAD_SAMPLE, "the box has a negative width or height");
        }
        object->box[axis] = numbers[axis] - extent / 2;
        object->box[2 + axis] = numbers[axis] + extent / 2;
    }
    return HR_OK;
}

static hr_status take_polygon(const float *numbers, int64_t count, hr_yolo_object *object) {
    if (count % 2 != 0 || count / 2 < LEAST_VERTICES) {
        return hr_fail(HR_BAD_SAMPLE,
                       "%" PRId64 " numbers follow the class: a box has 4, a polygon has x and y "
                       "for 3 points or more, and a pose needs `keypoints`",
                       count);
    }
    HR_TRY(check_shares(numbers, count));
    object->points = numbers;
    object->vertex_count = count / 2;
    for (int axis = 0; axis < 2; axis++) {
        object->box[axis] = object->box[2 + axis] = numbers[axis];
        for (int64_t i = axis; i < count; i += 2) {
            object->box[axis] = HR_MIN(object->box[axis], numbers[i]);
            object->box[2 + axis] = HR_MAX(object->box[2 + axis], numbers[i]);
        }
    }
    return HR_OK;
}

static hr_status take_pose(const float *numbers, int64_t count, int64_t keypoints,
                           hr_yolo_object *object) {
    int64_t plain = BOX_NUMBERS + 2 * keypoints;
    if (count != plain && count != plain + keypoints) {
        return hr_fail(HR_BAD_SAMPLE,
                       "%" PRId64 " numbers follow the class, but a box and %" PRId64
                       " keypoints have %" PRId64 ", or %" PRId64 " with their visibility",
                       count, keypoints, plain, plain + keypoints);
    }
    object->points = numbers + BOX_NUMBERS;
    object->keypoint_numbers = count == plain ? 2 : 3;
    for (int64_t i = 0; i < keypoints; i++) {
        const float *point = object->points + i * object->keypoint_numbers;
        /* One that is not labelled may have any negative coordinates. */
        const float shares[] = {fmaxf(point[0], 0), fmaxf(point[1], 0)};
        HR_TRY(check_shares(shares, HR_COUNT(shares)));
    }
    return take_box(numbers, object);
}

static hr_status take_object(const float *numbers, int64_t count, int64_t keypoints,
                             hr_yolo_object *object) {
    const float most_classes = 1 << 24; /* floats tell that many apart */
    float label = *numbers++;
    count--;
    if (label < 0 || label >= most_classes || label != floorf(label)) {
        return hr_fail(HR_BAD_SAMPLE, "the class is %g, but must be a whole number from 0 to %.0f",
                       label, most_classes - 1);
    }
    *object = (hr_yolo_object){.label = (int32_t)label};
    if (keypoints > 0) {
        return take_pose(numbers, count, keypoints, object);
    }
    return count == BOX_NUMBERS ? take_box(numbers, object) : take_polygon(numbers, count, object);
}

static hr_status parse(char *text, const char *path, int64_t keypoints, hr_arena *scratch,
                       hr_yolo_labels *labels) {
    /* A number takes two characters with its separator, and an object has at least five. */
    size_t most_numbers = strlen(text) / 2 + 1;
    size_t most_objects = most_numbers / (1 + BOX_NUMBERS) + 1;
    float *numbers = hr_arena_allocate(scratch, most_numbers * sizeof *numbers);
    labels->objects = hr_arena_allocate(scratch, most_objects * sizeof *labels->objects);
    if (!numbers || !labels->objects) {
        return HR_NO_MEMORY;
    }
    int64_t line_number = 1;
    for (const char *line = NULL; (line = hr_text_next_line(&text)); line_number++) {
        int64_t count = 0;
        hr_status status = read_numbers(line, numbers, &count);
        if (status == HR_OK && count > 0) {
            status = take_object(numbers, count, keypoints, &labels->objects[labels->count++]);
        }
        if (status != HR_OK) {
            return hr_annotate(status, "%s, line %" PRId64, path, line_number);
        }
        numbers += count;
    }
    return HR_OK;
}

static hr_status read_text(const hr_file *file, hr_arena *scratch, char **text) {
    if (file->size > hr_limit(HR_LIMIT_LABEL_FILE_BYTES)) {
        return hr_fail_limit(HR_BAD_SAMPLE, HR_LIMIT_LABEL_FILE_BYTES,
                             "the file has %" PRId64 " bytes", file->size);
    }
    char *bytes = hr_arena_allocate(scratch, file->size);
    *text = hr_arena_allocate(scratch, HR_TEXT_ROOM(file->size));
    if (!bytes || !*text) {
        return HR_NO_MEMORY;
    }
    HR_TRY(hr_file_read(file, bytes));
    hr_status status = hr_text_decode(bytes, file->size, *text);
    return status == HR_INVALID ? HR_BAD_SAMPLE : status;
}

hr_status hr_yolo_read(int folder, const char *path, int64_t keypoints, hr_arena *scratch,
                       hr_yolo_labels *labels) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_c_locale);
    *labels = (hr_yolo_labels){0};
    hr_file file;
    char *text = NULL;
    hr_status status = hr_file_open_container(folder, path, &file);
    if (status == HR_OK) {
        status = read_text(&file, scratch, &text);
        hr_file_close(&file);
    } else if (status == HR_BAD_SAMPLE) {
        struct stat link; /* one that leads nowhere is a fault, and no background image */
        HR_TRY(hr_path_examine(folder, path, AT_SYMLINK_NOFOLLOW, &link));
        if (!link.st_mode && errno == ENOENT) {
            return HR_OK;
        }
    }
    if (status != HR_OK) {
        return hr_annotate(status, "%s", path);
    }
    return parse(text, path, keypoints, scratch, labels);
}
