#include "analyze/gpu/transfer.h"

#include <traceanalysis/api.h>

void tra_gpu_transfer_name(tra_gpu_transfer *self, uint32_t *name)
{
    *name = tra_serial_id(self->values, *name, &self->names);
}

void tra_gpu_transfer_text(tra_gpu_transfer *self, tra_text *name)
{
    tra_trace *trace = &self->findings->trace;
    tra_text text = tra_serial_text(self->values, *name);
    if (self->values->is_loading)
        *name = tra_trace_name(trace, tra_trace_intern(trace, text));
}

void tra_gpu_transfer_file(tra_gpu_transfer *self, uint32_t *file)
{
    size_t count = self->findings->trace.files.count - self->first_file;
    *file = self->first_file + tra_serial_index(self->values, *file, count);
}

void tra_gpu_transfer_queue(tra_gpu_transfer *self, uint32_t *queue)
{
    size_t count = self->findings->trace.tracks.count - self->first_track;
    *queue = self->first_track + tra_serial_index(self->values, *queue, count);
}

static void expect_text(tra_serial *values, tra_text text)
{
    values->is_invalid |= !tra_text_equals(tra_serial_text(values, text), text);
}

static void expect_number(tra_serial *values, int64_t number)
{
    values->is_invalid |= tra_serial_number(values, number) != number;
}

/* What decides which findings are made, and their shape. Gives whether they may share GPUs. */
static bool transfer_header(tra_serial *values, const tra_gpu_findings *findings)
{
    const tra_options *options = findings->options;
    expect_text(values, TRA_TEXT("gpu-findings"));
    expect_text(values, tra_text_of(tra_version_string()));
    expect_text(values, tra_text_of(options->table ? options->table : ""));
    expect_number(values, findings->most_gaps);
    expect_number(values, options->shapes);
    expect_number(values, options->shared_gpus);
    return tra_serial_number(values, findings->may_share_gpus) != 0;
}

static void transfer_files(tra_gpu_transfer *self)
{
    tra_serial *values = self->values;
    tra_gpu_findings *findings = self->findings;
    tra_trace *trace = &findings->trace;
    size_t count = tra_serial_count(values, trace->files.count);
    for (size_t i = 0; tra_serial_is_ok(values) && i < count; i++) {
        tra_trace_file file = values->is_loading ? (tra_trace_file){0} : trace->files.items[i];
        tra_gpu_transfer_name(self, &file.path);
        TRA_SERIAL(values, file.origin_ns);
        TRA_SERIAL(values, file.extent.start);
        TRA_SERIAL(values, file.extent.end);
        tra_text format = tra_serial_text(values, tra_text_of(file.format));
        if (!values->is_loading)
            continue;
        file.format =
            tra_pool_text(&findings->formats, tra_pool_add(&findings->formats, format)).data;
        values->failed |= findings->formats.failed;
        if (tra_serial_is_ok(values))
            tra_gpu_keep_file(findings, tra_trace_name(trace, file.path), &file);
        values->failed |= trace->failed;
    }
}

static void transfer_tracks(tra_gpu_transfer *self)
{
    tra_serial *values = self->values;
    tra_trace *trace = &self->findings->trace;
    size_t count = tra_serial_count(values, trace->tracks.count);
    for (size_t i = 0; tra_serial_is_ok(values) && i < count; i++) {
        tra_track track = values->is_loading ? tra_track_blank() : trace->tracks.items[i];
        tra_process process =
            values->is_loading ? tra_process_blank() : *tra_track_process(trace, &track);
        tra_gpu_transfer_name(self, &process.name);
        tra_gpu_transfer_name(self, &process.host);
        tra_gpu_transfer_file(self, &process.file);
        TRA_SERIAL(values, process.pid);
        TRA_SERIAL(values, process.rank);
        tra_gpu_transfer_name(self, &track.name);
        tra_gpu_transfer_file(self, &track.file);
        TRA_SERIAL(values, track.device);
        TRA_SERIAL(values, track.has_gpu_work);
        if (!values->is_loading || !tra_serial_is_ok(values))
            continue;
        track.process = tra_trace_find_process(trace, process);
        tra_trace_push_track(trace, track);
        values->failed |= trace->failed;
    }
}

static void transfer_group(tra_serial *values, tra_groups *groups, uint32_t group,
                           const tra_indexes *ids)
{
    tra_tuple tuple = {0};
    for (size_t key = 0; key < groups->key_count; key++)
        tuple[key] = tra_serial_id(
            values, values->is_loading ? 0 : tra_groups_tuple(groups, group)[key], ids);
    tra_sum *sums =
        values->is_loading ? tra_groups_sums_of(groups, tuple) : tra_groups_sums(groups, group);
    values->failed |= !sums;
    for (size_t i = 0; sums && i < groups->sum_count; i++) {
        tra_sum sum = sums[i];
        TRA_SERIAL(values, sum.total);
        TRA_SERIAL(values, sum.count);
        TRA_SERIAL(values, sum.min);
        TRA_SERIAL(values, sum.max);
        if (values->is_loading && sum.count)
            tra_sum_merge(&sums[i], &sum);
        else if (values->is_loading) /* some are used for their total alone */
            sums[i].total += sum.total;
    }
}

static void transfer_groups(tra_gpu_transfer *self, tra_gpu_grouping which)
{
    tra_serial *values = self->values;
    tra_groups *groups = &self->findings->groups[which].all;
    size_t keys = tra_serial_index(values, (uint32_t)groups->key_count, TRA_MOST_KEYS);
    size_t sums = tra_serial_index(values, (uint32_t)groups->sum_count, UINT8_MAX);
    if (!keys || !tra_serial_is_ok(values))
        return;
    tra_gpu_groups_for(self->findings, which, keys, sums);
    tra_indexes ids = {0};
    tra_serial_pool(values, &groups->values, &ids);
    size_t count = tra_serial_count(values, groups->count);
    for (uint32_t group = 0; tra_serial_is_ok(values) && group < count; group++)
        transfer_group(values, groups, group, &ids);
    free(ids.items);
}

/* Those that activities add to. The others come from tra_gpu_complete(). */
static void transfer_totals(tra_serial *values, tra_gpu_findings *findings)
{
    bool *facts[] = {&findings->has_work, &findings->has_markers, &findings->has_operators,
                     &findings->has_shapes, &findings->has_python_frames};
    int64_t *counts[] = {&findings->kernels,          &findings->copies,
                         &findings->launched,         &findings->gaps,
                         &findings->launched_kernels, &findings->shorter_kernels,
                         &findings->blocked_kernels,  &findings->early_kernels,
                         &findings->unsized_copies,   &findings->overlaps};
    tra_int128 *times[] = {
        &findings->work_ns,        &findings->launched_ns,        &findings->operator_ns,
        &findings->late_ns,        &findings->launching_ns,       &findings->queued_ns,
        &findings->unexplained_ns, &findings->attributed_idle_ns, &findings->marked_ns};
    for (size_t i = 0; i < TRA_COUNT(facts); i++)
        TRA_SERIAL_MAX(values, *facts[i]);
    for (size_t i = 0; i < TRA_COUNT(counts); i++)
        TRA_SERIAL_SUM(values, *counts[i]);
    for (size_t i = 0; i < TRA_COUNT(times); i++)
        TRA_SERIAL_SUM(values, *times[i]);
    TRA_SERIAL_MAX(values, findings->longest_gap_ns);
    TRA_SERIAL_MAX(values, findings->largest_overlap_ns);
    TRA_SERIAL_MAX(values, findings->peak_bytes);
}

static void transfer_body(tra_serial *values, tra_gpu_findings *findings)
{
    tra_trace *trace = &findings->trace;
    tra_gpu_transfer self = {values, findings};
    if (values->is_loading) {
        self.first_file = (uint32_t)trace->files.count;
        self.first_track = (uint32_t)trace->tracks.count;
    }
    tra_serial_pool(values, &trace->names, &self.names);
    transfer_files(&self);
    transfer_tracks(&self);
    for (int which = 0; which < TRA_GPU_GROUPINGS; which++)
        transfer_groups(&self, (tra_gpu_grouping)which);
    tra_gpu_transfer_devices(&self);
    tra_gpu_transfer_gaps(&self);
    tra_gpu_transfer_overlaps(&self);
    tra_gpu_transfer_queues(&self);
    tra_gpu_transfer_steps(&self);
    tra_gpu_transfer_memory(&self);
    tra_gpu_transfer_arrivals(&self);
    transfer_totals(values, findings);
    free(self.names.items);
}

tra_table *tra_gpu_save_findings(tra_gpu_findings *findings)
{
    static const tra_column_spec columns[] = {{"shares_gpus", TRA_AS_NUMBER},
                                              {"findings", TRA_AS_TEXT}};
    if (tra_gpu_findings_failed(findings))
        return NULL;
    tra_serial values = {0};
    transfer_header(&values, findings);
    transfer_body(&values, findings);
    tra_serial_seal(&values);
    tra_table *table = tra_serial_is_ok(&values) ? TRA_TABLE_OF(columns) : NULL;
    tra_table_put_int(table, findings->may_share_gpus);
    tra_table_put_text(table, tra_buffer_text(&values.bytes));
    tra_serial_release(&values);
    return table;
}

/* Passes over the text unless it is in this `turn`: those that may share GPUs come last. */
static tra_error *load(tra_gpu_findings *findings, const char *text, size_t number, bool turn)
{
    tra_serial values = tra_serial_loading(tra_text_of(text));
    bool may_share = transfer_header(&values, findings);
    bool is_second = turn && may_share && findings->may_share_gpus;
    if (may_share == turn && !is_second && tra_serial_is_ok(&values)) {
        transfer_body(&values, findings);
        findings->may_share_gpus = may_share;
    }
    bool lacks_memory = values.failed || values.bytes.failed || tra_gpu_findings_failed(findings);
    tra_serial_release(&values);
    if (lacks_memory)
        return tra_error_memory();
    if (values.is_invalid)
        return tra_error_new(TRA_ERROR_ARGUMENT, TRA_NOWHERE,
                             "text %zu is not the findings of a GPU report made by this "
                             "release with the same options",
                             number);
    if (is_second)
        return tra_error_new(TRA_ERROR_ARGUMENT, TRA_NOWHERE,
                             "the files of findings %zu may share GPUs with those of earlier "
                             "findings; analyse all such files in one call",
                             number);
    return NULL;
}

tra_error *tra_gpu_load_findings(tra_gpu_findings *findings, const char *const *texts, size_t count)
{
    for (int turn = 0; turn < 2; turn++)
        for (size_t i = 0; i < count; i++)
            TRA_TRY(load(findings, texts[i], i, turn));
    return NULL;
}
