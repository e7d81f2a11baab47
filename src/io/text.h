/* Text files, such as lists and manifests. */
#ifndef HR_IO_TEXT_H
#define HR_IO_TEXT_H

#include "io/storage.h"

/* Gives a whole file as one string, with no byte-order mark, for the caller to free. UTF-16 with
 * such a mark becomes UTF-8. Other bytes stay as they are, since file names have no encoding. */
hr_status hr_text_read(const char *path, char **text);

/* The same, with options for a path that is a URL. They may be NULL. */
hr_status hr_text_read_with(const char *path, const hr_storage_options *options, char **text);

/* The same for a file's bytes that are at hand. `text` needs HR_TEXT_ROOM(size) bytes. */
#define HR_TEXT_ROOM(size) ((size) + (size) / 2 + 1) /* two bytes become three at most */
hr_status hr_text_decode(const char *bytes, size_t size, char *text);

/* Cuts off the line at *cursor, which ends in LF, CRLF or CR. NULL means the end of the text. */
char *hr_text_next_line(char **cursor);

#endif
