/* The adapter between RapidJSON's events and hr_json_document. */
#include <csetjmp>

#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>

extern "C" {
#include "base/limits.h"
#include "io/json_value.h"
}

namespace {

constexpr unsigned flags = rapidjson::kParseStopWhenDoneFlag | rapidjson::kParseNanAndInfFlag |
                           rapidjson::kParseCommentsFlag | rapidjson::kParseTrailingCommasFlag;

/* With these, the library needs no C++ runtime. */
struct heap : rapidjson::CrtAllocator {
    static void *operator new(size_t size) noexcept {
        return malloc(size);
    }
    static void operator delete(void *memory) {
        free(memory);
    }

    /* RapidJSON would write through a null pointer. The reader still frees the old memory. */
    void *Realloc(void *memory, size_t /*old_size*/, size_t size) {
        void *grown = realloc(memory, size);
        if (!grown) {
            longjmp(escape, 1);
        }
        return grown;
    }

    jmp_buf escape;
};

using reader = rapidjson::GenericReader<rapidjson::UTF8<>, rapidjson::UTF8<>, heap>;

/* RapidJSON names the methods. False stops it. */
class builder : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, builder> {
  public:
    explicit builder(hr_json_document *target) : document(target) {
    }

    bool Null() {
        return add(HR_JSON_NULL, 0);
    }
    bool Bool(bool value) {
        return add(HR_JSON_BOOL, value ? 1 : 0);
    }
    bool Int(int value) {
        return Int64(value);
    }
    bool Uint(unsigned value) {
        return Int64(value);
    }
    bool Int64(int64_t value) {
        return add(HR_JSON_INTEGER, value);
    }
    bool Uint64(uint64_t value) {
        return value > INT64_MAX ? Double((double)value) : Int64((int64_t)value);
    }
    bool Double(double value) {
        int64_t bits = 0;
        memcpy(&bits, &value, sizeof bits);
        return add(HR_JSON_REAL, bits);
    }

    /* The text may yet move, so until the end a value has its offset. */
    bool String(const char *text, rapidjson::SizeType length, bool /*copy*/) {
        return add(HR_JSON_TEXT, document->text.count, length) &&
               succeeds(hr_vector_append(&document->text, text, (int64_t)length + 1, 1));
    }

    bool StartArray() {
        return open(HR_JSON_LIST);
    }
    bool StartObject() {
        return open(HR_JSON_OBJECT);
    }
    bool EndArray(rapidjson::SizeType count) {
        return close(count);
    }
    bool EndObject(rapidjson::SizeType count) {
        return close(count);
    }

    hr_status failure() const {
        return status;
    }

    void point_at_text() const {
        for (int64_t i = 0; document->text.count > 0 && i < document->values.count; i++) {
            hr_json_value *value = values() + i;
            if (value->type == HR_JSON_TEXT) {
                value->text = (const char *)document->text.items + value->integer;
            }
        }
    }

  private:
    hr_json_value *values() const {
        return (hr_json_value *)document->values.items;
    }
    hr_json_value *last() const {
        return values() + document->values.count - 1;
    }

    bool succeeds(hr_status result) {
        status = result;
        return result == HR_OK;
    }

    bool add(hr_json_type type, int64_t integer, uint32_t count = 0) {
        const hr_json_value value = {type, count, {integer}};
        hr_vector *array = &document->values;
        if (array->count == array->capacity) {
            return succeeds(hr_vector_append(array, &value, 1, sizeof value));
        }
        values()[array->count++] = value;
        return true;
    }

    /* While a container is open, it has the index of the one around it. */
    bool open(hr_json_type type) {
        if (++depth > most_depth) {
            return succeeds(hr_fail_limit(HR_INVALID, HR_LIMIT_JSON_DEPTH,
                                          "the JSON is nested %d deep or more", depth));
        }
        int64_t outer = innermost;
        innermost = document->values.count;
        return add(type, outer);
    }

    bool close(uint32_t count) {
        hr_json_value *container = values() + innermost;
        innermost = container->integer;
        container->count = count;
        container->descendants = last() - container;
        depth--;
        return true;
    }

    hr_json_document *document;
    hr_status status = HR_OK;
    int64_t innermost = 0;
    int depth = 0;
    int64_t most_depth = hr_limit(HR_LIMIT_JSON_DEPTH);
};

/* False if memory ran out. */
bool parse(reader &parser, heap &allocator, rapidjson::StringStream &stream, builder &handler) {
    if (setjmp(allocator.escape) != 0) {
        return false;
    }
    parser.Parse<flags>(stream, handler);
    return true;
}

} // namespace

hr_status hr_json_document_parse(hr_json_document *document, const char **cursor) {
    hr_json_document_clear(document);
    builder handler(document);
    heap allocator;
    rapidjson::StringStream stream(*cursor);
    reader parser(&allocator);
    if (!parse(parser, allocator, stream, handler)) {
        hr_json_document_clear(document);
        return hr_fail_no_memory();
    }
    rapidjson::ParseResult result(parser.GetParseErrorCode(), parser.GetErrorOffset());
    document->source = *cursor;
    document->source_length = result.IsError() ? result.Offset() : stream.Tell();
    *cursor += document->source_length;
    if (!result.IsError()) {
        handler.point_at_text();
        return HR_OK;
    }
    hr_json_document_clear(document);
    if (handler.failure() != HR_OK) {
        return handler.failure();
    }
    return hr_fail(HR_INVALID, "not valid JSON (%s)", rapidjson::GetParseError_En(result.Code()));
}
