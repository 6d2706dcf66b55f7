/* The tables of a correlation. */
#include "analyze/correlate/correlation.h"

#include "table/top.h"

static const tra_column_spec kernel_columns[] = {
    {"metric", TRA_AS_TEXT, TRA_SHOWN},      {"kernel", TRA_AS_TEXT, TRA_SHOWN},
    {"launches", TRA_AS_COUNT, TRA_SHOWN},   {"kernel_ns", TRA_AS_DURATION, TRA_SHOWN},
    {"samples", TRA_AS_COUNT, TRA_SHOWN},    {"covered_ns", TRA_AS_DURATION, TRA_SPARE},
    {"sum", TRA_AS_REAL, TRA_SHOWN},         {"share", TRA_AS_SHARE, TRA_SHOWN},
    {"rate_per_us", TRA_AS_REAL, TRA_SHOWN}, {"mean", TRA_AS_REAL, TRA_SHOWN},
    {"min", TRA_AS_REAL, TRA_SPARE},         {"max", TRA_AS_REAL, TRA_SPARE},
    {"unit", TRA_AS_TEXT, TRA_SPARE}};

static const tra_column_spec metric_columns[] = {
    {"metric", TRA_AS_TEXT, TRA_SHOWN},   {"mode", TRA_AS_TEXT, TRA_SHOWN},
    {"device", TRA_AS_NUMBER, TRA_SHOWN}, {"gpu", TRA_AS_NUMBER, TRA_SHOWN},
    {"samples", TRA_AS_COUNT, TRA_SHOWN}, {"outside", TRA_AS_COUNT, TRA_SHOWN},
    {"total", TRA_AS_REAL, TRA_SHOWN},    {"outside_total", TRA_AS_REAL, TRA_SPARE},
    {"mean", TRA_AS_REAL, TRA_SHOWN},     {"min", TRA_AS_REAL, TRA_SPARE},
    {"max", TRA_AS_REAL, TRA_SPARE},      {"unit", TRA_AS_TEXT, TRA_SHOWN},
    {"track", TRA_AS_TEXT, TRA_HIDDEN},   {"process", TRA_AS_TEXT, TRA_SHOWN},
    {"host", TRA_AS_TEXT, TRA_HIDDEN},    {"file", TRA_AS_TEXT, TRA_HIDDEN}};

static void put_real_if(tra_table *table, bool is_known, double value)
{
    if (table && is_known && !isfinite(value))
        table->overflows++;
    tra_table_put_real(table, is_known ? value : NAN);
}

/* A point has no weight beside samples that held for a time. */
static void put_mean_and_bounds(tra_table *table, tra_weighted_sum points, tra_weighted_sum runs)
{
    tra_weighted_sum weighed = runs.weight ? runs : points, all = runs;
    tra_weighted_add(&all, points);
    double mean = weighed.weight ? weighed.sum / (double)weighed.weight : 0;
    /* Rounding must not move the mean of equal values off them. */
    if (isfinite(mean))
        mean = fmin(fmax(mean, weighed.min), weighed.max);
    put_real_if(table, all.count > 0, mean);
    put_real_if(table, all.count > 0, all.min);
    put_real_if(table, all.count > 0, all.max);
}

static double total_of(const tra_correlation *self, const tra_metric *metric)
{
    double total = 0;
    for (size_t i = 0; i < metric->series.count; i++)
        total += self->series.items[metric->series.items[i]].points.sum;
    return total;
}

static void put_kernel(const tra_correlation *self, tra_table *table, size_t index, double total,
                       uint32_t kernel)
{
    const tra_metric *metric = &self->metrics.items[index];
    const tra_credit *credit = &metric->credits[kernel];
    bool is_counter = metric->mode != TRA_METRIC_GAUGE, has_sum = is_counter && credit->is_sampled;
    double sum = credit->points.sum;
    tra_table_put_pooled(table, &self->metric_names, (uint32_t)index + 1);
    tra_table_put_pooled(table, &self->kernel_names, kernel);
    tra_table_put_int(table, (int64_t)self->kernels.items[kernel].count);
    tra_table_put_sum(table, self->kernels.items[kernel].total);
    tra_table_put_int(table, credit->points.count + credit->runs.count);
    tra_table_put_sum(table, is_counter ? credit->sampled_ns : credit->runs.weight);
    put_real_if(table, has_sum, sum);
    put_real_if(table, has_sum && total != 0 && isfinite(total), sum / total);
    put_real_if(table, has_sum && credit->sampled_ns, 1000 * sum / (double)credit->sampled_ns);
    put_mean_and_bounds(table, credit->points, credit->runs);
    tra_table_put_pooled(table, &self->trace.names, metric->unit);
}

static bool runs_longer(const void *context, uint32_t a, uint32_t b)
{
    const tra_correlation *self = context;
    tra_int128 first = self->kernels.items[a + 1].total, second = self->kernels.items[b + 1].total;
    return first != second ? first > second
                           : tra_text_compare(tra_pool_text(&self->kernel_names, a + 1),
                                              tra_pool_text(&self->kernel_names, b + 1)) < 0;
}

tra_table *tra_correlation_kernel_table(const tra_table_request *request)
{
    const tra_correlation *self = request->analysis;
    tra_table *table = TRA_TABLE_OF(kernel_columns);
    /* In the usual order "top" is for each metric, so that none is lost. */
    int64_t top = tra_request_order(request, table).column ? 0 : request->top;
    size_t count = tra_pool_count(&self->kernel_names), kept = tra_top_count(count, top);
    uint32_t *order = tra_top_indexes(count, top, runs_longer, self);
    if (!order) {
        tra_table_free(table);
        return NULL;
    }
    for (size_t index = 0; table && index < self->metrics.count; index++) {
        const tra_metric *metric = &self->metrics.items[index];
        double total = total_of(self, metric);
        for (size_t i = 0; metric->credits && i < kept; i++)
            put_kernel(self, table, index, total, order[i] + 1);
        table->omitted_rows += metric->credits ? count - kept : 0;
    }
    free(order);
    return table;
}

tra_table *tra_correlation_ranking(const tra_correlation *self, size_t index)
{
    const tra_metric *metric = &self->metrics.items[index];
    tra_table *table = TRA_TABLE_OF(kernel_columns);
    double total = total_of(self, metric);
    for (uint32_t kernel = 1; kernel < self->kernels.count; kernel++)
        if (metric->credits[kernel].points.count || metric->credits[kernel].runs.count)
            put_kernel(self, table, index, total, kernel);
    return table;
}

/* The number of the set's GPU; TRA_NULL_INT unless it has exactly one. */
static int64_t sole_gpu(const tra_correlation *self, const tra_gpu_set *set)
{
    const tra_device *gpu = set->lists.count ? tra_list_gpu(self, set->lists.items[0]) : NULL;
    for (size_t i = 1; gpu && i < set->lists.count; i++) {
        const tra_device *other = tra_list_gpu(self, set->lists.items[i]);
        gpu = gpu->number == other->number && gpu->host == other->host && gpu->rank == other->rank
                  ? gpu
                  : NULL;
    }
    return gpu ? gpu->number : TRA_NULL_INT;
}

static void put_series(const tra_correlation *self, tra_table *table, uint32_t index)
{
    const tra_trace *trace = &self->trace;
    const tra_metric_series *series = &self->series.items[index];
    const tra_metric *metric = &self->metrics.items[series->metric];
    uint32_t owner = trace->series.items[index].track;
    tra_track track = owner == TRA_NONE ? tra_track_blank() : trace->tracks.items[owner];
    tra_process process =
        owner == TRA_NONE ? tra_process_blank() : *tra_track_process(trace, &track);
    tra_table_put_pooled(table, &self->metric_names, series->metric + 1);
    tra_table_put_string(table, tra_metric_mode_name(metric->mode));
    tra_table_put_int(table, series->device);
    tra_table_put_int(table, series->device == TRA_NULL_INT
                                 ? TRA_NULL_INT
                                 : sole_gpu(self, &self->gpu_sets.items[series->gpu_set]));
    tra_table_put_int(table, series->points.count + series->runs.count);
    tra_table_put_int(table, series->outside);
    put_real_if(table, metric->mode != TRA_METRIC_GAUGE, series->points.sum);
    put_real_if(table, metric->mode != TRA_METRIC_GAUGE, series->outside_sum);
    put_mean_and_bounds(table, series->points, series->runs);
    tra_table_put_pooled(table, &self->trace.names, metric->unit);
    tra_table_put_pooled(table, &trace->names, track.name);
    tra_table_put_pooled(table, &trace->names, process.name);
    tra_table_put_pooled(table, &trace->names, process.host);
    tra_table_put_string(table,
                         self->job->files.items[trace->files.items[series->file].source].file.name);
}

static bool is_listed_earlier(const void *context, uint32_t a, uint32_t b)
{
    const tra_metric_series *first = (const tra_metric_series *)context + a,
                            *second = (const tra_metric_series *)context + b;
    if (first->metric != second->metric)
        return first->metric < second->metric;
    return first->file != second->file ? first->file < second->file
                                       : first->device < second->device;
}

/* It shows the columns that tell its rows apart, such as the track for a metric of each core. */
static tra_table *new_metric_table(const tra_correlation *self, const uint32_t *order)
{
    bool needs_track = false;
    for (size_t i = 1; i < self->series.count; i++)
        needs_track |= self->metrics.items[self->series.items[order[i]].metric].is_chosen &&
                       !is_listed_earlier(self->series.items, order[i - 1], order[i]);
    tra_column_spec columns[TRA_COUNT(metric_columns)];
    memcpy(columns, metric_columns, sizeof columns);
    for (size_t i = 0; i < TRA_COUNT(columns); i++)
        if ((needs_track && strcmp(columns[i].name, "track") == 0) ||
            (self->job->files.count > 1 && strcmp(columns[i].name, "file") == 0))
            columns[i].visibility = TRA_SHOWN;
    return TRA_TABLE_OF(columns);
}

tra_table *tra_correlation_metric_table(const tra_correlation *self, bool paired_only)
{
    size_t count = self->series.count;
    uint32_t *order = tra_indexes_up_to(count);
    tra_table *table =
        order && tra_sort_indexes(order, count, is_listed_earlier, self->series.items)
            ? new_metric_table(self, order)
            : NULL;
    for (size_t i = 0; table && i < count; i++) {
        const tra_metric_series *series = &self->series.items[order[i]];
        if (self->metrics.items[series->metric].is_chosen &&
            (!paired_only || self->gpu_sets.items[series->gpu_set].lists.count))
            put_series(self, table, order[i]);
    }
    free(order);
    return table;
}
