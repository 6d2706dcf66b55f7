/* The GPU report: chooses what to read, builds the tables, and says what the trace cannot tell. */
#include "analyze/gpu/transfer.h"
#include "analyze/reports.h"
#include "read/files.h"

#include <traceanalysis/analysis.h>

#include <inttypes.h>

enum {
    ON_DEVICES = TRA_GPU_KERNELS | TRA_GPU_TIMELINE,
    ON_QUEUES = TRA_GPU_KERNELS | TRA_GPU_LAUNCHES | TRA_GPU_DEPTHS,
    ON_HOST = TRA_GPU_KERNELS | TRA_GPU_LAUNCHES | TRA_GPU_MARKERS,
    ON_GAPS = ON_DEVICES | ON_HOST | TRA_GPU_CALLS | TRA_GPU_GAPS,
};

#define USE_OF_TIME                                                                                \
    {"busy_ns", "exposed_communication_ns", "idle_ns"}, .inner = "exposed_communication_ns"

static const tra_table_spec tables[] = {
    {"devices", ON_DEVICES, tra_gpu_devices_table, .chart = {TRA_CHART_BARS, USE_OF_TIME}},
    {"gaps", ON_GAPS, tra_gpu_gaps_table, .traits = TRA_TABLE_SORTS_ALONE,
     .chart = {TRA_CHART_BARS, {"idle_ns"}}},
    {"markers", ON_HOST, tra_gpu_markers_table, "gpu_ns", TRA_DESCENDING},
    {"launches", ON_QUEUES, tra_gpu_launches_table, "call_ns", TRA_DESCENDING},
    {"copies", TRA_GPU_LAUNCHES | TRA_GPU_FACTS, tra_gpu_copies_table, "total_ns", TRA_DESCENDING},
    {"overlaps", ON_DEVICES, tra_gpu_overlaps_table, "overlaps", TRA_DESCENDING},
    {"operators", ON_HOST, tra_gpu_operators_table, "gpu_ns", TRA_DESCENDING},
    {"classes", TRA_GPU_KERNELS, tra_gpu_classes_table, "gpu_ns", TRA_DESCENDING},
    {"steps", ON_HOST, tra_gpu_steps_table, .traits = TRA_TABLE_SORTS_ALONE,
     .chart = {TRA_CHART_COLUMNS, USE_OF_TIME, .keys = {"rank", "step", "start_ns"}},
     .caption = "Each step on the GPU, from its first work to its last"},
    {"idle", ON_GAPS, tra_gpu_idle_table, "idle_ns", TRA_DESCENDING},
    {"collectives", ON_HOST | TRA_GPU_FACTS, tra_gpu_collectives_table, "wait_ns", TRA_DESCENDING},
    {"ranks", ON_HOST | TRA_GPU_FACTS, tra_gpu_ranks_table, "caused_ns", TRA_DESCENDING},
    {"queues", ON_QUEUES, tra_gpu_queues_table, "max_depth", TRA_DESCENDING,
     TRA_TABLE_NOT_IN_DIGEST},
    {"memory", TRA_GPU_MARKERS | TRA_GPU_MEMORY, tra_gpu_memory_table, "peak_allocated_bytes",
     TRA_DESCENDING},
};

const tra_report_spec tra_gpu_report = {tables, TRA_COUNT(tables), .digest_rows = 5,
                                        .tolerates_any_sort = true, .title = "GPU report"};

/* What each table keeps of an activity. The costliest runs beside the others, so it must change
 * nothing that they use, such as the findings' names. */
static const struct {
    const char *table, *other_table;
    bool (*add)(const tra_gpu_activity *activity, tra_gpu_findings *findings);
    bool runs_beside;
} reductions[] = {
    {"devices", "", tra_gpu_add_devices},
    {"gaps", "", tra_gpu_add_gaps},
    {"markers", "", tra_gpu_add_markers},
    {"launches", "", tra_gpu_add_launches},
    {"copies", "", tra_gpu_add_copies},
    {"overlaps", "", tra_gpu_add_overlaps},
    {"operators", "", tra_gpu_add_operators},
    {"classes", "", tra_gpu_add_classes},
    {"steps", "", tra_gpu_add_steps},
    {"idle", "", tra_gpu_add_idle, .runs_beside = true},
    {"collectives", "ranks", tra_gpu_add_collectives},
    {"queues", "", tra_gpu_add_queues},
    {"memory", "", tra_gpu_add_memory},
};

typedef struct reporting {
    tra_job job;
    tra_plan plan;
    tra_gpu_findings findings;
    const tra_gpu_activity *activity; /* the one being reduced */
    bool failed[2];
    /* If the findings were made apart. */
    bool is_merging;
    const char *const *saved;
    size_t saved_count;
} reporting;

static void reduce_half(void *context, size_t half)
{
    reporting *self = context;
    for (size_t i = 0; !self->failed[half] && i < TRA_COUNT(reductions); i++)
        if (reductions[i].runs_beside == (half == 1) &&
            (tra_plan_wants(&self->plan, reductions[i].table) ||
             tra_plan_wants(&self->plan, reductions[i].other_table)))
            self->failed[half] = !reductions[i].add(self->activity, &self->findings);
}

static tra_error *reduce(void *context, tra_gpu_activity *activity)
{
    reporting *self = context;
    if (!tra_gpu_add_activity(activity, &self->findings))
        return tra_error_memory();
    self->activity = activity;
    tra_gpu_run_both(activity, reduce_half, self);
    return self->failed[0] || self->failed[1] ? tra_error_memory() : NULL;
}

static void note_missing_links(tra_job *job, const tra_gpu_findings *findings)
{
    tra_place place = tra_in_file(tra_job_name(job));
    int64_t work = findings->kernels + findings->copies;
    if (!findings->launched)
        tra_warn(&job->diagnostics, TRA_DIAGNOSTIC_UNAVAILABLE, place,
                 "the trace does not link GPU work to the calls that launched it, so gaps have no "
                 "cause, and no work belongs to a marker, operator or step");
    else if (findings->launched < work)
        tra_warn(&job->diagnostics, TRA_DIAGNOSTIC_UNAVAILABLE, place,
                 "no launch is recorded for %" PRId64 " of %" PRId64
                 " kernels and copies, which belong to no marker, operator or step",
                 work - findings->launched, work);
}

static bool is_chosen(const tra_plan *plan, const char *table)
{
    return plan->chosen && tra_plan_wants(plan, table);
}

/* Says why the table that was asked for is empty, or tells less than it might. */
static const char *missing_facts(const tra_plan *plan, const tra_gpu_findings *findings)
{
    if (is_chosen(plan, "markers") && !findings->has_markers)
        return "the trace has no markers, such as roctx ranges or PyTorch annotations";
    if (is_chosen(plan, "operators") && !findings->has_operators)
        return findings->has_markers
                   ? "the trace has no operators, so the innermost marker serves as one"
                   : "the trace has no operators, nor markers to serve as them";
    if (plan->options->shapes && tra_plan_wants(plan, "operators") && !findings->has_shapes)
        return "the trace has no shapes; PyTorch records them with record_shapes=True";
    if (is_chosen(plan, "steps") && !tra_pool_count(&plan->options->steps) &&
        !findings->step_rows.count)
        return "no marker matches " TRA_GPU_DEFAULT_STEP "; name the marker of a step with 'step'";
    if ((is_chosen(plan, "collectives") || is_chosen(plan, "ranks")) && !findings->waits.matched)
        return findings->collective_rows.count
                   ? "no collective is in the traces of two ranks, so who waited for whom is "
                     "unknown; give those of all ranks, each stating its rank"
                   : "found no communication kernels; 'class' can name more, as communication=GLOB";
    if (is_chosen(plan, "memory") && !findings->memory_rows.count)
        return "found no events of a GPU's allocator; PyTorch records them with "
               "profile_memory=True";
    return NULL;
}

static void note_doubts(tra_diagnostics *list, tra_place place, const tra_gpu_findings *findings)
{
    const tra_gpu_waits *waits = &findings->waits;
    if (waits->doubtful)
        tra_warn(
            list, TRA_DIAGNOSTIC_DOUBTFUL_COLLECTIVE, place,
            "in %" PRId64 " of %" PRId64
            " collectives the ranks do not agree on what it is or when it ends: their clocks "
            "differ, or their traces start at different collectives, so do not trust the waits",
            waits->doubtful, waits->matched);
    tra_warn_times(list, waits->uneven, TRA_DIAGNOSTIC_INCOMPLETE_COLLECTIVE, place,
                   "a collective is missing from a rank that has the earlier ones of its group");
    if (waits->incomplete > waits->uneven)
        tra_warn(list, TRA_DIAGNOSTIC_UNAVAILABLE, place,
                 "some ranks of a group are not in the input, so its straggler is only the last of "
                 "those that are");
    tra_warn_times(list, findings->split_devices, TRA_DIAGNOSTIC_GPUS_BY_RANK, place,
                   "two files of one rank use a GPU at the same time, and get a row each; to join "
                   "them, set 'shared-gpus'");
    tra_warn_times(list, findings->early_kernels, TRA_DIAGNOSTIC_APPROXIMATE, place,
                   "a kernel starts before the call that launched it: the host's and the GPU's "
                   "clocks disagree, and delays are off by as much");
}

/* Says why a table is empty, or has null cells. */
static void note_limits(tra_job *job, const tra_plan *plan, const tra_gpu_findings *findings)
{
    tra_diagnostics *list = &job->diagnostics;
    tra_place place = tra_in_file(tra_job_name(job));
    bool is_about_all_work = plan->needs & TRA_GPU_KERNELS;
    if (!findings->copies && (!is_about_all_work || !findings->kernels) &&
        !is_chosen(plan, "memory")) {
        /* A window that holds nothing but idle time is an answer. */
        if (findings->device_rows.count || findings->gaps || findings->attributed_idle_ns)
            return;
        const char *what = is_about_all_work ? "GPU kernels or copies" : "GPU copies";
        if (findings->has_work && is_about_all_work)
            tra_warn(list, TRA_DIAGNOSTIC_NO_MATCH, place, "no %s pass the filters", what);
        else
            tra_warn(list, TRA_DIAGNOSTIC_EMPTY, place, "found no %s", what);
        return;
    }
    if (is_about_all_work && (plan->needs & TRA_GPU_LAUNCHES) && !is_chosen(plan, "collectives") &&
        !is_chosen(plan, "ranks"))
        note_missing_links(job, findings);
    const char *missing = missing_facts(plan, findings);
    if (missing)
        tra_warn(list, TRA_DIAGNOSTIC_UNAVAILABLE, place, "%s", missing);
    if (tra_pool_count(&job->options.steps) && tra_plan_wants(plan, "steps") &&
        !findings->step_rows.count)
        tra_warn(list, TRA_DIAGNOSTIC_NO_MATCH, place, "no marker matches the step '%s'",
                 tra_pool_text(&job->options.steps, 1).data);
    if (findings->unsized_copies)
        tra_warn(list, TRA_DIAGNOSTIC_UNAVAILABLE, place,
                 "no size is recorded for %" PRId64 " of %" PRId64
                 " copies, which bytes and bandwidth leave out",
                 findings->unsized_copies, findings->copies);
    note_doubts(list, place, findings);
}

static tra_error *build_report(reporting *self, tra_report *report)
{
    tra_job *job = &self->job;
    tra_plan *plan = &self->plan;
    tra_gpu_findings *findings = &self->findings;
    TRA_TRY(tra_plan_init(plan, &tra_gpu_report, &job->options));
    findings->options = &job->options;
    findings->most_gaps = plan->chosen && job->options.sort ? 0
                          : plan->is_digest_only            ? plan->digest_rows
                                                            : job->options.top;
    bool wants_shapes = job->options.shapes && tra_plan_wants(plan, "operators");
    if (self->is_merging) {
        TRA_TRY(tra_job_find_files(job));
        TRA_TRY(tra_gpu_load_findings(findings, self->saved, self->saved_count));
    } else {
        TRA_TRY(tra_gpu_collect(
            job, plan->needs | (wants_shapes ? TRA_GPU_FACTS | TRA_GPU_SHAPES : 0), reduce, self));
    }
    if (job->options.findings) {
        tra_report_add_table(report, "findings", tra_gpu_save_findings(findings));
        return NULL;
    }
    TRA_TRY(tra_gpu_complete(findings, plan->needs & TRA_GPU_TIMELINE ? &job->diagnostics : NULL));
    TRA_TRY(tra_job_build_tables(job, plan, findings, report));
    note_limits(job, plan, findings);
    tra_gpu_write_digest(report, findings, plan);
    return NULL;
}

static tra_error *run(reporting *self, tra_input *input, const tra_options *options,
                      tra_report **report)
{
    tra_error *error = tra_job_begin(&self->job, input, options);
    tra_report *made = tra_report_new();
    if (!error)
        error = build_report(self, made);
    tra_gpu_findings_release(&self->findings);
    return tra_job_end_report(&self->job, error, made, report);
}

tra_error *tra_input_analyze_gpu(tra_input *input, const tra_options *options, tra_report **report)
{
    TRA_REQUIRE_OUTPUT(report);
    return run(&(reporting){0}, input, options, report);
}

tra_error *tra_input_merge_gpu_findings(tra_input *input, const char *const *findings, size_t count,
                                        const tra_options *options, tra_report **report)
{
    TRA_REQUIRE_OUTPUT(report);
    if (count)
        TRA_REQUIRE(findings);
    return run(&(reporting){.is_merging = true, .saved = findings, .saved_count = count}, input,
               options, report);
}
