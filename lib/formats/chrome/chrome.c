/* The decoder: decides whether JSON is a trace at all, what its damage means, and when the file has
 * to be read twice. */
#include "formats/chrome/chrome.h"

#include "formats/chrome/export.h"
#include "formats/chrome/interpreter.h"
#include "formats/chrome/split.h"
#include "formats/json/container.h"
#include "formats/json/framer.h"

enum {
    /* A bare array with this many elements and no event among them is something else. */
    NON_EVENTS_TOLERATED = 256,
    /* Less text than this is read sooner than threads are started. */
    LEAST_SPLIT_BYTES = 2 << 20,
    USUAL_COMPRESSION = 8,
};

/* How a stream keeps its tracks' names steady, when the file may give them last. */
typedef enum naming {
    AT_END,       /* not a stream, or nobody asked */
    IN_ONE_STEP,  /* the file is small */
    LEARNING,     /* in a first pass that yields nothing */
    LEARNT,       /* in the second */
    AT_FIRST_USE, /* a pipe: the final names come in a last step of their own */
    CORRECTING,   /* that step */
} naming;

typedef struct chrome_decoder {
    tra_decoding *decoding;
    tra_json_framer framer;
    tra_chrome_interpreter interpreter;
    tra_chrome_split *split; /* or NULL */
    naming naming;
    bool has_seen_event, has_yielded;
    /* Elements that are no events. They are warned of only once the file is known to be a trace. */
    int64_t non_events, first_non_event_at;
} chrome_decoder;

const tra_json_layout tra_chrome_layout = {.array_key = {"traceEvents", sizeof "traceEvents" - 1},
                                           .event_key = {"ph", sizeof "ph" - 1}};

static bool can_reread(const tra_decoding *decoding)
{
    return decoding->file->source->type != TRA_SOURCE_PIPE;
}

static naming naming_of(const tra_decoding *decoding)
{
    if (decoding->is_held || !tra_wants(decoding, TRA_WANT_STEADY_NAMES))
        return AT_END;
    if (!can_reread(decoding))
        return AT_FIRST_USE;
    return decoding->file->is_gzip || decoding->file->source->size > TRA_STEP_BYTES ? LEARNING
                                                                                    : IN_ONE_STEP;
}

static tra_error *open_framer(chrome_decoder *self)
{
    return tra_json_framer_open(&self->framer, self->decoding->file->source, &tra_chrome_layout,
                                self->decoding->options);
}

static void close_framer(chrome_decoder *self)
{
    tra_chrome_split_close(self->split);
    self->split = NULL;
    tra_json_framer_close(&self->framer);
}

static tra_error *open_chrome(tra_decoding *decoding, void **decoder)
{
    chrome_decoder *self = *decoder = calloc(1, sizeof *self);
    if (!self)
        return tra_error_memory();
    self->decoding = decoding;
    tra_chrome_interpreter_init(&self->interpreter, decoding);
    self->naming = naming_of(decoding);
    if (self->naming == LEARNING)
        self->interpreter.wants &= TRA_WANT_SPANS | TRA_WANT_SAMPLES;
    return open_framer(self);
}

static bool is_trace(const chrome_decoder *self)
{
    return self->has_seen_event || (self->framer.has_event_array && !self->framer.is_bare_array);
}

static tra_error *refuse(const chrome_decoder *self, const char *cause)
{
    return tra_error_new(TRA_ERROR_FORMAT, tra_in_file(self->decoding->file->name), "%s", cause);
}

static tra_error *refuse_array(const chrome_decoder *self)
{
    return refuse(self,
                  "this JSON array holds no trace events; give a trace, such as the .json that "
                  "clang -ftime-trace writes beside an object file");
}

static tra_error *add_element(chrome_decoder *self, bool is_object)
{
    const tra_raw_event *event = &self->framer.event;
    if (TRA_LIKELY(is_object && (event->present & 1U << TRA_FIELD_PH))) {
        self->has_seen_event = true;
        tra_chrome_interpret(&self->interpreter, event, self->framer.item_offset);
    } else if (!is_object || event->present) { /* some producers pad the array with {} */
        if (self->non_events++ == 0)
            self->first_non_event_at = self->framer.item_offset;
        if (self->non_events > NON_EVENTS_TOLERATED && !is_trace(self))
            return refuse_array(self);
    }
    if (self->split)
        tra_chrome_split_take_run(self->split);
    return NULL;
}

static tra_error *refuse_non_trace(chrome_decoder *self, tra_json_item ending)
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
        return self->non_events ? refuse_array(self) : NULL;
    return refuse(self,
                  ending == TRA_JSON_CUT
                      ? "the JSON is cut short before any \"traceEvents\" array"
                      : "this JSON has no \"traceEvents\" array; give a trace in Chrome's format");
}

/* The second pass meets the same faults, and knows every track from the start. */
static tra_error *read_again(chrome_decoder *self)
{
    if (self->naming == LEARNING) {
        tra_chrome_settle_tracks(&self->interpreter, false);
        self->naming = LEARNT;
    }
    tra_chrome_interpreter_restart(&self->interpreter);
    tra_diagnostics_free(self->decoding->diagnostics);
    self->decoding->has_restarted = true;
    self->non_events = 0;
    close_framer(self);
    self->framer = (tra_json_framer){0};
    return open_framer(self);
}

static void settle_for_good(chrome_decoder *self)
{
    tra_decoding *decoding = self->decoding;
    int64_t renamed =
        self->naming == LEARNT ? 0 : tra_chrome_settle_tracks(&self->interpreter, false);
    tra_warn_times(
        decoding->diagnostics, renamed, TRA_DIAGNOSTIC_RENAMED_TRACK,
        tra_in_file(decoding->file->name),
        "a track is named only after its first events, which a pipe cannot go back to; its "
        "rows keep the first name, and the table 'tracks' has the final one");
    decoding->is_done = true;
}

static tra_error *finish(chrome_decoder *self, tra_json_item ending)
{
    tra_decoding *decoding = self->decoding;
    tra_json_framer *framer = &self->framer;
    if (!is_trace(self))
        TRA_TRY(refuse_non_trace(self, ending));
    TRA_TRY(tra_trace_status(decoding->trace));
    bool has_misread = self->interpreter.has_late_gpu;
    bool can_take_back = decoding->is_held || !self->has_yielded;
    if (self->naming == LEARNING || (has_misread && can_take_back && can_reread(decoding)))
        return read_again(self);
    if (has_misread)
        tra_warn(
            decoding->diagnostics, TRA_DIAGNOSTIC_BAD_EVENT, tra_in_file(decoding->file->name),
            "a process is named as a GPU only after its events, so its kernels and copies were "
            "read as regions; %s",
            can_reread(decoding) ? "list or summarise them rather than rank them"
                                 : "give the file by its path");
    tra_warn_times(decoding->diagnostics, self->non_events, TRA_DIAGNOSTIC_BAD_EVENT,
                   tra_at_offset(framer->cursor.path, self->first_non_event_at),
                   "skipped an element that is not an object with a \"ph\"");
    tra_json_framer_warn(framer, ending, decoding->diagnostics);
    tra_chrome_end_open_spans(&self->interpreter);
    tra_chrome_warn_of_mixed_ranks(&self->interpreter);
    if (self->naming == AT_FIRST_USE && self->has_yielded)
        self->naming = CORRECTING;
    else
        settle_for_good(self);
    return NULL;
}

/* A stream's events go to a caller, between whose calls no thread of ours may be left running. */
static bool is_worth_splitting(const chrome_decoder *self)
{
    const tra_decoding *decoding = self->decoding;
    const tra_json_cursor *cursor = &self->framer.cursor;
    return decoding->threads > 1 && self->framer.scanner && can_reread(decoding) &&
           (self->naming == AT_END || self->naming == LEARNING) && !cursor->has_ended &&
           (decoding->options->piece_bytes ||
            (decoding->file->source->size - tra_stream_position(cursor->stream)) *
                    (decoding->file->is_gzip ? USUAL_COMPRESSION : 1) >=
                LEAST_SPLIT_BYTES);
}

static tra_error *read_batch(chrome_decoder *self)
{
    tra_json_framer *framer = &self->framer;
    if (!self->split && is_worth_splitting(self))
        TRA_TRY(tra_chrome_split_open(framer, &self->interpreter, &self->split));
    int64_t last_offset = framer->item_offset + TRA_STEP_BYTES;
    for (int i = 0; i < TRA_BATCH_EVENTS && framer->item_offset < last_offset; i++) {
        int taken = self->split
                        ? tra_chrome_split_interpret(self->split, TRA_BATCH_EVENTS - i, last_offset)
                        : 0;
        if (taken) {
            self->has_seen_event = true;
            i += taken - 1;
            continue;
        }
        tra_json_item item;
        TRA_TRY(tra_json_framer_next(framer, &item));
        if (TRA_LIKELY(item <= TRA_JSON_STRAY))
            TRA_TRY(add_element(self, item == TRA_JSON_EVENT));
        else if (item == TRA_JSON_METADATA)
            tra_chrome_describe_file(&self->interpreter, tra_buffer_text(&framer->key),
                                     framer->cursor.parser.value.text);
        else if (item != TRA_JSON_SKIPPING)
            return finish(self, item);
    }
    return NULL;
}

static tra_error *step_chrome(void *decoder)
{
    chrome_decoder *self = decoder;
    tra_decoding *decoding = self->decoding;
    if (self->naming == CORRECTING) {
        settle_for_good(self);
        return NULL;
    }
    tra_error *error;
    do
        error = read_batch(self);
    while (!error && self->naming == IN_ONE_STEP && !decoding->is_done);
    /* The second pass yields the events before the limit, and then meets it too. */
    if (self->naming == LEARNING && tra_error_code(error) == TRA_ERROR_LIMIT) {
        tra_error_free(error);
        error = read_again(self);
    }
    TRA_TRY(error);
    if (self->naming == LEARNING)
        tra_trace_clear_events(decoding->trace);
    else
        decoding->bytes_done = tra_json_stored_position(&self->framer.cursor);
    if (self->naming >= AT_FIRST_USE && !decoding->is_done)
        tra_chrome_settle_tracks(&self->interpreter, true);
    self->has_yielded = true;
    return NULL;
}

static void close_chrome(void *decoder)
{
    chrome_decoder *self = decoder;
    close_framer(self);
    tra_chrome_interpreter_release(&self->interpreter);
    free(self);
}

/* PyTorch lists its devices and ranks, at length, before the events. */
static const char *const signs[] = {"\"traceEvents\"",     "\"ph\"",
                                    "\"displayTimeUnit\"", "\"deviceProperties\"",
                                    "\"distributedInfo\"", NULL};

const tra_format tra_chrome_format = {.name = "json",
                                      .title = "Chrome or Clang trace JSON",
                                      .container = &tra_json_container,
                                      .signs = signs,
                                      .check_export = tra_chrome_check_export,
                                      .check_forks = tra_chrome_check_forks,
                                      .lets_go_of_spans = true,
                                      .open = open_chrome,
                                      .step = step_chrome,
                                      .close = close_chrome};
