#include "analyze/build/tables.h"
#include "base/text.h"

static void add_run(tra_overview *sum, const tra_build_log *log, const tra_run *run)
{
    sum->runs++;
    sum->commands += run->kept;
    sum->wall += run->wall;
    sum->command_time += run->total;
    sum->serial += run->serial;
    for (size_t i = run->first_command; i < run->end_command; i++) {
        const tra_command *command = &log->commands.items[i];
        int64_t unexplained = tra_command_unexplained(log, command);
        if (!command->is_kept || unexplained == TRA_NULL_INT)
            continue;
        sum->unexplained += unexplained;
        sum->untraced += command->has_trace ? 0 : unexplained;
        sum->untraced_commands += !command->has_trace;
    }
}

static bool is_of_chosen_run(const tra_unit_file *unit)
{
    if (!unit->command || unit->command->has_stale_trace)
        return false;
    const tra_run *run = unit->log->runs.items;
    while (run->end_command <= (size_t)(unit->command - unit->log->commands.items))
        run++;
    return run->is_chosen;
}

tra_overview tra_build_overview(const tra_build *build)
{
    tra_overview sum = {0};
    for (size_t i = 0; i < build->units.files.count; i++) {
        tra_unit_sum unit = tra_units_sum(&build->units, build->job, i);
        sum.units += unit.traces > 0;
        sum.traces += unit.traces;
        sum.times.frontend += unit.times.frontend;
        sum.times.backend += unit.times.backend;
        sum.times.total += unit.times.total;
        sum.device_time += unit.device_time;
        const tra_unit_file *file = &build->units.files.items[i];
        sum.links += file->link_time > 0;
        sum.link_time += file->link_time;
        sum.lto_time += file->link_time ? file->lto_time : 0;
        sum.run_units += is_of_chosen_run(file);
        sum.run_time += is_of_chosen_run(file) ? unit.times.total : 0;
    }
    for (size_t i = 0; i < build->logs.count; i++) {
        const tra_build_log *log = &build->logs.items[i];
        sum.logged_runs += (int64_t)log->runs.count;
        for (size_t run = 0; run < log->runs.count; run++)
            if (log->runs.items[run].is_chosen)
                add_run(&sum, log, &log->runs.items[run]);
    }
    return sum;
}

static void put_sum_if(tra_table *table, bool is_known, tra_int128 value)
{
    if (is_known)
        tra_table_put_sum(table, value);
    else
        tra_table_put_null(table);
}

tra_table *tra_overview_table(const tra_table_request *request)
{
    const tra_build *build = request->analysis;
    static const tra_column_spec columns[] = {
        {"units", TRA_AS_COUNT},
        {"traces", TRA_AS_COUNT, TRA_SPARE},
        {"frontend_ns", TRA_AS_DURATION},
        {"backend_ns", TRA_AS_DURATION},
        {"total_ns", TRA_AS_DURATION},
        {"device_ns", TRA_AS_DURATION, TRA_SPARE},
        {"runs", TRA_AS_COUNT, TRA_SPARE},
        {"commands", TRA_AS_COUNT},
        {"wall_ns", TRA_AS_DURATION},
        {"command_ns", TRA_AS_DURATION, TRA_SPARE},
        {"parallelism", TRA_AS_REAL},
        {"serial_ns", TRA_AS_DURATION, TRA_SPARE},
        {"unexplained_ns", TRA_AS_DURATION},
        {"untraced_commands", TRA_AS_COUNT, TRA_SPARE},
        {"run_units", TRA_AS_COUNT, TRA_SPARE},
        {"run_total_ns", TRA_AS_DURATION, TRA_SPARE},
        {"link_ns", TRA_AS_DURATION, TRA_SPARE},
        {"lto_ns", TRA_AS_DURATION, TRA_SPARE},
    };
    bool is_whole = !tra_options_have_filters(&build->job->options);
    tra_overview sum = tra_build_overview(build);
    tra_table *table = TRA_TABLE_OF(columns);
    tra_table_put_int(table, sum.units);
    tra_table_put_int(table, sum.traces);
    put_sum_if(table, sum.units, sum.times.frontend);
    put_sum_if(table, sum.units, sum.times.backend);
    put_sum_if(table, sum.units, sum.times.total);
    put_sum_if(table, sum.device_time, sum.device_time);
    tra_table_put_int(table, sum.logged_runs);
    tra_table_put_int(table, sum.commands);
    put_sum_if(table, sum.runs, sum.wall);
    put_sum_if(table, sum.runs, sum.command_time);
    tra_table_put_real(table, sum.wall ? (double)sum.command_time / (double)sum.wall : NAN);
    put_sum_if(table, sum.runs, sum.serial);
    put_sum_if(table, sum.runs && sum.units && is_whole, sum.unexplained);
    put_sum_if(table, sum.runs && sum.units && is_whole && build->logs.items[0].sees_every_trace,
               sum.untraced_commands);
    put_sum_if(table, sum.runs && sum.units, sum.run_units);
    put_sum_if(table, sum.runs && sum.units, sum.run_time);
    put_sum_if(table, sum.links, sum.link_time);
    put_sum_if(table, sum.links, sum.lto_time);
    return table;
}

static void put_command(tra_table *table, const tra_unit_file *unit)
{
    const tra_command *command = unit->command;
    tra_table_put_text(table,
                       command ? tra_pool_text(&unit->log->names, command->name) : TRA_NO_TEXT);
    tra_table_put_int(table, command ? command->end - command->start : TRA_NULL_INT);
    tra_table_put_int(table, command ? tra_command_unexplained(unit->log, command) : TRA_NULL_INT);
}

tra_table *tra_units_table(const tra_table_request *request)
{
    const tra_build *build = request->analysis;
    static const tra_column_spec columns[] = {
        {"unit", TRA_AS_TEXT},
        {"frontend_ns", TRA_AS_DURATION},
        {"backend_ns", TRA_AS_DURATION},
        {"total_ns", TRA_AS_DURATION},
        {"device_ns", TRA_AS_DURATION},
        {"traces", TRA_AS_COUNT, TRA_HIDDEN},
        {"output", TRA_AS_TEXT, TRA_HIDDEN},
        {"command_ns", TRA_AS_DURATION, TRA_SPARE},
        {"unexplained_ns", TRA_AS_DURATION},
        {"source", TRA_AS_TEXT, TRA_SPARE},
        {"count", TRA_AS_COUNT, TRA_SPARE},
    };
    tra_table *table = TRA_TABLE_OF(columns);
    tra_buffer text = {0};
    for (size_t i = 0; table && i < build->units.files.count; i++) {
        tra_unit_sum sum = tra_units_sum(&build->units, build->job, i);
        if (!sum.traces)
            continue;
        tra_table_put_text(table, tra_unit_name(build->job, i));
        /* Clang writes the phases last, so a cut trace has none. */
        put_sum_if(table, sum.times.total, sum.times.frontend);
        put_sum_if(table, sum.times.total, sum.times.backend);
        put_sum_if(table, sum.times.total, sum.times.total);
        put_sum_if(table, sum.device_time, sum.device_time);
        tra_table_put_int(table, sum.traces);
        put_command(table, &build->units.files.items[i]);
        tra_table_put_text(table, tra_unit_source(build, i, &text));
        put_sum_if(table, sum.count != TRA_NULL_INT, sum.count);
        table->failed |= text.failed;
    }
    tra_buffer_free(&text);
    return table;
}

tra_table *tra_links_table(const tra_table_request *request)
{
    const tra_build *build = request->analysis;
    static const tra_column_spec columns[] = {
        {"output", TRA_AS_TEXT}, {"total_ns", TRA_AS_DURATION}, {"lto_ns", TRA_AS_DURATION}};
    tra_table *table = TRA_TABLE_OF(columns);
    for (size_t i = 0; i < build->units.files.count; i++) {
        const tra_unit_file *file = &build->units.files.items[i];
        if (!file->link_time)
            continue;
        tra_table_put_text(
            table, tra_text_without_suffix(tra_unit_name(build->job, i), TRA_TEXT(".time-trace")));
        tra_table_put_sum(table, file->link_time);
        tra_table_put_sum(table, file->lto_time);
    }
    return table;
}
