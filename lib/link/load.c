#include "link/load.h"

#include "link/hanging.h"
#include "link/linker.h"
#include "link/rank_clocks.h"
#include "model/nesting.h"
#include "read/files.h"

typedef struct loading {
    tra_trace *trace;
    tra_needs needs;
    tra_marking *marking; /* or NULL */
    bool is_timeline;     /* so its clocks matter, and it is never read again */
    tra_linker linker;
    tra_indexes numbers;    /* per span of the part: its place in the trace, or TRA_NONE */
    tra_indexes kept_above; /* see tra_depth_among_kept() */
} loading;

static tra_error *load_spans(loading *self, tra_visit *visit, tra_transfer *transfer)
{
    const tra_trace *part = visit->trace;
    if (!TRA_EXTEND(&self->numbers, part->spans.count + 1))
        return tra_error_memory();
    for (size_t i = 0; i < part->order.count; i++) {
        const tra_span *span = tra_nested_span(part, i);
        bool is_kept = self->needs.is_unfiltered || self->marking
                           ? self->needs.kinds & TRA_KIND_BIT(span->kind)
                           : tra_filter_span(visit->filter, span);
        uint32_t depth = tra_depth_among_kept(&self->kept_above, span, is_kept);
        if (depth == TRA_NONE)
            return tra_error_memory();
        self->numbers.items[part->order.items[i]] =
            is_kept ? (uint32_t)self->trace->spans.count : TRA_NONE;
        if (!is_kept)
            continue;
        tra_span *copy = tra_transfer_span(transfer, part->order.items[i]);
        if (!copy || (self->marking &&
                      !TRA_PUSH(&self->marking->passes, tra_filter_span(visit->filter, span))))
            return tra_error_memory();
        copy->depth = depth;
        tra_track *track = &self->trace->tracks.items[copy->track];
        if (track->count++ == 0)
            track->first = self->trace->spans.count - 1;
        track->order = TRA_PREORDER;
    }
    return NULL;
}

static void load_exchanges(loading *self, const tra_trace *part)
{
    for (size_t i = 0; i < part->exchanges.count; i++) {
        tra_exchange copy = part->exchanges.items[i];
        tra_exchange_renumber(&copy, self->numbers.items);
        copy.track = tra_linker_track(&self->linker, copy.track);
        copy.communicator_name = tra_transfer_name(&self->linker.transfer, copy.communicator_name);
        self->trace->failed |= !TRA_PUSH(&self->trace->exchanges, copy);
    }
}

/* A loaded trace states its launches as links, also those that were matched from endpoints. */
static tra_error *link_launched_work(tra_trace *trace)
{
    for (size_t i = 0; i < trace->edges.count; i++) {
        const tra_edge *edge = &trace->edges.items[i];
        if (edge->kind == TRA_EDGE_LAUNCH)
            tra_trace_set_link(trace, edge->to, tra_trace_link(trace, edge->from));
    }
    return tra_trace_status(trace);
}

static tra_error *hand_over_file(loading *self)
{
    tra_marking *marking = self->marking;
    if (!marking || !marking->on_file || !self->trace->files.count)
        return NULL;
    TRA_TRY(tra_linker_settle(&self->linker, NULL));
    TRA_TRY(marking->on_file(marking->context, self->trace));
    tra_linker_restart(&self->linker);
    marking->passes.count = 0;
    return NULL;
}

static tra_error *load_part(void *context, tra_visit *visit)
{
    loading *self = context;
    tra_trace *trace = self->trace, *part = visit->trace;
    if (trace->files.count && TRA_LAST(&trace->files).source != visit->file)
        TRA_TRY(hand_over_file(self));
    TRA_TRY(tra_linker_begin_part(&self->linker, visit));
    tra_transfer *transfer = &self->linker.transfer;
    /* Spares a large single file the hashing of every detail a second time. */
    if (tra_pool_count(&trace->texts) == 0 &&
        (self->needs.is_unfiltered || visit->filter->is_by_kind_only)) {
        tra_pool_free(&trace->texts);
        trace->texts = part->texts;
        part->texts = (tra_pool){0};
        transfer->shares_texts = true;
    }
    tra_error *error =
        self->needs.wants & TRA_WANT_SPANS ? load_spans(self, visit, transfer) : NULL;
    for (size_t i = 0; (self->needs.wants & TRA_WANT_SAMPLES) && i < part->samples.count; i++)
        if (self->needs.is_unfiltered || tra_filter_sample(visit->filter, &part->samples.items[i]))
            tra_transfer_sample(transfer, i);
    if (!error && !self->is_timeline)
        load_exchanges(self, part);
    return error ? error : tra_linker_end_part(&self->linker, self->numbers.items);
}

static tra_error *run_load(tra_job *job, loading self)
{
    tra_trace *trace = self.trace;
    self.needs.nests = true;
    tra_needs needs = self.needs;
    needs.spares_far_spans = !needs.is_unfiltered && !self.marking;
    tra_scan scan = {.needs = needs, .on_part = load_part, .is_ordered = true, .context = &self};
    bool wants_edges = (needs.wants & TRA_WANT_SPANS) && (needs.wants & TRA_WANT_LINKS);
    tra_linker_init(&self.linker, job, trace,
                    wants_edges ? tra_edge_sink_into(&trace->edges) : (tra_edge_sink){0});
    tra_error *error = tra_job_scan(job, &scan);
    if (!error)
        error = hand_over_file(&self);
    if (!error)
        error = tra_linker_finish(&self.linker, NULL);
    if (!error)
        error = link_launched_work(trace);
    if (!error && self.is_timeline)
        error = tra_align_loaded_ranks(&self.linker.exchanges, job, trace);
    tra_linker_release(&self.linker);
    free(self.numbers.items);
    free(self.kept_above.items);
    return error;
}

static tra_error *load(tra_job *job, tra_needs needs, tra_marking *marking, tra_trace *trace)
{
    return run_load(job, (loading){trace, needs, marking});
}

tra_error *tra_job_load_aligned(tra_job *job, uint32_t wants, tra_trace *trace)
{
    return run_load(job, (loading){trace, {wants | TRA_WANT_EXCHANGES}, .is_timeline = true});
}

tra_error *tra_job_load(tra_job *job, uint32_t wants, tra_trace *trace)
{
    return load(job, (tra_needs){.wants = wants}, NULL, trace);
}

static uint32_t usual_and_named_kinds(const tra_job *job)
{
    return tra_options_kinds(tra_options_or_defaults(NULL)) | job->options.kinds;
}

tra_error *tra_job_load_unfiltered(tra_job *job, uint32_t wants, tra_trace *trace)
{
    return load(
        job,
        (tra_needs){.wants = wants, .kinds = usual_and_named_kinds(job), .is_unfiltered = true},
        NULL, trace);
}

tra_error *tra_job_load_marked(tra_job *job, uint32_t wants, tra_marking *marking, tra_trace *trace)
{
    return load(job,
                (tra_needs){.wants = wants,
                            .kinds = usual_and_named_kinds(job),
                            .warns_if_all_dropped = true},
                marking, trace);
}

/* `rereading` has a file for each of those of `whole`. */
static void take_over(tra_job *job, tra_job *rereading, const tra_trace *whole, tra_trace *kept)
{
    job->has_windows = true;
    job->from_to = rereading->from_to;
    rereading->from_to = (tra_window){0};
    for (size_t i = 0; i < kept->files.count; i++) {
        tra_job_file *reread = &rereading->files.items[kept->files.items[i].source];
        kept->files.items[i].source = whole->files.items[reread->file.trace_file].source;
        job->files.items[kept->files.items[i].source].window = reread->window;
        reread->window = (tra_window){0};
    }
    tra_diagnostics_absorb(&job->diagnostics, &rereading->diagnostics, SIZE_MAX, 0);
}

tra_error *tra_job_filter_loaded(tra_job *job, uint32_t wants, tra_trace *trace)
{
    tra_trace whole = *trace;
    *trace = (tra_trace){0};
    tra_input input = {.entries = {&(tra_input_entry){.trace = &whole}, 1}};
    tra_job rereading;
    tra_error *error = tra_job_begin(&rereading, &input, &job->options);
    if (!error)
        error = tra_job_load(&rereading, wants, trace);
    if (!error)
        take_over(job, &rereading, &whole, trace);
    error = tra_job_end(&rereading, error);
    tra_diagnostics_free(&input.diagnostics);
    tra_trace_release(&whole);
    return error;
}

tra_error *tra_job_ask_format(tra_job *job, tra_file *file,
                              tra_error *(*check)(tra_listing *, bool *), bool *answer)
{
    if (!check)
        return NULL;
    tra_diagnostics unheard = {0};
    tra_error *error = check(
        &(tra_listing){.file = file, .options = &job->options, .diagnostics = &unheard}, answer);
    tra_diagnostics_free(&unheard);
    if (error && tra_error_is_shortage(error))
        return error;
    tra_error_free(error);
    return NULL;
}

static tra_error *check_forks(tra_job *job, tra_file *file, bool *has_forks)
{
    *has_forks |= file->trace && !file->trace_file && tra_trace_has_forks(file->trace);
    return tra_job_ask_format(job, file, file->format->check_forks, has_forks);
}

tra_error *tra_job_find_hanging_kinds(tra_job *job, uint32_t *kinds)
{
    TRA_TRY(tra_job_find_files(job));
    bool has_forks = false;
    /* Chosen parts may hold a worker without the thread that forked it. */
    for (size_t i = 0; !has_forks && i < job->files.count; i++)
        if (job->files.items[i].parts.count == 0)
            TRA_TRY(check_forks(job, &job->files.items[i].file, &has_forks));
    *kinds = tra_hanging_kinds(&job->options) | (has_forks ? TRA_EDGE_BIT(TRA_EDGE_FORK) : 0);
    return NULL;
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
        error = loaded ? tra_job_load(&job, tra_job_wants(&job) | TRA_WANT_EXCHANGES, loaded)
                       : tra_error_memory();
    error = tra_job_end(&job, error);
    if (error)
        tra_trace_free(loaded);
    else
        *trace = loaded;
    return error;
}
