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

enum {
    CALL,
    KERNEL,
    DELAY,
    SHORTER,
    SUM_COUNT
};

static void add_launch(tra_sum *sums, const tra_gpu_work *kernel, const tra_host_span *call)
{
    /* A graph launch is one call for many kernels and copies, which share its cost. */
    int64_t call_ns = (call->end - call->start) / ((int64_t)call->kernels + call->copies);
    tra_int128 delay = (tra_int128)kernel->start - call->start;
    int64_t fitted = tra_gpu_clamp(delay, INT64_MIN, INT64_MAX);
    tra_sum_add(&sums[CALL], call_ns);
    tra_sum_add(&sums[KERNEL], kernel->inside_ns);
    tra_sum_add(&sums[SHORTER], kernel->end - kernel->start < call_ns);
    tra_sum_add(&sums[DELAY], fitted);
    sums[DELAY].total += delay - fitted;
}

/* A delay at either limit stands for one that did not fit. */
static tra_int128 unfitted(int64_t delay)
{
    return delay == INT64_MIN || delay == INT64_MAX ? (tra_int128)delay * 2 : delay;
}

static void put_sums(tra_table *table, const tra_sum *sums)
{
    tra_table_put_sum(table, sums[CALL].count);
    tra_table_put_sum(table, sums[SHORTER].total);
    tra_table_put_sum(table, sums[CALL].total);
    tra_table_put_sum(table, sums[KERNEL].total);
    tra_table_put_sum(table, unfitted(sums[DELAY].min));
    tra_table_put_real(table, (double)sums[DELAY].total / (double)sums[DELAY].count);
    tra_table_put_sum(table, unfitted(sums[DELAY].max));
}

tra_table *tra_gpu_launches_table(const tra_table_request *request)
{
    tra_gpu_findings *findings = request->analysis;
    const tra_gpu_activity *activity = findings->activity;
    tra_groups groups;
    tra_groups_init(&groups, 1, SUM_COUNT);
    for (size_t i = 0; i < activity->work.count; i++) {
        const tra_gpu_work *work = &activity->work.items[i];
        const tra_host_span *call = tra_gpu_launch_of(activity, work);
        tra_sum *sums = call && !call->is_marker && work->is_inside && !work->is_copy
                            ? tra_gpu_sums_of(&groups, activity, work->name)
                            : NULL;
        if (sums) {
            add_launch(sums, work, call);
            findings->early_kernels += work->start < call->start;
        }
    }
    tra_table *table = tra_groups_failed(&groups) ? NULL : TRA_TABLE_OF(columns);
    for (uint32_t group = 0; table && group < groups.count; group++) {
        const tra_sum *sums = tra_groups_sums(&groups, group);
        tra_groups_put_keys(&groups, group, table);
        put_sums(table, sums);
        findings->launched_kernels += (int64_t)sums[CALL].count;
        findings->shorter_kernels += (int64_t)sums[SHORTER].total;
    }
    tra_groups_release(&groups);
    return table;
}
