/* S3's XML, in which all that matters is the text of the innermost elements. */
#ifndef HR_IO_REMOTE_XML_H
#define HR_IO_REMOTE_XML_H

#include "base/common.h"
#include "base/status.h"

/* `path` is such as "/Error/Code". It is called at the end of each element. */
typedef hr_status hr_xml_function(void *context, const char *path, const char *text);

/* What is not XML is HR_IO_ERROR. */
hr_status hr_xml_read(const char *data, int64_t size, hr_xml_function *take, void *context);

#endif
