/* The launches table: per kernel, how long it waited to start and what launching it cost. */
#include "analyze/gpu/tables.h"

static const tra_column_spec columns[] = {
    {"kernel", TRA_AS_TEXT},
    {"launches", TRA_AS_COUNT},
    {"shorter", TRA_AS_COUNT},
    {"call_ns", TRA_AS_DURATION},
    {"kernel_ns", TRA_AS_DURATION},
    {"min_delay_ns", TRA_AS_DURATION, TRA_SPARE},
    {"mean_delay_ns", TRA_AS_REAL_DURATION},
    {"max_delay_ns", TRA_AS_DURATION},
};

typedef struct launch_total {
    tra_int128 call_ns, kernel_ns, delay_ns, min_delay_ns, max_delay_ns;
    int64_t launches, shorter;
} launch_total;

static void add_launch(launch_total *total, const tra_gpu_work *kernel, const tra_host_span *call)
{
    /* A graph launch is one call for many kernels and copies, which share its cost. */
    int64_t call_ns = (call->end - call->start) / ((int64_t)call->kernels + call->copies);
    tra_int128 delay = (tra_int128)kernel->start - call->start;
    if (!total->launches || delay < total->min_delay_ns)
        total->min_delay_ns = delay;
    if (!total->launches || delay > total->max_delay_ns)
        total->max_delay_ns = delay;
    total->launches++;
    total->shorter += kernel->end - kernel->start < call_ns;
    total->call_ns += call_ns;
    total->kernel_ns += kernel->inside_ns;
    total->delay_ns += delay;
}

static void put_row(tra_table *table, const tra_pool *names, uint32_t name,
                    const launch_total *total)
{
    tra_table_put_pooled(table, names, name);
    tra_table_put_int(table, total->launches);
    tra_table_put_int(table, total->shorter);
    tra_table_put_sum(table, total->call_ns);
    tra_table_put_sum(table, total->kernel_ns);
    tra_table_put_sum(table, total->min_delay_ns);
    tra_table_put_real(table, (double)total->delay_ns / (double)total->launches);
    tra_table_put_sum(table, total->max_delay_ns);
}

tra_table *tra_gpu_launches_table(const tra_table_request *request)
{
    tra_gpu_findings *findings = request->analysis;
    const tra_gpu_activity *activity = findings->activity;
    uint32_t name_count = tra_pool_count(&activity->trace.names);
    launch_total *totals = calloc((size_t)name_count + 1, sizeof *totals);
    if (!totals)
        return NULL;
    for (size_t i = 0; i < activity->work.count; i++) {
        const tra_gpu_work *work = &activity->work.items[i];
        const tra_host_span *call = tra_gpu_launch_of(activity, work);
        if (call && work->is_inside && !work->is_copy) {
            add_launch(&totals[work->name], work, call);
            findings->early_kernels += work->start < call->start;
        }
    }
    tra_table *table = TRA_TABLE_OF(columns);
    for (uint32_t name = 1; name <= name_count; name++) {
        if (totals[name].launches)
            put_row(table, &activity->trace.names, name, &totals[name]);
        findings->launched_kernels += totals[name].launches;
        findings->shorter_kernels += totals[name].shorter;
    }
    free(totals);
    return table;
}
