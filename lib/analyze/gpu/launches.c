/* The launches table: per kernel, how long it waited to start and what launching it cost. */
#include "analyze/gpu/findings.h"

static const tra_column_spec columns[] = {
    {"kernel", TRA_AS_TEXT},
    {"launches", TRA_AS_COUNT},
    {"shorter", TRA_AS_COUNT},
    {"blocked", TRA_AS_COUNT, TRA_SPARE},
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
    BLOCKED,
    SUM_COUNT
};

static void add_launch(tra_gpu_findings *findings, tra_sum *sums, const tra_gpu_work *kernel,
                       const tra_host_span *call, bool is_blocked)
{
    /* A graph launch is one call for many kernels and copies, which share its cost. */
    int64_t call_ns = call->end - call->start;
    if (call->launched > 1)
        call_ns /= call->launched;
    tra_int128 delay = (tra_int128)kernel->start - call->start;
    int64_t fitted = tra_gpu_clamp(delay, INT64_MIN, INT64_MAX);
    tra_sum_add(&sums[CALL], call_ns);
    tra_sum_add(&sums[DELAY], fitted);
    sums[DELAY].total += delay - fitted;
    /* The length of a call that waited for room says nothing of what a launch costs. */
    bool is_shorter = !is_blocked && kernel->end - kernel->start < call_ns;
    sums[SHORTER].total += is_shorter;
    sums[BLOCKED].total += is_blocked;
    findings->launched_kernels++;
    findings->shorter_kernels += is_shorter;
    findings->blocked_kernels += is_blocked;
    findings->early_kernels += delay < 0;
}

/* A delay at either limit stands for one that did not fit. */
static tra_int128 unfitted(int64_t delay)
{
    return delay == INT64_MIN || delay == INT64_MAX ? (tra_int128)delay * 2 : delay;
}

static void put_sums(tra_table *table, const tra_gpu_findings *findings, const tra_sum *sums)
{
    (void)findings;
    tra_table_put_sum(table, sums[CALL].count);
    tra_table_put_sum(table, sums[SHORTER].total);
    tra_table_put_sum(table, sums[BLOCKED].total);
    tra_table_put_sum(table, sums[CALL].total);
    tra_table_put_sum(table, sums[KERNEL].total);
    tra_table_put_sum(table, unfitted(sums[DELAY].min));
    tra_table_put_real(table, (double)sums[DELAY].total / (double)sums[DELAY].count);
    tra_table_put_sum(table, unfitted(sums[DELAY].max));
}

bool tra_gpu_add_launches(const tra_gpu_activity *activity, tra_gpu_findings *findings)
{
    tra_gpu_groups *groups = tra_gpu_groups_for(findings, TRA_GPU_BY_KERNEL, 1, SUM_COUNT);
    for (uint32_t i = 0; i < activity->work.count; i++) {
        const tra_gpu_work *work = &activity->work.items[i];
        const tra_host_span *call = tra_gpu_call_of(activity, work);
        if (!call || !work->is_inside || work->is_copy)
            continue;
        tra_sum *sums = tra_gpu_sums_of(groups, activity, work->name);
        if (!sums)
            return false;
        tra_sum_add(&sums[KERNEL], tra_gpu_inside_ns(activity, work));
        add_launch(findings, sums, work, call, tra_gpu_is_blocked(activity, i));
    }
    return true;
}

tra_table *tra_gpu_launches_table(const tra_table_request *request)
{
    return tra_gpu_list_groups(TRA_TABLE_OF(columns), request->analysis, TRA_GPU_BY_KERNEL,
                               put_sums);
}
