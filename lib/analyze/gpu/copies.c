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
static int64_t size_of(const tra_gpu_activity *activity, const tra_gpu_work *copy,
                       const uint8_t *copies_by_call)
{
    const tra_host_span *call = tra_gpu_launch_of(activity, copy);
    int64_t bytes = activity->facts.items[copy->facts].bytes;
    return bytes == TRA_NULL_INT && call && copies_by_call[copy->launch] == 1
               ? activity->facts.items[call->facts].bytes
               : bytes;
}

static void add_copy(tra_sum *sums, const tra_gpu_work *copy, int64_t inside_ns, int64_t bytes)
{
    tra_sum_add(&sums[LENGTH], inside_ns);
    if (bytes == TRA_NULL_INT)
        return;
    /* A copy that the window cuts is taken to run at an even pace. */
    int64_t length = copy->end - copy->start;
    tra_sum_add(&sums[BYTES],
                inside_ns == length ? bytes : (int64_t)((tra_int128)bytes * inside_ns / length));
    tra_sum_add(&sums[SIZED_LENGTH], inside_ns);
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
    uint8_t *copies_by_call = calloc(activity->calls.count + 1, 1); /* counted up to 2 */
    bool is_ok = copies_by_call != NULL;
    for (size_t i = 0; is_ok && i < activity->work.count; i++) {
        const tra_gpu_work *work = &activity->work.items[i];
        if (work->is_copy && work->launch != TRA_NONE && copies_by_call[work->launch] < 2)
            copies_by_call[work->launch]++;
    }
    for (size_t i = 0; is_ok && i < activity->work.count; i++) {
        const tra_gpu_work *work = &activity->work.items[i];
        if (!work->is_copy || !work->is_inside)
            continue;
        tra_sum *sums =
            tra_gpu_sums_of(groups, activity, activity->facts.items[work->facts].direction);
        int64_t bytes = size_of(activity, work, copies_by_call);
        is_ok = sums != NULL;
        if (is_ok)
            add_copy(sums, work, tra_gpu_inside_ns(activity, work), bytes);
        findings->unsized_copies += bytes == TRA_NULL_INT;
    }
    free(copies_by_call);
    return is_ok;
}

tra_table *tra_gpu_copies_table(const tra_table_request *request)
{
    return tra_gpu_list_groups(TRA_TABLE_OF(columns), request->analysis, TRA_GPU_BY_DIRECTION,
                               put_sums);
}
