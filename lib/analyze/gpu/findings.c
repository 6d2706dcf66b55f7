#include "analyze/gpu/findings.h"

#include "link/clocks.h"
#include "link/devices.h"

void tra_gpu_keep_file(tra_gpu_findings *findings, tra_text path, const tra_trace_file *file)
{
    if (tra_trace_push_file(&findings->trace, path, file->format) == TRA_NONE)
        return;
    TRA_LAST(&findings->trace.files).origin_ns = file->origin_ns;
    TRA_LAST(&findings->trace.files).extent = file->extent;
}

static uint32_t keep_track(tra_gpu_findings *findings, const tra_gpu_activity *activity,
                           uint32_t index)
{
    const tra_track *from = &activity->trace.tracks.items[index];
    tra_process process = *tra_gpu_process_of(activity, index);
    process.name = tra_gpu_keep_name(findings, activity, process.name);
    process.host = tra_gpu_keep_name(findings, activity, process.host);
    process.file += activity->first_file;
    tra_track track = tra_track_blank();
    track.name = tra_gpu_keep_name(findings, activity, from->name);
    track.process = tra_trace_find_process(&findings->trace, process);
    track.file = from->file + activity->first_file;
    track.device = from->device;
    track.has_gpu_work = from->has_gpu_work;
    return tra_trace_push_track(&findings->trace, track);
}

bool tra_gpu_add_activity(tra_gpu_activity *activity, tra_gpu_findings *findings)
{
    const tra_trace *from = &activity->trace;
    activity->first_file = (uint32_t)findings->trace.files.count;
    activity->kept_tracks = calloc(from->tracks.count + 1, sizeof *activity->kept_tracks);
    for (uint32_t i = 0; i < from->files.count; i++) {
        tra_gpu_keep_file(findings, tra_trace_path(from, i), &from->files.items[i]);
        findings->has_operators |= activity->has_operators.items[i];
    }
    for (uint32_t i = 0; activity->kept_tracks && !findings->trace.failed && i < from->tracks.count;
         i++)
        if (from->tracks.items[i].has_gpu_work)
            activity->kept_tracks[i] = keep_track(findings, activity, i);
    for (size_t i = 0; i < TRA_GPU_GROUPINGS; i++)
        findings->groups[i].values.count = 0;
    findings->may_share_gpus |= activity->may_share_gpus;
    findings->has_work |= activity->work.count > 0;
    findings->has_python_frames |= activity->has_python_frames;
    findings->has_markers |= activity->markers.count > 0;
    for (size_t i = 0; i < activity->work.count; i++) {
        const tra_gpu_work *work = &activity->work.items[i];
        findings->kernels += work->is_inside && !work->is_copy;
        findings->copies += work->is_inside && work->is_copy;
        findings->launched += work->is_inside && work->launch != TRA_NONE;
        findings->work_ns += tra_gpu_inside_ns(activity, work);
        findings->launched_ns += work->launch != TRA_NONE ? tra_gpu_inside_ns(activity, work) : 0;
    }
    return activity->kept_tracks && !findings->trace.failed;
}

tra_error *tra_gpu_complete(tra_gpu_findings *findings, tra_diagnostics *diagnostics)
{
    TRA_TRY(tra_trace_status(&findings->trace));
    tra_link_clocks(&findings->trace);
    TRA_TRY(tra_link_devices(&findings->trace, findings->options->shared_gpus, diagnostics));
    bool is_ok = tra_gpu_join_devices(findings) && tra_gpu_judge_steps(findings) &&
                 tra_gpu_match_collectives(findings);
    return is_ok && !tra_gpu_findings_failed(findings) ? NULL : tra_error_memory();
}

bool tra_gpu_findings_failed(const tra_gpu_findings *findings)
{
    bool failed = findings->trace.failed || findings->trace.names.failed;
    for (size_t i = 0; i < TRA_GPU_GROUPINGS; i++)
        failed |= tra_groups_failed(&findings->groups[i].all);
    return failed;
}

void tra_gpu_findings_release(tra_gpu_findings *findings)
{
    tra_trace_release(&findings->trace);
    tra_pool_free(&findings->formats);
    for (size_t i = 0; i < TRA_GPU_GROUPINGS; i++) {
        tra_groups_release(&findings->groups[i].all);
        free(findings->groups[i].values.items);
    }
    free(findings->device_rows.items);
    free(findings->gap_rows.items);
    free(findings->overlap_rows.items);
    free(findings->queue_rows.items);
    free(findings->step_rows.items);
    free(findings->memory_rows.items);
    free(findings->arrivals.items);
    free(findings->collective_rows.items);
}

tra_gpu_groups *tra_gpu_groups_for(tra_gpu_findings *findings, tra_gpu_grouping which,
                                   size_t key_count, size_t sum_count)
{
    if (!findings->groups[which].all.key_count)
        tra_groups_init(&findings->groups[which].all, key_count, sum_count);
    return &findings->groups[which];
}

tra_table *
tra_gpu_list_groups(tra_table *table, const tra_gpu_findings *findings, tra_gpu_grouping which,
                    void (*put_sums)(tra_table *, const tra_gpu_findings *, const tra_sum *))
{
    const tra_groups *groups = &findings->groups[which].all;
    for (uint32_t group = 0; table && !table->failed && group < groups->count; group++) {
        tra_groups_put_keys(groups, group, table);
        put_sums(table, findings, tra_groups_sums(groups, group));
    }
    return table;
}

void tra_gpu_put_if(tra_table *table, bool is_known, tra_int128 value)
{
    if (is_known)
        tra_table_put_sum(table, value);
    else
        tra_table_put_null(table);
}

void tra_gpu_put_time_and_share(tra_table *table, tra_int128 time, tra_int128 whole)
{
    tra_table_put_sum(table, time);
    tra_table_put_real(table, whole ? (double)time / (double)whole : NAN);
}

tra_table *tra_gpu_device_table_new(const tra_gpu_findings *findings, const tra_column_spec *specs,
                                    size_t count)
{
    const tra_trace *trace = &findings->trace;
    bool needs_host = false, needs_file = findings->split_devices;
    for (size_t i = 1; i < trace->devices.count; i++) {
        const tra_device *a = &trace->devices.items[i - 1], *b = a + 1;
        needs_host |= a->host != b->host;
        needs_file |=
            trace->processes.items[a->process].file != trace->processes.items[b->process].file &&
            a->rank == b->rank && (!a->host || (a->host == b->host && a->number == b->number));
    }
    tra_table *table = tra_table_new(specs, count);
    if (table) {
        table->columns[0].spec.visibility = needs_host ? TRA_SHOWN : TRA_HIDDEN;
        table->columns[1].spec.visibility = needs_file ? TRA_SHOWN : TRA_HIDDEN;
    }
    return table;
}

void tra_gpu_put_device(tra_table *table, const tra_gpu_findings *findings, uint32_t queue)
{
    const tra_trace *trace = &findings->trace;
    const tra_device *device = &trace->devices.items[trace->tracks.items[queue].gpu];
    tra_table_put_pooled(table, &trace->names, device->host);
    tra_table_put_text(table, tra_trace_path(trace, trace->tracks.items[queue].file));
    tra_table_put_int(table, device->rank);
    tra_table_put_int(table, device->number);
}

void tra_gpu_put_queue(tra_table *table, const tra_gpu_findings *findings, uint32_t queue)
{
    const tra_trace *trace = &findings->trace;
    const tra_track *track = &trace->tracks.items[queue];
    tra_gpu_put_device(table, findings, queue);
    tra_table_put_pooled(table, &trace->names, tra_track_process(trace, track)->name);
    tra_table_put_pooled(table, &trace->names, track->name);
}
