/* The time windows that the options "from", "to" and "within" ask for. */
#include "base/glob.h"
#include "read/scan.h"
#include "read/walk.h"

typedef struct search {
    tra_job *job;
    tra_verdicts matches; /* per name of the current part */
} search;

static tra_error *keep_matching(void *context, tra_visit *visit)
{
    search *self = context;
    tra_trace *trace = visit->trace;
    const tra_options *options = &self->job->options;
    tra_verdicts *verdicts = &self->matches;
    while (verdicts->count <= tra_pool_count(&trace->names)) {
        bool matches =
            tra_glob_any(&options->within, tra_trace_name(trace, (uint32_t)verdicts->count));
        if (!TRA_PUSH(verdicts, matches))
            return tra_error_memory();
    }
    for (size_t i = 0; i < trace->spans.count; i++) {
        const tra_span *span = &trace->spans.items[i];
        if (verdicts->items[span->name] && span->kind != TRA_KIND_SUMMARY &&
            !tra_window_add(&self->job->files.items[visit->file].within,
                            tra_max(span->start, options->from_ns),
                            tra_min(span->end, options->to_ns)))
            return tra_error_memory();
    }
    verdicts->count = 0;
    return NULL;
}

static tra_error *search_files(tra_job *job)
{
    TRA_TRY(tra_job_keep_pipes(job));
    search self = {.job = job};
    tra_scan scan = {.needs = {.wants = TRA_WANT_SPANS, .kinds = TRA_ALL_KINDS, .may_slice = true},
                     .on_part = keep_matching,
                     .is_ordered = true,
                     .context = &self};
    /* The pass that follows meets the same faults, and would count each twice. */
    tra_diagnostics earlier = job->diagnostics;
    job->diagnostics = (tra_diagnostics){0};
    tra_error *error = tra_job_scan(job, &scan);
    tra_diagnostics_free(&job->diagnostics);
    job->diagnostics = earlier;
    free(self.matches.items);
    return error;
}

tra_error *tra_job_find_windows(tra_job *job)
{
    if (job->has_windows)
        return NULL;
    job->has_windows = true;
    tra_options *options = &job->options;
    if ((options->from_ns != INT64_MIN || options->to_ns != INT64_MAX) &&
        !tra_window_add(&job->from_to, options->from_ns, options->to_ns))
        return tra_error_memory();
    if (tra_pool_count(&options->within) == 0)
        return NULL;
    TRA_TRY(search_files(job));
    for (size_t i = 0; i < job->files.count; i++) {
        tra_job_file *file = &job->files.items[i];
        tra_window_settle(&file->within);
        if (file->was_read && file->within.count == 0)
            tra_warn(&job->diagnostics, TRA_DIAGNOSTIC_NO_MATCH, tra_in_file(file->file.name),
                     "no span with a length matches within '%s', so nothing of this file is kept",
                     tra_pool_text(&options->within, 1).data);
    }
    return NULL;
}
