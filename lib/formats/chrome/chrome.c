/* The decoder: decides whether JSON is a trace at all, and what its damage means. */
#include "formats/chrome/chrome.h"

#include "base/number.h"
#include "formats/chrome/export.h"
#include "formats/chrome/interpreter.h"
#include "formats/chrome/reserved.h"
#include "formats/json/container.h"
#include "formats/json/framer.h"

enum {
    /* A bare array with this many elements and no event among them is something else. */
    STRANGERS_TOLERATED = 256,
    /* A step ends after this much text, however few its events. */
    STEP_BYTES = 4 << 20,
};

typedef struct json_decoder {
    tra_decoding *decoding;
    tra_json_framer framer;
    tra_json_interpreter interpreter;
    bool has_seen_event;
    /* Elements that are no events. They are warned of only once the file is known to be a trace. */
    int64_t strangers, first_stranger_at;
} json_decoder;

const tra_json_layout tra_chrome_layout = {.array_key = {"traceEvents", sizeof "traceEvents" - 1},
                                           .event_key = {"ph", sizeof "ph" - 1}};

static tra_error *open_json(tra_decoding *decoding, void **decoder)
{
    json_decoder *self = *decoder = calloc(1, sizeof *self);
    if (!self)
        return tra_error_memory();
    self->decoding = decoding;
    tra_json_interpreter_init(&self->interpreter, decoding);
    return tra_json_framer_open(&self->framer, decoding->file->source, &tra_chrome_layout,
                                decoding->options);
}

static bool is_trace(const json_decoder *self)
{
    return self->has_seen_event || (self->framer.has_event_array && !self->framer.is_bare_array);
}

static tra_error *refuse(const json_decoder *self, const char *cause)
{
    return tra_error_new(TRA_ERROR_FORMAT, tra_in_file(self->decoding->file->name), "%s", cause);
}

static tra_error *refuse_array(const json_decoder *self)
{
    return refuse(self,
                  "this JSON array holds no trace events; give a trace, such as the .json that "
                  "clang -ftime-trace writes beside an object file");
}

static tra_error *add_element(json_decoder *self, bool is_object)
{
    const tra_raw_event *event = &self->framer.event;
    if (TRA_LIKELY(is_object && (event->present & 1U << TRA_FIELD_PH))) {
        self->has_seen_event = true;
        tra_json_interpret(&self->interpreter, event, self->framer.item_offset);
    } else if (!is_object || event->present) { /* some producers pad the array with {} */
        if (self->strangers++ == 0)
            self->first_stranger_at = self->framer.item_offset;
        if (self->strangers > STRANGERS_TOLERATED && !is_trace(self))
            return refuse_array(self);
    }
    return NULL;
}

static void add_metadata(json_decoder *self)
{
    tra_text key = tra_buffer_text(&self->framer.key),
             value = self->framer.cursor.parser.value.text;
    tra_trace *trace = self->decoding->trace;
    tra_trace_push_metadata(trace, key, value);
    bool is_clang = tra_text_equals(key, TRA_TEXT("beginningOfTime"));
    int64_t origin;
    if ((is_clang || tra_text_equals(key, TRA_TEXT(TRA_JSON_ORIGIN))) &&
        tra_parse_scaled(value, is_clang ? 3 : 0, &origin))
        trace->files.items[0].origin_ns = origin;
    self->interpreter.is_clang |= is_clang;
}

static tra_error *refuse_non_trace(json_decoder *self, tra_json_item ending)
{
    tra_json_framer *framer = &self->framer;
    const tra_json_faults *damage =
        framer->is_bare_array ? &framer->skipped_events : &framer->skipped_members;
    if (damage->count || framer->has_trailing_text)
        return tra_error_new(TRA_ERROR_FORMAT,
                             tra_at_offset(framer->cursor.path,
                                           damage->count ? damage->offset : framer->item_offset),
                             "not a trace, or damaged before its first event: %s",
                             damage->count ? damage->cause
                                           : "there is more after the end of the JSON");
    if (framer->is_bare_array)
        return self->strangers ? refuse_array(self) : NULL;
    return refuse(self,
                  ending == TRA_JSON_CUT
                      ? "the JSON is cut short before any \"traceEvents\" array"
                      : "this JSON has no \"traceEvents\" array; give a trace in Chrome's format");
}

static tra_error *finish(json_decoder *self, tra_json_item ending)
{
    tra_decoding *decoding = self->decoding;
    tra_json_framer *framer = &self->framer;
    if (!is_trace(self))
        TRA_TRY(refuse_non_trace(self, ending));
    tra_warn_times(decoding->diagnostics, self->strangers, TRA_DIAGNOSTIC_BAD_EVENT,
                   tra_at_offset(framer->cursor.path, self->first_stranger_at),
                   "skipped an element that is not an object with a \"ph\"");
    tra_json_framer_warn(framer, ending, decoding->diagnostics);
    tra_json_interpreter_finish(&self->interpreter);
    decoding->is_done = true;
    return NULL;
}

static tra_error *step_json(void *decoder)
{
    json_decoder *self = decoder;
    tra_json_framer *framer = &self->framer;
    int64_t last_offset = framer->item_offset + STEP_BYTES;
    for (int i = 0; i < TRA_BATCH_EVENTS && framer->item_offset < last_offset; i++) {
        tra_json_item item;
        TRA_TRY(tra_json_framer_next(framer, &item));
        if (TRA_LIKELY(item <= TRA_JSON_STRAY))
            TRA_TRY(add_element(self, item == TRA_JSON_EVENT));
        else if (item == TRA_JSON_METADATA)
            add_metadata(self);
        else if (item != TRA_JSON_SKIPPING)
            return finish(self, item);
    }
    self->decoding->bytes_done = tra_stream_position(framer->cursor.stream);
    return NULL;
}

static void close_json(void *decoder)
{
    json_decoder *self = decoder;
    tra_json_framer_close(&self->framer);
    tra_json_interpreter_release(&self->interpreter);
    free(self);
}

/* PyTorch lists its devices and ranks, at length, before the events. */
static const char *const signs[] = {"\"traceEvents\"",     "\"ph\"",
                                    "\"displayTimeUnit\"", "\"deviceProperties\"",
                                    "\"distributedInfo\"", NULL};

const tra_format tra_chrome_format = {.name = "json",
                                      .container = &tra_json_container,
                                      .signs = signs,
                                      .check_export = tra_chrome_check_export,
                                      .open = open_json,
                                      .step = step_json,
                                      .close = close_json};
