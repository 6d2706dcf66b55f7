#include "analyze/build/tables.h"
#include "analyze/group/groups.h"

typedef void run_fn(tra_table *table, const tra_build *build, const tra_build_log *log,
                    const tra_run *run);

/* Which log and run a row is from matters to a reader only if there are several. */
static tra_visibility log_visibility(const tra_build *build)
{
    return build->logs.count > 1 ? TRA_SHOWN : TRA_HIDDEN;
}

static tra_visibility run_visibility(const tra_build *build)
{
    return build->job->options.run == TRA_RUN_ALL ? TRA_SHOWN : TRA_HIDDEN;
}

static void put_run(tra_table *table, const tra_build_log *log, const tra_run *run)
{
    tra_table_put_int(table, run->number);
    tra_table_put_int(table, run->kept);
    tra_table_put_sum(table, run->wall);
    tra_table_put_real(table, run->wall ? (double)run->total / (double)run->wall : NAN);
    tra_table_put_int(table, run->most_at_once);
    tra_table_put_sum(table, run->total);
    tra_table_put_sum(table, run->busy);
    tra_table_put_sum(table, run->serial);
    tra_table_put_int(table, run->origin);
    tra_table_put_pooled(table, &log->names, log->rule);
    tra_table_put_pooled(table, &log->names, log->path);
}

tra_table *tra_runs_table(const tra_table_request *request)
{
    const tra_build *build = request->analysis;
    const tra_column_spec columns[] = {
        {"run", TRA_AS_NUMBER},
        {"commands", TRA_AS_COUNT},
        {"wall_ns", TRA_AS_DURATION},
        {"parallelism", TRA_AS_REAL},
        {"lanes", TRA_AS_COUNT},
        {"total_ns", TRA_AS_DURATION},
        {"busy_ns", TRA_AS_DURATION, TRA_SPARE},
        {"serial_ns", TRA_AS_DURATION},
        {"origin_ns", TRA_AS_NUMBER, TRA_HIDDEN},
        {"rule", TRA_AS_TEXT, TRA_SPARE},
        {"log", TRA_AS_TEXT, log_visibility(build)},
    };
    tra_table *table = TRA_TABLE_OF(columns);
    for (size_t i = 0; i < build->logs.count; i++)
        for (size_t run = 0; run < build->logs.items[i].runs.count; run++)
            put_run(table, &build->logs.items[i], &build->logs.items[i].runs.items[run]);
    return table;
}

static tra_table *fill(tra_table *table, const tra_build *build, run_fn put_rows)
{
    for (size_t i = 0; table && i < build->logs.count; i++) {
        const tra_build_log *log = &build->logs.items[i];
        for (size_t run = 0; run < log->runs.count; run++)
            if (log->runs.items[run].is_chosen)
                put_rows(table, build, log, &log->runs.items[run]);
    }
    return table;
}

static void put_source(tra_table *table, const tra_build_log *log, const tra_run *run)
{
    tra_table_put_int(table, run->number);
    tra_table_put_pooled(table, &log->names, log->path);
}

static void put_interval(tra_table *table, const tra_run *run, int64_t start, int64_t end)
{
    tra_table_put_int(table, run->offset + start);
    tra_table_put_int(table, run->offset + end);
    tra_table_put_int(table, end - start);
}

static int64_t slack_of(const tra_build *build, const tra_command *command)
{
    const tra_dependencies *all = &build->dependencies;
    uint32_t node = tra_has_schedule(build) && command->step != TRA_NONE && !command->was_repeated
                        ? all->node_of.items[command->step]
                        : TRA_NONE;
    return node == TRA_NONE ? TRA_NULL_INT : all->nodes.items[node].slack;
}

static void put_commands(tra_table *table, const tra_build *build, const tra_build_log *log,
                         const tra_run *run)
{
    for (size_t i = run->first_command; i < run->end_command; i++) {
        const tra_command *command = &log->commands.items[i];
        if (!command->is_kept)
            continue;
        tra_table_put_pooled(table, &log->names, command->name);
        tra_table_put_pooled(table, &log->names, command->category);
        put_interval(table, run, command->start, command->end);
        tra_table_put_int(table, command->weighted);
        if (command->has_trace)
            tra_table_put_sum(table, command->traced);
        else
            tra_table_put_null(table);
        tra_table_put_int(table,
                          build->has_traces ? tra_command_unexplained(log, command) : TRA_NULL_INT);
        put_source(table, log, run);
        tra_table_put_int(table, slack_of(build, command));
    }
}

tra_table *tra_commands_table(const tra_table_request *request)
{
    const tra_build *build = request->analysis;
    const tra_column_spec columns[] = {
        {"output", TRA_AS_TEXT},
        {"type", TRA_AS_TEXT},
        {"start_ns", TRA_AS_DURATION, TRA_SPARE},
        {"end_ns", TRA_AS_DURATION, TRA_HIDDEN},
        {"duration_ns", TRA_AS_DURATION},
        {"weighted_ns", TRA_AS_DURATION},
        {"traced_ns", TRA_AS_DURATION, TRA_HIDDEN},
        {"unexplained_ns", TRA_AS_DURATION},
        {"run", TRA_AS_NUMBER, run_visibility(build)},
        {"log", TRA_AS_TEXT, log_visibility(build)},
        {"slack_ns", TRA_AS_DURATION},
    };
    return fill(TRA_TABLE_OF(columns), build, put_commands);
}

static void put_types(tra_table *table, const tra_build *build, const tra_build_log *log,
                      const tra_run *run)
{
    (void)build;
    enum {
        LENGTH,
        WEIGHTED,
        SUM_COUNT
    };
    tra_groups types;
    tra_groups_init(&types, 1, SUM_COUNT);
    for (size_t i = run->first_command; i < run->end_command; i++) {
        const tra_command *command = &log->commands.items[i];
        uint32_t type = tra_groups_pooled(&types, &log->names, command->category);
        tra_sum *sums = command->is_kept ? tra_groups_sums_of(&types, &type) : NULL;
        if (sums) {
            tra_sum_add(&sums[LENGTH], command->end - command->start);
            tra_sum_add(&sums[WEIGHTED], command->weighted);
        }
    }
    for (uint32_t type = 0; type < types.count; type++) {
        const tra_sum *sums = tra_groups_sums(&types, type);
        tra_groups_put_keys(&types, type, table);
        tra_table_put_sum(table, sums[LENGTH].count);
        tra_table_put_sum(table, sums[LENGTH].total);
        tra_table_put_sum(table, sums[WEIGHTED].total);
        tra_table_put_real(table,
                           run->busy ? (double)sums[WEIGHTED].total / (double)run->busy : NAN);
        put_source(table, log, run);
    }
    table->failed |= tra_groups_failed(&types);
    tra_groups_release(&types);
}

tra_table *tra_output_types_table(const tra_table_request *request)
{
    const tra_build *build = request->analysis;
    const tra_column_spec columns[] = {
        {"type", TRA_AS_TEXT},
        {"commands", TRA_AS_COUNT},
        {"total_ns", TRA_AS_DURATION},
        {"weighted_ns", TRA_AS_DURATION},
        {"share", TRA_AS_SHARE},
        {"run", TRA_AS_NUMBER, run_visibility(build)},
        {"log", TRA_AS_TEXT, log_visibility(build)},
    };
    return fill(TRA_TABLE_OF(columns), build, put_types);
}

static void put_stretches(tra_table *table, const tra_build *build, const tra_build_log *log,
                          const tra_run *run)
{
    (void)build;
    for (size_t i = run->first_stretch; i < run->end_stretch; i++) {
        const tra_stretch *stretch = &log->stretches.items[i];
        const tra_command *command = &log->commands.items[stretch->command];
        tra_table_put_pooled(table, &log->names, command->name);
        tra_table_put_pooled(table, &log->names, command->category);
        put_interval(table, run, stretch->start, stretch->end);
        put_source(table, log, run);
    }
}

tra_table *tra_serial_table(const tra_table_request *request)
{
    const tra_build *build = request->analysis;
    const tra_column_spec columns[] = {
        {"output", TRA_AS_TEXT},
        {"type", TRA_AS_TEXT},
        {"start_ns", TRA_AS_DURATION},
        {"end_ns", TRA_AS_DURATION},
        {"duration_ns", TRA_AS_DURATION},
        {"run", TRA_AS_NUMBER, run_visibility(build)},
        {"log", TRA_AS_TEXT, log_visibility(build)},
    };
    return fill(TRA_TABLE_OF(columns), build, put_stretches);
}
