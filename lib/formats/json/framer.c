#include "formats/json/framer.h"

enum {
    /* The buffer grows this far for the scanner; larger events are streamed to yajl. */
    LARGEST_SCANNED = 4 << 20,
    /* The scanner can stop this far before the end for want of the bytes after it. */
    LOOKAHEAD = 8,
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

tra_error *tra_json_framer_open(tra_json_framer *framer, tra_source *source,
                                const tra_json_layout *layout, const tra_options *options)
{
    *framer = (tra_json_framer){.layout = layout,
                                .longest_scanned = tra_min(options->max_string, LARGEST_SCANNED)};
    if (options->scanner != TRA_SCANNER_OFF && options->max_depth >= TRA_SCANNER_DEPTH + 2)
        framer->scanner =
            tra_scanner_variant(options->scanner == TRA_SCANNER_AUTO ? tra_scanner_count() - 1 : 0);
    TRA_TRY(tra_json_cursor_open(&framer->cursor, source, options));
    framer->cursor.event_key = layout->event_key;
    framer->gaps = tra_json_gaps_new();
    return framer->gaps ? NULL : tra_error_memory();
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
    int64_t offset = tra_json_offset(&self->cursor), column = tra_json_column(&self->cursor);
    self->search =
        (tra_json_search){.layout = self->layout,
                          .has_root_object = !self->is_bare_array,
                          .seeks_member = !is_in_array(self),
                          .offset = offset,
                          .not_before = offset + (int64_t)sound_size,
                          .fault = offset + (int64_t)fault,
                          .indent = !is_in_array(self)                  ? self->key_indent
                                    : column && *self->cursor.at == '{' ? column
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
        self->cursor.at++;
        self->state = self->is_bare_array ? AFTER_ROOT : AFTER_MEMBER;
    } else if (boundary == TRA_JSON_NO_BOUNDARY &&
               (self->has_closed_root || (search->seeks_member && search->recent[0] == '}'))) {
        self->state = AFTER_ROOT; /* its end is damaged, but the file is not cut */
    }
    self->has_closed_root = false;
}

/* Searches one buffer, so that the caller can stop between them. */
static tra_error *continue_search(tra_json_framer *self)
{
    int64_t offset = self->search.offset;
    tra_json_boundary boundary = tra_json_find_boundary(
        &self->search, tra_json_unread(&self->cursor), self->cursor.has_ended);
    self->cursor.at += self->search.offset - offset;
    if (boundary == TRA_JSON_NO_BOUNDARY && !self->cursor.has_ended)
        return tra_json_refill(&self->cursor);
    end_search(self, boundary);
    return NULL;
}

/* `item` becomes `success`, unless the value that was read is cut or broken. */
static void take_outcome(tra_json_framer *self, tra_json_outcome outcome, tra_json_item success,
                         tra_json_item *item)
{
    if (outcome.verdict == TRA_JSON_BROKEN) {
        begin_search(self, outcome.sound_size, outcome.fault, outcome.cause);
        return;
    }
    *item = outcome.verdict == TRA_JSON_WHOLE ? success : TRA_JSON_CUT;
    if (outcome.verdict == TRA_JSON_WHOLE && outcome.cause)
        add_faults(&self->mended, (tra_json_faults){1, self->item_offset, outcome.cause});
}

static inline bool scan_event(tra_json_framer *self, const char **stopped_at)
{
    const char *end =
        self->scanner(self->cursor.at, self->cursor.scratch, self->gaps, &self->event, stopped_at);
    if (!end || end - self->cursor.at > self->longest_scanned)
        return false;
    if (TRA_UNLIKELY(*end != ',') &&
        (*end == '"' || (end == self->cursor.end && !self->cursor.has_ended)))
        return false; /* the cursor judges what follows */
    self->cursor.at = end;
    return true;
}

static tra_error *read_element(tra_json_framer *self, tra_json_item *item)
{
    self->state = AFTER_ELEMENT;
    if (self->event_indent < 0)
        self->event_indent = tra_json_column(&self->cursor);
    while (self->scanner && *self->cursor.at == '{') {
        const char *stopped_at;
        if (scan_event(self, &stopped_at)) {
            *item = TRA_JSON_EVENT;
            return NULL;
        }
        if (self->cursor.end - stopped_at > LOOKAHEAD || self->cursor.has_ended ||
            self->cursor.end - self->cursor.at > LARGEST_SCANNED)
            break;
        TRA_TRY(tra_json_refill(&self->cursor));
    }
    if (*self->cursor.at == ',') {
        begin_search(self, 1, 0, "a comma too many");
        return NULL;
    }
    tra_json_outcome outcome;
    TRA_TRY(
        tra_json_read_value(&self->cursor, &self->event, self->is_bare_array ? 1 : 2, &outcome));
    take_outcome(self, outcome, self->cursor.parser.filled_event ? TRA_JSON_EVENT : TRA_JSON_STRAY,
                 item);
    return NULL;
}

static tra_error *read_key(tra_json_framer *self, tra_json_item *item)
{
    self->state = AT_KEY;
    self->key_indent = tra_json_column(&self->cursor);
    if (*self->cursor.at != '"') {
        begin_search(self, 1, 0, "expected a key");
        return NULL;
    }
    tra_json_outcome outcome;
    TRA_TRY(tra_json_read_key(&self->cursor, &outcome));
    take_outcome(self, outcome, NO_ITEM, item);
    if (outcome.verdict != TRA_JSON_WHOLE)
        return NULL;
    self->key.size = 0;
    tra_buffer_add_text(&self->key, self->cursor.parser.value.text);
    TRA_TRY(self->key.failed ? tra_error_memory() : tra_json_skip_space(&self->cursor));
    if (*self->cursor.at == ':') {
        self->cursor.at++;
        self->state = AT_MEMBER_VALUE;
    } else if (self->cursor.at < self->cursor.end) {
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
    if (*self->cursor.at == '[' &&
        tra_text_equals(tra_buffer_text(&self->key), self->layout->array_key)) {
        self->cursor.at++;
        enter_array(self);
        return NULL;
    }
    self->state = AFTER_MEMBER;
    tra_json_outcome outcome;
    TRA_TRY(tra_json_read_value(&self->cursor, NULL, 1, &outcome));
    take_outcome(self, outcome, TRA_JSON_METADATA, item);
    return NULL;
}

/* Whether the bracket at `at` is damage among the events, since what follows cannot follow them. */
static tra_error *is_stray_bracket(tra_json_framer *self, bool *is_stray)
{
    TRA_TRY(tra_json_look_ahead(&self->cursor, BRACKET_LOOKAHEAD));
    const char *end =
        self->cursor.at + tra_min(self->cursor.end - self->cursor.at, BRACKET_LOOKAHEAD);
    const char *next = tra_skip_json_space(self->cursor.at + 1, end);
    bool has_comma = next < end && *next == ',';
    next = tra_skip_json_space(next + has_comma, end);
    *is_stray =
        next < end && *next && (self->is_bare_array ? *next == '{' : *next != '}' && *next != '"');
    return NULL;
}

/* Moves past one byte of punctuation, if it is right for the state. */
static bool take_punctuation(tra_json_framer *self)
{
    char byte = *self->cursor.at;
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
    self->cursor.at++;
    return true;
}

/* Only its checksum tells whether the text is at fault, or the compression. */
static tra_error *skip_rest_of_gzip(tra_json_cursor *cursor)
{
    while (tra_stream_is_gzip(cursor->stream) && !cursor->has_ended) {
        cursor->at = cursor->end;
        TRA_TRY(tra_json_refill(cursor));
    }
    return NULL;
}

static tra_error *advance(tra_json_framer *self, tra_json_item *item)
{
    if (self->state == IN_DAMAGE) {
        *item = TRA_JSON_SKIPPING;
        self->item_offset = self->search.offset;
        return continue_search(self);
    }
    TRA_TRY(tra_json_skip_space(&self->cursor));
    self->item_offset = tra_json_offset(&self->cursor);
    if (self->cursor.at == self->cursor.end) {
        /* The format lets a bare array go without its closing bracket. */
        *item = self->state == AFTER_ROOT || self->is_bare_array ? TRA_JSON_END : TRA_JSON_CUT;
        return NULL;
    }
    bool is_stray = false;
    if (is_in_array(self) && *self->cursor.at == ']')
        TRA_TRY(is_stray_bracket(self, &is_stray));
    if (!is_stray && take_punctuation(self))
        return NULL;
    if (!is_stray && self->state == AT_ELEMENT)
        return read_element(self, item);
    if (self->state == AT_FIRST_KEY || self->state == AT_KEY)
        return read_key(self, item);
    if (self->state == AT_MEMBER_VALUE)
        return read_member_value(self, item);
    if (self->state == AFTER_ROOT && self->has_event_array && *self->cursor.at &&
        strchr(",]}", *self->cursor.at)) {
        /* The brackets that closed the root may have been those of an event that lost its start. */
        self->has_closed_root = true;
        self->state = AFTER_ELEMENT;
        begin_search(self, 1, 0, "a bracket too many");
    } else if (self->state == AT_ROOT || self->state == AFTER_ROOT) {
        self->has_trailing_text = true;
        *item = TRA_JSON_END;
        return skip_rest_of_gzip(&self->cursor);
    } else {
        begin_search(self, is_stray, 0,
                     is_stray           ? "a bracket too many"
                     : *self->cursor.at ? "a missing comma"
                                        : "zero bytes");
    }
    return NULL;
}

tra_error *tra_json_framer_next(tra_json_framer *framer, tra_json_item *item)
{
    /* Nearly always: a comma, then an event that the scanner takes. */
    if (TRA_LIKELY(framer->state == AFTER_ELEMENT && *framer->cursor.at == ',' &&
                   framer->scanner)) {
        for (framer->cursor.at++; tra_is_json_space(*framer->cursor.at);)
            framer->cursor.at++;
        framer->item_offset = tra_json_offset(&framer->cursor);
        const char *stopped_at;
        if (TRA_LIKELY(*framer->cursor.at == '{' && scan_event(framer, &stopped_at))) {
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
                   tra_at_offset(framer->cursor.path, faults->offset), "mended invalid JSON (%s)",
                   faults->cause);
    faults = &framer->skipped_events;
    tra_warn_times(diagnostics, faults->count, TRA_DIAGNOSTIC_DAMAGED,
                   tra_at_offset(framer->cursor.path, faults->offset),
                   "invalid JSON (%s); skipped to the next event", faults->cause);
    faults = &framer->skipped_members;
    tra_warn_times(diagnostics, faults->count, TRA_DIAGNOSTIC_DAMAGED,
                   tra_at_offset(framer->cursor.path, faults->offset),
                   "invalid JSON (%s); skipped to the next top-level key", faults->cause);
    tra_place place = tra_at_offset(framer->cursor.path, framer->item_offset);
    if (framer->has_trailing_text)
        tra_warn(diagnostics, TRA_DIAGNOSTIC_DAMAGED, place,
                 "invalid JSON (there is more after the end of the trace); only the events before "
                 "it are read");
    if (last == TRA_JSON_CUT)
        tra_warn(diagnostics, TRA_DIAGNOSTIC_TRUNCATED, place,
                 "the file is cut short; only the whole events before the cut are read");
    const char *compression = tra_json_compression_damage(&framer->cursor);
    if (compression)
        tra_warn(diagnostics, TRA_DIAGNOSTIC_DAMAGED, place, "%s", compression);
}

void tra_json_framer_close(tra_json_framer *framer)
{
    tra_json_cursor_close(&framer->cursor);
    tra_buffer_free(&framer->key);
    free(framer->gaps);
    free(framer->event.arguments.items);
}
