#include "formats/json/framer.h"

#include "base/text.h"
#include "formats/json/mend.h"

enum {
    /* Small enough to stay in the cache between the kernel's copy and our scan. */
    BUFFER_BYTES = 128 * 1024,
    SMALLEST_BUFFER = 4096,
    /* The buffer grows this far for the scanner; larger events are streamed to yajl. */
    LARGEST_SCANNED = 4 << 20,
    /* The scanner can stop this far before the end for want of the bytes after it. */
    LOOKAHEAD = 8,
    /* An event may be this much longer than its longest string may be. */
    EVENT_ALLOWANCE = 64 << 20,
    /* A member of the root may be of any size, so it is held for mending only this far. */
    LARGEST_HELD_MEMBER = 4 << 20,
    /* yajl first gets this much of a value, so that an early fault is found early. */
    FIRST_PIECE = 512,
    /* How far past a closing bracket to look for more events. */
    BRACKET_LOOKAHEAD = 256,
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
    IN_DAMAGE,
};

/* No item yet: the framer is to go on. */
#define NO_ITEM ((tra_json_item)(TRA_JSON_CUT + 1))

static int64_t offset_of(const tra_json_framer *self, const char *at)
{
    return self->buffer_offset + (at - self->buffer);
}

static tra_text unread(const tra_json_framer *self)
{
    return (tra_text){self->at, (size_t)(self->end - self->at)};
}

/* 1 + the indentation of `at`, if it begins a line; or 0. */
static int64_t column_of(const tra_json_framer *self)
{
    const char *first = self->at;
    while (first > self->buffer && (first[-1] == ' ' || first[-1] == '\t'))
        first--;
    int64_t column = first == self->buffer ? self->buffer_column : first[-1] == '\n';
    return column ? column + (self->at - first) : 0;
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
    self->buffer_column = column_of(self);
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
                                const tra_json_layout *layout, const tra_options *options)
{
    *framer = (tra_json_framer){.path = source->name,
                                .options = options,
                                .layout = layout,
                                .longest_scanned = tra_min(options->max_string, LARGEST_SCANNED)};
    if (options->scanner != TRA_SCANNER_OFF && options->max_depth >= TRA_SCANNER_DEPTH + 2)
        framer->scanner =
            tra_scanner_variant(options->scanner == TRA_SCANNER_AUTO ? tra_scanner_count() - 1 : 0);
    TRA_TRY(tra_stream_open(source, &framer->stream));
    TRA_TRY(resize(framer, source->size
                               ? (size_t)tra_min(source->size + SMALLEST_BUFFER, BUFFER_BYTES)
                               : BUFFER_BYTES));
    framer->at = framer->end = framer->buffer;
    TRA_TRY(refill(framer));
    framer->at =
        tra_text_without_bom((tra_text){framer->at, (size_t)(framer->end - framer->at)}).data;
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

static void add_faults(tra_json_faults *faults, tra_json_faults more)
{
    int64_t count = faults->count + more.count;
    if (!faults->count)
        *faults = more;
    faults->count = count;
}

static bool is_in_array(const tra_json_framer *self)
{
    return self->state == AT_ELEMENT || self->state == AFTER_ELEMENT;
}

/* Gives up what starts at `at`. The fault is `fault` bytes on, and the next boundary at least
 * `sound_size`. */
static void begin_search(tra_json_framer *self, size_t sound_size, size_t fault, const char *cause)
{
    int64_t offset = offset_of(self, self->at), column = column_of(self);
    self->search = (tra_json_search){.layout = self->layout,
                                     .has_root_object = !self->is_bare_array,
                                     .seeks_member = !is_in_array(self),
                                     .offset = offset,
                                     .not_before = offset + (int64_t)sound_size,
                                     .fault = offset + (int64_t)fault,
                                     .indent = !is_in_array(self)           ? self->key_indent
                                               : column && *self->at == '{' ? column
                                                                            : self->event_indent,
                                     .is_outside_string = true,
                                     .trusted_until = self->search.trusted_until,
                                     .column = column};
    self->damage = (tra_json_faults){1, self->search.fault, cause};
    self->state = IN_DAMAGE;
}

static void end_search(tra_json_framer *self, tra_json_boundary boundary)
{
    const tra_json_search *search = &self->search;
    self->damage.count += search->doubted_events;
    /* Where only a comma was missing or spare, nothing is lost. */
    bool is_lost = search->has_content || boundary == TRA_JSON_NO_BOUNDARY;
    add_faults(!is_lost               ? &self->mended
               : search->seeks_member ? &self->skipped_members
                                      : &self->skipped_events,
               self->damage);
    self->state = search->seeks_member ? AT_KEY : AT_ELEMENT;
    if (boundary == TRA_JSON_AT_ARRAY_END) {
        self->at++;
        self->state = self->is_bare_array ? AFTER_ROOT : AFTER_MEMBER;
    } else if (boundary == TRA_JSON_NO_BOUNDARY && search->seeks_member &&
               search->recent[0] == '}') {
        self->state = AFTER_ROOT; /* the last member was damaged, but the file is not cut */
    }
}

/* Searches one buffer, so that the caller can stop between them. */
static tra_error *continue_search(tra_json_framer *self)
{
    int64_t offset = self->search.offset;
    tra_json_boundary boundary =
        tra_json_find_boundary(&self->search, unread(self), self->has_ended);
    self->at += self->search.offset - offset;
    if (boundary == TRA_JSON_NO_BOUNDARY && !self->has_ended)
        return refill(self);
    end_search(self, boundary);
    return NULL;
}

/* Following brackets and quotes is enough to find where a value ends; yajl judges the rest. */
typedef struct extent {
    int64_t depth, deepest;
    size_t size;       /* gone over, from the framer's `at` */
    size_t token_size; /* of the string or word that those bytes end in */
    bool in_string, is_escaped, is_complete;
    bool has_zero; /* the next byte is one, which JSON never holds */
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

/* Goes on until `size` is `most`, at the latest. */
static void follow(extent *value, const tra_json_framer *self, size_t most)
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

static int64_t longest_event(const tra_json_framer *self)
{
    return self->options->max_string + EVENT_ALLOWANCE;
}

static tra_error *refuse_outsize(const tra_json_framer *self, const extent *value)
{
    tra_place place = tra_at_offset(self->path, self->item_offset);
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

/* `is_valid` is false after a syntax error. */
static tra_error *feed(tra_json_framer *self, tra_text bytes, const extent *value, bool *is_valid)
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
static tra_error *parse_valid(tra_json_framer *self, tra_raw_event *event, extent *value)
{
    tra_json_parser_begin(&self->parser, event);
    for (size_t fed = 0;;) {
        int64_t most = tra_min(2 * (int64_t)value->size + FIRST_PIECE, self->end - self->at);
        follow(value, self, (size_t)(event ? tra_min(most, longest_event(self) + 1) : most));
        size_t whole = value->is_complete ? value->size : value->size - value->token_size;
        bool is_valid;
        TRA_TRY(feed(self, (tra_text){self->at + fed, whole - fed}, value, &is_valid));
        if (!is_valid) {
            value->size = fed + tra_json_parser_consumed(&self->parser);
            value->is_complete = false;
            return NULL;
        }
        fed = whole;
        if (!is_within_limits(value, self->options) ||
            (event && (int64_t)value->size > longest_event(self)))
            return refuse_outsize(self, value);
        bool is_used_up = value->size == unread(self).size;
        if (value->is_complete || value->has_zero || (is_used_up && self->has_ended))
            return NULL;
        if (!is_used_up)
            continue;
        if (!event && offset_of(self, self->at + fed) - self->item_offset > LARGEST_HELD_MEMBER) {
            self->at += fed;
            value->size -= fed;
            fed = 0;
        }
        TRA_TRY(refill(self));
    }
}

/* Mends the value at `at` into `mended_text`. It is left unfinished only by the end of the file, or
 * by its size. */
static tra_error *mend(tra_json_framer *self, tra_json_mending *mending, tra_json_verdict *verdict)
{
    for (;;) {
        bool is_outsize = self->end - self->at > longest_event(self);
        self->mended_text.size = 0;
        *mending = (tra_json_mending){
            .text = {self->at, is_outsize ? (size_t)longest_event(self) : unread(self).size},
            .is_final = self->has_ended && !is_outsize,
            .out = &self->mended_text};
        *verdict = tra_json_mend(mending);
        if (self->mended_text.failed)
            return tra_error_memory();
        if (*verdict != TRA_JSON_UNFINISHED || self->has_ended || is_outsize)
            return NULL;
        TRA_TRY(refill(self));
    }
}

/* Parses the value at `at` after yajl has refused it. `value` is left complete if that works. */
static tra_error *parse_invalid(tra_json_framer *self, tra_raw_event *event, extent *value,
                                tra_json_faults *fault, tra_json_item *item)
{
    tra_json_parser_abandon(&self->parser);
    if (!event &&
        offset_of(self, self->at + value->size) - self->item_offset > LARGEST_HELD_MEMBER) {
        self->at += value->size;
        if (self->at == self->end && self->has_ended)
            *item = TRA_JSON_CUT;
        else
            begin_search(self, 0, 0, "too long to mend");
        return NULL;
    }
    tra_json_mending mending;
    tra_json_verdict verdict;
    TRA_TRY(mend(self, &mending, &verdict));
    /* A bare word among the events is no event, whatever it is. */
    if (verdict == TRA_JSON_BROKEN || (verdict == TRA_JSON_WHOLE && event && *self->at != '{')) {
        if (verdict == TRA_JSON_BROKEN && mending.size)
            begin_search(self, mending.sound_size ? mending.sound_size : 1, mending.size,
                         mending.cause);
        else
            begin_search(self, 1, 0, *self->at ? "expected a value" : mending.cause);
        return NULL;
    }
    if (verdict == TRA_JSON_UNFINISHED && mending.is_final) {
        *item = TRA_JSON_CUT;
        return NULL;
    }
    *value = (extent){.depth = mending.deepest,
                      .deepest = value->deepest,
                      .size = mending.size,
                      .token_size = mending.longest,
                      .is_complete = true};
    if (verdict == TRA_JSON_UNFINISHED || !is_within_limits(value, self->options))
        return refuse_outsize(self, value);
    *fault = (tra_json_faults){mending.cause != NULL, self->item_offset, mending.cause};
    tra_json_parser_begin(&self->parser, event);
    bool is_valid;
    TRA_TRY(feed(self, tra_buffer_text(&self->mended_text), value, &is_valid));
    return is_valid
               ? NULL
               : tra_error_new(TRA_ERROR_DAMAGED, tra_at_offset(self->path, self->item_offset),
                               "invalid JSON (%s)", mending.cause ? mending.cause : "not a value");
}

/* Whether what follows the value just parsed shows that it has not really ended. */
static tra_error *is_false_end(tra_json_framer *self, size_t size, bool *is_false)
{
    while (unread(self).size < size + LOOKAHEAD && !self->has_ended)
        TRA_TRY(refill(self));
    const char *next = tra_skip_json_space(self->at + size, self->end);
    if (*self->at == '{' || *self->at == '[')
        *is_false = self->at[size] == '"';
    else /* a name with a quote in it, or the first key of an event that lost its brace */
        *is_false = next < self->end && next < self->at + size + LOOKAHEAD &&
                    !(*next && strchr(self->state == AT_KEY ? ":" : ",]}\"", *next) &&
                      (*next != '"' || next > self->at + size));
    return NULL;
}

/* Reads the value at `at` into `event` or the parser, and moves past it. `item` becomes `success`,
 * unless the value is cut or skipped. */
static tra_error *parse_value(tra_json_framer *self, tra_raw_event *event, tra_json_item success,
                              tra_json_item *item)
{
    extent value = {.deepest = self->options->max_depth - (event && !self->is_bare_array ? 2 : 1)};
    tra_json_faults fault = {0};
    TRA_TRY(parse_valid(self, event, &value));
    if (!value.is_complete)
        TRA_TRY(parse_invalid(self, event, &value, &fault, item));
    if (!value.is_complete)
        return NULL;
    bool is_false = false;
    if (event ||
        (value.size <= LARGEST_HELD_MEMBER && offset_of(self, self->at) == self->item_offset))
        TRA_TRY(is_false_end(self, value.size, &is_false));
    if (is_false) {
        begin_search(self, *self->at == '"' ? 1 : value.size, value.size,
                     self->state == AT_KEY
                         ? "expected a colon"
                         : "a quote that is not escaped, or a missing comma or brace");
        return NULL;
    }
    add_faults(&self->mended, fault);
    self->at += value.size;
    *item = success;
    return NULL;
}

static inline bool scan_event(tra_json_framer *self, const char **stopped_at)
{
    const char *end = self->scanner(self->at, self->scratch, &self->event, stopped_at);
    if (!end || end - self->at > self->longest_scanned)
        return false;
    if (TRA_UNLIKELY(*end != ',') && (*end == '"' || (end == self->end && !self->has_ended)))
        return false; /* see is_false_end() */
    self->at = end;
    return true;
}

static tra_error *read_element(tra_json_framer *self, tra_json_item *item)
{
    self->state = AFTER_ELEMENT;
    if (self->event_indent < 0)
        self->event_indent = column_of(self);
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
    if (*self->at != ',')
        return parse_value(self, &self->event, *self->at == '{' ? TRA_JSON_EVENT : TRA_JSON_STRAY,
                           item);
    begin_search(self, 1, 0, "a comma too many");
    return NULL;
}

static tra_error *read_key(tra_json_framer *self, tra_json_item *item)
{
    self->state = AT_KEY;
    self->key_indent = column_of(self);
    if (*self->at != '"') {
        begin_search(self, 1, 0, "expected a key");
        return NULL;
    }
    TRA_TRY(parse_value(self, NULL, NO_ITEM, item));
    if (*item != NO_ITEM || self->state == IN_DAMAGE)
        return NULL;
    self->key.size = 0;
    tra_buffer_add_text(&self->key, self->parser.value.text);
    TRA_TRY(self->key.failed ? tra_error_memory() : skip_space(self));
    if (*self->at == ':') {
        self->at++;
        self->state = AT_MEMBER_VALUE;
    } else if (self->at < self->end) {
        begin_search(self, 0, 0, "expected a colon");
    }
    return NULL;
}

static void enter_array(tra_json_framer *self)
{
    self->has_event_array = true;
    self->event_indent = -1; /* until the first element */
    self->state = AT_ELEMENT;
}

static tra_error *read_member_value(tra_json_framer *self, tra_json_item *item)
{
    if (*self->at == '[' && tra_text_equals(tra_buffer_text(&self->key), self->layout->array_key)) {
        self->at++;
        enter_array(self);
        return NULL;
    }
    self->state = AFTER_MEMBER;
    return parse_value(self, NULL, TRA_JSON_METADATA, item);
}

/* Whether the bracket at `at` is damage among the events, since what follows cannot follow them. */
static tra_error *is_stray_bracket(tra_json_framer *self, bool *is_stray)
{
    while (self->end - self->at < BRACKET_LOOKAHEAD && !self->has_ended)
        TRA_TRY(refill(self));
    const char *end = self->at + tra_min(self->end - self->at, BRACKET_LOOKAHEAD);
    const char *next = tra_skip_json_space(self->at + 1, end);
    bool has_comma = next < end && *next == ',';
    next = tra_skip_json_space(next + has_comma, end);
    *is_stray =
        next < end && *next && (self->is_bare_array ? *next == '{' : *next != '}' && *next != '"');
    return NULL;
}

/* Moves past one byte of punctuation, if it is right for the state. */
static bool take_punctuation(tra_json_framer *self)
{
    char byte = *self->at;
    int state = self->state;
    if (state == AT_ROOT && byte == '[') {
        self->is_bare_array = true;
        enter_array(self);
    } else if (state == AT_ROOT && byte == '{') {
        self->state = AT_FIRST_KEY;
    } else if (is_in_array(self) && byte == ']') {
        self->state = self->is_bare_array ? AFTER_ROOT : AFTER_MEMBER;
    } else if ((state == AT_FIRST_KEY || state == AT_KEY || state == AFTER_MEMBER) && byte == '}') {
        if (state == AT_KEY)
            add_faults(&self->mended,
                       (tra_json_faults){1, self->item_offset, "a comma before a closing bracket"});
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
    if (self->state == IN_DAMAGE) {
        *item = TRA_JSON_SKIPPING;
        self->item_offset = self->search.offset;
        return continue_search(self);
    }
    TRA_TRY(skip_space(self));
    self->item_offset = offset_of(self, self->at);
    if (self->at == self->end) {
        /* The format lets a bare array go without its closing bracket. */
        *item = self->state == AFTER_ROOT || self->is_bare_array ? TRA_JSON_END : TRA_JSON_CUT;
        return NULL;
    }
    bool is_stray = false;
    if (is_in_array(self) && *self->at == ']')
        TRA_TRY(is_stray_bracket(self, &is_stray));
    if (!is_stray && take_punctuation(self))
        return NULL;
    if (!is_stray && self->state == AT_ELEMENT)
        return read_element(self, item);
    if (self->state == AT_FIRST_KEY || self->state == AT_KEY)
        return read_key(self, item);
    if (self->state == AT_MEMBER_VALUE)
        return read_member_value(self, item);
    if (self->state == AT_ROOT || self->state == AFTER_ROOT) {
        self->has_trailing_text = true;
        *item = TRA_JSON_END;
    } else {
        begin_search(self, is_stray, 0,
                     is_stray    ? "a bracket too many"
                     : *self->at ? "a missing comma"
                                 : "zero bytes");
    }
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
    return NULL;
}

void tra_json_framer_warn(const tra_json_framer *framer, tra_json_item last,
                          tra_diagnostics *diagnostics)
{
    const tra_json_faults *faults = &framer->mended;
    tra_warn_times(diagnostics, faults->count, TRA_DIAGNOSTIC_MENDED,
                   tra_at_offset(framer->path, faults->offset), "mended invalid JSON (%s)",
                   faults->cause);
    faults = &framer->skipped_events;
    tra_warn_times(diagnostics, faults->count, TRA_DIAGNOSTIC_DAMAGED,
                   tra_at_offset(framer->path, faults->offset),
                   "invalid JSON (%s); skipped to the next event", faults->cause);
    faults = &framer->skipped_members;
    tra_warn_times(diagnostics, faults->count, TRA_DIAGNOSTIC_DAMAGED,
                   tra_at_offset(framer->path, faults->offset),
                   "invalid JSON (%s); skipped to the next top-level key", faults->cause);
    tra_place place = tra_at_offset(framer->path, framer->item_offset);
    if (framer->has_trailing_text)
        tra_warn(diagnostics, TRA_DIAGNOSTIC_DAMAGED, place,
                 "invalid JSON (there is more after the end of the trace); only the events before "
                 "it are read");
    if (last == TRA_JSON_CUT)
        tra_warn(diagnostics, TRA_DIAGNOSTIC_TRUNCATED, place,
                 "the file is cut short; only the whole events before the cut are read");
    const char *compression = tra_stream_damage(framer->stream);
    if (compression)
        tra_warn(diagnostics, TRA_DIAGNOSTIC_DAMAGED, place, "%s", compression);
}

void tra_json_framer_close(tra_json_framer *framer)
{
    tra_stream_close(framer->stream);
    tra_json_parser_release(&framer->parser);
    tra_buffer_free(&framer->key);
    tra_buffer_free(&framer->mended_text);
    free(framer->event.arguments.items);
    free(framer->buffer);
    free(framer->scratch);
}
