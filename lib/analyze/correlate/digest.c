/* What people read: a summary of the metrics, then rankings of the kernels by each. */
#include "analyze/correlate/correlation.h"

#include "table/order.h"
#include "table/prose.h"

typedef struct ranking {
    const char *column, *measure;
    tra_direction direction;
    const char *const *shown;
} ranking;

static const char *const count_columns[] = {"sum",       "share",  "launches",
                                            "kernel_ns", "kernel", NULL};
static const char *const rate_columns[] = {"rate_per_us", "sum",    "launches",
                                           "kernel_ns",   "kernel", NULL};
static const char *const mean_columns[] = {"mean",     "min",       "max",    "samples",
                                           "launches", "kernel_ns", "kernel", NULL};

static const ranking by_count = {"sum", "count", TRA_DESCENDING, count_columns};
static const ranking by_rate = {"rate_per_us", "rate per microsecond", TRA_DESCENDING,
                                rate_columns};
static const ranking by_highest_mean = {"mean", "mean", TRA_DESCENDING, mean_columns};
static const ranking by_lowest_mean = {"mean", "mean", TRA_ASCENDING, mean_columns};

static const char *role_of(const tra_metric *metric)
{
    static const char *const titles[] = {"PCC events", "clock stretch", "GFX frequency"};
    for (enum tra_role role = 0; role < TRA_ROLE_COUNT; role++)
        if (metric->roles & 1U << role)
            return titles[role];
    return NULL;
}

static void add_ranking(const tra_correlation *self, tra_report *report, size_t index,
                        tra_table *rows, const ranking *how, int64_t top)
{
    const tra_metric *metric = &self->metrics.items[index];
    const char *name = tra_correlation_metric_name(self, index), *role = role_of(metric);
    tra_table_sort(rows, how->column, how->direction);
    tra_prose heading = {report};
    tra_say_format(&heading,
                   "%s kernels by %s: ", how->direction == TRA_DESCENDING ? "Top" : "Bottom",
                   how->measure);
    tra_say(&heading, role ? role : "");
    tra_say_name(&heading, role ? " (" : "", tra_text_of(name));
    tra_say(&heading, role ? ")" : "");
    if (metric->unit)
        tra_say_name(&heading, ", in ", tra_trace_name(&self->trace, metric->unit));
    tra_table *shown = tra_table_select(rows, how->shown, top);
    tra_table_chart_order(shown, how->column);
    tra_end_heading(&heading, shown);
    tra_prose_release(&heading);
}

static void add_rankings(const tra_correlation *self, tra_report *report, size_t index, int64_t top)
{
    const tra_metric *metric = &self->metrics.items[index];
    tra_table *rows = tra_correlation_ranking(self, index);
    if (!rows || rows->failed) {
        report->failed = true;
    } else if (rows->row_count && metric->mode == TRA_METRIC_GAUGE) {
        /* What is notable in a clock is how far it fell. */
        if (!metric->is_clock || metric->roles & 1U << TRA_ROLE_STRETCH)
            add_ranking(self, report, index, rows, &by_highest_mean, top);
        if (metric->is_clock)
            add_ranking(self, report, index, rows, &by_lowest_mean, top);
    } else if (rows->row_count) {
        add_ranking(self, report, index, rows, &by_count, top);
        add_ranking(self, report, index, rows, &by_rate, top);
    }
    tra_table_free(rows);
}

static void add_overview(const tra_correlation *self, tra_report *report, bool hides_devices)
{
    tra_sum all = {0};
    for (size_t i = 1; i < self->kernels.count; i++)
        tra_sum_merge(&all, &self->kernels.items[i]);
    tra_prose prose = {report};
    tra_say_count(&prose, "", (int64_t)self->kernels.count - 1, "kernel", "kernels");
    tra_say_count(&prose, " in ", (int64_t)all.count, "launch", "launches");
    tra_say_time(&prose, ", running for ", all.total);
    tra_say(&prose, " in all.");
    tra_end_paragraph(&prose, hides_devices ? " Devices that ran none are not shown." : "");
    tra_prose_release(&prose);
}

void tra_correlation_add_digest(const tra_correlation *self, tra_report *report, int64_t top)
{
    size_t paired = 0, unpaired = 0;
    for (size_t i = 0; i < self->series.count; i++) {
        const tra_metric_series *series = &self->series.items[i];
        if (self->metrics.items[series->metric].is_chosen)
            ++*(self->gpu_sets.items[series->gpu_set].lists.count ? &paired : &unpaired);
    }
    add_overview(self, report, paired && unpaired);
    tra_report_add_section(report, "Metrics", tra_correlation_metric_table(self, paired > 0));
    for (size_t i = 0; i < self->metrics.count; i++)
        if (self->metrics.items[i].credits)
            add_rankings(self, report, i, top);
}
