#include "analyze/summary/loaded.h"

/* `is_sampled`, per file, is NULL to add every track. */
static tra_error *add_tracks(tra_loaded_summary *summary, tra_job *job, const tra_trace *trace,
                             tra_span_choice choice, const bool *is_sampled)
{
    tra_grouping_init(&summary->grouping, &summary->plan);
    tra_grouping_set_trace(&summary->grouping, trace, 0, 0);
    for (size_t i = 0; i < trace->tracks.count; i++) {
        const tra_track *track = &trace->tracks.items[i];
        if (is_sampled && (track->is_overlay || is_sampled[track->file]))
            continue;
        tra_grouping_add_track(&summary->grouping, track,
                               tra_job_window(job, trace->files.items[track->file].source), choice);
        TRA_TRY(tra_job_poll(job));
    }
    return tra_grouping_status(&summary->grouping);
}

static bool has_details(const tra_trace *trace)
{
    for (size_t i = 0; i < trace->spans.count; i++)
        if (trace->spans.items[i].detail)
            return true;
    return false;
}

tra_error *tra_loaded_totals(tra_totals *totals, tra_job *job, const tra_trace *trace,
                             tra_span_choice choice)
{
    tra_key name = tra_key_named("name"), category = tra_key_named("category");
    totals->by_name.plan.keys = (tra_keys){{name, category}, 2};
    totals->by_detail.plan.keys = (tra_keys){{name, category, tra_key_named("detail")}, 3};
    TRA_TRY(add_tracks(&totals->by_name, job, trace, choice, NULL));
    return has_details(trace) ? add_tracks(&totals->by_detail, job, trace, choice, NULL) : NULL;
}

void tra_totals_release(tra_totals *totals)
{
    tra_grouping_release(&totals->by_name.grouping);
    tra_grouping_release(&totals->by_detail.grouping);
}

bool tra_is_key_of_stacks(const tra_key *key)
{
    return key->basis == TRA_OF_TRACK || key->basis == TRA_OF_NAME ||
           strcmp(key->name, "detail") == 0;
}

tra_error *tra_loaded_stacks(tra_loaded_summary *summary, tra_job *job, const tra_trace *trace,
                             tra_span_choice choice)
{
    bool *is_sampled = calloc(trace->files.count + 1, sizeof *is_sampled);
    if (!is_sampled)
        return tra_error_memory();
    for (size_t i = 0; i < trace->stacks.count; i++)
        is_sampled[trace->stacks.items[i].file] = true;
    summary->plan.keys.is_tree = summary->plan.is_self_only = true;
    tra_error *error = add_tracks(summary, job, trace, choice, is_sampled);
    free(is_sampled);
    return error;
}
