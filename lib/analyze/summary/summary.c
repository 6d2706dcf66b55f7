/* Statistics per group: each worker folds its parts into groups of its own, merged at the end. */
#include "analyze/summary/groups.h"
#include "read/walk.h"

#include <traceanalysis/analysis.h>

static tra_error *fold_part(void *context, tra_visit *visit)
{
    tra_grouping *per_worker = context;
    return tra_grouping_fold(&per_worker[visit->worker], visit);
}

/* PyTorch, for one, repeats a host's marker under the same name over the GPU's work. */
static void note_mixed_groups(tra_job *job, const tra_grouping *groups)
{
    int64_t mixed = 0;
    for (size_t i = 0; i < groups->statistics.count; i++)
        mixed += groups->statistics.items[i].work &&
                 groups->statistics.items[i].work != groups->statistics.items[i].self;
    tra_warn_times(&job->diagnostics, mixed, TRA_DIAGNOSTIC_APPROXIMATE,
                   tra_in_file(tra_job_name(job)),
                   "a group adds up both work and spans that only cover other work; also group by "
                   "category to keep them apart");
}

static tra_error *summarize(tra_job *job, tra_grouping *per_worker, tra_table **table)
{
    /* A misspelled column is better refused before a long read than after it. */
    tra_grouping none;
    tra_error *error = tra_grouping_init(&none, &job->options);
    error = error ? error : tra_grouping_to_table(&none, table);
    tra_grouping_release(&none);
    TRA_TRY(error);

    TRA_TRY(tra_job_find_files(job));
    for (size_t i = 0; i < job->threads; i++) {
        TRA_TRY(tra_grouping_init(&per_worker[i], &job->options));
        per_worker[i].spread.names_files = job->files.count > 1;
    }

    tra_scan scan = {.needs = {.wants = TRA_WANT_SPANS,
                               .nests = true,
                               .warns_if_all_dropped = true,
                               .may_slice = job->options.across != TRA_ACROSS_TRACK},
                     .on_part = fold_part,
                     .context = per_worker};
    for (size_t i = 0; i < job->options.by.count; i++)
        if (job->options.by.items[i] == TRA_BY_DETAIL)
            scan.needs.wants |= TRA_WANT_DETAILS;
    TRA_TRY(tra_job_scan(job, &scan));
    for (size_t i = 1; i < job->threads; i++) {
        tra_grouping_merge(&per_worker[0], &per_worker[i]);
        tra_grouping_release(&per_worker[i]);
    }
    note_mixed_groups(job, &per_worker[0]);
    tra_table_free(*table);
    return tra_grouping_to_table(&per_worker[0], table);
}

tra_error *tra_input_summarize(tra_input *input, const tra_options *options, tra_table **table)
{
    TRA_REQUIRE_OUTPUT(table);
    tra_job job;
    tra_table *summary = NULL;
    tra_error *error = tra_job_begin(&job, input, options);
    tra_grouping *per_worker = calloc(job.threads, sizeof *per_worker);
    if (!error)
        error = per_worker ? summarize(&job, per_worker, &summary) : tra_error_memory();
    for (size_t i = 0; per_worker && i < job.threads; i++)
        tra_grouping_release(&per_worker[i]);
    free(per_worker);
    return tra_job_end_table(&job, error, summary, table);
}
