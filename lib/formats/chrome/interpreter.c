#include "formats/chrome/interpreter.h"

#include "base/number.h"
#include "formats/chrome/reserved.h"

void tra_json_interpreter_init(tra_json_interpreter *self, tra_decoding *decoding)
{
    *self = (tra_json_interpreter){.decoding = decoding,
                                   .trace = decoding->trace,
                                   .latest_time = INT64_MIN,
                                   .last_track = TRA_NONE,
                                   .first_free = TRA_NONE};
}

void tra_json_key_start(tra_json_interpreter *self, tra_text part)
{
    self->key.size = 0;
    tra_json_key_add(self, part);
}

void tra_json_key_add(tra_json_interpreter *self, tra_text part)
{
    uint32_t size = (uint32_t)part.size;
    tra_buffer_add_text(&self->key, part);
    tra_buffer_add(&self->key, &size, sizeof size);
}

uint32_t tra_json_key_find(tra_json_interpreter *self, tra_pool *keys)
{
    uint32_t id = self->key.failed ? 0 : tra_pool_add(keys, tra_buffer_text(&self->key));
    self->trace->failed |= id == 0;
    return id;
}

/* One to eight digits at once, since a loop over them would mispredict its end. Anything else among
 * them sets bits in `faults`. */
static TRA_ALWAYS_INLINE uint64_t parse_digits(const char *at, size_t count, uint64_t *faults)
{
    uint64_t digits = (tra_little_endian_word(at) ^ TRA_EACH_BYTE('0')) << (64 - 8 * count);
    *faults |= (digits | (digits + TRA_EACH_BYTE(0x80 - 10))) & TRA_EACH_BYTE(0x80);
    uint64_t pairs = (digits * 10 + (digits >> 8)) & UINT64_C(0x00FF00FF00FF00FF);
    uint64_t fours = (pairs * 100 + (pairs >> 16)) & UINT64_C(0x0000FFFF0000FFFF);
    return (fours * 10000 + (fours >> 32)) & UINT32_MAX;
}

/* The two spellings that nearly every time has: digits, and digits with three decimals. */
static TRA_ALWAYS_INLINE bool parse_usual_time(tra_text text, int64_t *time)
{
    enum {
        WORD = 8
    };
    if (text.size == 0)
        return false;
    bool has_decimals = text.data[text.size > 4 ? text.size - 4 : 0] == '.';
    size_t whole = has_decimals ? text.size - 4 : text.size;
    if (whole - 1 >= (size_t)2 * WORD)
        return false;
    uint64_t faults = 0,
             value = parse_digits(text.data, whole > WORD ? whole - WORD : whole, &faults);
    if (whole > WORD)
        value = value * 100000000 + parse_digits(text.data + whole - WORD, WORD, &faults);
    value = value * 1000 + (has_decimals ? parse_digits(text.data + whole + 1, 3, &faults) : 0);
    *time = (int64_t)value;
    return !faults && value <= INT64_MAX;
}

static inline bool read_time(const tra_raw_event *event, tra_json_field field, int64_t *time)
{
    tra_text text = tra_raw_event_text(event, field);
    return parse_usual_time(text, time) || tra_parse_scaled(text, 3, time);
}

bool tra_json_time(const tra_raw_event *event, tra_json_field field, int64_t *time)
{
    return read_time(event, field, time);
}

tra_text tra_json_text_argument(const tra_raw_event *event, const char *name)
{
    const tra_json_value *value = tra_raw_event_argument(event, tra_text_of(name));
    return value && value->type != TRA_JSON_NULL ? value->text : TRA_NO_TEXT;
}

int64_t tra_json_int_argument(const tra_raw_event *event, const char *name)
{
    int64_t value;
    return tra_json_parse_id(tra_json_text_argument(event, name), &value) ? value : TRA_NULL_INT;
}

bool tra_json_flag_argument(const tra_raw_event *event, const char *name)
{
    return tra_text_equals(tra_json_text_argument(event, name), TRA_TEXT("true"));
}

static void add_complete(tra_json_interpreter *self, int64_t start)
{
    int64_t length, end;
    if (!read_time(self->event, TRA_FIELD_DUR, &length) || length < 0 ||
        __builtin_add_overflow(start, length, &end)) {
        TRA_JSON_WARN(self, TRA_DIAGNOSTIC_BAD_EVENT,
                      "skipped an event whose \"dur\" is missing, negative or out of range");
        return;
    }
    self->latest_time = tra_max(self->latest_time, end);
    tra_json_span read;
    if (tra_json_read_span(self, start, &read)) {
        read.span.end = end;
        tra_json_add_span(self, &read);
    }
}

static void add_instant(tra_json_interpreter *self, int64_t time)
{
    tra_json_span read;
    if (tra_json_read_span(self, time, &read)) {
        read.span.flags |= TRA_FLAG_INSTANT;
        tra_json_add_span(self, &read);
    }
}

static void add_metadata(tra_json_interpreter *self)
{
    tra_text what = tra_raw_event_text(self->event, TRA_FIELD_NAME);
    if (tra_text_equals(what, TRA_TEXT(TRA_JSON_METRIC)))
        tra_json_declare_metric(self);
    else
        tra_json_describe_track(self, what);
}

static void add_timed(tra_json_interpreter *self, char phase)
{
    int64_t time;
    if (!read_time(self->event, TRA_FIELD_TS, &time)) {
        TRA_JSON_WARN(self, TRA_DIAGNOSTIC_BAD_EVENT,
                      "skipped an event whose \"ts\" is missing, not a number or out of range");
        return;
    }
    self->latest_time = tra_max(self->latest_time, time);
    self->decoding->has_events = true;
    if (phase == 'C')
        tra_json_add_samples(self, time);
    else if (!tra_wants(self->decoding, TRA_WANT_SPANS))
        return;
    else if (phase == 'X')
        add_complete(self, time);
    else if (phase == 'B' || phase == 'b' || phase == 'S')
        tra_json_begin_span(self, time, phase != 'B');
    else if (phase == 'E' || phase == 'e' || phase == 'F')
        tra_json_end_span(self, time, phase != 'E');
    else if (phase == 's' || phase == 't' || phase == 'f')
        tra_json_add_flow_point(self, time, phase);
    else
        add_instant(self, time);
}

void tra_json_interpret(tra_json_interpreter *self, const tra_raw_event *event, int64_t offset)
{
    self->event = event;
    self->offset = offset;
    tra_text phase = tra_raw_event_text(event, TRA_FIELD_PH);
    char letter = (char)(phase.size == 1 && phase.data[0] ? phase.data[0] : '?');
    if (TRA_LIKELY(letter == 'X') || strchr("beBEiInRCstfSF", letter))
        add_timed(self, letter);
    else if (letter == 'M')
        add_metadata(self);
    else if (strchr("TpPNODVvc()=", letter))
        TRA_JSON_WARN(self, TRA_DIAGNOSTIC_UNAVAILABLE,
                      "passed over an event of phase '%c', which is neither a span nor a counter",
                      letter);
    else
        TRA_JSON_WARN(self, TRA_DIAGNOSTIC_BAD_EVENT, "skipped an event whose \"ph\" is unknown");
}

void tra_json_interpreter_finish(tra_json_interpreter *self)
{
    tra_json_end_open_spans(self);
    tra_json_finish_tracks(self);
    tra_json_link_flows(self);
}

void tra_json_interpreter_release(tra_json_interpreter *self)
{
    for (size_t i = 0; i < self->open_spans.count; i++) {
        tra_buffer_free(&self->open_spans.items[i].detail);
        tra_buffer_free(&self->open_spans.items[i].arguments);
    }
    tra_buffer_free(&self->key);
    tra_buffer_free(&self->arguments);
    tra_pool_free(&self->process_keys);
    tra_pool_free(&self->track_keys);
    tra_pool_free(&self->async_keys);
    tra_pool_free(&self->counter_keys);
    tra_pool_free(&self->flow_keys);
    free(self->roles.items);
    free(self->processes.items);
    free(self->tracks.items);
    free(self->open_spans.items);
    free(self->async_innermost.items);
    free(self->counter_series.items);
    free(self->flow_points.items);
}
