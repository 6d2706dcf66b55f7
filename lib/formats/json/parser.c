#include "formats/json/parser.h"

#include "base/json.h"

#include <yajl/yajl_parse.h>

/* A top-level value is only metadata, and can be as large as the events. */
#define LONGEST_METADATA ((size_t)1 << 20)

/* Copies the text, with the word that a raw event promises after a short one. */
static tra_text hold(tra_json_parser *self, tra_text text)
{
    char padded[TRA_JSON_SHORT_TEXT + sizeof(uint64_t)] = {0};
    tra_text stored = text;
    if (text.size <= TRA_JSON_SHORT_TEXT) {
        if (text.size)
            memcpy(padded, text.data, text.size);
        stored = (tra_text){padded, text.size + sizeof(uint64_t)};
    }
    uint32_t id = tra_pool_add(&self->texts, stored);
    self->failed |= id == 0;
    return (tra_text){tra_pool_text(&self->texts, id).data, id ? text.size : 0};
}

static int deliver(tra_json_parser *self, tra_json_type type, tra_text text)
{
    if (++self->members > TRA_JSON_MOST_MEMBERS)
        return false;
    tra_json_value value = {hold(self, text), type};
    if (self->depth == 0) {
        self->value = value;
        self->values_ended++;
    } else if (self->in_arguments) {
        self->failed |=
            !TRA_PUSH(&self->event->arguments, (tra_json_member){self->argument_name, value});
    } else {
        tra_raw_event_set(self->event, self->field, tra_json_text_unless_null(value));
    }
    return !self->failed;
}

static bool is_outsize(const tra_json_parser *self)
{
    return self->nested_depth == 1 && self->nested.size > LONGEST_METADATA;
}

static void respell_string(tra_buffer *out, tra_text text)
{
    tra_buffer_add_byte(out, '"');
    for (size_t i = 0; i < text.size; i++) {
        if ((unsigned char)text.data[i] < ' ') {
            tra_buffer_format(out, "\\u%04x", (unsigned)text.data[i]);
            continue;
        }
        if (text.data[i] == '"' || text.data[i] == '\\')
            tra_buffer_add_byte(out, '\\');
        tra_buffer_add_byte(out, text.data[i]);
    }
    tra_buffer_add_byte(out, '"');
}

/* Adds the start of a value or a key to the array or object being respelled. */
static int respell(tra_json_parser *self, tra_text token, bool is_string)
{
    tra_buffer *out = &self->nested;
    if (is_outsize(self))
        return true;
    tra_json_separate(out);
    if (is_string)
        respell_string(out, token);
    else
        tra_buffer_add_text(out, token);
    self->failed |= out->failed;
    return !self->failed;
}

static int on_scalar(tra_json_parser *self, tra_json_type type, tra_text text)
{
    return self->nested_depth ? respell(self, text, type == TRA_JSON_STRING)
                              : deliver(self, type, text);
}

static int on_null(void *context)
{
    return on_scalar(context, TRA_JSON_NULL, TRA_TEXT("null"));
}

static int on_boolean(void *context, int value)
{
    return on_scalar(context, TRA_JSON_BOOL, value ? TRA_TEXT("true") : TRA_TEXT("false"));
}

static int on_number(void *context, const char *text, size_t size)
{
    return on_scalar(context, TRA_JSON_NUMBER, (tra_text){text, size});
}

static int on_string(void *context, const unsigned char *text, size_t size)
{
    return on_scalar(context, TRA_JSON_STRING, (tra_text){(const char *)text, size});
}

static int on_key(void *context, const unsigned char *text, size_t size)
{
    tra_json_parser *self = context;
    tra_text key = {(const char *)text, size};
    if (self->nested_depth && respell(self, key, true) && !is_outsize(self))
        tra_buffer_add_byte(&self->nested, ':');
    else if (!self->nested_depth && self->in_arguments)
        self->argument_name = hold(self, key);
    else if (!self->nested_depth)
        self->field = tra_json_field_of(key);
    return !self->failed;
}

static int open_nested(tra_json_parser *self, tra_text bracket)
{
    if (!self->nested_depth) {
        self->nested_depth = self->depth + 1;
        self->nested.size = 0;
    }
    self->depth++;
    return respell(self, bracket, false);
}

static int close_nested(tra_json_parser *self, char bracket)
{
    bool is_dropped = is_outsize(self);
    if (!is_dropped)
        tra_buffer_add_byte(&self->nested, bracket);
    self->failed |= self->nested.failed;
    if (self->depth-- != self->nested_depth)
        return !self->failed;
    self->nested_depth = 0;
    return deliver(self, TRA_JSON_NESTED,
                   is_dropped ? TRA_TEXT("(over 1 MiB, not kept)")
                              : tra_buffer_text(&self->nested));
}

static int on_array_start(void *context)
{
    return open_nested(context, TRA_TEXT("["));
}

static int on_array_end(void *context)
{
    return close_nested(context, ']');
}

static int on_object_start(void *context)
{
    tra_json_parser *self = context;
    if (self->depth == 0 && self->event) {
        self->filled_event = true;
    } else if (self->depth == 1 && !self->nested_depth && self->field == TRA_FIELD_ARGS) {
        tra_raw_event_set(self->event, TRA_FIELD_ARGS, TRA_NO_TEXT);
        self->in_arguments = true;
    } else {
        return open_nested(self, TRA_TEXT("{"));
    }
    self->depth++;
    return true;
}

static int on_object_end(void *context)
{
    tra_json_parser *self = context;
    if (self->nested_depth)
        return close_nested(self, '}');
    self->in_arguments = false;
    self->values_ended += --self->depth == 0;
    return true;
}

void tra_json_parser_begin(tra_json_parser *parser, tra_raw_event *event)
{
    /* Numbers come as text: yajl's own conversions round, and follow the locale. */
    static const yajl_callbacks callbacks = {
        on_null,         on_boolean, NULL,          NULL,           on_number,   on_string,
        on_object_start, on_key,     on_object_end, on_array_start, on_array_end};
    if (!parser->yajl) {
        parser->yajl = yajl_alloc(&callbacks, NULL, parser);
        parser->failed = !parser->yajl ||
                         !yajl_config(parser->yajl, yajl_dont_validate_strings, 1) ||
                         !yajl_config(parser->yajl, yajl_allow_multiple_values, 1);
    }
    tra_pool_clear(&parser->texts);
    parser->event = event;
    parser->filled_event = false;
    parser->values_ended = parser->members = 0;
    if (event)
        tra_raw_event_clear(event);
}

bool tra_json_parser_feed(tra_json_parser *parser, tra_text bytes)
{
    return !parser->failed && yajl_parse(parser->yajl, (const unsigned char *)bytes.data,
                                         bytes.size) == yajl_status_ok;
}

size_t tra_json_parser_consumed(const tra_json_parser *parser)
{
    return yajl_get_bytes_consumed(parser->yajl);
}

void tra_json_parser_abandon(tra_json_parser *parser)
{
    if (parser->yajl)
        yajl_free(parser->yajl);
    parser->yajl = NULL;
    parser->depth = parser->nested_depth = 0;
    parser->in_arguments = false;
}

void tra_json_parser_release(tra_json_parser *parser)
{
    tra_json_parser_abandon(parser);
    tra_buffer_free(&parser->nested);
    tra_pool_free(&parser->texts);
}
