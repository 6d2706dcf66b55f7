#include "link/load.h"

#include "link/linker.h"
#include "model/nesting.h"

typedef struct loading {
    tra_trace *trace;
    uint32_t wants;
    tra_linker linker;
    tra_indexes numbers;    /* per span of the part: its place in the trace, or TRA_NONE */
    tra_indexes kept_above; /* per depth: how many of the spans down to it were kept */
} loading;

static tra_error *load_spans(loading *self, tra_visit *visit, tra_transfer *transfer)
{
    const tra_trace *part = visit->trace;
    if (!TRA_EXTEND(&self->numbers, part->spans.count + 1))
        return tra_error_memory();
    for (size_t i = 0; i < part->order.count; i++) {
        const tra_span *span = tra_nested_span(part, i);
        if (!TRA_EXTEND(&self->kept_above, (size_t)span->depth + 2))
            return tra_error_memory();
        uint32_t depth = self->kept_above.items[span->depth];
        bool is_kept = tra_filter_span(visit->filter, span);
        self->kept_above.items[span->depth + 1] = depth + is_kept;
        self->numbers.items[part->order.items[i]] =
            is_kept ? (uint32_t)self->trace->spans.count : TRA_NONE;
        if (!is_kept)
            continue;
        tra_span *copy = tra_transfer_span(transfer, part->order.items[i]);
        if (!copy)
            return tra_error_memory();
        copy->depth = depth;
        tra_track *track = &self->trace->tracks.items[copy->track];
        if (track->count++ == 0)
            track->first = self->trace->spans.count - 1;
        track->order = TRA_PREORDER;
    }
    return NULL;
}

static tra_error *load_part(void *context, tra_visit *visit)
{
    loading *self = context;
    tra_trace *trace = self->trace, *part = visit->trace;
    TRA_TRY(tra_linker_begin_part(&self->linker, visit));
    tra_transfer *transfer = &self->linker.transfer;
    /* Spares a large single file the hashing of every detail a second time. */
    if (tra_pool_count(&trace->texts) == 0 && visit->filter->is_by_kind_only) {
        tra_pool_free(&trace->texts);
        trace->texts = part->texts;
        part->texts = (tra_pool){0};
        transfer->shares_texts = true;
    }
    tra_error *error = self->wants & TRA_WANT_SPANS ? load_spans(self, visit, transfer) : NULL;
    for (size_t i = 0; (self->wants & TRA_WANT_SAMPLES) && i < part->samples.count; i++)
        if (tra_filter_sample(visit->filter, &part->samples.items[i]))
            tra_transfer_sample(transfer, i);
    return error ? error : tra_linker_end_part(&self->linker, self->numbers.items);
}

tra_error *tra_job_load(tra_job *job, uint32_t wants, tra_trace *trace)
{
    loading self = {.trace = trace, .wants = wants};
    tra_scan scan = {.needs = {.wants = wants, .nests = true},
                     .on_part = load_part,
                     .is_ordered = true,
                     .context = &self};
    bool wants_edges = (wants & TRA_WANT_SPANS) && (wants & TRA_WANT_LINKS);
    tra_linker_init(&self.linker, job, trace,
                    wants_edges ? tra_edge_sink_into(&trace->edges) : (tra_edge_sink){0});
    tra_error *error = tra_job_scan(job, &scan);
    if (!error)
        error = tra_linker_finish(&self.linker, NULL);
    tra_linker_release(&self.linker);
    free(self.numbers.items);
    free(self.kept_above.items);
    return error;
}

uint32_t tra_job_wants(const tra_job *job)
{
    return job->options.arguments ? TRA_WANT_ALL : TRA_WANT_ALL & ~TRA_WANT_ARGUMENTS;
}

tra_error *tra_input_load(tra_input *input, const tra_options *options, tra_trace **trace)
{
    TRA_REQUIRE_OUTPUT(trace);
    tra_job job;
    tra_error *error = tra_job_begin(&job, input, options);
    tra_trace *loaded = calloc(1, sizeof *loaded);
    if (!error)
        error = loaded ? tra_job_load(&job, tra_job_wants(&job), loaded) : tra_error_memory();
    error = tra_job_end(&job, error);
    if (error)
        tra_trace_free(loaded);
    else
        *trace = loaded;
    return error;
}
