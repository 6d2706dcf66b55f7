#include "formats/json/framer.h"

enum {
    /* Small enough to stay in the cache between the kernel's copy and our scan. */
    BUFFER_BYTES = 128 * 1024,
    SMALLEST_BUFFER = 4096,
    /* The buffer grows this far for the scanner; larger events are streamed to yajl. */
    LARGEST_SCANNED = 4 << 20,
    /* The scanner can stop this far before the end for want of the bytes after it. */
    LOOKAHEAD = 8,
};

enum state {
    AT_ROOT,
    AT_FIRST_KEY,
    AT_KEY,
    AT_MEMBER_VALUE,
    AFTER_MEMBER,
    AT_ELEMENT,
    AFTER_ELEMENT,
    AFTER_ROOT,
};

/* No item yet: the framer is to go on. */
#define NO_ITEM ((tra_json_item)(TRA_JSON_DAMAGE + 1))

static int64_t offset_of(const tra_json_framer *self, const char *at)
{
    return self->buffer_offset + (at - self->buffer);
}

static tra_error *resize(tra_json_framer *self, size_t capacity)
{
    char *buffer = realloc(self->buffer, capacity + TRA_SCANNER_PADDING);
    if (!buffer)
        return tra_error_memory();
    self->buffer = buffer;
    self->capacity = capacity;
    free(self->scratch);
    self->scratch = malloc(capacity + sizeof(uint64_t));
    return self->scratch ? NULL : tra_error_memory();
}

/* Moves the unread bytes to the front and reads more. The buffer doubles if they fill half of it,
 * so that going over a long token again and again stays linear. */
static tra_error *refill(tra_json_framer *self)
{
    size_t size = (size_t)(self->end - self->at);
    self->buffer_offset = offset_of(self, self->at);
    memmove(self->buffer, self->at, size);
    if (size > self->capacity / 2)
        TRA_TRY(resize(self, self->capacity * 2));
    while (size < self->capacity && !self->has_ended) {
        size_t got;
        TRA_TRY(tra_stream_read(self->stream, self->buffer + size, self->capacity - size, &got));
        size += got;
        self->has_ended = got == 0;
    }
    memset(self->buffer + size, 0, TRA_SCANNER_PADDING);
    self->at = self->buffer;
    self->end = self->buffer + size;
    return NULL;
}

tra_error *tra_json_framer_open(tra_json_framer *framer, tra_source *source,
                                const tra_options *options)
{
    *framer = (tra_json_framer){.path = source->name, .options = options};
    if (options->scanner != TRA_SCANNER_OFF && options->max_depth >= TRA_SCANNER_DEPTH + 2)
        framer->scanner =
            tra_scanner_variant(options->scanner == TRA_SCANNER_AUTO ? tra_scanner_count() - 1 : 0);
    TRA_TRY(tra_stream_open(source, &framer->stream));
    TRA_TRY(resize(framer, source->size
                               ? (size_t)tra_min(source->size + SMALLEST_BUFFER, BUFFER_BYTES)
                               : BUFFER_BYTES));
    framer->at = framer->end = framer->buffer;
    TRA_TRY(refill(framer));
    if (memcmp(framer->at, "\xEF\xBB\xBF", 3) == 0)
        framer->at += 3;
    return NULL;
}

/* Stops at the next other byte, or at `end` only if the stream is over. */
static tra_error *skip_space(tra_json_framer *self)
{
    for (;;) {
        while (tra_is_json_space(*self->at))
            self->at++;
        if (self->at < self->end || self->has_ended)
            return NULL;
        TRA_TRY(refill(self));
    }
}

static tra_json_item damaged(tra_json_framer *self, const char *description)
{
    tra_buffer_add_string(&self->damage, description);
    return TRA_JSON_DAMAGE;
}

/* Following brackets and quotes is enough to find where a value ends; yajl judges the rest. */
typedef struct extent {
    int64_t depth, deepest;
    size_t size;       /* gone over, from the framer's `at` */
    size_t token_size; /* of the string or word that those bytes end in */
    bool in_string, is_escaped, is_complete;
} extent;

static bool is_within_limits(const extent *value, const tra_options *options)
{
    return value->depth <= value->deepest &&
           (int64_t)value->token_size <= options->max_string + value->in_string;
}

static void follow_byte(extent *value, char byte)
{
    bool was_in_string = value->in_string;
    bool is_punctuation =
        !was_in_string && (tra_is_json_space(byte) || (byte && strchr("[]{},:", byte)));
    if (is_punctuation && value->depth == 0 && (value->size || (byte != '[' && byte != '{'))) {
        value->is_complete = true;
        return;
    }
    value->size++;
    if (is_punctuation)
        value->depth += (byte == '[' || byte == '{') - (byte == ']' || byte == '}');
    else if (byte == '"' && !value->is_escaped)
        value->in_string = !was_in_string;
    value->is_escaped = was_in_string && byte == '\\' && !value->is_escaped;
    bool ends_token = is_punctuation || (was_in_string && !value->in_string);
    value->token_size = ends_token ? 0 : value->token_size + 1;
    value->is_complete = ends_token && value->depth == 0;
}

static void follow(extent *value, const tra_json_framer *self)
{
    const char *at = self->at + value->size;
    for (; at < self->end && !value->is_complete && is_within_limits(value, self->options); at++) {
        if (value->in_string && !value->is_escaped) {
            size_t plain = strcspn(at, "\"\\");
            value->size += plain;
            value->token_size += plain;
            at += plain;
            if (at == self->end || !is_within_limits(value, self->options))
                break;
        }
        follow_byte(value, *at);
    }
}

static tra_error *refuse_outsize(const tra_json_framer *self, const extent *value)
{
    tra_place place = tra_at_offset(self->path, offset_of(self, self->at));
    if (value->depth > value->deepest)
        return tra_error_new(TRA_ERROR_LIMIT, place,
                             "the JSON is nested over %lld deep; raise max-depth to read it",
                             (long long)self->options->max_depth);
    return tra_error_new(TRA_ERROR_LIMIT, place,
                         "a string is over %lld bytes long; raise max-string to read it",
                         (long long)self->options->max_string);
}

/* Gives yajl the value at `at`, in pieces that never split a token, since it would take quadratic
 * time over one. `item` is set only if the value is cut or damaged. */
static tra_error *parse_value(tra_json_framer *self, tra_raw_event *event, int64_t depth,
                              tra_json_item *item)
{
    tra_json_parser *parser = &self->parser;
    extent value = {.deepest = self->options->max_depth - depth};
    tra_json_parser_begin(parser, event);
    for (;;) {
        follow(&value, self);
        size_t whole = value.is_complete ? value.size : value.size - value.token_size;
        /* The space tells yajl that a number has ended. */
        if (!tra_json_parser_feed(parser, (tra_text){self->at, whole}) ||
            (value.is_complete && !tra_json_parser_feed(parser, TRA_TEXT(" ")))) {
            if (parser->failed)
                return tra_error_memory();
            self->item_offset =
                offset_of(self, self->at) + (int64_t)tra_json_parser_explain(parser, &self->damage);
            *item = TRA_JSON_DAMAGE;
            return NULL;
        }
        self->at += whole;
        value.size -= whole;
        if (value.is_complete)
            break;
        if (!is_within_limits(&value, self->options))
            return refuse_outsize(self, &value);
        if (self->has_ended) {
            *item = TRA_JSON_CUT;
            return NULL;
        }
        TRA_TRY(refill(self));
    }
    if (parser->values_ended != 1)
        *item = damaged(self, "expected one value");
    return NULL;
}

static inline bool scan_event(tra_json_framer *self, const char **stopped_at)
{
    const char *end = self->scanner(self->at, self->scratch, &self->event, stopped_at);
    if (!end || end - self->at > self->options->max_string)
        return false;
    self->at = end;
    return true;
}

static tra_error *read_element(tra_json_framer *self, tra_json_item *item)
{
    self->state = AFTER_ELEMENT;
    while (self->scanner && *self->at == '{') {
        const char *stopped_at;
        if (scan_event(self, &stopped_at)) {
            *item = TRA_JSON_EVENT;
            return NULL;
        }
        if (self->end - stopped_at > LOOKAHEAD || self->has_ended ||
            self->end - self->at > LARGEST_SCANNED)
            break;
        TRA_TRY(refill(self));
    }
    TRA_TRY(parse_value(self, &self->event, self->is_bare_array ? 1 : 2, item));
    if (*item == NO_ITEM)
        *item = self->parser.filled_event ? TRA_JSON_EVENT : TRA_JSON_STRAY;
    return NULL;
}

static tra_error *read_key(tra_json_framer *self, tra_json_item *item)
{
    if (*self->at != '"') {
        *item = damaged(self, "expected a key");
        return NULL;
    }
    TRA_TRY(parse_value(self, NULL, 1, item));
    if (*item != NO_ITEM)
        return NULL;
    self->key.size = 0;
    tra_buffer_add_text(&self->key, self->parser.value.text);
    TRA_TRY(self->key.failed ? tra_error_memory() : skip_space(self));
    *item = self->at == self->end ? TRA_JSON_CUT
            : *self->at++ == ':'  ? TRA_JSON_KEY
                                  : damaged(self, "expected a colon");
    self->state = AT_MEMBER_VALUE;
    return NULL;
}

static tra_error *read_member_value(tra_json_framer *self, tra_json_item *item)
{
    if (*self->at == '[' && tra_text_equals(tra_buffer_text(&self->key), TRA_TEXT("traceEvents"))) {
        self->at++;
        self->has_event_array = true;
        self->state = AT_ELEMENT;
        return NULL;
    }
    self->state = AFTER_MEMBER;
    TRA_TRY(parse_value(self, NULL, 1, item));
    if (*item == NO_ITEM)
        *item = TRA_JSON_METADATA;
    return NULL;
}

/* Moves past one byte of punctuation, if it is right for the state. */
static bool take_punctuation(tra_json_framer *self)
{
    char byte = *self->at;
    int state = self->state;
    if (state == AT_ROOT && (byte == '[' || byte == '{')) {
        self->is_bare_array = self->has_event_array = byte == '[';
        self->state = byte == '[' ? AT_ELEMENT : AT_FIRST_KEY;
    } else if ((state == AT_ELEMENT || state == AFTER_ELEMENT) && byte == ']') {
        self->state = self->is_bare_array ? AFTER_ROOT : AFTER_MEMBER;
    } else if ((state == AT_FIRST_KEY || state == AFTER_MEMBER) && byte == '}') {
        self->state = AFTER_ROOT;
    } else if ((state == AFTER_ELEMENT || state == AFTER_MEMBER) && byte == ',') {
        self->state = state == AFTER_ELEMENT ? AT_ELEMENT : AT_KEY;
    } else {
        return false;
    }
    self->at++;
    return true;
}

static tra_error *advance(tra_json_framer *self, tra_json_item *item)
{
    TRA_TRY(skip_space(self));
    self->item_offset = offset_of(self, self->at);
    if (self->at == self->end) {
        /* The format lets a bare array go without its closing bracket. */
        *item = self->state == AFTER_ROOT || self->is_bare_array ? TRA_JSON_END : TRA_JSON_CUT;
        return NULL;
    }
    if (take_punctuation(self))
        return NULL;
    if (self->state == AT_ELEMENT)
        return read_element(self, item);
    if (self->state == AT_FIRST_KEY || self->state == AT_KEY)
        return read_key(self, item);
    if (self->state == AT_MEMBER_VALUE)
        return read_member_value(self, item);
    *item = damaged(self, self->state == AFTER_ROOT ? "there is more after the end of the trace"
                          : self->state == AT_ROOT  ? "expected an object or an array"
                                                    : "expected a comma or a closing bracket");
    return NULL;
}

tra_error *tra_json_framer_next(tra_json_framer *framer, tra_json_item *item)
{
    /* Nearly always: a comma, then an event that the scanner takes. */
    if (TRA_LIKELY(framer->state == AFTER_ELEMENT && *framer->at == ',' && framer->scanner)) {
        for (framer->at++; tra_is_json_space(*framer->at);)
            framer->at++;
        framer->item_offset = offset_of(framer, framer->at);
        const char *stopped_at;
        if (TRA_LIKELY(*framer->at == '{' && scan_event(framer, &stopped_at))) {
            *item = TRA_JSON_EVENT;
            return NULL;
        }
        framer->state = AT_ELEMENT;
    }
    for (*item = NO_ITEM; *item == NO_ITEM;)
        TRA_TRY(advance(framer, item));
    return framer->damage.failed ? tra_error_memory() : NULL;
}

void tra_json_framer_close(tra_json_framer *framer)
{
    tra_stream_close(framer->stream);
    tra_json_parser_release(&framer->parser);
    tra_buffer_free(&framer->key);
    tra_buffer_free(&framer->damage);
    free(framer->event.arguments.items);
    free(framer->buffer);
    free(framer->scratch);
}
