/* The GPU report: chooses what to read, builds the tables, and says what the trace cannot tell. */
#include "analyze/gpu/tables.h"
#include "analyze/reports.h"

#include <traceanalysis/analysis.h>

#include <inttypes.h>

static const tra_table_spec tables[] = {
    {"devices", TRA_GPU_KERNELS | TRA_GPU_TIMELINE, tra_gpu_devices_table},
    {"gaps",
     TRA_GPU_KERNELS | TRA_GPU_TIMELINE | TRA_GPU_LAUNCHES | TRA_GPU_CALLS | TRA_GPU_MARKERS,
     tra_gpu_gaps_table, .traits = TRA_TABLE_SORTS_ALONE},
    {"markers", TRA_GPU_KERNELS | TRA_GPU_LAUNCHES | TRA_GPU_MARKERS, tra_gpu_markers_table,
     "gpu_ns", TRA_DESCENDING},
    {"launches", TRA_GPU_KERNELS | TRA_GPU_LAUNCHES, tra_gpu_launches_table, "call_ns",
     TRA_DESCENDING},
    {"copies", TRA_GPU_LAUNCHES | TRA_GPU_SIZES, tra_gpu_copies_table, "total_ns", TRA_DESCENDING},
    {"overlaps", TRA_GPU_KERNELS | TRA_GPU_TIMELINE, tra_gpu_overlaps_table, "overlaps",
     TRA_DESCENDING},
};

const tra_report_spec tra_gpu_report = {tables, TRA_COUNT(tables), .digest_rows = 10,
                                        .tolerates_any_sort = true};

static void count_work(const tra_gpu_activity *activity, tra_gpu_findings *findings)
{
    for (size_t i = 0; i < activity->work.count; i++) {
        const tra_gpu_work *work = &activity->work.items[i];
        if (!work->is_inside)
            continue;
        findings->kernels += !work->is_copy;
        findings->copies += work->is_copy;
        findings->launched += work->launch != TRA_NONE;
        findings->work_ns += work->inside_ns;
    }
}

static void note_missing_links(tra_job *job, const tra_gpu_findings *findings)
{
    tra_place place = tra_in_file(tra_job_name(job));
    int64_t work = findings->kernels + findings->copies;
    if (!findings->launched)
        tra_warn(&job->diagnostics, TRA_DIAGNOSTIC_UNAVAILABLE, place,
                 "the trace does not link GPU work to the calls that launched it, so gaps have no "
                 "cause, and the markers and launches tables are empty");
    else if (findings->launched < work)
        tra_warn(&job->diagnostics, TRA_DIAGNOSTIC_UNAVAILABLE, place,
                 "no launch is recorded for %" PRId64 " of %" PRId64
                 " kernels and copies, which the markers and launches tables leave out",
                 work - findings->launched, work);
}

/* Says why a table is empty, or has null cells. */
static void note_limits(const tra_gpu_activity *activity, const tra_plan *plan,
                        const tra_gpu_findings *findings)
{
    tra_job *job = activity->job;
    tra_diagnostics *list = &job->diagnostics;
    tra_place place = tra_in_file(tra_job_name(job));
    bool is_about_all_work = plan->needs & TRA_GPU_KERNELS;
    if (!findings->copies && (!is_about_all_work || !findings->kernels)) {
        /* A window that holds nothing but idle time is an answer. */
        if (findings->devices || findings->gaps)
            return;
        const char *what = is_about_all_work ? "GPU kernels or copies" : "GPU copies";
        if (activity->has_work && is_about_all_work)
            tra_warn(list, TRA_DIAGNOSTIC_NO_MATCH, place, "no %s pass the filters", what);
        else
            tra_warn(list, TRA_DIAGNOSTIC_EMPTY, place, "found no %s", what);
        return;
    }
    if (is_about_all_work && (plan->needs & TRA_GPU_LAUNCHES))
        note_missing_links(job, findings);
    if (plan->chosen && tra_plan_wants(plan, "markers") && !activity->markers.count)
        tra_warn(list, TRA_DIAGNOSTIC_UNAVAILABLE, place,
                 "the trace has no markers, such as roctx ranges or PyTorch annotations");
    if (findings->unsized_copies)
        tra_warn(list, TRA_DIAGNOSTIC_UNAVAILABLE, place,
                 "no size is recorded for %" PRId64 " of %" PRId64
                 " copies, which bytes and bandwidth leave out",
                 findings->unsized_copies, findings->copies);
    tra_warn_times(list, findings->early_kernels, TRA_DIAGNOSTIC_APPROXIMATE, place,
                   "a kernel starts before the call that launched it: the host's and the GPU's "
                   "clocks disagree, and delays are off by as much");
}

static tra_error *build_report(tra_job *job, tra_gpu_activity *activity, tra_report *report)
{
    tra_plan plan;
    TRA_TRY(tra_plan_init(&plan, &tra_gpu_report, &job->options));
    TRA_TRY(tra_gpu_collect(job, plan.needs, activity));
    tra_gpu_findings findings = {.activity = activity};
    count_work(activity, &findings);
    TRA_TRY(tra_job_build_tables(job, &plan, &findings, report));
    note_limits(activity, &plan, &findings);
    tra_gpu_write_digest(report, &findings, plan.digest_rows);
    return NULL;
}

tra_error *tra_input_analyze_gpu(tra_input *input, const tra_options *options, tra_report **report)
{
    TRA_REQUIRE_OUTPUT(report);
    tra_job job;
    tra_gpu_activity activity = {0};
    tra_error *error = tra_job_begin(&job, input, options);
    tra_report *made = tra_report_new();
    if (!error)
        error = build_report(&job, &activity, made);
    tra_gpu_activity_release(&activity);
    return tra_job_end_report(&job, error, made, report);
}
