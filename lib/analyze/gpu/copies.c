/* The copies table: bytes, time and bandwidth by direction. */
#include "analyze/gpu/findings.h"

static const tra_column_spec columns[] = {
    {"direction", TRA_AS_TEXT},    {"copies", TRA_AS_COUNT},
    {"total_ns", TRA_AS_DURATION}, {"sized_copies", TRA_AS_COUNT},
    {"bytes", TRA_AS_BYTES},       {"bytes_per_second", TRA_AS_BANDWIDTH},
};

enum {
    LENGTH,
    SIZED_LENGTH,
    BYTES,
    SUM_COUNT
};

/* Some traces give the size only on the call. That settles it if the call made one copy. */
static int64_t size_of(const tra_gpu_activity *activity, const tra_gpu_work *copy)
{
    const tra_host_span *call = tra_gpu_launch_of(activity, copy);
    int64_t bytes = activity->facts.items[copy->facts].bytes;
    return bytes == TRA_NULL_INT && call && call->copies == 1
               ? activity->facts.items[call->facts].bytes
               : bytes;
}

static void add_copy(tra_sum *sums, const tra_gpu_work *copy, int64_t bytes)
{
    tra_sum_add(&sums[LENGTH], copy->inside_ns);
    if (bytes == TRA_NULL_INT)
        return;
    /* A copy that the window cuts is taken to run at an even pace. */
    int64_t length = copy->end - copy->start;
    tra_sum_add(&sums[BYTES], copy->inside_ns == length
                                  ? bytes
                                  : (int64_t)((tra_int128)bytes * copy->inside_ns / length));
    tra_sum_add(&sums[SIZED_LENGTH], copy->inside_ns);
}

static void put_sums(tra_table *table, const tra_gpu_findings *findings, const tra_sum *sums)
{
    (void)findings;
    tra_int128 bytes = sums[BYTES].total, sized_ns = sums[SIZED_LENGTH].total;
    tra_table_put_sum(table, sums[LENGTH].count);
    tra_table_put_sum(table, sums[LENGTH].total);
    tra_table_put_sum(table, sums[BYTES].count);
    tra_gpu_put_if(table, sums[BYTES].count, bytes);
    tra_table_put_real(table, sized_ns ? (double)bytes * 1e9 / (double)sized_ns : NAN);
}

bool tra_gpu_add_copies(const tra_gpu_activity *activity, tra_gpu_findings *findings)
{
    tra_gpu_groups *groups = tra_gpu_groups_for(findings, TRA_GPU_BY_DIRECTION, 1, SUM_COUNT);
    for (size_t i = 0; i < activity->work.count; i++) {
        const tra_gpu_work *work = &activity->work.items[i];
        if (!work->is_copy || !work->is_inside)
            continue;
        tra_sum *sums =
            tra_gpu_sums_of(groups, activity, activity->facts.items[work->facts].direction);
        if (!sums)
            return false;
        add_copy(sums, work, size_of(activity, work));
        findings->unsized_copies += size_of(activity, work) == TRA_NULL_INT;
    }
    return true;
}

tra_table *tra_gpu_copies_table(const tra_table_request *request)
{
    return tra_gpu_list_groups(TRA_TABLE_OF(columns), request->analysis, TRA_GPU_BY_DIRECTION,
                               put_sums);
}
