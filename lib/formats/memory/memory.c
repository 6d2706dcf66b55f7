#include "formats/memory/memory.h"

#include "formats/pytorch_words.h"
#include "model/transfer.h"

typedef struct memory_decoder {
    tra_decoding *decoding;
    tra_transfer transfer;
    size_t next_span, next_sample;
    tra_indexes places; /* if edges are wanted: per span of the file, its place in the part */
} memory_decoder;

static tra_error *open_memory(tra_decoding *decoding, void **decoder)
{
    const tra_trace *from = decoding->file->trace;
    TRA_TRY(tra_trace_status(from));
    memory_decoder *self = *decoder = malloc(sizeof *self);
    if (!self)
        return tra_error_memory();
    const tra_trace_file *file = &from->files.items[decoding->file->trace_file];
    *self = (memory_decoder){
        .decoding = decoding,
        .next_span = tra_wants(decoding, TRA_WANT_SPANS) ? file->first_span : file->end_span,
        .next_sample =
            tra_wants(decoding, TRA_WANT_SAMPLES) ? file->first_sample : file->end_sample};
    /* A file that filters emptied on loading was not empty. */
    decoding->has_events = from->spans.count || from->samples.count;
    tra_transfer_begin(&self->transfer, decoding->trace, 0, from, decoding->file->trace_file);
    return NULL;
}

static bool wants_edges(const memory_decoder *self)
{
    return self->decoding->is_held && tra_wants(self->decoding, TRA_WANT_SPANS) &&
           tra_wants(self->decoding, TRA_WANT_LINKS) &&
           (self->transfer.from->edges.count || self->transfer.from->exchanges.count);
}

static uint32_t place_of(const memory_decoder *self, uint32_t span)
{
    const tra_trace_file *file = &self->transfer.from->files.items[self->transfer.from_file];
    return span == TRA_NONE ? span : self->places.items[span - file->first_span];
}

static void add_endpoint(memory_decoder *self, size_t index, tra_side side)
{
    const tra_trace *from = self->transfer.from;
    tra_trace *part = self->decoding->trace;
    const tra_edge *edge = &from->edges.items[index];
    uint32_t span = side == TRA_SIDE_FROM ? edge->from : edge->to;
    if (tra_span_file(from, span) != self->transfer.from_file)
        return;
    span = place_of(self, span);
    tra_trace_push_endpoint(
        part, (tra_endpoint){.time = side == TRA_SIDE_FROM ? edge->from_ns : edge->to_ns,
                             .id = (int64_t)index,
                             .name = tra_transfer_name(&self->transfer, edge->name),
                             .track = part->spans.items[span].track,
                             .span = span,
                             .kind = (uint8_t)edge->kind,
                             .side = (uint8_t)side,
                             .scope = TRA_SCOPE_TRACE});
}

static void add_exchanges(memory_decoder *self)
{
    const tra_trace *from = self->transfer.from;
    tra_trace *part = self->decoding->trace;
    for (size_t i = 0; !part->failed && i < from->exchanges.count; i++) {
        tra_exchange copy = from->exchanges.items[i];
        if (from->tracks.items[copy.track].file != self->transfer.from_file)
            continue;
        copy.posting = place_of(self, copy.posting);
        copy.completing = place_of(self, copy.completing);
        copy.track = tra_transfer_track(&self->transfer, copy.track);
        copy.communicator_name = tra_transfer_name(&self->transfer, copy.communicator_name);
        part->failed |= !TRA_PUSH(&part->exchanges, copy);
    }
}

static void add_endpoints(memory_decoder *self)
{
    if (tra_wants(self->decoding, TRA_WANT_EXCHANGES))
        add_exchanges(self);
    bool has_exchanges = self->decoding->trace->exchanges.count;
    const tra_edges *edges = &self->transfer.from->edges;
    for (size_t i = 0; !self->decoding->trace->failed && i < edges->count; i++) {
        /* The spans' links, or the exchanges, say as much. */
        if (edges->items[i].kind == TRA_EDGE_LAUNCH ||
            (edges->items[i].kind == TRA_EDGE_MESSAGE && has_exchanges))
            continue;
        add_endpoint(self, i, TRA_SIDE_FROM);
        add_endpoint(self, i, TRA_SIDE_TO);
    }
}

static void copy_span(memory_decoder *self)
{
    tra_trace *part = self->decoding->trace;
    size_t at =
        self->next_span - self->transfer.from->files.items[self->transfer.from_file].first_span;
    if (wants_edges(self) && TRA_EXTEND(&self->places, at + 1))
        self->places.items[at] = (uint32_t)part->spans.count;
    else
        part->failed |= wants_edges(self);
    tra_span *copy = tra_transfer_span(&self->transfer, self->next_span);
    if (copy && !tra_wants(self->decoding, TRA_WANT_ARGUMENTS))
        copy->arguments = 0;
    /* A caller gives roles by using PyTorch's names. */
    if (copy && !copy->role && self->transfer.from_file + 1 == self->transfer.from->own_file)
        copy->role = tra_pytorch_role(tra_trace_name(part, copy->category),
                                      tra_trace_name(part, copy->name));
}

/* Tracks are copied on first use, but a rank that did nothing still takes part in its job. */
static void copy_ranked_tracks(memory_decoder *self)
{
    const tra_trace *from = self->transfer.from;
    for (uint32_t i = 0; i < from->tracks.count; i++) {
        const tra_track *track = &from->tracks.items[i];
        if (track->file == self->transfer.from_file &&
            tra_track_process(from, track)->rank != TRA_NULL_INT)
            tra_transfer_track(&self->transfer, i);
    }
}

static tra_error *step_memory(void *decoder)
{
    memory_decoder *self = decoder;
    const tra_trace *from = self->transfer.from;
    uint32_t index = self->transfer.from_file;
    const tra_trace_file *file = &from->files.items[index];
    size_t left = TRA_BATCH_EVENTS;
    for (; left && self->next_span < file->end_span; left--, self->next_span++)
        if (from->tracks.items[from->spans.items[self->next_span].track].file == index)
            copy_span(self);
    for (; left && self->next_sample < file->end_sample; left--, self->next_sample++)
        if (from->series.items[from->samples.items[self->next_sample].series].file == index)
            tra_transfer_sample(&self->transfer, self->next_sample);
    self->decoding->is_done = left > 0;
    if (self->decoding->is_done && index + 1 == from->own_file)
        copy_ranked_tracks(self);
    if (self->decoding->is_done && wants_edges(self))
        add_endpoints(self);
    return NULL;
}

static void close_memory(void *decoder)
{
    memory_decoder *self = decoder;
    tra_transfer_end(&self->transfer);
    free(self->places.items);
    free(self);
}

const tra_format tra_memory_format = {
    .name = "memory", .open = open_memory, .step = step_memory, .close = close_memory};
