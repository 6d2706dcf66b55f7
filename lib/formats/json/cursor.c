#include "formats/json/cursor.h"

#include "base/text.h"
#include "formats/json/boundary.h"
#include "formats/json/scanner.h"

enum {
    /* Small enough to stay in the cache between the kernel's copy and our scan. */
    BUFFER_BYTES = 128 * 1024,
    PIECE_BYTES = 256 * 1024,
    SMALLEST_BUFFER = 4096,
    /* An event may be this much longer than its longest string may be. */
    EVENT_ALLOWANCE = 64 << 20,
    /* A member of the root may be of any size, so it is held for mending only this far. */
    LARGEST_HELD_MEMBER = 4 << 20,
    /* yajl first gets this much of a value, so that an early fault is found early. */
    FIRST_PIECE = 512,
    /* How far past a value to look for what must follow it. */
    LOOKAHEAD = 8,
};

int64_t tra_json_column(const tra_json_cursor *cursor)
{
    const char *first = cursor->at;
    while (first > cursor->buffer && (first[-1] == ' ' || first[-1] == '\t'))
        first--;
    int64_t column = first == cursor->buffer ? cursor->buffer_column : first[-1] == '\n';
    return column ? column + (cursor->at - first) : 0;
}

static tra_error *resize(tra_json_cursor *self, size_t capacity)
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

/* The buffer doubles if the unread bytes fill half of it, so that going over a long token again and
 * again stays linear. */
tra_error *tra_json_refill(tra_json_cursor *cursor)
{
    size_t size = (size_t)(cursor->end - cursor->at);
    cursor->buffer_column = tra_json_column(cursor);
    cursor->buffer_offset = tra_json_offset(cursor);
    memmove(cursor->buffer, cursor->at, size);
    if (size > cursor->capacity / 2)
        TRA_TRY(resize(cursor, cursor->capacity * 2));
    size_t least = 2 * size;
    for (bool pauses = false; size < cursor->capacity && !cursor->has_ended && !pauses;) {
        size_t got, room = cursor->capacity - size;
        TRA_TRY(cursor->pieces
                    ? tra_json_pieces_read(cursor->pieces, cursor->buffer + size, room,
                                           least > size ? least - size : 0, &got, &pauses)
                    : tra_stream_read(cursor->stream, cursor->buffer + size, room, &got));
        size += got;
        cursor->has_ended = got == 0;
    }
    memset(cursor->buffer + size, 0, TRA_SCANNER_PADDING);
    cursor->at = cursor->buffer;
    cursor->end = cursor->buffer + size;
    return NULL;
}

tra_error *tra_json_read_in_pieces(tra_json_cursor *cursor, tra_json_pieces *pieces, size_t threads)
{
    cursor->pieces = pieces;
    return tra_json_pieces_open(
        pieces, cursor->stream, cursor->buffer_offset + (cursor->end - cursor->buffer), threads,
        cursor->options->piece_bytes ? cursor->options->piece_bytes : PIECE_BYTES);
}

void tra_json_jump(tra_json_cursor *cursor, int64_t offset)
{
    if (offset <= cursor->pieces->position) {
        cursor->at += offset - tra_json_offset(cursor);
        return;
    }
    cursor->pieces->position = cursor->buffer_offset = offset;
    cursor->buffer_column = 0;
    cursor->at = cursor->end = memset(cursor->buffer, 0, TRA_SCANNER_PADDING);
}

int64_t tra_json_stored_position(const tra_json_cursor *cursor)
{
    return cursor->pieces ? cursor->pieces->current->block.stored_end
                          : tra_stream_position(cursor->stream);
}

/* Before the end, it would depend on how far the stream has been read ahead. */
const char *tra_json_compression_damage(const tra_json_cursor *cursor)
{
    return cursor->has_ended ? tra_stream_damage(cursor->stream) : NULL;
}

tra_error *tra_json_look_ahead(tra_json_cursor *cursor, size_t size)
{
    while (tra_json_unread(cursor).size < size && !cursor->has_ended)
        TRA_TRY(tra_json_refill(cursor));
    return NULL;
}

tra_error *tra_json_cursor_open(tra_json_cursor *cursor, tra_source *source,
                                const tra_options *options)
{
    *cursor = (tra_json_cursor){.path = source->name, .options = options};
    TRA_TRY(tra_stream_open(source, &cursor->stream));
    int64_t most = options->piece_bytes ? (int64_t)options->piece_bytes : BUFFER_BYTES;
    TRA_TRY(resize(cursor,
                   (size_t)(source->size ? tra_min(source->size + SMALLEST_BUFFER, most) : most)));
    cursor->at = cursor->end = cursor->buffer;
    TRA_TRY(tra_json_refill(cursor));
    cursor->at = tra_text_without_bom(tra_json_unread(cursor)).data;
    return NULL;
}

tra_error *tra_json_skip_space(tra_json_cursor *cursor)
{
    for (;;) {
        while (tra_is_json_space(*cursor->at))
            cursor->at++;
        if (cursor->at < cursor->end || cursor->has_ended)
            return NULL;
        TRA_TRY(tra_json_refill(cursor));
    }
}

/* Following brackets and quotes is enough to find where a value ends; yajl judges the rest. */
typedef struct extent {
    int64_t depth, deepest;
    size_t size;       /* gone over, from the cursor's `at` */
    size_t token_size; /* of the string or word that those bytes end in */
    bool in_string, is_escaped, is_complete;
    bool has_zero; /* the next byte is one, which JSON never holds */
} extent;

static bool is_within_limits(const extent *value, const tra_options *options)
{
    return value->depth <= value->deepest &&
           (int64_t)value->token_size <= options->max_string + value->in_string;
}

static bool is_punctuation_byte(char byte)
{
    return tra_is_json_space(byte) || byte == ',' || byte == ':' || (byte | 0x20) == '{' ||
           (byte | 0x20) == '}';
}

static void follow_byte(extent *value, char byte)
{
    bool was_in_string = value->in_string;
    bool is_punctuation = !was_in_string && is_punctuation_byte(byte);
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

/* Goes on until `size` is `most`, at the latest. */
static void follow(extent *value, const tra_json_cursor *self, size_t most)
{
    const char *at = self->at + value->size, *end = self->at + most;
    for (; at < end && !value->is_complete && is_within_limits(value, self->options); at++) {
        if (value->in_string && !value->is_escaped) {
            size_t plain = (size_t)tra_min((int64_t)strcspn(at, "\"\\"), end - at);
            value->size += plain;
            value->token_size += plain;
            at += plain;
            if (at == end || !is_within_limits(value, self->options))
                break;
        }
        if ((value->has_zero = !*at))
            break;
        follow_byte(value, *at);
    }
}

static int64_t longest_event(const tra_json_cursor *self)
{
    return self->options->max_string + EVENT_ALLOWANCE;
}

/* As one is that has taken in the events after it. */
static bool is_outsize_event(const tra_json_cursor *self, const extent *value)
{
    return value->depth > value->deepest || (int64_t)value->size > longest_event(self);
}

static tra_error *refuse_outsize(const tra_json_cursor *self, const extent *value)
{
    tra_place place = tra_at_offset(self->path, self->value_offset);
    if (self->parser.members > TRA_JSON_MOST_MEMBERS)
        return tra_error_new(TRA_ERROR_LIMIT, place,
                             "an event has over %d fields and arguments, which is the limit",
                             TRA_JSON_MOST_MEMBERS);
    if (is_within_limits(value, self->options))
        return tra_error_new(TRA_ERROR_LIMIT, place,
                             "an event is over %lld bytes long; raise max-string to read it",
                             (long long)longest_event(self));
    if (value->depth > value->deepest)
        return tra_error_new(TRA_ERROR_LIMIT, place,
                             "the JSON is nested over %lld deep; raise max-depth to read it",
                             (long long)self->options->max_depth);
    return tra_error_new(TRA_ERROR_LIMIT, place,
                         "a string is over %lld bytes long; raise max-string to read it",
                         (long long)self->options->max_string);
}

static bool is_past_held(const tra_json_cursor *self, size_t size)
{
    return tra_json_offset(self) + (int64_t)size - self->value_offset > LARGEST_HELD_MEMBER;
}

/* `is_valid` is false after a syntax error. */
static tra_error *feed(tra_json_cursor *self, tra_text bytes, const extent *value, bool *is_valid)
{
    tra_json_parser *parser = &self->parser;
    /* The space tells yajl that a number has ended. */
    *is_valid = tra_json_parser_feed(parser, bytes) &&
                (!value->is_complete ||
                 (tra_json_parser_feed(parser, TRA_TEXT(" ")) && parser->values_ended == 1));
    if (parser->failed)
        return tra_error_memory();
    return parser->members > TRA_JSON_MOST_MEMBERS ? refuse_outsize(self, value) : NULL;
}

/* Gives yajl the value at `at`, in pieces that never split a token, since it would take quadratic
 * time over one. If it is valid, `value` is left complete. If not, `value->size` is about where it
 * fails; `at` has then moved only if that is past LARGEST_HELD_MEMBER in a member. */
static tra_error *parse_valid(tra_json_cursor *self, tra_raw_event *event, extent *value)
{
    tra_json_parser_begin(&self->parser, event);
    for (size_t fed = 0;;) {
        int64_t most = tra_min(2 * (int64_t)value->size + FIRST_PIECE, self->end - self->at);
        follow(value, self, (size_t)(event ? tra_min(most, longest_event(self) + 1) : most));
        size_t whole = value->is_complete ? value->size : value->size - value->token_size;
        bool is_valid;
        TRA_TRY(feed(self, (tra_text){self->at + fed, whole - fed}, value, &is_valid));
        if (!is_valid) {
            *value = (extent){.deepest = value->deepest,
                              .size = fed + tra_json_parser_consumed(&self->parser)};
            return NULL;
        }
        fed = whole;
        if (event && is_outsize_event(self, value)) {
            value->is_complete = false;
            return NULL;
        }
        if (!is_within_limits(value, self->options))
            return refuse_outsize(self, value);
        bool is_used_up = value->size == tra_json_unread(self).size;
        if (value->is_complete || value->has_zero || (is_used_up && self->has_ended))
            return NULL;
        if (!is_used_up)
            continue;
        if (!event && is_past_held(self, fed)) {
            self->at += fed;
            value->size -= fed;
            fed = 0;
        }
        TRA_TRY(tra_json_refill(self));
    }
}

/* Mends the value at `at` into `mended_text`. It is left unfinished only by the end of the file, or
 * by its size. */
static tra_error *mend(tra_json_cursor *self, tra_json_mending *mending, tra_json_verdict *verdict)
{
    for (;;) {
        bool is_outsize = self->end - self->at > longest_event(self);
        self->mended_text.size = 0;
        *mending = (tra_json_mending){.text = {self->at, is_outsize ? (size_t)longest_event(self)
                                                                    : tra_json_unread(self).size},
                                      .is_final = self->has_ended && !is_outsize,
                                      .sought_key = self->event_key,
                                      .out = &self->mended_text};
        *verdict = tra_json_mend(mending);
        if (self->mended_text.failed)
            return tra_error_memory();
        if (*verdict != TRA_JSON_UNFINISHED || self->has_ended || is_outsize)
            return NULL;
        TRA_TRY(tra_json_refill(self));
    }
}

static tra_json_outcome invalid(size_t sound_size, size_t fault, const char *cause)
{
    return (tra_json_outcome){TRA_JSON_BROKEN, cause, sound_size, fault};
}

/* An event that breaks off inside an array of its own seems to hold the events after it. One that
 * the end of the file has cut looks the same, unless they are many or a bracket follows them. */
static bool holds_later_events(const tra_json_mending *mending, tra_json_verdict verdict)
{
    if (!mending->listed_at || verdict == TRA_JSON_WHOLE)
        return false;
    const char *last = mending->text.data + mending->size - 1;
    while (tra_is_json_space(*last))
        last--;
    return verdict == TRA_JSON_BROKEN || *last == ']' || *last == '}' ||
           mending->size - mending->listed_at > TRA_JSON_HORIZON;
}

/* Parses the value at `at` after yajl has refused it. */
static tra_error *parse_invalid(tra_json_cursor *self, tra_raw_event *event, extent *value,
                                tra_json_outcome *outcome)
{
    tra_json_parser_abandon(&self->parser);
    bool is_outsize = event && is_outsize_event(self, value);
    if (!event && is_past_held(self, value->size)) {
        self->at += value->size;
        *outcome = invalid(0, 0, "a fault in a value too long to mend");
        if (self->at == self->end && self->has_ended)
            outcome->verdict = TRA_JSON_UNFINISHED;
        return NULL;
    }
    tra_json_mending mending;
    TRA_TRY(mend(self, &mending, &outcome->verdict));
    outcome->cause = mending.cause;
    if (event && holds_later_events(&mending, outcome->verdict))
        *outcome = invalid(mending.listed_at, mending.listed_at, "an array that is not closed");
    else if (is_outsize)
        return refuse_outsize(self, value);
    else if (outcome->verdict == TRA_JSON_BROKEN)
        *outcome =
            invalid(mending.sound_size ? mending.sound_size : 1, mending.size, mending.cause);
    else if (outcome->verdict == TRA_JSON_WHOLE && event && *self->at != '{')
        *outcome = invalid(1, 0, "expected an object");
    if (outcome->verdict == TRA_JSON_BROKEN ||
        (outcome->verdict == TRA_JSON_UNFINISHED && mending.is_final))
        return NULL;
    *value = (extent){.depth = mending.deepest,
                      .deepest = value->deepest,
                      .size = mending.size,
                      .token_size = mending.longest,
                      .is_complete = true};
    if (outcome->verdict == TRA_JSON_UNFINISHED || !is_within_limits(value, self->options))
        return refuse_outsize(self, value);
    tra_json_parser_begin(&self->parser, event);
    bool is_valid;
    TRA_TRY(feed(self, tra_buffer_text(&self->mended_text), value, &is_valid));
    return is_valid
               ? NULL
               : tra_error_new(TRA_ERROR_DAMAGED, tra_at_offset(self->path, self->value_offset),
                               "invalid JSON (it could not be mended)");
}

/* Whether what follows a value shows that it has not really ended: a name had a quote in it, or
 * this is the first key of an object that lost its brace. A missing comma does not show that. */
static bool is_false_end(const tra_json_cursor *self, size_t size, bool is_key)
{
    const char *after = self->at + size;
    if (*after == '"' || *self->at == '{' || *self->at == '[')
        return *after == '"';
    const char *end = after + tra_min(self->end - after, LOOKAHEAD);
    const char *next = tra_skip_json_space(after, end);
    return next < end && !(*next && strchr(is_key ? ":" : ",]}\"", *next));
}

static tra_error *read_value(tra_json_cursor *self, tra_raw_event *event, int64_t depth,
                             bool is_key, tra_json_outcome *outcome)
{
    extent value = {.deepest = self->options->max_depth - depth};
    *outcome = (tra_json_outcome){.verdict = TRA_JSON_WHOLE};
    self->value_offset = tra_json_offset(self);
    TRA_TRY(parse_valid(self, event, &value));
    if (!value.is_complete)
        TRA_TRY(parse_invalid(self, event, &value, outcome));
    if (outcome->verdict != TRA_JSON_WHOLE)
        return NULL;
    if (event || !is_past_held(self, value.size)) {
        TRA_TRY(tra_json_look_ahead(self, value.size + LOOKAHEAD));
        if (is_false_end(self, value.size, is_key)) {
            *outcome = invalid(*self->at == '"' ? 1 : value.size, value.size,
                               is_key ? "expected a colon"
                                      : "a quote that is not escaped, or a missing comma or brace");
            return NULL;
        }
    }
    self->at += value.size;
    return NULL;
}

tra_error *tra_json_read_value(tra_json_cursor *cursor, tra_raw_event *event, int64_t depth,
                               tra_json_outcome *outcome)
{
    return read_value(cursor, event, depth, false, outcome);
}

tra_error *tra_json_read_key(tra_json_cursor *cursor, tra_json_outcome *outcome)
{
    return read_value(cursor, NULL, 0, true, outcome);
}

void tra_json_cursor_close(tra_json_cursor *cursor)
{
    tra_stream_close(cursor->stream);
    tra_json_parser_release(&cursor->parser);
    tra_buffer_free(&cursor->mended_text);
    free(cursor->buffer);
    free(cursor->scratch);
}
