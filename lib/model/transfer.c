#include "model/transfer.h"

static uint32_t copy_name(tra_transfer *transfer, uint32_t id)
{
    return tra_pool_import_memo(&transfer->into->names, &transfer->from->names, id,
                                &transfer->names);
}

void tra_transfer_begin(tra_transfer *transfer, tra_trace *into, uint32_t into_file,
                        const tra_trace *from, uint32_t from_file)
{
    *transfer =
        (tra_transfer){.into = into, .from = from, .into_file = into_file, .from_file = from_file};
    const tra_trace_file *file = &from->files.items[from_file];
    into->files.items[into_file].format = file->format;
    if (file->origin_ns != TRA_NULL_INT)
        into->files.items[into_file].origin_ns = file->origin_ns;
    for (size_t i = 0; i < from->metadata.count; i++) {
        tra_metadata entry = from->metadata.items[i];
        if (entry.file != from_file)
            continue;
        entry = (tra_metadata){into_file, copy_name(transfer, entry.key),
                               copy_name(transfer, entry.value)};
        into->failed |= !TRA_PUSH(&into->metadata, entry);
    }
    for (size_t i = 0; i < from->stacks.count; i++) {
        tra_sampled_stack stack = from->stacks.items[i];
        if (stack.file != from_file)
            continue;
        stack = (tra_sampled_stack){into_file, copy_name(transfer, stack.frames), stack.weight};
        into->failed |= !TRA_PUSH(&into->stacks, stack);
    }
}

static uint32_t copy_track(tra_transfer *transfer, uint32_t index)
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
        tra_track track = tracks[next];
        track.name = copy_name(transfer, track.name);
        track.process = copy_name(transfer, track.process);
        track.host = copy_name(transfer, track.host);
        track.file = transfer->into_file;
        track.first = track.count = 0;
        if (track.parent != TRA_NONE)
            track.parent = transfer->tracks.items[track.parent] - 1;
        transfer->tracks.items[next] = tra_trace_push_track(transfer->into, track) + 1;
    }
    return transfer->tracks.items[index] - 1;
}

tra_span *tra_transfer_span(tra_transfer *transfer, size_t span)
{
    tra_trace *into = transfer->into;
    const tra_trace *from = transfer->from;
    tra_span copy = from->spans.items[span];
    copy.name = copy_name(transfer, copy.name);
    copy.category = copy_name(transfer, copy.category);
    copy.track = copy_track(transfer, copy.track);
    if (!transfer->shares_texts) {
        copy.detail = tra_pool_import(&into->texts, &from->texts, copy.detail);
        copy.arguments = tra_pool_import(&into->texts, &from->texts, copy.arguments);
    }
    tra_trace_push_span(into, copy, tra_trace_link(from, span));
    into->files.items[transfer->into_file].end_span = into->spans.count;
    return into->failed ? NULL : &TRA_LAST(&into->spans);
}

void tra_transfer_sample(tra_transfer *transfer, size_t sample)
{
    tra_trace *into = transfer->into;
    tra_sample copy = transfer->from->samples.items[sample];
    if (!TRA_EXTEND(&transfer->series, (size_t)copy.series + 1)) {
        into->failed = true;
        return;
    }
    if (!transfer->series.items[copy.series]) {
        tra_series series = transfer->from->series.items[copy.series];
        series.name = copy_name(transfer, series.name);
        series.unit = copy_name(transfer, series.unit);
        series.track = copy_track(transfer, series.track);
        series.file = transfer->into_file;
        transfer->series.items[copy.series] = tra_trace_find_series(into, series) + 1;
    }
    copy.series = transfer->series.items[copy.series] - 1;
    tra_trace_push_sample(into, copy);
    into->files.items[transfer->into_file].end_sample = into->samples.count;
}

void tra_transfer_end(tra_transfer *transfer)
{
    free(transfer->names.items);
    free(transfer->tracks.items);
    free(transfer->series.items);
    *transfer = (tra_transfer){0};
}
