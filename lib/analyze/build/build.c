#include "analyze/build/demangle.h"
#include "analyze/build/tables.h"
#include "analyze/build/worksheet.h"
#include "read/walk.h"
#include "table/order.h"

#include <traceanalysis/analysis.h>

#define BIT(subject) (1U << (subject))
#define TEMPLATE_LEDGERS (BIT(TRA_TEMPLATES) | BIT(TRA_TEMPLATE_SETS))

enum source {
    FROM_EITHER,
    FROM_TRACES,
    FROM_LOG
};

typedef struct table_kind {
    const char *name;
    enum source source;
    uint32_t ledgers; /* those that it needs, a bit each */
    tra_table *(*make)(const tra_survey *survey, int64_t top);
    /* Without `make`: a table of costs, and its default order. */
    tra_subject subject;
    const char *order;
} table_kind;

/* The first is the main table, which CSV gives. */
static const table_kind kinds[] = {
    {"overview", FROM_EITHER, 0, tra_overview_table},
    {"advice", FROM_TRACES, BIT(TRA_TEMPLATES) | BIT(TRA_HEADERS), tra_advice_table},
    {"units", FROM_TRACES, 0, tra_units_table},
    {"headers", FROM_TRACES, BIT(TRA_HEADERS), NULL, TRA_HEADERS, "outer_ns"},
    {"include_chains", FROM_TRACES, BIT(TRA_HEADERS) | BIT(TRA_CHAINS), tra_chains_table},
    {"templates", FROM_TRACES, BIT(TRA_TEMPLATES), NULL, TRA_TEMPLATES, "outer_ns"},
    {"template_sets", FROM_TRACES, TEMPLATE_LEDGERS, NULL, TRA_TEMPLATE_SETS, "outer_ns"},
    {"functions", FROM_TRACES, BIT(TRA_FUNCTIONS), NULL, TRA_FUNCTIONS, "total_ns"},
    {"function_sets", FROM_TRACES, BIT(TRA_FUNCTIONS) | BIT(TRA_FUNCTION_SETS), NULL,
     TRA_FUNCTION_SETS, "total_ns"},
    {"passes", FROM_TRACES, BIT(TRA_PASSES), NULL, TRA_PASSES, "self_ns"},
    {"runs", FROM_LOG, 0, tra_runs_table},
    {"commands", FROM_LOG, 0, tra_commands_table},
    {"output_types", FROM_LOG, 0, tra_output_types_table},
    {"serial", FROM_LOG, 0, tra_serial_table},
    {"explain", FROM_TRACES, TEMPLATE_LEDGERS | BIT(TRA_HEADERS) | BIT(TRA_EXPLANATIONS),
     tra_explain_table},
};

typedef struct analysis {
    tra_survey survey;
    tra_worksheet *sheets; /* per worker */
    pthread_mutex_t logs_lock;
} analysis;

static bool is_wanted(const tra_survey *survey, const table_kind *kind)
{
    const tra_options *options = &survey->job->options;
    return tra_options_want_table(options, kind->name) &&
           !(survey->is_digest_only && kind->subject == TRA_FUNCTION_SETS) &&
           (kind->make != tra_explain_table || tra_pool_count(&options->explain));
}

static tra_error *check_options(const tra_options *options)
{
    static const char *const orders[] = {"count", "total_ns", "self_ns", "outer_ns", "units"};
    const char *names[TRA_COUNT(kinds) + 1] = {0};
    for (size_t i = 0; i < TRA_COUNT(kinds); i++)
        names[i] = kinds[i].name;
    TRA_TRY(tra_options_check_table(options, names));
    if (options->table && strcmp(options->table, "explain") == 0 &&
        !tra_pool_count(&options->explain))
        return tra_error_new(TRA_ERROR_ARGUMENT, TRA_NOWHERE,
                             "the table 'explain' needs the option 'explain', to say what about");
    /* Any other single table is sorted once it is made, by any of its columns. */
    bool is_known = !options->sort;
    for (size_t i = 0; options->table && i < TRA_COUNT(kinds); i++)
        is_known |= kinds[i].make && tra_options_want_table(options, kinds[i].name);
    for (size_t i = 0; !is_known && i < TRA_COUNT(orders); i++)
        is_known = strcmp(options->sort, orders[i]) == 0;
    return is_known ? NULL
                    : tra_error_new(TRA_ERROR_ARGUMENT, TRA_NOWHERE,
                                    "a build report cannot sort by '%s'; it can by count, "
                                    "total_ns, self_ns, outer_ns or units",
                                    options->sort);
}

/* Other formats hold neither commands nor compiles, and several threads may share their files. */
static bool may_be_of_build(const tra_file *file)
{
    return file->trace || strcmp(file->format->name, "json") == 0 ||
           strcmp(file->format->name, "ninja") == 0;
}

static tra_error *add_log(analysis *self, tra_visit *visit)
{
    tra_build_log log = {.file = visit->file,
                         .is_filtered = tra_options_have_filters(&self->survey.job->options)};
    tra_error *error = tra_build_log_read(&log, visit);
    if (!error && log.commands.count) {
        self->survey.units.files.items[visit->file].is_log = true;
        pthread_mutex_lock(&self->logs_lock);
        bool is_added = TRA_PUSH(&self->survey.logs, log);
        pthread_mutex_unlock(&self->logs_lock);
        if (is_added)
            return NULL;
        error = tra_error_memory();
    }
    tra_build_log_free(&log);
    return error;
}

static tra_error *on_part(void *context, tra_visit *visit)
{
    analysis *self = context;
    tra_survey *survey = &self->survey;
    const tra_job_file *file = &survey->job->files.items[visit->file];
    if (!may_be_of_build(&file->file) || survey->units.files.items[visit->file].is_probe)
        return NULL;
    TRA_TRY(add_log(self, visit));
    return tra_worksheet_add(&self->sheets[visit->worker], survey, visit);
}

/* Gives the tra_want bits that the chosen tables need. */
static uint32_t choose_work(tra_survey *survey)
{
    const tra_options *options = &survey->job->options;
    uint32_t ledgers = 0;
    for (size_t i = 0; i < TRA_COUNT(kinds); i++)
        if (is_wanted(survey, &kinds[i]))
            ledgers |= kinds[i].ledgers;
    for (size_t i = 0; i < TRA_SUBJECT_COUNT; i++)
        survey->wants[i] = ledgers & BIT(i);
    survey->wants_edges = tra_options_want_table(options, "advice");
    return TRA_WANT_SPANS | TRA_WANT_ARGUMENTS | (ledgers ? TRA_WANT_DETAILS : 0);
}

static tra_error *scan_input(analysis *self)
{
    tra_survey *survey = &self->survey;
    tra_job *job = survey->job;
    job->reads_build_log = true;
    TRA_TRY(tra_job_find_files(job));
    TRA_TRY(tra_units_plan(&survey->units, job));
    self->sheets = calloc(job->threads, sizeof *self->sheets);
    if (!self->sheets)
        return tra_error_memory();
    tra_scan scan = {
        .needs = {.wants = choose_work(survey),
                  .kinds = TRA_KIND_BIT(TRA_KIND_REGION) | TRA_KIND_BIT(TRA_KIND_COMMAND),
                  .nests = true,
                  .warns_if_all_dropped = true},
        .on_part = on_part,
        .context = self,
    };
    /* Every run is listed, and a trace on disk may be from any of them. */
    int64_t run = job->options.run;
    job->options.run = TRA_RUN_ALL;
    tra_error *error = tra_job_scan(job, &scan);
    job->options.run = run;
    for (size_t i = 0; i < job->threads; i++)
        tra_worksheet_free(&self->sheets[i]);
    return error;
}

static void note_files(tra_survey *survey)
{
    tra_job *job = survey->job;
    int64_t approximate = 0;
    for (size_t i = 0; i < job->files.count; i++) {
        const tra_unit_file *file = &survey->units.files.items[i];
        const tra_job_file *source = &job->files.items[i];
        survey->has_traces |= file->is_compile;
        approximate += file->has_old_source;
        if (file->is_compile || file->is_log || !source->was_read || !source->has_events)
            continue;
        tra_warn(&job->diagnostics, TRA_DIAGNOSTIC_SKIPPED_FILE, tra_in_file(source->file.name),
                 "%s",
                 file->is_probe ? "the build system's test of the compiler is no unit"
                                : "neither a trace of a Clang compile nor a ninja log");
    }
    if (approximate && survey->wants[TRA_HEADERS])
        tra_warn(&job->diagnostics, TRA_DIAGNOSTIC_APPROXIMATE, tra_in_file(tra_job_name(job)),
                 "header times are approximate: before version 19, Clang can file a header's time "
                 "under the one included before it");
}

static int compare_logs(const void *a, const void *b)
{
    return tra_compare_int((int64_t)((const tra_build_log *)a)->file,
                           (int64_t)((const tra_build_log *)b)->file);
}

static tra_error *settle_logs(tra_survey *survey)
{
    tra_build_log *logs = survey->logs.items;
    if (!logs)
        return NULL;
    qsort(logs, survey->logs.count, sizeof *logs, compare_logs);
    for (size_t i = 0; i < survey->logs.count; i++)
        TRA_TRY(tra_build_log_choose(&logs[i], survey->job->options.run));
    return tra_units_join(&survey->units, survey->job, logs, survey->logs.count);
}

static void note_gaps(const tra_survey *survey)
{
    tra_job *job = survey->job;
    tra_place place = tra_in_file(tra_job_name(job));
    bool wants[] = {[FROM_EITHER] = false, [FROM_TRACES] = false, [FROM_LOG] = false};
    for (size_t i = 0; i < TRA_COUNT(kinds); i++)
        wants[kinds[i].source] |= is_wanted(survey, &kinds[i]);
    if (wants[FROM_TRACES] && !survey->has_traces)
        tra_warn(&job->diagnostics, TRA_DIAGNOSTIC_UNAVAILABLE, place,
                 "no Clang traces, so nothing on units, headers or templates; compile with "
                 "-ftime-trace and give the build folder");
    if (wants[FROM_LOG] && !survey->logs.count)
        tra_warn(&job->diagnostics, TRA_DIAGNOSTIC_UNAVAILABLE, place,
                 "no ninja log with commands in it, so nothing on runs or commands; build, and "
                 "give the folder that holds .ninja_log");
    if (survey->has_traces && survey->logs.count && tra_options_have_filters(&job->options))
        tra_warn(&job->diagnostics, TRA_DIAGNOSTIC_UNAVAILABLE, place,
                 "filters apply to spans such as Source and to commands, and times count only what "
                 "passes, so none is called unexplained; to choose templates or headers by name, "
                 "use 'explain'");
    if (survey->wants[TRA_FUNCTIONS] && survey->has_traces && !tra_can_demangle())
        tra_warn(&job->diagnostics, TRA_DIAGNOSTIC_UNAVAILABLE, place,
                 "function names stay mangled: the library was built without a C++ runtime");
    for (size_t i = 0; i < survey->units.files.count; i++) {
        const tra_command *command = survey->units.files.items[i].command;
        if (command && tra_command_has_stale_trace(command))
            tra_warn(&job->diagnostics, TRA_DIAGNOSTIC_APPROXIMATE, place,
                     "the trace of %s is longer than its command, so it is probably of an earlier "
                     "compile, as after a compiler cache's hit",
                     tra_pool_text(&survey->units.files.items[i].log->names, command->name).data);
    }
}

static tra_error *make_sorted(const tra_survey *survey, const table_kind *kind, tra_table **result)
{
    const tra_options *options = &survey->job->options;
    tra_table *table = kind->make(survey, 0);
    tra_error *error = tra_table_check_column(table, options->sort);
    if (!error) {
        bool is_text = tra_table_column_type(table, tra_table_find_column(table, options->sort)) ==
                       TRA_TYPE_TEXT;
        tra_table_sort_top(table, options->sort, is_text ? TRA_ASCENDING : TRA_DESCENDING,
                           options->top);
    }
    return tra_table_deliver(table, error, result);
}

static tra_error *make_report(const tra_survey *survey, tra_report *report)
{
    tra_job *job = survey->job;
    const tra_options *options = &job->options;
    for (size_t i = 0; i < TRA_COUNT(kinds); i++) {
        const table_kind *kind = &kinds[i];
        if (!is_wanted(survey, kind))
            continue;
        TRA_TRY(tra_job_poll(job));
        const char *order = options->sort ? options->sort : kind->order;
        tra_table *table = NULL;
        if (kind->make && options->table && options->sort)
            TRA_TRY(make_sorted(survey, kind, &table));
        else
            table = kind->make ? kind->make(survey, options->top)
                               : tra_costs_table(survey, kind->subject, order, options->top);
        tra_report_add_table(report, kind->name, table);
    }
    const tra_table *explained = tra_report_find_table(report, "explain");
    if (explained && explained->row_count == 0)
        tra_warn(&job->diagnostics, TRA_DIAGNOSTIC_NO_MATCH, tra_in_file(tra_job_name(job)),
                 "'explain' matches no template, template set or header; a pattern must match the "
                 "whole name, so try * at its ends");
    if (!options->table)
        tra_add_digest(report, survey);
    return NULL;
}

static tra_error *analyze(analysis *self, tra_report *report)
{
    tra_survey *survey = &self->survey;
    tra_job *job = survey->job;
    survey->is_digest_only = tra_options_want_digest(&job->options);
    if (survey->is_digest_only) {
        free(job->options.table);
        job->options.table = NULL;
    }
    TRA_TRY(check_options(&job->options));
    TRA_TRY(scan_input(self));
    note_files(survey);
    TRA_TRY(settle_logs(survey));
    bool has_events = false;
    for (size_t i = 0; i < job->files.count; i++)
        has_events |= job->files.items[i].has_events;
    if (has_events && !survey->has_traces && !survey->logs.count)
        return tra_error_new(TRA_ERROR_NO_DATA, tra_in_file(tra_job_name(job)),
                             "there is neither a trace of a Clang compile nor a ninja log here; "
                             "build with ninja or -ftime-trace, and give the build folder");
    note_gaps(survey);
    return make_report(survey, report);
}

tra_error *tra_input_analyze_build(tra_input *input, const tra_options *options,
                                   tra_report **report)
{
    TRA_REQUIRE_OUTPUT(report);
    analysis *self = calloc(1, sizeof *self);
    if (!self)
        return tra_error_memory();
    tra_job job;
    tra_survey *survey = &self->survey;
    survey->job = &job;
    self->logs_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    survey->units = (tra_units){.lock = PTHREAD_MUTEX_INITIALIZER};
    for (size_t i = 0; i < TRA_SUBJECT_COUNT; i++)
        tra_ledger_init(&survey->ledgers[i]);

    tra_report *result = tra_report_new();
    tra_error *error = tra_job_begin(&job, input, options);
    if (!error)
        error = analyze(self, result);

    for (size_t i = 0; i < TRA_SUBJECT_COUNT; i++)
        tra_ledger_free(&survey->ledgers[i]);
    for (size_t i = 0; i < survey->logs.count; i++)
        tra_build_log_free(&survey->logs.items[i]);
    free(survey->logs.items);
    tra_units_free(&survey->units);
    pthread_mutex_destroy(&self->logs_lock);
    free(self->sheets);
    free(self);
    return tra_job_end_report(&job, error, result, report);
}
