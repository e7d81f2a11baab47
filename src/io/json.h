/* Walks a JSON file that is too large to hold as a tree. The values that are asked for are
 * parsed; the others are passed over by their brackets and quotes alone. */
#ifndef HR_IO_JSON_H
#define HR_IO_JSON_H

#include "io/json_value.h"

typedef struct hr_json hr_json;

/* Each of these consumes the value at the cursor. */
typedef hr_status hr_json_visitor(hr_json *json, void *context);
typedef hr_status hr_json_member_visitor(hr_json *json, int name, void *context);

/* Visits the file's one value. A failure's message gains the line and column. */
hr_status hr_json_read(const char *path, hr_json_visitor *visit, void *context);

hr_status hr_json_each_element(hr_json *json, hr_json_visitor *visit, void *context);

/* Visits the members that are among `names`, which ends with NULL, and gives each one's index. */
hr_status hr_json_each_member(hr_json *json, const char *const *names,
                              hr_json_member_visitor *visit, void *context);

/* Puts the value in the document, in place of what that held. */
hr_status hr_json_parse(hr_json *json, hr_json_document *document);

#endif
