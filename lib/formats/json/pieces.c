#include "formats/json/pieces.h"

#include "base/text.h"

enum {
    /* The framer looks no further than this past an event before it yields it. */
    LOOKAHEAD = 16,
};

static const char *end_of(const tra_json_piece *self)
{
    return self->block.text.data + self->block.text.size;
}

static int64_t offset_of(const tra_json_piece *self, const char *at)
{
    return self->block.offset + (at - self->block.text.data);
}

/* The brace of the object that a comma leads to, or NULL. The padding stops the loops. */
static inline const char *next_object(const char *at)
{
    while (tra_is_json_space(*at))
        at++;
    if (*at++ != ',')
        return NULL;
    while (tra_is_json_space(*at))
        at++;
    return *at == '{' ? at : NULL;
}

bool tra_json_piece_next_run(tra_json_piece *piece)
{
    if (piece->runs.count && TRA_LAST(&piece->runs).end_event == TRA_LAST(&piece->runs).first_event)
        piece->runs.count--;
    do {
        const char *brace = memchr(piece->at, '}', (size_t)(end_of(piece) - piece->at));
        if (!brace || piece->failed)
            return false;
        piece->at = brace + 1;
    } while (!next_object(piece->at));
    uint32_t events = (uint32_t)piece->events.count;
    tra_json_run run = {.start = offset_of(piece, piece->at),
                        .first_event = events,
                        .first_value = (uint32_t)piece->values.count,
                        .first_argument = (uint32_t)piece->arguments.count,
                        .end_event = events};
    piece->failed = !TRA_PUSH(&piece->runs, run);
    return !piece->failed;
}

/* The search for the next run goes on from `next`. */
static tra_json_scanned *end_run(tra_json_piece *piece, const char *next)
{
    TRA_LAST(&piece->runs).end = offset_of(piece, piece->at);
    TRA_LAST(&piece->runs).end_event = (uint32_t)piece->events.count;
    piece->at = next;
    return NULL;
}

tra_json_scanned *tra_json_piece_next_event(tra_json_piece *piece)
{
    const char *brace = next_object(piece->at), *stopped_at;
    if (!brace)
        return end_run(piece, piece->at);
    const char *end = piece->scanner(brace, piece->scratch + piece->scratch_used, &piece->gaps,
                                     &piece->event, &stopped_at);
    /* The framer would leave it to yajl, which judges what follows it too. Searching on from where
     * the scanner stopped keeps this linear. */
    if (!end || end - brace > piece->longest_scanned ||
        (TRA_UNLIKELY(*end != ',') && (end == end_of(piece) || *end == '"')) ||
        !(piece->event.present & 1U << TRA_FIELD_PH))
        return end_run(piece,
                       brace + tra_min(tra_max(stopped_at - brace - 1, 1), end_of(piece) - brace));
    tra_json_scanned scanned = {.offset = (uint32_t)(brace - piece->block.text.data)};
    if (!TRA_PUSH(&piece->events, scanned)) {
        piece->failed = true;
        return end_run(piece, piece->at);
    }
    piece->at = end;
    return &TRA_LAST(&piece->events);
}

void tra_json_piece_keep(tra_json_piece *piece)
{
    const tra_raw_event *event = &piece->event;
    size_t count = event->arguments.count;
    if (!TRA_RESERVE(&piece->values, piece->values.count + TRA_FIELD_COUNT) ||
        !TRA_RESERVE(&piece->arguments, piece->arguments.count + count + 1)) {
        piece->failed = true;
        return;
    }
    tra_json_scanned *scanned = &TRA_LAST(&piece->events);
    scanned->present = event->present;
    scanned->argument_count = (uint32_t)count;
    for (uint32_t rest = event->present; rest; rest &= rest - 1)
        piece->values.items[piece->values.count++] = event->fields[__builtin_ctz(rest)];
    for (size_t i = 0; i < count; i++)
        piece->arguments.items[piece->arguments.count++] = event->arguments.items[i];
    /* What the scanner copied is no longer than the event. */
    piece->scratch_used += (size_t)(piece->at - piece->block.text.data) - scanned->offset;
}

void tra_json_piece_restore(const tra_json_piece *piece, const tra_json_scanned *scanned,
                            tra_json_run *rest, tra_raw_event *event)
{
    tra_raw_event_keep_fields(event, scanned->present);
    for (uint32_t fields = scanned->present; fields; fields &= fields - 1)
        event->fields[__builtin_ctz(fields)] = piece->values.items[rest->first_value++];
    event->arguments.items = piece->arguments.items + rest->first_argument;
    event->arguments.count = scanned->argument_count;
    rest->first_argument += scanned->argument_count;
}

static void scan_piece(void *context, const tra_block *block)
{
    const tra_json_pieces *self = context;
    tra_json_piece *piece = &self->slots[block->slot];
    piece->block = *block;
    piece->scanner = self->scanner;
    piece->longest_scanned = self->longest_scanned;
    piece->at = block->text.data;
    piece->runs.count = piece->events.count = piece->values.count = piece->arguments.count = 0;
    piece->scratch_used = 0;
    /* No block is larger than the first in its slot. */
    if (!piece->scratch)
        piece->scratch = malloc(block->text.size + sizeof(uint64_t));
    piece->failed = !piece->scratch;
    if (!piece->failed)
        self->scan(self->context, piece);
}

static tra_error *next_piece(tra_json_pieces *self)
{
    tra_block block;
    self->current = NULL;
    TRA_TRY(tra_read_ahead_next(self->ahead, &block));
    self->current = &self->slots[block.slot];
    self->next_run = self->pause_run = 0;
    return self->current->failed ? tra_error_memory() : NULL;
}

tra_error *tra_json_pieces_open(tra_json_pieces *pieces, tra_stream *stream, int64_t offset,
                                size_t threads, size_t piece_bytes)
{
    pieces->slots = calloc(tra_read_ahead_slots(threads), sizeof *pieces->slots);
    if (!pieces->slots)
        return tra_error_memory();
    pieces->slot_count = tra_read_ahead_slots(threads);
    pieces->position = offset;
    tra_read_ahead_plan plan = {threads, piece_bytes, TRA_SCANNER_PADDING, scan_piece, pieces};
    TRA_TRY(tra_read_ahead_open(stream, offset, plan, &pieces->ahead));
    return next_piece(pieces);
}

tra_error *tra_json_pieces_read(tra_json_pieces *pieces, char *into, size_t capacity, size_t least,
                                size_t *size, bool *pauses)
{
    if (pieces->position == offset_of(pieces->current, end_of(pieces->current)) &&
        !pieces->current->block.is_last)
        TRA_TRY(next_piece(pieces));
    const tra_json_piece *piece = pieces->current;
    const tra_json_run *runs = piece->runs.items;
    while (pieces->pause_run < piece->runs.count &&
           runs[pieces->pause_run].start + LOOKAHEAD <= pieces->position)
        pieces->pause_run++;
    int64_t wanted = (int64_t)capacity;
    *pauses = pieces->pause_run < piece->runs.count;
    if (*pauses)
        wanted =
            tra_min(wanted, tra_max(runs[pieces->pause_run].start + LOOKAHEAD - pieces->position,
                                    (int64_t)least));
    tra_text rest =
        tra_text_after(piece->block.text, (size_t)(pieces->position - piece->block.offset));
    *size = (size_t)tra_min(wanted, (int64_t)rest.size);
    *pauses &= *size >= least;
    memcpy(into, rest.data, *size);
    pieces->position += (int64_t)*size;
    return NULL;
}

const tra_json_run *tra_json_pieces_run_at(tra_json_pieces *pieces, int64_t offset)
{
    const tra_json_piece *piece = pieces->current;
    while (pieces->next_run < piece->runs.count &&
           piece->runs.items[pieces->next_run].start < offset)
        pieces->next_run++;
    return pieces->next_run < piece->runs.count &&
                   piece->runs.items[pieces->next_run].start == offset
               ? &piece->runs.items[pieces->next_run]
               : NULL;
}

void tra_json_pieces_close(tra_json_pieces *pieces)
{
    tra_read_ahead_close(pieces->ahead);
    for (size_t i = 0; i < pieces->slot_count; i++) {
        tra_json_piece *piece = &pieces->slots[i];
        free(piece->runs.items);
        free(piece->events.items);
        free(piece->values.items);
        free(piece->arguments.items);
        free(piece->event.arguments.items);
        free(piece->scratch);
    }
    free(pieces->slots);
}
