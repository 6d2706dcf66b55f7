#include "analyze/build/tables.h"
#include "analyze/build/worksheet.h"
#include "analyze/reports.h"
#include "base/demangle.h"
#include "read/walk.h"

#include <traceanalysis/analysis.h>

#define BIT(subject) (1U << (subject))
#define TEMPLATE_LEDGERS (BIT(TRA_TEMPLATES) | BIT(TRA_TEMPLATE_SETS))

/* What a table needs, beside a bit for each ledger. */
enum {
    TRACES = BIT(TRA_SUBJECT_COUNT),
    LOG = BIT(TRA_SUBJECT_COUNT + 1),
    LEDGERS = TRACES - 1,
};

/* In a whole report, "sort" is for the tables of names, which have the same columns. */
#define ALONE TRA_TABLE_SORTS_ALONE

static const tra_table_spec tables[] = {
    {"overview", 0, tra_overview_table, .traits = ALONE},
    {"advice", TRACES | BIT(TRA_TEMPLATES) | BIT(TRA_HEADERS), tra_advice_table, "saving_ns",
     TRA_DESCENDING, ALONE},
    {"units", TRACES, tra_units_table, "total_ns", TRA_DESCENDING, ALONE},
    {"headers", TRACES | BIT(TRA_HEADERS), tra_costs_table, "outer_ns", TRA_DESCENDING,
     .variant = TRA_HEADERS},
    {"include_chains", TRACES | BIT(TRA_HEADERS) | BIT(TRA_CHAINS), tra_chains_table, "total_ns",
     TRA_DESCENDING, ALONE},
    {"templates", TRACES | BIT(TRA_TEMPLATES), tra_costs_table, "outer_ns", TRA_DESCENDING,
     .variant = TRA_TEMPLATES},
    {"template_sets", TRACES | TEMPLATE_LEDGERS, tra_costs_table, "outer_ns", TRA_DESCENDING,
     .variant = TRA_TEMPLATE_SETS},
    {"functions", TRACES | BIT(TRA_FUNCTIONS), tra_costs_table, "total_ns", TRA_DESCENDING,
     .variant = TRA_FUNCTIONS},
    {"function_sets", TRACES | BIT(TRA_FUNCTIONS) | BIT(TRA_FUNCTION_SETS), tra_costs_table,
     "total_ns", TRA_DESCENDING, TRA_TABLE_NOT_IN_DIGEST, TRA_FUNCTION_SETS},
    {"passes", TRACES | BIT(TRA_PASSES), tra_costs_table, "self_ns", TRA_DESCENDING,
     .variant = TRA_PASSES},
    {"runs", LOG, tra_runs_table, .traits = ALONE | TRA_TABLE_UNCUT},
    {"commands", LOG, tra_commands_table, "weighted_ns", TRA_DESCENDING, ALONE},
    {"output_types", LOG, tra_output_types_table, "weighted_ns", TRA_DESCENDING, ALONE},
    {"serial", LOG, tra_serial_table, "duration_ns", TRA_DESCENDING, ALONE},
    {"explain", TRACES | TEMPLATE_LEDGERS | BIT(TRA_HEADERS) | BIT(TRA_EXPLANATIONS),
     tra_explain_table, "total_ns", TRA_DESCENDING, ALONE, .option = TRA_OPTION_EXPLAIN},
};

const tra_report_spec tra_build_report = {tables, TRA_COUNT(tables), .digest_rows = 5};

typedef struct analysis {
    tra_survey survey;
    tra_plan plan;
    tra_worksheet *sheets; /* per worker */
    pthread_mutex_t logs_lock;
} analysis;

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
static uint32_t choose_work(tra_survey *survey, const tra_plan *plan)
{
    for (size_t i = 0; i < TRA_SUBJECT_COUNT; i++)
        survey->wants[i] = plan->needs & BIT(i);
    survey->wants_edges = tra_plan_wants(plan, "advice");
    survey->is_digest_only = plan->is_digest_only;
    /* Every run is listed, and a trace on disk may be from any of them. */
    return TRA_WANT_SPANS | TRA_WANT_ARGUMENTS | TRA_WANT_EVERY_RUN |
           (plan->needs & LEDGERS ? TRA_WANT_DETAILS : 0);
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
        .needs = {.wants = choose_work(survey, &self->plan),
                  .kinds = TRA_KIND_BIT(TRA_KIND_REGION) | TRA_KIND_BIT(TRA_KIND_COMMAND),
                  .nests = true,
                  .warns_if_all_dropped = true},
        .on_part = on_part,
        .context = self,
    };
    tra_error *error = tra_job_scan(job, &scan);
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

static void note_gaps(const tra_survey *survey, uint32_t needs)
{
    tra_job *job = survey->job;
    tra_place place = tra_in_file(tra_job_name(job));
    if ((needs & TRACES) && !survey->has_traces)
        tra_warn(&job->diagnostics, TRA_DIAGNOSTIC_UNAVAILABLE, place,
                 "no Clang traces, so nothing on units, headers or templates; compile with "
                 "-ftime-trace and give the build folder");
    if ((needs & LOG) && !survey->logs.count)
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

static tra_error *make_report(tra_survey *survey, tra_plan *plan, tra_report *report)
{
    tra_job *job = survey->job;
    TRA_TRY(tra_job_build_tables(job, plan, survey, report));
    const tra_table *explained = tra_report_find_table(report, "explain");
    if (explained && explained->row_count == 0)
        tra_warn(&job->diagnostics, TRA_DIAGNOSTIC_NO_MATCH, tra_in_file(tra_job_name(job)),
                 "'explain' matches no template, template set or header; a pattern must match the "
                 "whole name, so try * at its ends");
    if (!plan->chosen)
        tra_add_digest(report, survey, plan->digest_rows);
    return NULL;
}

static tra_error *analyze(analysis *self, tra_report *report)
{
    tra_survey *survey = &self->survey;
    tra_job *job = survey->job;
    TRA_TRY(tra_plan_init(&self->plan, &tra_build_report, &job->options));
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
    note_gaps(survey, self->plan.needs);
    return make_report(survey, &self->plan, report);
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
