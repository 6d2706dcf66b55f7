#include "analyze/correlate/correlation.h"
#include "analyze/reports.h"

#include <traceanalysis/analysis.h>

static tra_table *build_metrics(const tra_table_request *request)
{
    return tra_correlation_metric_table(request->analysis, false);
}

static const tra_table_spec tables[] = {
    {"kernels", 0, tra_correlation_kernel_table, .traits = TRA_TABLE_UNCUT},
    {"metrics", 0, build_metrics, .traits = TRA_TABLE_UNCUT},
};

const tra_report_spec tra_correlation_report = {tables, TRA_COUNT(tables), .digest_rows = 10,
                                                .tolerates_any_sort = true,
                                                .title = "Metrics by kernel"};

static tra_error *correlate(tra_correlation *self, tra_report *report)
{
    const tra_options *options = &self->job->options;
    tra_plan plan;
    TRA_TRY(tra_plan_init(&plan, &tra_correlation_report, options));
    self->kinds = options->kinds ? options->kinds : TRA_KIND_BIT(TRA_KIND_KERNEL);
    if (self->kinds & ~TRA_GPU_KINDS)
        return tra_error_new(TRA_ERROR_ARGUMENT, TRA_NOWHERE,
                             "only the kinds kernel and copy can be correlated");
    TRA_TRY(tra_correlation_choose_metrics(self));
    TRA_TRY(tra_correlation_collect(self));
    TRA_TRY(tra_correlation_check_metrics(self));
    TRA_TRY(tra_correlation_group_by_clock(self));
    TRA_TRY(tra_correlation_find_gpu_sets(self));
    TRA_TRY(tra_correlation_credit(self));
    TRA_TRY(tra_job_build_tables(self->job, &plan, self, report));
    if (!plan.chosen)
        tra_correlation_add_digest(self, report, plan.digest_rows);
    return NULL;
}

static void release(tra_correlation *self)
{
    for (size_t i = 0; i < self->metrics.count; i++) {
        free(self->metrics.items[i].series.items);
        free(self->metrics.items[i].credits);
    }
    for (size_t i = 0; i < self->series.count; i++)
        free(self->series.items[i].samples.items);
    for (size_t i = 0; i < self->lists.count; i++)
        free(self->lists.items[i].launches.items);
    for (size_t i = 0; i < self->groups.count; i++) {
        free(self->groups.items[i].lists.items);
        free(self->groups.items[i].series.items);
        free(self->groups.items[i].window.items);
    }
    for (size_t i = 0; i < self->gpu_sets.count; i++) {
        free(self->gpu_sets.items[i].lists.items);
        free(self->gpu_sets.items[i].merged.items);
        tra_launch_index_release(&self->gpu_sets.items[i].index);
    }
    free(self->metrics.items);
    free(self->series.items);
    free(self->lists.items);
    free(self->groups.items);
    free(self->gpu_sets.items);
    free(self->kernels.items);
    tra_groups_release(&self->set_totals);
    tra_pool_free(&self->metric_names);
    tra_pool_free(&self->kernel_names);
    tra_trace_release(&self->trace);
}

tra_error *tra_input_correlate(tra_input *input, const tra_options *options, tra_report **report)
{
    TRA_REQUIRE_OUTPUT(report);
    tra_job job;
    tra_error *error = tra_job_begin(&job, input, options);
    tra_correlation self = {.job = &job};
    tra_report *made = tra_report_new();
    if (!error)
        error = made ? correlate(&self, made) : tra_error_memory();
    release(&self);
    return tra_job_end_report(&job, error, made, report);
}
