#include "formats/memory/memory.h"

#include "model/transfer.h"

typedef struct memory_decoder {
    tra_decoding *decoding;
    tra_transfer transfer;
    size_t next_span, next_sample;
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

static void copy_span(memory_decoder *self)
{
    tra_span *copy = tra_transfer_span(&self->transfer, self->next_span);
    if (copy && !tra_wants(self->decoding, TRA_WANT_ARGUMENTS))
        copy->arguments = 0;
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
    return NULL;
}

static void close_memory(void *decoder)
{
    memory_decoder *self = decoder;
    tra_transfer_end(&self->transfer);
    free(self);
}

const tra_format tra_memory_format = {
    .name = "memory", .open = open_memory, .step = step_memory, .close = close_memory};
