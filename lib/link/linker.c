#include "link/linker.h"

#include "link/clocks.h"
#include "link/devices.h"
#include "link/endpoints.h"

enum {
    FEWEST_TO_DISCARD = 1 << 17 /* spans: a few huge pages */
};

void tra_linker_init(tra_linker *linker, tra_job *job, tra_trace *trace, tra_edge_sink sink)
{
    *linker = (tra_linker){.job = job, .trace = trace, .sink = sink};
}

static tra_error *end_file(tra_linker *self)
{
    if (self->trace->files.count == 0 || !self->sink.add)
        return NULL;
    int64_t ambiguous = 0;
    TRA_TRY(tra_launches_match(&self->launches, self->sink, &self->unmatched, &ambiguous));
    tra_warn_times(
        &self->diagnostics, ambiguous, TRA_DIAGNOSTIC_REPEATED_LINK,
        tra_in_file(tra_trace_name(self->trace, TRA_LAST(&self->trace->files).path).data),
        "calls of several processes have the correlation id of one kernel or copy, so its "
        "launch is unknown; if ranks were merged into this file, give their own files");
    return NULL;
}

/* A launch that is an endpoint gets a link too, by which analyses know to keep it. */
static void link_launches(tra_linker *self, tra_trace *part)
{
    for (size_t i = 0; i < part->endpoints.count; i++) {
        const tra_endpoint *endpoint = &part->endpoints.items[i];
        if (endpoint->kind == TRA_EDGE_LAUNCH && endpoint->side == TRA_SIDE_FROM)
            tra_trace_set_link(part, endpoint->span, TRA_FIRST_MADE_UP_LINK + self->made_links++);
    }
}

tra_error *tra_linker_begin_part(tra_linker *linker, const tra_visit *visit)
{
    tra_trace *trace = linker->trace;
    if (trace->files.count == 0 || TRA_LAST(&trace->files).source != visit->file) {
        TRA_TRY(end_file(linker));
        tra_trace_push_file(trace, tra_trace_path(visit->trace, 0), NULL);
        TRA_TRY(tra_trace_status(trace));
        TRA_LAST(&trace->files).source = (uint32_t)visit->file;
    }
    linker->visit = visit;
    linker->taken_spans = linker->discarded_spans = 0;
    linker->keeps_spans = false;
    tra_transfer_end(&linker->transfer);
    tra_transfer_begin(&linker->transfer, trace, (uint32_t)trace->files.count - 1, visit->trace, 0);
    if (!linker->sink.add)
        return NULL;
    TRA_TRY(tra_resolve_endpoints(visit->trace, &linker->unmatched));
    link_launches(linker, visit->trace);
    linker->keeps_spans = visit->trace->exchanges.count;
    for (size_t i = 0; i < visit->trace->edges.count; i++)
        linker->keeps_spans |= visit->trace->edges.items[i].kind == TRA_EDGE_MESSAGE;
    return tra_trace_status(visit->trace);
}

/* A thread's markers may lie on another track than its calls: one with its ids, or beneath it. */
static uint32_t find_thread(tra_linker *self, uint32_t index)
{
    tra_trace *trace = self->trace;
    const tra_track *track = &trace->tracks.items[index];
    if (!tra_track_is_on_thread(trace, track))
        return TRA_NONE;
    if (track->is_overlay)
        return trace->tracks.items[track->parent].thread;
    const tra_process *process = tra_track_process(trace, track);
    if (process->pid == TRA_NULL_INT || track->tid == TRA_NULL_INT)
        return index;
    int64_t key[] = {track->file, process->host, process->pid, process->rank, track->tid};
    uint32_t id = tra_pool_add(&self->thread_keys, TRA_KEY(key));
    trace->failed |= !id || (id > self->threads.count && !TRA_PUSH(&self->threads, index));
    return trace->failed ? TRA_NONE : self->threads.items[id - 1];
}

static void settle_tracks(tra_linker *self)
{
    for (; self->settled_tracks < self->trace->tracks.count; self->settled_tracks++)
        self->trace->tracks.items[self->settled_tracks].thread =
            find_thread(self, (uint32_t)self->settled_tracks);
}

uint32_t tra_linker_new_track(tra_linker *linker, uint32_t track)
{
    settle_tracks(linker);
    return linker->trace->failed ? TRA_NONE : tra_transfer_track(&linker->transfer, track);
}

/* All that the linker reads of the spans that it has not seen, up to `end`. */
static tra_error *take_spans(tra_linker *self, const uint32_t *numbers, size_t end)
{
    const tra_trace *part = self->visit->trace;
    const tra_indexes *linked = &self->transfer.tracks;
    size_t first = self->taken_spans;
    tra_range extent = TRA_LAST(&self->trace->files).extent;
    for (size_t i = first; i < end; i++) {
        const tra_span *span = &part->spans.items[i];
        tra_range_widen(&extent, span->start, span->end);
        if (tra_span_is_gpu_work(span) && span->track < linked->count && linked->items[span->track])
            self->trace->tracks.items[linked->items[span->track] - 1].has_gpu_work = true;
    }
    TRA_LAST(&self->trace->files).extent = extent;
    self->taken_spans = end;
    return self->sink.add && first < end
               ? tra_launches_add(&self->launches, part, numbers, first, end)
               : NULL;
}

tra_error *tra_linker_drop_spans(tra_linker *linker, const uint32_t *numbers, size_t end)
{
    tra_trace *part = linker->visit->trace;
    size_t first = linker->discarded_spans,
           links = end < part->links.count ? end : part->links.count;
    TRA_TRY(tra_trace_status(linker->trace));
    TRA_TRY(take_spans(linker, numbers, end));
    if (end - first < FEWEST_TO_DISCARD)
        return NULL;
    linker->discarded_spans = end;
    if (!linker->keeps_spans)
        tra_discard_pages(part->spans.items + first, (end - first) * sizeof *part->spans.items);
    if (first < links)
        tra_discard_pages(part->links.items + first, (links - first) * sizeof *part->links.items);
    return NULL;
}

/* Passes on the edges within the part, and keeps the endpoints that may lead out of it. */
static tra_error *take_edges(tra_linker *self, const uint32_t *numbers)
{
    const tra_trace *part = self->visit->trace;
    for (size_t i = 0; i < part->edges.count; i++) {
        tra_edge edge = part->edges.items[i];
        edge.from = numbers[edge.from];
        edge.to = numbers[edge.to];
        edge.name = tra_transfer_name(&self->transfer, edge.name);
        TRA_TRY(tra_edge_sink_add(self->sink, edge));
    }
    for (size_t i = 0; i < part->endpoints.count; i++) {
        tra_endpoint endpoint = part->endpoints.items[i];
        endpoint.span = numbers[endpoint.span];
        if (endpoint.span == TRA_NONE)
            continue;
        endpoint.track = tra_linker_track(self, endpoint.track);
        endpoint.key = tra_transfer_name(&self->transfer, endpoint.key);
        endpoint.name = tra_transfer_name(&self->transfer, endpoint.name);
        /* An input may hold several traces in memory, each of which numbers its edges from 0. */
        if (endpoint.scope == TRA_SCOPE_TRACE)
            endpoint.id |= (int64_t)self->job->files.items[self->visit->file].entry << 32;
        tra_trace_push_endpoint(self->trace, endpoint);
    }
    return tra_exchanges_add(&self->exchanges, &self->transfer, numbers);
}

tra_error *tra_linker_end_part(tra_linker *linker, const uint32_t *numbers)
{
    TRA_TRY(tra_trace_status(linker->trace));
    if (linker->sink.add)
        TRA_TRY(take_edges(linker, numbers));
    settle_tracks(linker);
    const tra_trace *part = linker->visit->trace;
    TRA_TRY(take_spans(linker, numbers, part->spans.count));
    for (size_t i = 0; i < part->samples.count; i++)
        tra_range_widen(&TRA_LAST(&linker->trace->files).extent, part->samples.items[i].start,
                        part->samples.items[i].end);
    return tra_trace_status(linker->trace);
}

tra_error *tra_linker_settle(tra_linker *linker, tra_diagnostics *diagnostics)
{
    tra_trace *trace = linker->trace;
    TRA_TRY(end_file(linker));
    if (trace->endpoints.count)
        TRA_TRY(tra_match_endpoints(trace, linker->sink));
    linker->unmatched += (int64_t)trace->endpoints.count;
    TRA_VECTOR_FREE(&trace->endpoints);
    if (!linker->matches_exchanges)
        TRA_TRY(tra_exchanges_give_edges(&linker->exchanges, linker->sink, &linker->unmatched));
    tra_link_clocks(trace);
    return tra_link_devices(trace, linker->job->options.shared_gpus, diagnostics);
}

tra_error *tra_linker_finish(tra_linker *linker, tra_diagnostics *diagnostics)
{
    tra_error *error = tra_linker_settle(linker, diagnostics);
    tra_diagnostics_absorb(&linker->job->diagnostics, &linker->diagnostics, SIZE_MAX, 0);
    return error;
}

void tra_linker_restart(tra_linker *linker)
{
    tra_linker next = {linker->job, linker->trace, linker->sink, .unmatched = linker->unmatched,
                       .diagnostics = linker->diagnostics};
    linker->diagnostics = (tra_diagnostics){0};
    tra_linker_release(linker);
    tra_trace_release(linker->trace);
    *linker->trace = (tra_trace){0};
    *linker = next;
}

void tra_linker_release(tra_linker *linker)
{
    tra_transfer_end(&linker->transfer);
    tra_launches_release(&linker->launches);
    tra_exchanges_release(&linker->exchanges);
    tra_diagnostics_free(&linker->diagnostics);
    tra_pool_free(&linker->thread_keys);
    free(linker->threads.items);
}
