/* Debug annotations as arguments. Those that hold others become JSON. */
#include "base/escape.h"
#include "formats/perfetto/decoder.h"

#include <inttypes.h>

enum {
    DEEPEST_VALUE = 64
};

/* An annotation but for what it holds. */
typedef struct annotation {
    tra_argument argument;
    uint32_t unsigned_key; /* of a value that has yet to be spelled, which is then in `integer` */
    uint32_t nested_key;   /* of its members or elements */
} annotation;

static TRA_ALWAYS_INLINE bool split_annotation(perfetto_decoder *self,
                                               const perfetto_sequence *sequence, tra_text message,
                                               annotation *read)
{
    *read = (annotation){.argument = {.name = TRA_TEXT("")}};
    tra_argument *value = &read->argument;
    self->latest_string = 0;
    tra_proto_reader fields = tra_proto_read(message);
    while (tra_proto_next(&fields)) {
        uint32_t id;
        switch (fields.key) {
        case TRA_PROTO_INT(ANNOTATION_NAME_IID):
            id = tra_perfetto_interned(self, sequence, INTERNED_ANNOTATION_NAMES, fields.value);
            value->name = id ? tra_pool_text(&self->strings, id) : value->name;
            break;
        case TRA_PROTO_BYTES(ANNOTATION_NAME):
            value->name = tra_proto_bytes(&fields);
            break;
        case TRA_PROTO_INT(ANNOTATION_BOOL):
            value->type = TRA_TYPE_BOOL;
            value->integer = fields.value != 0;
            break;
        case TRA_PROTO_INT(ANNOTATION_INT):
        case TRA_PROTO_INT(ANNOTATION_UINT):
        case TRA_PROTO_INT(ANNOTATION_POINTER):
            value->type = TRA_TYPE_INT;
            value->integer = (int64_t)fields.value;
            if (fields.key == TRA_PROTO_INT(ANNOTATION_POINTER) ||
                (fields.key == TRA_PROTO_INT(ANNOTATION_UINT) && value->integer < 0))
                read->unsigned_key = fields.key;
            break;
        case TRA_PROTO_FIXED(ANNOTATION_DOUBLE):
            value->type = TRA_TYPE_REAL;
            value->real = tra_proto_double(&fields);
            break;
        case TRA_PROTO_BYTES(ANNOTATION_STRING):
        case TRA_PROTO_BYTES(ANNOTATION_JSON):
            value->type = TRA_TYPE_TEXT;
            value->text = tra_proto_bytes(&fields);
            break;
        case TRA_PROTO_INT(ANNOTATION_STRING_IID):
            id = tra_perfetto_interned(self, sequence, INTERNED_ANNOTATION_STRINGS, fields.value);
            value->type = id ? TRA_TYPE_TEXT : TRA_TYPE_NULL;
            value->text = tra_pool_text(&self->strings, id);
            self->latest_string = id;
            break;
        case TRA_PROTO_BYTES(ANNOTATION_MEMBERS):
        case TRA_PROTO_BYTES(ANNOTATION_ELEMENTS):
            read->nested_key = fields.key;
            break;
        default:
            break;
        }
    }
    return tra_perfetto_check(self, &fields);
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than DEEPEST_VALUE */
static void print_json(perfetto_decoder *self, const perfetto_sequence *sequence, tra_text message,
                       const annotation *read, size_t depth)
{
    tra_buffer *out = &self->text;
    bool is_object = read->nested_key == TRA_PROTO_BYTES(ANNOTATION_MEMBERS);
    if (read->nested_key && depth == DEEPEST_VALUE) {
        PERFETTO_WARN(self, TRA_DIAGNOSTIC_BAD_EVENT,
                      "an annotation nests over %d deep; what is deeper is left out",
                      DEEPEST_VALUE);
        tra_buffer_add_string(out, "null");
    } else if (read->nested_key) {
        tra_buffer_add_byte(out, is_object ? '{' : '[');
        size_t first = out->size;
        for (tra_proto_reader fields = tra_proto_read(message); tra_proto_next(&fields);) {
            annotation inner;
            if (fields.key != read->nested_key ||
                !split_annotation(self, sequence, tra_proto_bytes(&fields), &inner))
                continue;
            /* A short id can stand for a long string, again and again. */
            if (out->size > (size_t)self->decoding->options->max_string) {
                PERFETTO_WARN(self, TRA_DIAGNOSTIC_BAD_EVENT, "an annotation is cut at max-string");
                break;
            }
            tra_buffer_add_string(out, out->size > first ? "," : "");
            if (is_object) {
                tra_escape_json(out, inner.argument.name);
                tra_buffer_add_byte(out, ':');
            }
            print_json(self, sequence, tra_proto_bytes(&fields), &inner, depth + 1);
        }
        tra_buffer_add_byte(out, is_object ? '}' : ']');
    } else if (read->unsigned_key) {
        tra_buffer_format(
            out,
            read->unsigned_key == TRA_PROTO_INT(ANNOTATION_UINT) ? "%" PRIu64 : "\"0x%" PRIx64 "\"",
            (uint64_t)read->argument.integer);
    } else {
        tra_argument_print_value(out, &read->argument);
    }
}

bool tra_perfetto_next_annotation(perfetto_decoder *self, const perfetto_sequence *sequence,
                                  tra_proto_reader *fields, tra_argument *argument)
{
    annotation read;
    do {
        if (!tra_proto_next(fields))
            return false;
    } while (fields->key != TRA_PROTO_BYTES(EVENT_ANNOTATIONS) ||
             !split_annotation(self, sequence, tra_proto_bytes(fields), &read));
    if (TRA_UNLIKELY(self->arguments.size > (size_t)self->decoding->options->max_string)) {
        PERFETTO_WARN(self, TRA_DIAGNOSTIC_BAD_EVENT,
                      "an event's annotations are cut at max-string");
        return false;
    }
    *argument = read.argument;
    if (TRA_LIKELY(!read.nested_key && !read.unsigned_key))
        return true;
    self->text.size = 0;
    bool is_pointer = !read.nested_key && read.unsigned_key == TRA_PROTO_INT(ANNOTATION_POINTER);
    if (is_pointer)
        tra_buffer_format(&self->text, "0x%" PRIx64, (uint64_t)argument->integer);
    else
        print_json(self, sequence, tra_proto_bytes(fields), &read, 0);
    self->latest_string = 0;
    argument->type = is_pointer ? TRA_TYPE_TEXT : TRA_TYPE_JSON;
    argument->text = tra_buffer_text(&self->text);
    return true;
}
