/* Crediting samples to launches. Threads share out the metrics, each of which is added up in one
 * fixed order. A point is treated as 1 ns long, so that a time-weighted sum is its plain sum.
 */
#include "analyze/correlate/correlation.h"

#include "base/heap.h"
#include "base/workers.h"

/* The first sample only gives the level that the second rose from. */
static void take_differences(tra_feed *feed)
{
    tra_timed *samples = feed->samples.items;
    for (size_t i = 1; i < feed->samples.count; i++) {
        double rise = samples[i].value - samples[i - 1].value;
        feed->falls += rise < 0;
        samples[i - 1] = (tra_timed){samples[i].start, samples[i].start, {rise}};
    }
    feed->samples.count -= feed->samples.count > 0;
}

/* Cuts the samples to the window, totals them, and moves them to `points` and `runs`. The list that
 * gets the first takes over the feed's memory, so a feed that is all of one sort needs no more. */
static bool sift(const tra_scene *scene, tra_feed *feed, bool as_points, tra_timeds *points,
                 tra_timeds *runs)
{
    tra_timeds samples = feed->samples, *kept = NULL;
    feed->samples = (tra_timeds){0};
    bool is_whole = true;
    for (size_t i = 0; is_whole && i < samples.count; i++) {
        tra_timed sample = samples.items[i];
        bool is_point = as_points || sample.end == sample.start;
        if (is_point)
            sample.end = sample.start + 1;
        if (scene->has_window) {
            sample.start = tra_scene_time(scene, sample.start);
            sample.end = tra_scene_time(scene, sample.end);
            if (sample.start == sample.end)
                continue;
        }
        tra_tally_add(is_point ? &feed->points : &feed->runs,
                      tra_tally_of(sample.value, sample.end - sample.start));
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

static void count_outside(tra_feed *feed, const tra_timeds *samples, const tra_timeds *launches)
{
    size_t next = 0;
    for (size_t i = 0; i < samples->count; i++) {
        const tra_timed *sample = &samples->items[i];
        while (next < launches->count && (launches->items[next].end <= sample->start ||
                                          launches->items[next].end == launches->items[next].start))
            next++;
        feed->outside += next == launches->count || launches->items[next].start >= sample->end;
    }
}

/* Divides each point by the number of launches running then. */
static bool split_counts(tra_feed *feed, tra_timeds *points, const tra_timeds *launches)
{
    tra_heap ends = {0};
    size_t next = 0;
    bool is_whole = true;
    for (size_t i = 0; is_whole && i < points->count; i++) {
        tra_timed *point = &points->items[i];
        while (ends.count && ends.items[0].key <= point->start)
            tra_heap_pop(&ends);
        for (; next < launches->count && launches->items[next].start <= point->start; next++)
            if (launches->items[next].end > point->start)
                is_whole &= tra_heap_push(&ends, launches->items[next].end, 0);
        if (ends.count > 1) {
            point->value /= (double)ends.count;
        } else if (ends.count == 0) {
            feed->outside++;
            feed->outside_sum += point->value;
        }
    }
    free(ends.items);
    return is_whole;
}

static bool credit_launches(tra_metric *metric, const tra_timeds *launches,
                            const tra_timeds *point_list, const tra_timeds *run_list)
{
    tra_ranges points = tra_ranges_of(point_list), runs = tra_ranges_of(run_list);
    for (size_t i = 0; i < launches->count; i++) {
        const tra_timed *launch = &launches->items[i];
        tra_credit *credit = &metric->credits[launch->kernel];
        credit->is_sampled = true;
        credit->sampled_ns += launch->end - launch->start;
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

static bool credit_feed(const tra_correlation *self, tra_metric *metric, tra_feed *feed)
{
    if (!tra_timeds_sort(&feed->samples))
        return false;
    if (metric->mode == TRA_METRIC_CUMULATIVE)
        take_differences(feed);
    bool is_gauge = metric->mode == TRA_METRIC_GAUGE;
    bool as_points = !is_gauge || self->job->options.weighting == TRA_WEIGHT_BY_SAMPLES;
    const tra_timeds *launches = tra_correlation_launches(self, feed);
    tra_timeds points = {0}, runs = {0};
    bool is_whole = sift(&self->scenes.items[feed->scene], feed, as_points, &points, &runs);
    if (is_gauge) {
        count_outside(feed, &points, launches);
        count_outside(feed, &runs, launches);
    }
    is_whole = is_whole && (is_gauge || split_counts(feed, &points, launches)) &&
               credit_launches(metric, launches, &points, &runs);
    free(points.items);
    free(runs.items);
    return is_whole;
}

static void credit_metric(void *context, size_t index)
{
    const tra_correlation *self = context;
    tra_metric *metric = &self->metrics.items[index];
    if (!metric->is_chosen || metric->feeds.count == 0)
        return;
    metric->credits = calloc(self->kernels.count, sizeof *metric->credits);
    metric->failed = !metric->credits;
    for (size_t i = 0; !metric->failed && i < metric->feeds.count; i++)
        metric->failed = !credit_feed(self, metric, &self->feeds.items[metric->feeds.items[i]]);
}

static void warn_of_results(tra_correlation *self)
{
    tra_job *job = self->job;
    int64_t inside = 0;
    for (size_t i = 0; i < self->feeds.count; i++) {
        const tra_feed *feed = &self->feeds.items[i];
        inside += feed->points.count + feed->runs.count - feed->outside;
        tra_warn_times(&job->diagnostics, feed->falls, TRA_DIAGNOSTIC_ASSUMED,
                       tra_in_file(job->files.items[feed->file].file.name),
                       "cumulative metric '%s' falls, which counts as a negative amount; it may "
                       "have been reset, or be a gauge",
                       tra_correlation_metric_name(self, feed->metric));
    }
    if (inside == 0 && tra_pool_count(&self->kernel_names))
        tra_warn(&job->diagnostics, TRA_DIAGNOSTIC_NO_MATCH, tra_in_file(tra_job_name(job)),
                 "no sample falls in any kernel; check the skew and the device map");
}

tra_error *tra_correlation_credit(tra_correlation *self)
{
    tra_workers_share(self->job->threads, self->metrics.count, credit_metric, self);
    for (size_t i = 0; i < self->metrics.count; i++)
        if (self->metrics.items[i].failed)
            return tra_error_memory();
    warn_of_results(self);
    return tra_job_poll(self->job);
}
