/* Gathering launches per process and GPU, and samples per series, from the parts in order. */
#include "analyze/correlate/correlation.h"

#include "link/devices.h"
#include "link/linker.h"

typedef struct collector {
    tra_correlation *correlation;
    tra_linker linker;
    tra_pool list_keys;
    bool has_numbered_gpu;
    /* Per track, name and series of the current part: a launch list, kernel or series, plus 1. */
    tra_indexes lists, names, series;
} collector;

/* Gives the index plus 1, or 0 when out of memory. */
static uint32_t find_list(collector *state, uint32_t track)
{
    tra_correlation *self = state->correlation;
    tra_launch_list list = {.queue = tra_linker_track(&state->linker, track)};
    if (list.queue == TRA_NONE)
        return 0;
    const tra_track *queue = &self->trace.tracks.items[list.queue];
    state->has_numbered_gpu |= queue->device != TRA_NULL_INT;
    int64_t key[] = {queue->process, queue->device};
    uint32_t id = tra_pool_add(&state->list_keys, TRA_KEY(key));
    return id > self->lists.count && !TRA_PUSH(&self->lists, list) ? 0 : id;
}

static void adopt_declarations(tra_correlation *self, const tra_visit *visit,
                               const tra_series *series, uint32_t index)
{
    tra_metric *metric = &self->metrics.items[index];
    tra_place place = tra_in_file(tra_trace_path(visit->trace, 0).data);
    /* Files often declare a mode wrongly, so theirs holds only for a metric that was named. */
    enum tra_metric_mode mode =
        self->has_choice || series->is_mode_certain ? series->mode : TRA_METRIC_GAUGE;
    if (mode != series->mode && metric->series.count == 0)
        tra_warn(visit->diagnostics, TRA_DIAGNOSTIC_APPROXIMATE, place,
                 "'%s' is read as a gauge though declared %s; name it with 'metric' to read it so",
                 tra_correlation_metric_name(self, index), tra_metric_mode_name(series->mode));
    if (metric->series.count == 0) {
        metric->mode = metric->has_mode ? metric->mode : mode;
        metric->unit = series->unit;
    } else if (metric->is_chosen &&
               ((!metric->has_mode && metric->mode != mode) ||
                (series->unit && metric->unit && series->unit != metric->unit))) {
        tra_warn(visit->diagnostics, TRA_DIAGNOSTIC_ASSUMED, place,
                 "'%s' is declared with more than one mode or unit; the first is used for all",
                 tra_correlation_metric_name(self, index));
    }
}

/* Gives the index plus 1, or 0 when out of memory. */
static uint32_t find_series(collector *state, const tra_visit *visit, uint32_t own)
{
    tra_correlation *self = state->correlation;
    uint32_t index = tra_transfer_series(&state->linker.transfer, own);
    if (index < self->series.count)
        return index + 1;
    if (self->trace.failed)
        return 0;
    const tra_series *linked = &self->trace.series.items[index];
    tra_text name = linked->name ? tra_trace_name(&self->trace, linked->name) : TRA_TEXT("");
    tra_metric_series series = {.metric = tra_correlation_find_metric(self, name),
                                .file = linked->file,
                                .device = tra_series_device(&self->trace, linked)};
    series.is_unmapped = linked->is_unmapped && series.device != TRA_NULL_INT;
    if (series.metric == TRA_NONE)
        return 0;
    adopt_declarations(self, visit, linked, series.metric);
    return TRA_PUSH(&self->series, series) &&
                   TRA_PUSH(&self->metrics.items[series.metric].series, index)
               ? index + 1
               : 0;
}

/* A launch that the filters hide is kept, since it still takes its share of a counter. */
static bool collect_launches(collector *state, tra_visit *visit)
{
    tra_correlation *self = state->correlation;
    const tra_trace *trace = visit->trace;
    for (size_t i = 0; i < trace->spans.count; i++) {
        const tra_span *span = &trace->spans.items[i];
        if (!(self->kinds & TRA_KIND_BIT(span->kind)))
            continue;
        uint32_t *list = &state->lists.items[span->track];
        if (!*list)
            *list = find_list(state, span->track);
        tra_timed launch = {span->start, span->end, {.kernel = 0}};
        if (tra_filter_span(visit->filter, span))
            launch.kernel =
                tra_pool_import_memo(&self->kernel_names, &trace->names, span->name, &state->names);
        if (!*list || !TRA_PUSH(&self->lists.items[*list - 1].launches, launch))
            return false;
    }
    return true;
}

static bool collect_samples(collector *state, tra_visit *visit)
{
    tra_correlation *self = state->correlation;
    const tra_trace *trace = visit->trace;
    int64_t skew = self->job->options.skew_ns;
    for (size_t i = 0; i < trace->samples.count; i++) {
        const tra_sample *sample = &trace->samples.items[i];
        uint32_t *known = &state->series.items[sample->series];
        if (!*known)
            *known = find_series(state, visit, sample->series);
        if (!*known)
            return false;
        tra_metric_series *series = &self->series.items[*known - 1];
        const tra_metric *metric = &self->metrics.items[series->metric];
        if (!metric->is_chosen && !(metric->tells_activity && series->is_unmapped))
            continue;
        tra_timed kept = {sample->start, sample->end, {sample->value}};
        if (!tra_timed_shift(&kept, skew))
            tra_warn(visit->diagnostics, TRA_DIAGNOSTIC_OVERFLOW,
                     tra_in_file(tra_trace_path(trace, 0).data),
                     "with the skew, a sample's time does not fit in 64 bits, so it is left out");
        else if (!TRA_PUSH(&series->samples, kept))
            return false;
    }
    return true;
}

static tra_error *collect_part(void *context, tra_visit *visit)
{
    collector *state = context;
    TRA_TRY(tra_linker_begin_part(&state->linker, visit));
    state->lists.count = state->names.count = state->series.count = 0;
    bool is_whole = TRA_EXTEND(&state->lists, visit->trace->tracks.count) &&
                    TRA_EXTEND(&state->series, visit->trace->series.count) &&
                    collect_launches(state, visit) && collect_samples(state, visit);
    return is_whole && !state->correlation->kernel_names.failed
               ? tra_linker_end_part(&state->linker, NULL)
               : tra_error_memory();
}

tra_error *tra_correlation_collect(tra_correlation *self)
{
    collector state = {.correlation = self};
    tra_linker_init(&state.linker, self->job, &self->trace, (tra_edge_sink){0});
    tra_scan scan = {.needs = {.wants = TRA_WANT_SPANS | TRA_WANT_SAMPLES,
                               .kinds = self->kinds,
                               .may_slice = true},
                     .on_part = collect_part,
                     .is_ordered = true,
                     .context = &state};
    tra_error *error = tra_job_scan(self->job, &scan);
    /* If no GPU has a number, all see every sample, which has its own warning. */
    if (!error)
        error = tra_linker_finish(&state.linker,
                                  state.has_numbered_gpu ? &self->job->diagnostics : NULL);
    tra_linker_release(&state.linker);
    tra_pool_free(&state.list_keys);
    free(state.lists.items);
    free(state.names.items);
    free(state.series.items);
    return error;
}
