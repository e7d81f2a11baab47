#include "io/remote/request.h"

#include <string.h>

static size_t room_for(const char *text) {
    return text ? strlen(text) + 1 : 0;
}

size_t hr_request_text_size(const hr_request *request) {
    return room_for(request->extent.path) + room_for(request->query) +
           room_for(request->unless_tag);
}

static const char *copy_text(char **room, const char *text) {
    if (!text) {
        return NULL;
    }
    char *copy = *room;
    *room = stpcpy(copy, text) + 1;
    return copy;
}

hr_request hr_request_copy(const hr_request *request, char *room) {
    hr_request copy = *request;
    copy.extent.path = copy_text(&room, request->extent.path);
    copy.query = copy_text(&room, request->query);
    copy.unless_tag = copy_text(&room, request->unless_tag);
    return copy;
}

bool hr_same_version(const hr_object_version *one, const hr_object_version *other) {
    return one->size == other->size && strcmp(one->tag, other->tag) == 0;
}
