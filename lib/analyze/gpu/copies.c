/* The copies table: bytes, time and bandwidth by direction. */
#include "analyze/gpu/tables.h"

static const tra_column_spec columns[] = {
    {"direction", TRA_AS_TEXT},    {"copies", TRA_AS_COUNT},
    {"total_ns", TRA_AS_DURATION}, {"sized_copies", TRA_AS_COUNT},
    {"bytes", TRA_AS_BYTES},       {"bytes_per_second", TRA_AS_BANDWIDTH},
};

typedef struct copy_total {
    tra_int128 total_ns, sized_ns, bytes;
    int64_t copies, sized_copies;
} copy_total;

/* Some traces give the size only on the call. That settles it if the call made one copy. */
static int64_t size_of(const tra_gpu_activity *activity, const tra_gpu_work *copy)
{
    const tra_host_span *call = tra_gpu_launch_of(activity, copy);
    return copy->bytes == TRA_NULL_INT && call && call->copies == 1 ? call->bytes : copy->bytes;
}

static void add_copy(copy_total *total, const tra_gpu_work *copy, int64_t bytes)
{
    total->copies++;
    total->total_ns += copy->inside_ns;
    if (bytes == TRA_NULL_INT)
        return;
    /* A copy that the window cuts is taken to run at an even pace. */
    int64_t length = copy->end - copy->start;
    total->bytes +=
        copy->inside_ns == length ? bytes : (tra_int128)bytes * copy->inside_ns / length;
    total->sized_ns += copy->inside_ns;
    total->sized_copies++;
}

static void put_row(tra_table *table, const tra_pool *names, uint32_t direction,
                    const copy_total *total)
{
    tra_table_put_pooled(table, names, direction);
    tra_table_put_int(table, total->copies);
    tra_table_put_sum(table, total->total_ns);
    tra_table_put_int(table, total->sized_copies);
    if (total->sized_copies)
        tra_table_put_sum(table, total->bytes);
    else
        tra_table_put_null(table);
    tra_table_put_real(table, total->sized_ns ? (double)total->bytes * 1e9 / (double)total->sized_ns
                                              : NAN);
}

tra_table *tra_gpu_copies_table(const tra_table_request *request)
{
    tra_gpu_findings *findings = request->analysis;
    const tra_gpu_activity *activity = findings->activity;
    uint32_t name_count = tra_pool_count(&activity->trace.names);
    copy_total *totals = calloc((size_t)name_count + 1, sizeof *totals);
    if (!totals)
        return NULL;
    for (size_t i = 0; i < activity->work.count; i++) {
        const tra_gpu_work *work = &activity->work.items[i];
        if (work->is_copy && work->is_inside)
            add_copy(&totals[work->direction], work, size_of(activity, work));
    }
    tra_table *table = TRA_TABLE_OF(columns);
    for (uint32_t direction = 0; direction <= name_count; direction++) {
        if (totals[direction].copies)
            put_row(table, &activity->trace.names, direction, &totals[direction]);
        findings->unsized_copies += totals[direction].copies - totals[direction].sized_copies;
    }
    free(totals);
    return table;
}
