#include "analyze/correlate/correlation.h"

#include <traceanalysis/analysis.h>

static tra_error *correlate(tra_correlation *self, tra_report *report)
{
    const tra_options *options = &self->job->options;
    TRA_TRY(tra_options_check_table(options, (const char *const[]){"kernels", "metrics", NULL}));
    self->kinds = options->kinds ? options->kinds : TRA_KIND_BIT(TRA_KIND_KERNEL);
    if (self->kinds & ~TRA_GPU_KINDS)
        return tra_error_new(TRA_ERROR_ARGUMENT, TRA_NOWHERE,
                             "only the kinds kernel and copy can be correlated");
    TRA_TRY(tra_correlation_choose_metrics(self));
    TRA_TRY(tra_correlation_collect(self));
    TRA_TRY(tra_correlation_check_metrics(self));
    TRA_TRY(tra_correlation_prepare(self));
    TRA_TRY(tra_correlation_credit(self));
    if (tra_options_want_table(options, "kernels"))
        tra_report_add_table(report, "kernels", tra_correlation_kernel_table(self));
    if (tra_options_want_table(options, "metrics"))
        tra_report_add_table(report, "metrics", tra_correlation_metric_table(self, false));
    if (!options->table)
        tra_correlation_add_digest(self, report);
    return NULL;
}

static void release(tra_correlation *self)
{
    for (size_t i = 0; i < self->metrics.count; i++) {
        free(self->metrics.items[i].feeds.items);
        free(self->metrics.items[i].credits);
    }
    for (size_t i = 0; i < self->feeds.count; i++)
        free(self->feeds.items[i].samples.items);
    for (size_t i = 0; i < self->gpus.count; i++)
        free(self->gpus.items[i].launches.items);
    for (size_t i = 0; i < self->scenes.count; i++) {
        free(self->scenes.items[i].gpus.items);
        free(self->scenes.items[i].feeds.items);
        free(self->scenes.items[i].window.items);
    }
    for (size_t i = 0; i < self->audiences.count; i++) {
        free(self->audiences.items[i].gpus.items);
        free(self->audiences.items[i].merged.items);
    }
    free(self->metrics.items);
    free(self->feeds.items);
    free(self->gpus.items);
    free(self->scenes.items);
    free(self->audiences.items);
    free(self->kernels.items);
    tra_pool_free(&self->texts);
    tra_pool_free(&self->metric_names);
    tra_pool_free(&self->kernel_names);
    tra_pool_free(&self->feed_keys);
    tra_pool_free(&self->gpu_keys);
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
