/* The operators and classes tables: two ways to divide all the GPU time. */
#include "link/operators.h"
#include "analyze/gpu/findings.h"

enum {
    CALLS,
    KERNELS,
    COPIES,
    TIME,
    SUM_COUNT
};

enum {
    OPERATOR,
    REASON,
    SHAPES,
    DTYPES,
    KEY_COUNT
};

static tra_placed_range operator_range(const void *context, uint32_t index)
{
    const tra_gpu_activity *activity = context;
    const tra_host_span *span = tra_gpu_host_span(activity, index);
    bool has_operators =
        activity->has_operators.items[activity->trace.tracks.items[span->thread].file];
    bool serves = tra_serves_as_operator(has_operators, span->role, index >= activity->calls.count);
    return (tra_placed_range){span->start, span->end, serves ? span->thread : TRA_NONE};
}

uint32_t *tra_gpu_operators_at(const tra_gpu_activity *activity, const tra_points *points)
{
    return tra_points_find_innermost(
        points, (tra_range_list){activity->calls.count + activity->markers.count, operator_range,
                                 activity});
}

/* `sums` is NULL when out of memory, which the groups remember. */
static inline void add_work(const tra_gpu_activity *activity, tra_sum *sums,
                            const tra_gpu_work *work, bool is_new_call)
{
    if (!sums)
        return;
    sums[CALLS].total += is_new_call;
    sums[work->is_copy ? COPIES : KERNELS].total++;
    sums[TIME].total += tra_gpu_inside_ns(activity, work);
}

static tra_sum *sums_without_operator(tra_gpu_groups *groups, tra_text reason)
{
    return tra_groups_sums_of(
        &groups->all, (uint32_t[KEY_COUNT]){[REASON] = tra_groups_text(&groups->all, reason)});
}

static tra_sum *sums_of_operator(const tra_gpu_activity *activity, tra_gpu_groups *groups,
                                 const tra_host_span *span)
{
    const tra_gpu_facts *facts = &activity->facts.items[span->facts];
    return tra_groups_sums_of(
        &groups->all,
        (uint32_t[KEY_COUNT]){[OPERATOR] = tra_gpu_value_of(groups, activity, span->name),
                              [SHAPES] = tra_gpu_value_of(groups, activity, facts->shapes),
                              [DTYPES] = tra_gpu_value_of(groups, activity, facts->dtypes)});
}

bool tra_gpu_add_operators(const tra_gpu_activity *activity, tra_gpu_findings *findings)
{
    tra_gpu_groups *groups = tra_gpu_groups_for(
        findings, TRA_GPU_BY_OPERATOR, findings->options->shapes ? KEY_COUNT : SHAPES, SUM_COUNT);
    uint32_t *operators = tra_gpu_operators_at(activity, &activity->launches);
    bool *has_launched =
        calloc(activity->calls.count + activity->markers.count + 1, sizeof *has_launched);
    bool is_ok = operators && has_launched;
    for (size_t i = 0; is_ok && i < activity->launches.count; i++) {
        const tra_gpu_work *work = &activity->work.items[activity->launches.items[i].owner];
        if (!work->is_inside)
            continue;
        if (operators[i] == TRA_NONE) {
            add_work(activity,
                     sums_without_operator(groups, TRA_TEXT("launched outside any operator")), work,
                     false);
            continue;
        }
        const tra_host_span *span = tra_gpu_host_span(activity, operators[i]);
        add_work(activity, sums_of_operator(activity, groups, span), work,
                 !has_launched[operators[i]]);
        has_launched[operators[i]] = true;
        findings->operator_ns += tra_gpu_inside_ns(activity, work);
        findings->has_shapes |= activity->facts.items[span->facts].shapes != 0;
    }
    for (size_t i = 0; is_ok && i < activity->work.count; i++) {
        const tra_gpu_work *work = &activity->work.items[i];
        if (work->is_inside && work->launch == TRA_NONE)
            add_work(activity, sums_without_operator(groups, TRA_TEXT("no launch is recorded")),
                     work, false);
    }
    free(operators);
    free(has_launched);
    return is_ok;
}

bool tra_gpu_add_classes(const tra_gpu_activity *activity, tra_gpu_findings *findings)
{
    tra_gpu_groups *groups = tra_gpu_groups_for(findings, TRA_GPU_BY_CLASS, 1, SUM_COUNT);
    tra_gpu_groups *kernels = tra_gpu_groups_for(findings, TRA_GPU_BY_NAME, 1, 1);
    for (size_t i = 0; i < activity->work.count; i++) {
        const tra_gpu_work *work = &activity->work.items[i];
        uint32_t class = activity->classes.items[(size_t)work->name * 2 + work->is_copy].name;
        if (!work->is_inside)
            continue;
        add_work(activity, tra_gpu_sums_of(groups, activity, class), work, false);
        tra_sum *time = work->is_copy ? NULL : tra_gpu_sums_of(kernels, activity, work->name);
        if (time)
            tra_sum_add(time, tra_gpu_inside_ns(activity, work));
    }
    return true;
}

/* clang-format off */
#define WORK_COLUMNS \
    {"kernels", TRA_AS_COUNT}, {"copies", TRA_AS_COUNT}, {"gpu_ns", TRA_AS_DURATION}, \
    {"share", TRA_AS_SHARE}
/* clang-format on */

static void put_work(tra_table *table, const tra_gpu_findings *findings, const tra_sum *sums)
{
    tra_table_put_sum(table, sums[KERNELS].total);
    tra_table_put_sum(table, sums[COPIES].total);
    tra_gpu_put_time_and_share(table, sums[TIME].total, findings->work_ns);
}

static void put_calls_and_work(tra_table *table, const tra_gpu_findings *findings,
                               const tra_sum *sums)
{
    tra_table_put_sum(table, sums[CALLS].total);
    put_work(table, findings, sums);
}

tra_table *tra_gpu_operators_table(const tra_table_request *request)
{
    static const tra_column_spec plain[] = {
        {"operator", TRA_AS_TEXT}, {"reason", TRA_AS_TEXT}, {"calls", TRA_AS_COUNT}, WORK_COLUMNS};
    static const tra_column_spec shaped[] = {{"operator", TRA_AS_TEXT}, {"reason", TRA_AS_TEXT},
                                             {"shapes", TRA_AS_TEXT},   {"dtypes", TRA_AS_TEXT},
                                             {"calls", TRA_AS_COUNT},   WORK_COLUMNS};
    const tra_gpu_findings *findings = request->analysis;
    return tra_gpu_list_groups(findings->options->shapes ? TRA_TABLE_OF(shaped)
                                                         : TRA_TABLE_OF(plain),
                               findings, TRA_GPU_BY_OPERATOR, put_calls_and_work);
}

tra_table *tra_gpu_classes_table(const tra_table_request *request)
{
    static const tra_column_spec columns[] = {{"class", TRA_AS_TEXT}, WORK_COLUMNS};
    return tra_gpu_list_groups(TRA_TABLE_OF(columns), request->analysis, TRA_GPU_BY_CLASS,
                               put_work);
}

static void put_runs(tra_table *table, const tra_gpu_findings *findings, const tra_sum *time)
{
    tra_table_put_sum(table, time->count);
    tra_gpu_put_time_and_share(table, time->total, findings->work_ns);
}

tra_table *tra_gpu_kernels_table(const tra_table_request *request)
{
    static const tra_column_spec columns[] = {{"kernel", TRA_AS_TEXT},
                                              {"runs", TRA_AS_COUNT},
                                              {"gpu_ns", TRA_AS_DURATION},
                                              {"share", TRA_AS_SHARE}};
    return tra_gpu_list_groups(TRA_TABLE_OF(columns), request->analysis, TRA_GPU_BY_NAME, put_runs);
}
