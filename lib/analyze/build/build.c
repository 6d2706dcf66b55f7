#include "analyze/build/tables.h"
#include "analyze/build/unit_scan.h"
#include "analyze/reports.h"
#include "base/demangle.h"

#include <traceanalysis/analysis.h>

#include <inttypes.h>

#define BIT(subject) (1U << (subject))
#define NAME_STORES (BIT(TRA_TEMPLATES) | BIT(TRA_HEADERS) | BIT(TRA_FUNCTIONS))
#define TEMPLATE_STORES (BIT(TRA_TEMPLATES) | BIT(TRA_TEMPLATE_SETS))

/* What a table needs, beside a bit for each store. */
enum {
    TRACES = BIT(TRA_SUBJECT_COUNT),
    LOG = BIT(TRA_SUBJECT_COUNT + 1),
    GRAPH = BIT(TRA_SUBJECT_COUNT + 2),    /* with the inputs that commands recorded */
    SCHEDULE = BIT(TRA_SUBJECT_COUNT + 3), /* the table is empty without ninja's graph and log */
    COUNTS = BIT(TRA_SUBJECT_COUNT + 4),   /* Clang's totals */
};

/* In a whole report, "sort" is for the tables of names, which have the same columns. */
#define ALONE TRA_TABLE_SORTS_ALONE

static const tra_table_spec tables[] = {
    {"overview", 0, tra_overview_table, .traits = ALONE},
    {"advice", TRACES | NAME_STORES, tra_advice_table, "saving_ns", TRA_DESCENDING, ALONE},
    {"units", TRACES | COUNTS, tra_units_table, "total_ns", TRA_DESCENDING, ALONE,
     .chart = {TRA_CHART_BARS, {"frontend_ns", "backend_ns"}}},
    {"headers", TRACES | BIT(TRA_HEADERS), tra_costs_table, "outer_ns", TRA_DESCENDING,
     .variant = TRA_HEADERS},
    {"include_chains", TRACES | BIT(TRA_HEADERS) | BIT(TRA_CHAINS), tra_chains_table, "total_ns",
     TRA_DESCENDING, ALONE | TRA_TABLE_NOT_IN_DIGEST},
    {"templates", TRACES | BIT(TRA_TEMPLATES) | BIT(TRA_LOCATIONS), tra_costs_table, "outer_ns",
     TRA_DESCENDING, .variant = TRA_TEMPLATES},
    {"template_sets", TRACES | TEMPLATE_STORES, tra_costs_table, "outer_ns", TRA_DESCENDING,
     .variant = TRA_TEMPLATE_SETS},
    {"functions", TRACES | BIT(TRA_FUNCTIONS), tra_costs_table, "total_ns", TRA_DESCENDING,
     .variant = TRA_FUNCTIONS},
    {"function_sets", TRACES | BIT(TRA_FUNCTIONS) | BIT(TRA_FUNCTION_SETS), tra_costs_table,
     "total_ns", TRA_DESCENDING, TRA_TABLE_NOT_IN_DIGEST, TRA_FUNCTION_SETS},
    {"passes", TRACES | BIT(TRA_PASSES), tra_costs_table, "self_ns", TRA_DESCENDING,
     .variant = TRA_PASSES},
    {"runs", LOG, tra_runs_table, .traits = ALONE | TRA_TABLE_UNCUT},
    {"commands", LOG | GRAPH, tra_commands_table, "weighted_ns", TRA_DESCENDING, ALONE},
    {"output_types", LOG, tra_output_types_table, "weighted_ns", TRA_DESCENDING, ALONE},
    {"serial", LOG, tra_serial_table, "duration_ns", TRA_DESCENDING, ALONE},
    {"explain", TRACES | TEMPLATE_STORES | BIT(TRA_HEADERS) | BIT(TRA_EXPLANATIONS),
     tra_explain_table, "total_ns", TRA_DESCENDING, ALONE, .option = TRA_OPTION_EXPLAIN},
    {"critical_path", GRAPH | SCHEDULE, tra_critical_path_table, .traits = ALONE | TRA_TABLE_UNCUT,
     .chart = {TRA_CHART_BARS, {"duration_ns"}}},
    {"jobs", GRAPH | SCHEDULE, tra_jobs_table, .traits = ALONE | TRA_TABLE_UNCUT,
     .chart = {TRA_CHART_LINE, {"wall_ns"}, {"jobs"}},
     .caption = "Wall time of a full build, by jobs"},
    {"touch", GRAPH, tra_touch_table, .traits = ALONE, .chart = {TRA_CHART_BARS, {"rebuild_ns"}}},
    {"includes", TRACES | GRAPH | BIT(TRA_HEADERS), tra_includes_table, "saving_ns", TRA_DESCENDING,
     ALONE},
    {"links", 0, tra_links_table, "total_ns", TRA_DESCENDING, ALONE},
    {"groups", GRAPH | NAME_STORES, tra_groups_table, "self_ns", TRA_DESCENDING, ALONE,
     .option = TRA_OPTION_BY},
};

const tra_report_spec tra_build_report = {tables, TRA_COUNT(tables), .digest_rows = 5,
                                          .title = "Build report"};

typedef struct analysis {
    tra_build build;
    tra_plan plan;
    tra_unit_scan *scans; /* per worker */
    pthread_mutex_t logs_lock;
    pthread_mutex_t parts_lock; /* the parts of one file share its tra_unit_file */
} analysis;

static tra_error *add_log(analysis *self, tra_visit *visit)
{
    const tra_job *job = self->build.job;
    tra_build_log log = {.file = visit->file,
                         .is_filtered = tra_options_have_filters(&job->options)};
    for (size_t i = 0; i < job->folders.count; i++)
        log.sees_every_trace |= job->folders.items[i] && !tra_pool_count(&job->options.files);
    tra_error *error = tra_build_log_read(&log, visit);
    if (!error && log.commands.count) {
        self->build.units.files.items[visit->file].is_log = true;
        pthread_mutex_lock(&self->logs_lock);
        bool is_added = TRA_PUSH(&self->build.logs, log);
        error = is_added
                    ? tra_compiles_add_log(&self->build.compiles, job, visit->trace, 0, visit->file)
                    : tra_error_memory();
        pthread_mutex_unlock(&self->logs_lock);
        if (is_added)
            return error;
    }
    tra_build_log_release(&log);
    return error;
}

static tra_error *on_part(void *context, tra_visit *visit)
{
    analysis *self = context;
    tra_build *build = &self->build;
    const tra_file *file = &build->job->files.items[visit->file].file;
    if ((tra_file_traits(file) & TRA_TRAIT_NO_BUILD) ||
        build->units.files.items[visit->file].is_probe)
        return NULL;
    if (file->format->list_parts)
        pthread_mutex_lock(&self->parts_lock);
    tra_error *error = build->units.files.items[visit->file].is_log ? NULL : add_log(self, visit);
    if (!error)
        error = tra_unit_scan_add(&self->scans[visit->worker], build, visit);
    if (file->format->list_parts)
        pthread_mutex_unlock(&self->parts_lock);
    return error;
}

/* Release 1.0 passed over "by", so its callers may share their options with a summary. */
static tra_error *choose_group_key(tra_build *build, const tra_plan *plan)
{
    build->group_key = -1;
    tra_job *job = build->job;
    int key = -1;
    tra_error *error =
        tra_plan_wants(plan, "groups") ? tra_find_group_key(&job->options, &key) : NULL;
    if (error && !plan->chosen && !tra_error_is_shortage(error)) {
        tra_warn(&job->diagnostics, TRA_DIAGNOSTIC_NO_MATCH, TRA_NOWHERE, "%s",
                 tra_error_cause(error));
        tra_error_free(error);
        return NULL;
    }
    if (!error)
        build->group_key = key;
    return error;
}

static tra_error *prepare(tra_build *build, const tra_plan *plan)
{
    tra_job *job = build->job;
    for (size_t i = 0; i < TRA_SUBJECT_COUNT; i++)
        build->wants[i] = plan->needs & BIT(i);
    build->wants_edges = tra_plan_wants(plan, "advice");
    build->is_digest_only = plan->is_digest_only;
    TRA_TRY(choose_group_key(build, plan));
    TRA_TRY(tra_find_project(build));
    TRA_TRY(tra_build_folder_open(&build->folder, job, plan->needs & GRAPH, &job->diagnostics));
    TRA_TRY(tra_build_folder_find_files(&build->folder, job));
    if (tra_plan_wants(plan, "includes") && build->folder.graph.recorded.count &&
        !(build->includes = tra_includes_new(&build->folder, &job->options)))
        return tra_error_memory();
    return tra_units_plan(&build->units, job, &build->folder);
}

static tra_error *scan_input(analysis *self)
{
    tra_build *build = &self->build;
    tra_job *job = build->job;
    self->scans = calloc(job->threads, sizeof *self->scans);
    if (!self->scans)
        return tra_error_memory();
    bool wants_counts = (self->plan.needs & COUNTS) && !build->is_digest_only;
    /* Every run is listed, and a trace on disk may be from any of them. */
    tra_scan whole = {
        .needs = {.wants =
                      TRA_WANT_SPANS | TRA_WANT_DETAILS | TRA_WANT_ARGUMENTS | TRA_WANT_EVERY_RUN,
                  .kinds = TRA_KIND_BIT(TRA_KIND_REGION) | TRA_KIND_BIT(TRA_KIND_COMMAND) |
                           (wants_counts ? TRA_KIND_BIT(TRA_KIND_SUMMARY) : 0),
                  .nests = true,
                  .warns_if_all_dropped = true,
                  .may_find_nothing = build->folder.graph.recorded.count > 0},
        .on_part = on_part,
        .context = self,
    };
    tra_error *error = tra_job_scan(job, &whole);
    for (size_t i = 0; i < job->threads; i++)
        tra_unit_scan_release(&self->scans[i]);
    return error;
}

/* Units of one folder, or of one run of ninja, all spell their paths from the same place. */
static void note_relative_headers(const tra_build *build)
{
    tra_job *job = build->job;
    tra_text first = TRA_NO_TEXT;
    for (size_t i = 0; !build->logs.count && !build->folder.has_manifest && i < job->files.count;
         i++) {
        if (!build->units.files.items[i].has_relative_headers)
            continue;
        tra_text folder = tra_path_folder(tra_text_of(job->files.items[i].file.name));
        if (first.data && !tra_text_equals(first, folder)) {
            tra_warn(&job->diagnostics, TRA_DIAGNOSTIC_RELATIVE_PATHS,
                     tra_in_file(tra_job_name(job)),
                     "headers have relative paths, and nothing tells where each compile ran; if in "
                     "several folders, different headers are merged and one is split. Keep "
                     "compile_commands.json or the .d files in the build folder");
            return;
        }
        first = folder;
    }
}

static void note_files(tra_build *build)
{
    tra_job *job = build->job;
    int64_t approximate = 0, left_over = 0;
    const char *example = NULL;
    for (size_t i = 0; i < job->files.count; i++) {
        const tra_unit_file *file = &build->units.files.items[i];
        const tra_job_file *source = &job->files.items[i];
        build->has_traces |= file->is_compile;
        approximate += file->has_old_source;
        if (file->is_overwritten && file->is_compile)
            tra_warn(&job->diagnostics, TRA_DIAGNOSTIC_APPROXIMATE, tra_in_file(tra_job_name(job)),
                     "units are missing: under -ftime-trace=DIR, compiles whose objects have one "
                     "name overwrite each other's trace, such as %s; use plain -ftime-trace",
                     source->file.name);
        if (file->is_compile || file->is_log || file->is_probe || file->link_time ||
            !source->was_read || !source->has_events)
            continue;
        if (!file->is_left_over)
            tra_warn(&job->diagnostics, TRA_DIAGNOSTIC_SKIPPED_FILE, tra_in_file(source->file.name),
                     "neither a trace of a Clang compile nor a ninja log");
        else if (left_over++ == 0)
            example = source->file.name;
    }
    tra_warn_times(&job->diagnostics, left_over, TRA_DIAGNOSTIC_LEFT_OVER_TRACE,
                   tra_in_file(example),
                   "left out: build.ninja has no object for this trace, so its source was probably "
                   "deleted");
    if (approximate && build->wants[TRA_HEADERS])
        tra_warn(&job->diagnostics, TRA_DIAGNOSTIC_APPROXIMATE, tra_in_file(tra_job_name(job)),
                 "header times are approximate: before version 19, Clang can file a header's time "
                 "under the one included before it");
    note_relative_headers(build);
    if (build->includes)
        tra_includes_warn(build->includes, &job->diagnostics);
}

static int compare_logs(const void *a, const void *b)
{
    return tra_compare_int((int64_t)((const tra_build_log *)a)->file,
                           (int64_t)((const tra_build_log *)b)->file);
}

static tra_error *settle_logs(tra_build *build)
{
    tra_build_log *logs = build->logs.items;
    if (!logs)
        return NULL;
    qsort(logs, build->logs.count, sizeof *logs, compare_logs);
    for (size_t i = 0; i < build->logs.count; i++)
        TRA_TRY(tra_build_log_choose(&logs[i], build->job->options.run));
    return tra_units_join(&build->units, build->job, &build->folder, &build->compiles, logs,
                          build->logs.count);
}

/* Under make there is no log, and a compile takes the time of its traces. */
static tra_error *time_graph(tra_build *build)
{
    tra_dependencies *all = &build->dependencies;
    TRA_TRY(tra_dependencies_init(all, &build->folder));
    for (size_t i = 0; build->folder.has_manifest && i < build->logs.count; i++) {
        tra_build_log *log = &build->logs.items[i];
        for (size_t at = 0; at < log->commands.count; at++) {
            tra_command *command = &log->commands.items[at];
            command->step = tra_dependencies_time(all, tra_pool_text(&log->names, command->name),
                                                  command->end - command->start,
                                                  at >= TRA_LAST(&log->runs).first_command);
        }
    }
    for (size_t i = 0; !build->folder.has_manifest && i < build->units.files.count; i++) {
        tra_unit_sum sum = tra_units_sum(&build->units, build->job, i);
        uint32_t step = build->units.files.items[i].step;
        if (sum.traces && step != TRA_NONE && tra_fits_int(sum.times.total))
            all->durations.items[step] = (int64_t)sum.times.total;
    }
    return tra_dependencies_settle(all, &build->job->diagnostics);
}

/* What a whole report lacks for want of a graph goes without saying, unless it was asked for. */
static void note_graph(const tra_build *build, const tra_plan *plan)
{
    tra_job *job = build->job;
    const tra_build_folder *folder = &build->folder;
    const tra_dependencies *all = &build->dependencies;
    tra_place place = tra_in_file(tra_job_name(job));
    const tra_table_spec *chosen = plan->chosen;
    bool wants_schedule = chosen ? chosen->needs & SCHEDULE : tra_pool_count(&job->options.jobs);
    bool wants_recorded =
        chosen ? chosen->build == tra_touch_table || chosen->build == tra_includes_table
               : tra_pool_count(&job->options.touch);
    if ((wants_schedule || wants_recorded) && folder->is_ambiguous)
        tra_warn(&job->diagnostics, TRA_DIAGNOSTIC_UNAVAILABLE, place,
                 "the graph is read for one build at a time; give a single build folder");
    else if (wants_schedule && (!folder->has_manifest || !build->logs.count))
        tra_warn(
            &job->diagnostics, TRA_DIAGNOSTIC_UNAVAILABLE, place,
            "the critical path and jobs need build.ninja and .ninja_log; build with ninja, and "
            "give the folder that holds them");
    else if ((wants_recorded || (!chosen && folder->has_manifest && build->has_traces)) &&
             !folder->graph.recorded.count)
        tra_warn(&job->diagnostics, TRA_DIAGNOSTIC_UNAVAILABLE, place,
                 "nothing tells which headers each compile read, so 'touch' and 'includes' know of "
                 "none; compile with -MD, and give the folder with .ninja_deps or the .d files");
    if (all->untimed && all->work &&
        (!chosen || wants_schedule || chosen->build == tra_touch_table))
        tra_warn(&job->diagnostics, TRA_DIAGNOSTIC_UNTIMED_COMMAND, place,
                 "no time is known for %" PRId64 " of the graph's %" PRId64
                 " commands, so they count as taking none; build everything once",
                 all->untimed, all->commands);
}

static void note_gaps(const tra_build *build, uint32_t needs)
{
    tra_job *job = build->job;
    tra_place place = tra_in_file(tra_job_name(job));
    if ((needs & TRACES) && !build->has_traces)
        tra_warn(&job->diagnostics, TRA_DIAGNOSTIC_UNAVAILABLE, place,
                 "no Clang traces, so nothing on units, headers or templates; compile with "
                 "-ftime-trace and give the build folder");
    if ((needs & LOG) && !build->logs.count)
        tra_warn(&job->diagnostics, TRA_DIAGNOSTIC_UNAVAILABLE, place,
                 "no ninja log with commands in it, so nothing on runs or commands; build, and "
                 "give the folder that holds .ninja_log");
    if (build->has_traces && build->logs.count && tra_options_have_filters(&job->options))
        tra_warn(&job->diagnostics, TRA_DIAGNOSTIC_UNAVAILABLE, place,
                 "filters apply to spans such as Source and to commands, and times count only what "
                 "passes, so none is called unexplained; to choose templates or headers by name, "
                 "use 'explain'");
    if (build->wants[TRA_FUNCTIONS] && build->has_traces && !tra_can_demangle())
        tra_warn(&job->diagnostics, TRA_DIAGNOSTIC_UNAVAILABLE, place,
                 "function names stay mangled: the library was built without a C++ runtime");
    for (size_t i = 0; i < build->units.files.count; i++) {
        const tra_command *command = build->units.files.items[i].command;
        if (command && command->has_stale_trace)
            tra_warn(&job->diagnostics, TRA_DIAGNOSTIC_APPROXIMATE, place,
                     "the trace of %s is longer than its command or from another time, so it is "
                     "probably of an earlier compile, as after a compiler cache's hit",
                     tra_pool_text(&build->units.files.items[i].log->names, command->name).data);
    }
}

static tra_error *make_report(tra_build *build, tra_plan *plan, tra_report *report)
{
    tra_job *job = build->job;
    TRA_TRY(tra_job_build_tables(job, plan, build, report));
    const tra_table *explained = tra_report_find_table(report, "explain");
    if (explained && explained->row_count == 0)
        tra_warn(&job->diagnostics, TRA_DIAGNOSTIC_NO_MATCH, tra_in_file(tra_job_name(job)),
                 "'explain' matches no template, template set or header; a pattern must match the "
                 "whole name, so try * at its ends");
    if (!plan->chosen)
        tra_add_digest(report, build, plan->digest_rows);
    return NULL;
}

static tra_error *analyze(analysis *self, tra_report *report)
{
    tra_build *build = &self->build;
    tra_job *job = build->job;
    TRA_TRY(tra_plan_init(&self->plan, &tra_build_report, &job->options));
    TRA_TRY(prepare(build, &self->plan));
    TRA_TRY(scan_input(self));
    note_files(build);
    TRA_TRY(settle_logs(build));
    bool has_events = false;
    for (size_t i = 0; i < job->files.count; i++)
        has_events |= job->files.items[i].has_events;
    if (has_events && !build->has_traces && !build->logs.count &&
        !tra_build_overview(build).links && !build->folder.graph.steps.count)
        return tra_error_new(TRA_ERROR_NO_DATA, tra_in_file(tra_job_name(job)),
                             "there is neither a trace of a Clang compile nor a ninja log here; "
                             "build with ninja or -ftime-trace, and give the build folder");
    if ((self->plan.needs & GRAPH) && build->folder.graph.steps.count)
        TRA_TRY(time_graph(build));
    note_gaps(build, self->plan.needs);
    note_graph(build, &self->plan);
    TRA_TRY(make_report(build, &self->plan, report));
    return build->path.failed || build->scratch.failed ? tra_error_memory() : NULL;
}

tra_error *tra_input_analyze_build(tra_input *input, const tra_options *options,
                                   tra_report **report)
{
    TRA_REQUIRE_OUTPUT(report);
    analysis *self = calloc(1, sizeof *self);
    if (!self)
        return tra_error_memory();
    tra_job job;
    tra_build *build = &self->build;
    build->job = &job;
    self->logs_lock = self->parts_lock = build->includes_lock =
        (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    build->units = (tra_units){.lock = PTHREAD_MUTEX_INITIALIZER};
    for (size_t i = 0; i < TRA_SUBJECT_COUNT; i++)
        tra_cost_store_init(&build->stores[i]);

    tra_report *result = tra_report_new();
    tra_error *error = tra_job_begin(&job, input, options);
    if (!error)
        error = analyze(self, result);

    for (size_t i = 0; i < TRA_SUBJECT_COUNT; i++)
        tra_cost_store_release(&build->stores[i]);
    for (size_t i = 0; i < build->logs.count; i++)
        tra_build_log_release(&build->logs.items[i]);
    free(build->logs.items);
    tra_units_release(&build->units);
    tra_compiles_release(&build->compiles);
    tra_includes_free(build->includes);
    tra_dependencies_release(&build->dependencies);
    tra_build_folder_close(&build->folder);
    tra_pool_free(&build->project);
    free(build->working_folder);
    tra_buffer_free(&build->path);
    tra_buffer_free(&build->scratch);
    pthread_mutex_destroy(&build->includes_lock);
    pthread_mutex_destroy(&self->logs_lock);
    pthread_mutex_destroy(&self->parts_lock);
    free(self->scans);
    free(self);
    return tra_job_end_report(&job, error, result, report);
}
