#include "io/remote/xml.h"

#include <expat.h>
#include <limits.h>
#include <string.h>

#include "io/remote/url.h"

typedef struct reading {
    XML_Parser parser;
    hr_xml_function *take;
    void *context;
    hr_status status;
    hr_url path, text;
} reading;

static void stop(reading *in, hr_status status) {
    in->status = status;
    XML_StopParser(in->parser, XML_FALSE);
}

static void begin_element(void *context, const char *name, const char **attributes) {
    (void)attributes;
    reading *in = context;
    hr_url_add(&in->path, "/%s", name);
    hr_url_clear(&in->text);
}

static void add_text(void *context, const char *text, int length) {
    hr_url_add(&((reading *)context)->text, "%.*s", length, text);
}

static void end_element(void *context, const char *name) {
    reading *in = context;
    if (in->status != HR_OK) {
        return;
    }
    if (in->path.length >= HR_URL_SIZE || in->text.length >= HR_URL_SIZE) {
        stop(in, hr_fail(HR_IO_ERROR, "an element of the server's XML is too long"));
        return;
    }
    hr_status status = in->take(in->context, in->path.text, in->text.text);
    if (status != HR_OK) {
        stop(in, status);
    }
    in->path.length -= strlen(name) + 1;
    in->path.text[in->path.length] = '\0';
    hr_url_clear(&in->text);
}

hr_status hr_xml_read(const char *data, int64_t size, hr_xml_function *take, void *context) {
    reading in = {.parser = XML_ParserCreate(NULL), .take = take, .context = context};
    if (!in.parser) {
        return hr_fail_no_memory();
    }
    XML_SetUserData(in.parser, &in);
    XML_SetElementHandler(in.parser, begin_element, end_element);
    XML_SetCharacterDataHandler(in.parser, add_text);
    bool is_parsed = XML_Parse(in.parser, data, (int)HR_MIN(size, INT_MAX), true) == XML_STATUS_OK;
    if (XML_GetErrorCode(in.parser) == XML_ERROR_NO_MEMORY) {
        in.status = hr_fail_no_memory();
    } else if (!is_parsed && in.status == HR_OK) {
        in.status = hr_fail(HR_IO_ERROR, "the server's answer is not S3's XML: %s",
                            XML_ErrorString(XML_GetErrorCode(in.parser)));
    }
    XML_ParserFree(in.parser);
    return in.status;
}
