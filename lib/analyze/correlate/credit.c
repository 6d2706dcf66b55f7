/* Crediting samples to launches. Threads share out the metrics, each of which is added up in one
 * fixed order. A point is treated as 1 ns long, so that a time-weighted sum is its plain sum.
 */
#include "analyze/correlate/correlation.h"

#include "base/workers.h"

typedef struct crediting {
    tra_correlation *correlation;
    atomic_size_t next_metric;
    atomic_bool is_cancelled;
    tra_error *error; /* worker 0's */
} crediting;

/* The first sample only gives the level that the second rose from. */
static void take_differences(tra_metric_series *series, bool is_rounded)
{
    tra_timed *samples = series->samples.items;
    for (size_t i = 1; i < series->samples.count; i++) {
        double rise = samples[i].value - samples[i - 1].value;
        series->falls += rise < 0;
        series->rounded_rises += is_rounded || !tra_counts_exactly(samples[i].value) ||
                                 !tra_counts_exactly(samples[i - 1].value);
        samples[i - 1] = (tra_timed){samples[i].start, samples[i].start, {rise}};
    }
    series->samples.count -= series->samples.count > 0;
}

/* Cuts the samples to the window, totals them, and moves them to `points` and `runs`. The list that
 * gets the first takes over the series's memory, so a series that is all of one sort needs no more.
 */
static bool sift(const tra_clock_group *group, tra_metric_series *series, bool as_points,
                 tra_timeds *points, tra_timeds *runs)
{
    tra_timeds samples = series->samples, *kept = NULL;
    series->samples = (tra_timeds){0};
    bool is_whole = true;
    for (size_t i = 0; is_whole && i < samples.count; i++) {
        tra_timed sample = samples.items[i];
        bool is_point = as_points || sample.end == sample.start;
        if (is_point)
            sample.end = sample.start + 1;
        if (group->has_window) {
            sample.start = tra_clock_group_time(group, sample.start);
            sample.end = tra_clock_group_time(group, sample.end);
            if (sample.start == sample.end)
                continue;
        }
        tra_weighted_add(is_point ? &series->points : &series->runs,
                         tra_weighted_of(sample.value, sample.end - sample.start));
        tra_timeds *list = is_point ? points : runs;
        if (!kept) {
            kept = list;
            *kept = (tra_timeds){samples.items, 0, samples.capacity};
        }
        is_whole = TRA_PUSH(list, sample);
    }
    if (!kept)
        free(samples.items);
    return is_whole;
}

static void count_outside(tra_metric_series *series, const tra_timeds *samples,
                          const tra_timeds *launches)
{
    size_t next = 0;
    for (size_t i = 0; i < samples->count; i++) {
        const tra_timed *sample = &samples->items[i];
        while (next < launches->count && (launches->items[next].end <= sample->start ||
                                          launches->items[next].end == launches->items[next].start))
            next++;
        series->outside += next == launches->count || launches->items[next].start >= sample->end;
    }
}

/* Divides a count among the launches that are running. */
static void split_count(tra_metric_series *series, tra_timed *point, size_t running)
{
    if (running > 1) {
        point->value /= (double)running;
    } else if (running == 0) {
        series->outside++;
        series->outside_sum += point->value;
    }
}

static bool split_counts(tra_metric_series *series, tra_timeds *points, const tra_timeds *launches)
{
    tra_lane_picker lanes = {0};
    const tra_timed *launch = launches->items;
    size_t next = 0;
    bool is_whole = true;
    for (size_t i = 0; is_whole && i < points->count; i++) {
        tra_timed *point = &points->items[i];
        for (; next < launches->count && launch[next].start <= point->start; next++)
            if (launch[next].end > point->start)
                is_whole &=
                    tra_lane_picker_take(&lanes, launch[next].start, launch[next].end) != TRA_NONE;
        is_whole &= tra_lane_picker_advance(&lanes, point->start);
        split_count(series, point, lanes.busy.count);
    }
    tra_lane_picker_release(&lanes);
    return is_whole;
}

static bool credit_launches(tra_metric *metric, const tra_timeds *launches,
                            const tra_timeds *point_list, const tra_timeds *run_list)
{
    tra_ranges points = tra_ranges_of(point_list), runs = tra_ranges_of(run_list);
    for (size_t i = 0; i < launches->count; i++) {
        const tra_timed *launch = &launches->items[i];
        tra_credit *credit = &metric->credits[launch->kernel];
        if (launch->start == launch->end || !launch->kernel)
            continue;
        if (points.count)
            tra_ranges_gather(&points, launch->start, launch->end, &credit->points);
        if (runs.count)
            tra_ranges_gather(&runs, launch->start, launch->end, &credit->runs);
    }
    bool is_whole = !points.failed && !runs.failed;
    tra_ranges_free(&points);
    tra_ranges_free(&runs);
    return is_whole;
}

/* The same results as from the three functions above, sample by sample. */
static void credit_by_index(tra_metric *metric, tra_metric_series *series,
                            const tra_launch_index *index, const tra_timeds *samples,
                            bool are_points)
{
    bool is_gauge = metric->mode == TRA_METRIC_GAUGE;
    for (size_t i = 0; i < samples->count; i++) {
        tra_timed sample = samples->items[i];
        int64_t running = 0;
        for (size_t at = 0; !is_gauge && at < index->kernels.count; at++)
            running += tra_launch_index_weigh(index, at, &sample).count;
        if (!is_gauge)
            split_count(series, &sample, (size_t)running);
        for (size_t at = 0; (is_gauge || running) && at < index->kernels.count; at++) {
            tra_weighted_sum seen = tra_launch_index_weigh(index, at, &sample);
            tra_credit *credit = &metric->credits[index->kernels.items[at].name];
            tra_weighted_add(are_points ? &credit->points : &credit->runs, seen);
            running += seen.count;
        }
        series->outside += is_gauge && !running;
    }
}

static bool credit_series(const tra_correlation *self, tra_metric *metric, uint32_t index)
{
    tra_metric_series *series = &self->series.items[index];
    const tra_gpu_set *set = &self->gpu_sets.items[series->gpu_set];
    bool uses_index = set->index.starts.times && tra_series_is_sparse(self, series);
    for (uint32_t i = set->first_total; i < set->end_total; i++) {
        tra_credit *credit = &metric->credits[tra_groups_tuple(&self->set_totals, i)[1]];
        credit->is_sampled = true;
        credit->sampled_ns += tra_groups_sums(&self->set_totals, i)->total;
    }
    if (!tra_timeds_sort(&series->samples))
        return false;
    if (metric->mode == TRA_METRIC_CUMULATIVE)
        take_differences(series, self->trace.series.items[index].is_rounded);
    bool is_gauge = metric->mode == TRA_METRIC_GAUGE;
    bool as_points = !is_gauge || self->job->options.weighting == TRA_WEIGHT_BY_SAMPLES;
    const tra_timeds *launches = tra_set_launches(self, set);
    tra_timeds points = {0}, runs = {0};
    bool is_whole = sift(&self->groups.items[series->group], series, as_points, &points, &runs);
    if (uses_index) {
        credit_by_index(metric, series, &set->index, &points, true);
        credit_by_index(metric, series, &set->index, &runs, false);
    } else {
        if (is_gauge) {
            count_outside(series, &points, launches);
            count_outside(series, &runs, launches);
        }
        is_whole = is_whole && (is_gauge || split_counts(series, &points, launches)) &&
                   credit_launches(metric, launches, &points, &runs);
    }
    free(points.items);
    free(runs.items);
    return is_whole;
}

static bool may_go_on(crediting *state, size_t worker)
{
    if (worker == 0 && !state->error) {
        state->error = tra_job_poll(state->correlation->job);
        atomic_store(&state->is_cancelled, state->error != NULL);
    }
    return !atomic_load(&state->is_cancelled);
}

static void credit_metrics(void *context, size_t worker)
{
    crediting *state = context;
    const tra_correlation *self = state->correlation;
    for (size_t index; may_go_on(state, worker) &&
                       (index = atomic_fetch_add(&state->next_metric, 1)) < self->metrics.count;) {
        tra_metric *metric = &self->metrics.items[index];
        if (!metric->is_chosen || metric->series.count == 0)
            continue;
        metric->credits = calloc(self->kernels.count, sizeof *metric->credits);
        metric->failed = !metric->credits;
        for (size_t i = 0; !metric->failed && i < metric->series.count && may_go_on(state, worker);
             i++)
            metric->failed = !credit_series(self, metric, metric->series.items[i]);
    }
}

static void warn_of_results(tra_correlation *self)
{
    tra_job *job = self->job;
    int64_t inside = 0;
    for (size_t i = 0; i < self->series.count; i++) {
        const tra_metric_series *series = &self->series.items[i];
        tra_place place = tra_in_file(tra_trace_path(&self->trace, series->file).data);
        const char *name = tra_correlation_metric_name(self, series->metric);
        inside += series->points.count + series->runs.count - series->outside;
        tra_warn_times(&job->diagnostics, series->falls, TRA_DIAGNOSTIC_ASSUMED, place,
                       "cumulative metric '%s' falls, which counts as a negative amount; it may "
                       "have been reset, or be a gauge",
                       name);
        tra_warn_times(&job->diagnostics, series->rounded_rises, TRA_DIAGNOSTIC_ROUNDED_COUNTER,
                       place,
                       "cumulative metric '%s' has counted past 2^53, where samples lose their "
                       "last digits; its rises are rounded, and a small one may read as 0",
                       name);
    }
    if (inside == 0 && tra_pool_count(&self->kernel_names))
        tra_warn(&job->diagnostics, TRA_DIAGNOSTIC_NO_MATCH, tra_in_file(tra_job_name(job)),
                 "no sample falls in any kernel; check the skew and the device map");
}

tra_error *tra_correlation_credit(tra_correlation *self)
{
    crediting state = {.correlation = self};
    size_t threads = self->job->threads;
    tra_workers_run(threads < self->metrics.count ? threads : self->metrics.count, credit_metrics,
                    &state);
    TRA_TRY(state.error);
    for (size_t i = 0; i < self->metrics.count; i++)
        if (self->metrics.items[i].failed)
            return tra_error_memory();
    warn_of_results(self);
    return NULL;
}
