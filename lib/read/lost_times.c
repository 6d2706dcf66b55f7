#include "read/lost_times.h"

/* No trace that counts from its own start is empty for its first ten minutes. */
#define FAR_LATER_NS INT64_C(600000000000)

/* A marker on a GPU's track takes its start from the work that it covers. */
static bool is_on_gpu(const tra_trace *trace, const tra_span *span)
{
    return tra_span_is_gpu_work(span) || trace->tracks.items[span->track].device != TRA_NULL_INT;
}

static tra_error *remove_work_at_zero(tra_decoding *decoding)
{
    tra_trace *trace = decoding->trace;
    tra_indexes kept = {0};
    if (!TRA_RESERVE(&kept, trace->spans.count))
        return tra_error_memory();
    for (uint32_t i = 0; i < trace->spans.count; i++) {
        const tra_span *span = &trace->spans.items[i];
        if (span->start)
            kept.items[kept.count++] = i;
        else
            tra_warn(decoding->diagnostics, TRA_DIAGNOSTIC_NO_TIME,
                     tra_in_file(decoding->file->name),
                     "GPU work '%.200s' is skipped: it starts at 0, long before all else, so its "
                     "time was lost",
                     tra_trace_name(trace, span->name).data);
    }
    tra_trace_keep_spans(trace, kept.items, kept.count);
    free(kept.items);
    return tra_trace_status(trace);
}

void tra_note_start_times(tra_lost_times *seen, const tra_trace *trace, size_t first)
{
    bool has_late_span = false;
    for (size_t i = first; i < trace->spans.count && !seen->has_early_span; i++) {
        int64_t start = trace->spans.items[i].start;
        if (TRA_LIKELY(start >= FAR_LATER_NS))
            has_late_span = true;
        else if (start == 0)
            seen->has_span_at_zero = true;
        else
            seen->has_early_span = true;
    }
    seen->has_late_span |= has_late_span;
}

tra_error *tra_skip_lost_times(tra_lost_times *seen, tra_decoding *decoding)
{
    if (!seen->has_span_at_zero)
        return NULL;
    const tra_trace *trace = decoding->trace;
    for (size_t i = 0; i < trace->spans.count && !seen->has_early_span; i++) {
        const tra_span *span = &trace->spans.items[i];
        seen->has_early_span = span->start == 0 && !is_on_gpu(trace, span);
    }
    /* Without a later span there is no verdict yet, and the consumer may keep them. */
    seen->has_span_at_zero = !seen->has_late_span && !seen->has_early_span;
    return seen->has_late_span && !seen->has_early_span ? remove_work_at_zero(decoding) : NULL;
}
