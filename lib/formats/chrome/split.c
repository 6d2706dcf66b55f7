#include "formats/chrome/split.h"

#include "formats/gpu_words.h"

enum {
    /* A piece's interpreter serves the next in its slot, unless it has more names or forms. */
    MOST_KEPT = 4096,
};

/* An event's note: one of these, and above them its form. */
enum action {
    INTERPRET,
    PASS_OVER,
    DEFINE_FORM, /* by interpreting it */
    COPY_SPAN,
    ACTION_BITS = 2
};

typedef struct form {
    int64_t rank; /* that its events state */
    int64_t run;  /* the start of the latest in which it was defined */
    /* What the file's interpreter made of its first event. */
    uint32_t track, category, depth;
    int64_t link_shift;
} form;

typedef struct run_summary {
    uint32_t first_span;
    bool is_interpreted, is_clang, has_events;
    int64_t latest_time;
} run_summary;

typedef struct draft {
    tra_decoding decoding;
    tra_trace trace;
    tra_diagnostics diagnostics;
    tra_chrome_interpreter interpreter;
    tra_map form_keys;
    TRA_VECTOR(form) forms;
    TRA_VECTOR(run_summary) runs;
    tra_indexes names; /* in the file's trace */
    char apart[TRA_APART_BYTES];
} draft;

struct tra_chrome_split {
    tra_json_framer *framer;
    tra_chrome_interpreter *interpreter;
    tra_decoding decoding; /* a copy that does not change, for the other threads */
    tra_json_pieces pieces;
    atomic_bool is_blank_enough; /* as far as they know */

    tra_json_run rest; /* of the run that was taken */
    uint32_t next_span;
    tra_raw_event event;
    size_t draft_count;
    char apart[TRA_APART_BYTES];
    draft drafts[]; /* per slot */
};

/* Whether a blank interpreter reads a complete event as this one does, apart from its form. */
static bool is_blank_enough(const tra_chrome_interpreter *interpreter)
{
    return !interpreter->has_habits && !interpreter->has_declarations && !interpreter->has_rpd_gpu;
}

static void release_draft(draft *self)
{
    tra_chrome_interpreter_release(&self->interpreter);
    tra_trace_release(&self->trace);
    tra_diagnostics_free(&self->diagnostics);
    tra_map_free(&self->form_keys);
    free(self->forms.items);
    free(self->runs.items);
    free(self->names.items);
}

static void begin_draft(draft *self, const tra_decoding *decoding)
{
    if (!self->decoding.trace || tra_pool_count(&self->trace.names) > MOST_KEPT ||
        self->forms.count > MOST_KEPT) {
        release_draft(self);
        *self = (draft){.decoding = *decoding};
        self->decoding.trace = &self->trace;
        self->decoding.diagnostics = &self->diagnostics;
        tra_chrome_interpreter_init(&self->interpreter, &self->decoding);
    }
    tra_trace_clear_events(&self->trace);
    self->runs.count = 0;
}

/* The note for the span that was just added. */
static uint32_t find_form(draft *self, int64_t run)
{
    const tra_chrome_placing *placing = &self->interpreter.latest;
    int64_t rank = placing->rank;
    uint64_t key =
        tra_map_pair(placing->category, placing->track << 8 | placing->kind << 2 |
                                            (placing->correlation > 0) << 1 |
                                            tra_gpu_leaves_room_for_scope(placing->correlation));
    uint32_t index = tra_map_get(&self->form_keys, key);
    if (TRA_UNLIKELY(index == TRA_NONE)) {
        index = (uint32_t)self->forms.count;
        if (!TRA_PUSH(&self->forms, (form){0}) || !tra_map_put(&self->form_keys, key, index)) {
            self->trace.failed = true;
            return INTERPRET;
        }
    }
    form *found = &self->forms.items[index];
    if (TRA_LIKELY(found->run == run && found->rank == rank))
        return index << ACTION_BITS | COPY_SPAN;
    found->run = run;
    found->rank = rank;
    return index << ACTION_BITS | DEFINE_FORM;
}

/* For a complete event or a flow. One that gives a warning or an endpoint is left to the file's
 * interpreter. */
static uint32_t draft_event(draft *self, const tra_raw_event *event, char phase, int64_t run)
{
    tra_trace *trace = &self->trace;
    size_t spans = trace->spans.count;
    tra_chrome_interpret(&self->interpreter, event, 0);
    if (TRA_UNLIKELY(self->diagnostics.entries.count || self->diagnostics.failed ||
                     trace->endpoints.count)) {
        tra_diagnostics_free(&self->diagnostics);
        trace->endpoints.count = 0;
        return INTERPRET;
    }
    if (trace->spans.count > spans)
        return find_form(self, run);
    return phase == 'X' && (self->decoding.wants & TRA_WANT_SPANS) ? INTERPRET : PASS_OVER;
}

static void draft_run(draft *self, tra_json_piece *piece, bool is_interpreting)
{
    tra_chrome_interpreter *interpreter = &self->interpreter;
    interpreter->latest_time = INT64_MIN;
    interpreter->is_clang = interpreter->has_correlations = self->decoding.has_events = false;
    run_summary summary = {(uint32_t)self->trace.spans.count, is_interpreting};
    int64_t run = TRA_LAST(&piece->runs).start;
    for (tra_json_scanned *scanned; (scanned = tra_json_piece_next_event(piece));) {
        char phase = tra_chrome_phase(&piece->event);
        if (TRA_LIKELY(phase == 'X') || phase == 's' || phase == 't' || phase == 'f') {
            if (is_interpreting && !(piece->event.present & 1U << TRA_FIELD_BIND_ID))
                scanned->note = draft_event(self, &piece->event, phase, run);
        } else if (phase == 'M' || phase == 'B' || phase == 'E') {
            is_interpreting = false; /* these can change what later events of a form mean */
        }
        enum action action = scanned->note % (1 << ACTION_BITS);
        if (action == INTERPRET || action == DEFINE_FORM)
            tra_json_piece_keep(piece);
    }
    summary.is_clang = interpreter->is_clang;
    summary.has_events = self->decoding.has_events;
    summary.latest_time = interpreter->latest_time;
    self->runs.count = piece->runs.count - 1; /* a run with no event is dropped */
    piece->failed |= !TRA_PUSH(&self->runs, summary);
}

static void draft_piece(void *context, tra_json_piece *piece)
{
    tra_chrome_split *split = context;
    draft *self = &split->drafts[piece->block.slot];
    begin_draft(self, &split->decoding);
    while (tra_json_piece_next_run(piece))
        draft_run(self, piece, atomic_load_explicit(&split->is_blank_enough, memory_order_relaxed));
    piece->failed |= self->trace.failed || self->trace.names.failed || self->trace.texts.failed;
}

tra_error *tra_chrome_split_open(tra_json_framer *framer, tra_chrome_interpreter *interpreter,
                                 tra_chrome_split **split)
{
    const tra_decoding *decoding = interpreter->decoding;
    size_t slots = tra_read_ahead_slots(decoding->threads);
    tra_chrome_split *self = *split = calloc(1, sizeof *self + slots * sizeof(draft));
    if (!self)
        return tra_error_memory();
    *self =
        (tra_chrome_split){.framer = framer,
                           .interpreter = interpreter,
                           .decoding = *decoding,
                           .pieces = {framer->scanner, framer->longest_scanned, draft_piece, self},
                           .is_blank_enough = is_blank_enough(interpreter),
                           .draft_count = slots};
    self->decoding.wants = interpreter->wants;
    return tra_json_read_in_pieces(&framer->cursor, &self->pieces, decoding->threads);
}

void tra_chrome_split_take_run(tra_chrome_split *split)
{
    tra_chrome_interpreter *interpreter = split->interpreter;
    tra_json_cursor *cursor = &split->framer->cursor;
    const tra_json_run *run = tra_json_pieces_run_at(&split->pieces, tra_json_offset(cursor));
    if (!run)
        return;
    const tra_json_piece *piece = split->pieces.current;
    const run_summary *summary =
        &split->drafts[piece->block.slot].runs.items[run - piece->runs.items];
    if (summary->is_interpreted && !is_blank_enough(interpreter)) {
        atomic_store_explicit(&split->is_blank_enough, false, memory_order_relaxed);
        return;
    }
    tra_json_jump(cursor, run->end);
    split->rest = *run;
    split->next_span = summary->first_span;
    interpreter->latest_time = tra_max(interpreter->latest_time, summary->latest_time);
    interpreter->is_clang |= summary->is_clang;
    interpreter->decoding->has_events |= summary->has_events;
}

static void define_form(form *self, const tra_trace *trace, int64_t drafted_link)
{
    if (trace->failed)
        return;
    const tra_span *span = &TRA_LAST(&trace->spans);
    self->track = span->track;
    self->category = span->category;
    self->depth = span->depth;
    self->link_shift = tra_trace_link(trace, trace->spans.count - 1) - drafted_link;
}

/* The copy is changed in place: copying it after the changes would stall the processor. */
static inline void copy_span(draft *from, uint32_t index, const form *known, tra_trace *trace)
{
    const tra_span *drafted = &from->trace.spans.items[index];
    if (index + TRA_SPANS_AHEAD < from->trace.spans.count)
        tra_prefetch_span(drafted + TRA_SPANS_AHEAD);
    tra_span *span = tra_trace_append_span(trace, known->track,
                                           tra_trace_link(&from->trace, index) + known->link_shift);
    if (TRA_UNLIKELY(!span))
        return;
    *span = *drafted;
    span->track = known->track;
    span->category = known->category;
    span->depth = known->depth;
    span->name =
        tra_pool_import_memo(&trace->names, &from->trace.names, drafted->name, &from->names);
    if (drafted->detail)
        span->detail = tra_pool_import(&trace->texts, &from->trace.texts, drafted->detail);
    if (drafted->arguments)
        span->arguments =
            tra_pool_add_loosely(&trace->texts, tra_trace_text(&from->trace, drafted->arguments));
}

int tra_chrome_split_interpret(tra_chrome_split *split, int most, int64_t last_offset)
{
    tra_json_run *rest = &split->rest;
    if (rest->first_event == rest->end_event)
        return 0;
    const tra_json_piece *piece = split->pieces.current;
    draft *from = &split->drafts[piece->block.slot];
    tra_trace *trace = split->interpreter->trace;
    int64_t offset = split->framer->item_offset;
    uint32_t next_span = split->next_span;
    const tra_json_scanned *first = &piece->events.items[rest->first_event], *scanned = first,
                           *end = first + tra_min(most, rest->end_event - rest->first_event);
    for (; scanned < end && offset < last_offset; scanned++) {
        enum action action = scanned->note % (1 << ACTION_BITS);
        uint32_t index = scanned->note >> ACTION_BITS;
        offset = piece->block.offset + scanned->offset;
        if (TRA_LIKELY(action == COPY_SPAN)) {
            copy_span(from, next_span++, &from->forms.items[index], trace);
        } else if (action != PASS_OVER) {
            tra_json_piece_restore(piece, scanned, rest, &split->event);
            tra_chrome_interpret(split->interpreter, &split->event, offset);
            if (action == DEFINE_FORM)
                define_form(&from->forms.items[index], trace,
                            tra_trace_link(&from->trace, next_span++));
        }
    }
    split->next_span = next_span;
    split->framer->item_offset = offset;
    rest->first_event += (uint32_t)(scanned - first);
    return (int)(scanned - first);
}

void tra_chrome_split_close(tra_chrome_split *split)
{
    if (!split)
        return;
    tra_json_pieces_close(&split->pieces);
    for (size_t i = 0; i < split->draft_count; i++)
        release_draft(&split->drafts[i]);
    free(split);
}
