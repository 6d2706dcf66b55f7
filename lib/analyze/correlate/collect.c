/* Gathering launches per GPU and samples per feed, from the parts in order. */
#include "analyze/correlate/correlation.h"

#include "read/scan.h"

typedef struct collecting {
    tra_correlation *correlation;
    /* Per track, series and name of the current part: a GPU, a feed or a kernel, plus 1. */
    tra_indexes gpus, feeds, names;
} collecting;

static uint32_t import_text(tra_correlation *self, const tra_trace *trace, uint32_t id)
{
    return tra_pool_import(&self->texts, &trace->names, id);
}

/* Gives the index plus 1, or 0 when out of memory; so does the next. */
static uint32_t find_gpu(tra_correlation *self, const tra_visit *visit, const tra_track *track)
{
    tra_gpu gpu = {
        .file = (uint32_t)visit->file,
        .host = import_text(self, visit->trace, tra_track_process(visit->trace, track)->host),
        .id = track->device};
    int64_t key[] = {gpu.file, gpu.host, gpu.id};
    uint32_t id = tra_pool_add(&self->gpu_keys, TRA_KEY(key));
    return id > self->gpus.count && !TRA_PUSH(&self->gpus, gpu) ? 0 : id;
}

static void adopt_declarations(tra_correlation *self, const tra_visit *visit,
                               const tra_series *series, uint32_t index)
{
    tra_metric *metric = &self->metrics.items[index];
    uint32_t unit = import_text(self, visit->trace, series->unit);
    /* Files often declare a mode wrongly, so theirs is believed only for a metric that was named.
     */
    const tra_options *options = &self->job->options;
    bool is_believed = options->plots || tra_pool_count(&options->metrics) ||
                       strcmp(visit->trace->files.items[0].format, "memory") == 0;
    enum tra_metric_mode mode = is_believed ? series->mode : TRA_METRIC_GAUGE;
    if (mode != series->mode && metric->feeds.count == 0)
        tra_warn(visit->diagnostics, TRA_DIAGNOSTIC_APPROXIMATE,
                 tra_in_file(tra_trace_path(visit->trace, 0).data),
                 "'%s' is read as a gauge though declared %s; name it with 'metric' to read it so",
                 tra_correlation_metric_name(self, index), tra_metric_mode_name(series->mode));
    if (metric->feeds.count == 0) {
        metric->mode = metric->has_mode ? metric->mode : mode;
        metric->unit = unit;
    } else if (metric->is_chosen && ((!metric->has_mode && metric->mode != mode) ||
                                     (unit && metric->unit && unit != metric->unit))) {
        tra_warn(visit->diagnostics, TRA_DIAGNOSTIC_ASSUMED,
                 tra_in_file(tra_trace_path(visit->trace, 0).data),
                 "'%s' is declared with more than one mode or unit; the first is used for all",
                 tra_correlation_metric_name(self, index));
    }
}

static uint32_t find_feed(tra_correlation *self, const tra_visit *visit, const tra_series *series)
{
    const tra_trace *trace = visit->trace;
    tra_track track =
        series->track == TRA_NONE ? tra_track_blank() : trace->tracks.items[series->track];
    tra_process process =
        series->track == TRA_NONE ? tra_process_blank() : *tra_track_process(trace, &track);
    tra_text name = tra_trace_name(trace, series->name);
    tra_feed feed = {.metric = tra_correlation_find_metric(self, name.data ? name : TRA_TEXT("")),
                     .file = (uint32_t)visit->file,
                     .host = import_text(self, trace, process.host),
                     .track = import_text(self, trace, track.name),
                     .process = import_text(self, trace, process.name),
                     .device = series->device == TRA_NULL_INT ? track.device : series->device};
    feed.is_unmapped = series->is_unmapped && feed.device != TRA_NULL_INT;
    int64_t key[] = {feed.metric, feed.file,   feed.host, feed.track,
                     feed.device, process.pid, track.tid, feed.process};
    uint32_t id = feed.metric == TRA_NONE ? 0 : tra_pool_add(&self->feed_keys, TRA_KEY(key));
    if (id <= self->feeds.count)
        return id;
    adopt_declarations(self, visit, series, feed.metric);
    return TRA_PUSH(&self->feeds, feed) && TRA_PUSH(&self->metrics.items[feed.metric].feeds, id - 1)
               ? id
               : 0;
}

/* A launch that the filters hide is kept, since it still takes its share of a counter. */
static bool collect_launches(collecting *state, tra_visit *visit)
{
    tra_correlation *self = state->correlation;
    const tra_trace *trace = visit->trace;
    for (size_t i = 0; i < trace->spans.count; i++) {
        const tra_span *span = &trace->spans.items[i];
        if (!(self->kinds & TRA_KIND_BIT(span->kind)))
            continue;
        uint32_t *gpu = &state->gpus.items[span->track];
        if (!*gpu)
            *gpu = find_gpu(self, visit, &trace->tracks.items[span->track]);
        tra_timed launch = {span->start, span->end, {.kernel = 0}};
        if (tra_filter_span(visit->filter, span))
            launch.kernel =
                tra_pool_import_memo(&self->kernel_names, &trace->names, span->name, &state->names);
        if (!*gpu || !TRA_PUSH(&self->gpus.items[*gpu - 1].launches, launch))
            return false;
    }
    return true;
}

static bool collect_samples(collecting *state, tra_visit *visit)
{
    tra_correlation *self = state->correlation;
    const tra_trace *trace = visit->trace;
    int64_t skew = self->job->options.skew_ns;
    for (size_t i = 0; i < trace->samples.count; i++) {
        const tra_sample *sample = &trace->samples.items[i];
        uint32_t *id = &state->feeds.items[sample->series];
        if (!*id)
            *id = find_feed(self, visit, &trace->series.items[sample->series]);
        if (!*id)
            return false;
        tra_feed *feed = &self->feeds.items[*id - 1];
        const tra_metric *metric = &self->metrics.items[feed->metric];
        if (!metric->is_chosen && !(metric->tells_activity && feed->is_unmapped))
            continue;
        tra_timed shifted = {.value = sample->value};
        if (__builtin_add_overflow(sample->start, skew, &shifted.start) ||
            __builtin_add_overflow(sample->end, skew, &shifted.end) || shifted.start == INT64_MIN ||
            shifted.start == INT64_MAX)
            tra_warn(visit->diagnostics, TRA_DIAGNOSTIC_OVERFLOW,
                     tra_in_file(tra_trace_path(trace, 0).data),
                     "with the skew, a sample's time does not fit in 64 bits, so it is left out");
        else if (!TRA_PUSH(&feed->samples, shifted))
            return false;
    }
    return true;
}

static tra_error *collect_part(void *context, tra_visit *visit)
{
    collecting *state = context;
    const tra_correlation *self = state->correlation;
    state->gpus.count = state->feeds.count = state->names.count = 0;
    bool is_whole = TRA_EXTEND(&state->gpus, visit->trace->tracks.count) &&
                    TRA_EXTEND(&state->feeds, visit->trace->series.count) &&
                    collect_launches(state, visit) && collect_samples(state, visit);
    return is_whole && !self->texts.failed && !self->kernel_names.failed ? NULL
                                                                         : tra_error_memory();
}

tra_error *tra_correlation_collect(tra_correlation *self)
{
    collecting state = {.correlation = self};
    tra_scan scan = {.needs = {.wants = TRA_WANT_SPANS | TRA_WANT_SAMPLES,
                               .kinds = self->kinds,
                               .may_slice = true},
                     .on_part = collect_part,
                     .is_ordered = true,
                     .context = &state};
    tra_error *error = tra_job_scan(self->job, &scan);
    free(state.gpus.items);
    free(state.feeds.items);
    free(state.names.items);
    return error;
}
