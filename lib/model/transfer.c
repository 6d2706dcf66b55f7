#include "model/transfer.h"

void tra_transfer_begin(tra_transfer *transfer, tra_trace *into, uint32_t into_file,
                        const tra_trace *from, uint32_t from_file)
{
    *transfer =
        (tra_transfer){.into = into, .from = from, .into_file = into_file, .from_file = from_file};
    const tra_trace_file *file = &from->files.items[from_file];
    into->files.items[into_file].format = file->format;
    into->files.items[into_file].traits = file->traits;
    if (file->cycle_ns)
        into->files.items[into_file].cycle_ns = file->cycle_ns;
    if (file->origin_ns != TRA_NULL_INT)
        into->files.items[into_file].origin_ns = file->origin_ns;
    for (size_t i = 0; i < from->metadata.count; i++) {
        tra_metadata entry = from->metadata.items[i];
        if (entry.file != from_file)
            continue;
        entry = (tra_metadata){into_file, tra_transfer_name(transfer, entry.key),
                               tra_transfer_name(transfer, entry.value)};
        into->failed |= !TRA_PUSH(&into->metadata, entry);
    }
    for (size_t i = 0; i < from->stacks.count; i++) {
        tra_sampled_stack stack = from->stacks.items[i];
        if (stack.file != from_file)
            continue;
        stack.file = into_file;
        stack.frames = tra_transfer_name(transfer, stack.frames);
        into->failed |= !TRA_PUSH(&into->stacks, stack);
    }
}

/* Its parent must have been copied. */
static uint32_t copy_one_track(tra_transfer *transfer, tra_track track)
{
    tra_trace *into = transfer->into;
    tra_buffer *key = &transfer->key;
    key->size = 0;
    if (track.key) {
        tra_buffer_add_text(key, tra_pool_text(&transfer->from->track_keys, track.key));
        tra_buffer_add_text(key, TRA_KEY(transfer->into_file));
        into->failed |= key->failed;
        uint32_t known = tra_trace_find_track(into, tra_buffer_text(key));
        if (known != TRA_NONE)
            return known;
    }
    tra_process process = *tra_track_process(transfer->from, &track);
    process.name = tra_transfer_name(transfer, process.name);
    process.host = tra_transfer_name(transfer, process.host);
    process.file = track.file = transfer->into_file;
    track.process = tra_trace_find_process(into, process);
    track.name = tra_transfer_name(transfer, track.name);
    track.first = track.count = 0;
    track.thread = track.gpu = TRA_NONE;
    track.has_gpu_work = false;
    if (track.parent != TRA_NONE)
        track.parent = transfer->tracks.items[track.parent] - 1;
    return track.key ? tra_trace_push_keyed_track(into, track, tra_buffer_text(key))
                     : tra_trace_push_track(into, track);
}

uint32_t tra_transfer_new_track(tra_transfer *transfer, uint32_t index)
{
    if (index == TRA_NONE)
        return TRA_NONE;
    if (!TRA_EXTEND(&transfer->tracks, (size_t)index + 1)) {
        transfer->into->failed = true;
        return TRA_NONE;
    }
    /* Each round copies the topmost ancestor that is still missing. */
    while (!transfer->tracks.items[index] && !transfer->into->failed) {
        const tra_track *tracks = transfer->from->tracks.items;
        uint32_t next = index;
        while (tracks[next].parent != TRA_NONE && !transfer->tracks.items[tracks[next].parent])
            next = tracks[next].parent;
        transfer->tracks.items[next] = copy_one_track(transfer, tracks[next]) + 1;
    }
    return transfer->tracks.items[index] - 1;
}

tra_span *tra_transfer_span(tra_transfer *transfer, size_t span)
{
    tra_trace *into = transfer->into;
    const tra_trace *from = transfer->from;
    tra_span copy = from->spans.items[span];
    copy.name = tra_transfer_name(transfer, copy.name);
    copy.category = tra_transfer_name(transfer, copy.category);
    copy.track = tra_transfer_track(transfer, copy.track);
    if (!transfer->shares_texts) {
        copy.detail = tra_pool_import(&into->texts, &from->texts, copy.detail);
        copy.arguments = tra_pool_import(&into->texts, &from->texts, copy.arguments);
    }
    tra_trace_push_span(into, copy, tra_trace_link(from, span));
    into->files.items[transfer->into_file].end_span = into->spans.count;
    return into->failed ? NULL : &TRA_LAST(&into->spans);
}

uint32_t tra_transfer_series(tra_transfer *transfer, uint32_t index)
{
    if (!TRA_EXTEND(&transfer->series, (size_t)index + 1)) {
        transfer->into->failed = true;
        return TRA_NONE;
    }
    if (!transfer->series.items[index]) {
        tra_series series = transfer->from->series.items[index];
        series.name = tra_transfer_name(transfer, series.name);
        series.unit = tra_transfer_name(transfer, series.unit);
        series.track = tra_transfer_track(transfer, series.track);
        series.file = transfer->into_file;
        transfer->series.items[index] = tra_trace_find_series(transfer->into, series) + 1;
    }
    return transfer->series.items[index] - 1;
}

void tra_transfer_sample(tra_transfer *transfer, size_t sample)
{
    tra_trace *into = transfer->into;
    tra_sample copy = transfer->from->samples.items[sample];
    copy.series = tra_transfer_series(transfer, copy.series);
    tra_trace_push_sample(into, copy);
    into->files.items[transfer->into_file].end_sample = into->samples.count;
}

void tra_transfer_end(tra_transfer *transfer)
{
    tra_buffer_free(&transfer->key);
    free(transfer->names.items);
    free(transfer->tracks.items);
    free(transfer->series.items);
    *transfer = (tra_transfer){0};
}
