#include "formats/json/boundary.h"

#include "formats/json/mend.h"
#include "formats/json/scanner.h"

enum {
    /* So many events in a row are unlikely to be text in a name. */
    MANY_EVENTS = 16,
    /* How far into stray text to look for a sign that it is garbage. */
    GARBAGE_LOOKAHEAD = 64,
};

/* How the run of events or members that starts at a candidate ends. */
typedef enum ending {
    CONFIRMED,    /* at the horizon, or where the file does, properly */
    BROKEN_EVENT, /* at something that starts as an event does */
    INTERRUPTED,  /* at a cut, in garbage or in an invalid member: as a real run may */
    STRAY_TEXT,   /* as a run in a string does, or one whose next event lost its start */
    ENCLOSED,     /* at closing brackets that more of the file follows */
    NO_EVENT,     /* at once: the candidate is none */
} ending;

typedef struct run {
    const tra_json_search *search;
    const char *at, *end;
    bool is_final;
    const char *sound_end; /* no other candidate is before this */
    const char *last_event;
    int64_t events;
} run;

static bool is_binary(char byte)
{
    return (unsigned char)byte < ' ' && !tra_is_json_space(byte);
}

static char peek(run *self)
{
    self->sound_end = self->at = tra_skip_json_space(self->at, self->end);
    return (char)(self->at < self->end ? *self->at : 0);
}

static bool take(run *self, char byte)
{
    if (peek(self) != byte)
        return false;
    self->at++;
    return true;
}

/* The ending if the text is used up, and `otherwise` if not. */
static ending stop(const run *self, ending otherwise)
{
    return self->at < self->end ? otherwise : self->is_final ? INTERRUPTED : CONFIRMED;
}

/* Stays at the start of a broken value. */
static bool pass_value(run *self, tra_json_mending *value)
{
    peek(self);
    *value = (tra_json_mending){.text = {self->at, (size_t)(self->end - self->at)},
                                .is_final = self->is_final,
                                .sought_key = self->search->layout->event_key};
    tra_json_verdict verdict = tra_json_mend(value);
    self->sound_end = self->at + value->sound_size;
    if (verdict != TRA_JSON_BROKEN)
        self->at += value->size;
    return verdict == TRA_JSON_WHOLE;
}

static ending follow_root_end(run *self)
{
    char byte = peek(self);
    if (self->at == self->end)
        return CONFIRMED;
    return !byte ? INTERRUPTED : strchr(",]}\"", byte) ? ENCLOSED : STRAY_TEXT;
}

/* Starts at a key. Stops early, inside the array of events, if it comes to that. */
static ending follow_members(run *self, bool *is_in_array)
{
    do {
        tra_json_mending key, value;
        if (peek(self) != '"' || !pass_value(self, &key))
            return stop(self, STRAY_TEXT);
        if (!take(self, ':')) {
            self->sound_end = key.text.data;
            return stop(self, STRAY_TEXT);
        }
        tra_text name = {key.text.data + 1, key.size - 2};
        if (tra_text_equals(name, self->search->layout->array_key) && take(self, '[')) {
            *is_in_array = true;
            return CONFIRMED;
        }
        if (!pass_value(self, &value))
            return stop(self, INTERRUPTED);
        if (peek(self) != ',' && peek(self) != '}') {
            self->sound_end = value.text.data + value.sound_size;
            return stop(self, INTERRUPTED);
        }
    } while (take(self, ',') && peek(self) != '}');
    self->at++;
    return follow_root_end(self);
}

/* Starts after the closing bracket. */
static ending follow_array_end(run *self)
{
    if (!self->search->has_root_object || take(self, '}'))
        return follow_root_end(self);
    ending result = take(self, ',') ? follow_members(self, &(bool){false}) : stop(self, ENCLOSED);
    return result == STRAY_TEXT ? ENCLOSED : result;
}

/* Garbage that has overwritten the start of an event is not the rest of a name. */
static ending judge_stray_text(const run *self, const char *first)
{
    for (const char *at = first; at < self->end && at < first + GARBAGE_LOOKAHEAD; at++)
        if (is_binary(*at))
            return INTERRUPTED;
    return STRAY_TEXT;
}

/* No string can end between two events unless a quote is there, so anything else is passed. */
static ending follow_events(run *self)
{
    for (;;) {
        take(self, ',');
        if (take(self, ']'))
            return follow_array_end(self);
        const char *gap = self->at, *last = NULL;
        for (; self->at < self->end && *self->at && *self->at != '"'; self->at++) {
            if (last && *last == '{' && *self->at == '}')
                break;
            last = tra_is_json_space(*self->at) ? last : self->at;
        }
        if (take(self, '}')) /* some producers pad the array with {} */
            continue;
        if (self->at == self->end || !*self->at)
            return stop(self, INTERRUPTED);
        if (!last || *last != '{')
            return judge_stray_text(self, gap);
        self->at = last;
        tra_json_mending event;
        bool is_whole = pass_value(self, &event);
        if (!self->events && !(is_whole ? event.has_key : event.has_member))
            return NO_EVENT;
        if (!is_whole)
            return stop(self, event.has_member ? BROKEN_EVENT : judge_stray_text(self, gap));
        self->last_event = last;
        self->events++;
    }
}

static bool is_indented_alike(const tra_json_search *self)
{
    return self->indent && self->column == self->indent;
}

/* Whether the text before `offset` reads as the end of the damaged event. */
static bool follows_event(const tra_json_search *self)
{
    if (self->offset <= self->fault)
        return self->offset == self->fault;
    const char *last = self->recent + (self->recent[0] == ',');
    bool is_closed = last[0] == '}' && last[1] && strchr("\"}]0123456789", last[1]);
    return self->is_outside_string || is_indented_alike(self) ||
           (is_closed && (self->braces <= 0 || !self->is_quoted));
}

static bool is_believed(const tra_json_search *self, const run *events, ending how)
{
    bool are_many = events->events >= MANY_EVENTS;
    if (how == CONFIRMED || how == ENCLOSED || how == NO_EVENT)
        return how == CONFIRMED;
    if (how == BROKEN_EVENT && !events->events)
        return follows_event(self);
    if (are_many && self->has_garbage)
        return true;
    if (self->brackets > 0)
        return false;
    if (how == STRAY_TEXT)
        return events->events && !self->is_quoted && follows_event(self) &&
               (are_many || is_indented_alike(self));
    return are_many || follows_event(self);
}

/* Moves past `size` bytes, noting what they say of the next. */
static void pass(tra_json_search *self, const char *at, size_t size)
{
    self->offset += (int64_t)size;
    for (const char *end = at + size; at < end; at++) {
        char byte = *at;
        self->column = byte == '\n'                                    ? 1
                       : self->column && (byte == ' ' || byte == '\t') ? self->column + 1
                                                                       : 0;
        self->is_quoted ^= byte == '"' && !self->is_escaped;
        self->is_outside_string = !byte || (self->is_outside_string && byte != '"');
        self->is_escaped = byte == '\\' && !self->is_escaped;
        if (tra_is_json_space(byte))
            continue;
        self->has_content |= byte != ',';
        self->has_garbage |= is_binary(byte);
        self->braces += (byte == '{') - (byte == '}');
        if (!self->brackets)
            self->braces_at_bracket = self->braces;
        if (!byte || self->braces < self->braces_at_bracket)
            self->brackets = 0; /* the object around them has closed, or they were in a hole */
        self->brackets = tra_max(self->brackets + (byte == '[') - (byte == ']'), 0);
        self->recent[2] = self->recent[1];
        self->recent[1] = self->recent[0];
        self->recent[0] = byte;
    }
}

static tra_json_boundary judge_event(tra_json_search *self, run *events)
{
    const char *first = events->at++;
    if (peek(events) != '"')
        return TRA_JSON_NO_BOUNDARY;
    if (self->offset < self->trusted_until)
        return TRA_JSON_AT_EVENT;
    events->at = first;
    ending how = follow_events(events);
    if (is_believed(self, events, how)) {
        if (events->events)
            self->trusted_until = self->offset + (events->last_event - first) + 1;
        return TRA_JSON_AT_EVENT;
    }
    if (how == BROKEN_EVENT || how == INTERRUPTED ||
        (how == STRAY_TEXT && self->offset >= self->fault && !self->brackets &&
         (events->events > 1 || !self->is_quoted)))
        self->doubted_events += events->events;
    if (how != BROKEN_EVENT || !events->events)
        return TRA_JSON_NO_BOUNDARY;
    /* Starting afresh at the broken event keeps one open bracket from casting doubt on the rest of
     * the file. */
    pass(self, first, (size_t)(events->at - first));
    return TRA_JSON_AT_EVENT;
}

static tra_json_boundary judge_array_end(const tra_json_search *self, run *rest)
{
    rest->at++;
    ending how = follow_array_end(rest);
    return how == CONFIRMED || (how == INTERRUPTED && !self->brackets && follows_event(self))
               ? TRA_JSON_AT_ARRAY_END
               : TRA_JSON_NO_BOUNDARY;
}

static tra_json_boundary judge_member(const tra_json_search *self, run *members)
{
    bool is_in_array = false;
    ending how = follow_members(members, &is_in_array);
    if (is_in_array)
        how = follow_events(members);
    bool is_member = how == CONFIRMED || (how == INTERRUPTED && is_indented_alike(self));
    if (is_in_array && how != ENCLOSED)
        is_member = how != STRAY_TEXT || members->events >= MANY_EVENTS || is_indented_alike(self);
    return is_member ? TRA_JSON_AT_MEMBER : TRA_JSON_NO_BOUNDARY;
}

static bool is_candidate(const tra_json_search *self, char byte)
{
    if (self->offset < self->not_before || self->recent[0] == ':')
        return false;
    return self->seeks_member ? byte == '"' && !self->is_escaped : byte == '{' || byte == ']';
}

tra_json_boundary tra_json_find_boundary(tra_json_search *search, tra_text text, bool is_final)
{
    for (const char *at = text.data, *end = at + text.size; at < end; pass(search, at++, 1)) {
        if (!is_candidate(search, *at))
            continue;
        bool is_near_end = end - at <= TRA_JSON_HORIZON;
        if (is_near_end && !is_final)
            break;
        run ahead = {.search = search,
                     .at = at,
                     .end = is_near_end ? end : at + TRA_JSON_HORIZON,
                     .is_final = is_near_end};
        tra_json_boundary boundary = *at == '{'   ? judge_event(search, &ahead)
                                     : *at == ']' ? judge_array_end(search, &ahead)
                                                  : judge_member(search, &ahead);
        if (boundary != TRA_JSON_NO_BOUNDARY)
            return boundary;
        search->not_before = search->offset + (ahead.sound_end - at);
    }
    return TRA_JSON_NO_BOUNDARY;
}
