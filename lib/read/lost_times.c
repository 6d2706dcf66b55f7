#include "read/lost_times.h"

/* No trace that counts from its own start is empty for its first ten minutes. */
#define FAR_LATER_NS INT64_C(600000000000)

/* A marker on a GPU's track takes its start from the work that it covers. */
static bool is_gpu_work_at_zero(const tra_trace *trace, const tra_span *span)
{
    return span->start == 0 && ((TRA_KIND_BIT(span->kind) & TRA_GPU_KINDS) ||
                                trace->tracks.items[span->track].device != TRA_NULL_INT);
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

tra_error *tra_skip_lost_times(tra_lost_times *seen, tra_decoding *decoding)
{
    const tra_trace *trace = decoding->trace;
    bool has_work_at_zero = false;
    for (size_t i = 0; i < trace->spans.count && !seen->has_early_span; i++) {
        const tra_span *span = &trace->spans.items[i];
        if (TRA_LIKELY(span->start >= FAR_LATER_NS))
            seen->has_late_span = true;
        else if (is_gpu_work_at_zero(trace, span))
            has_work_at_zero = true;
        else
            seen->has_early_span = true;
    }
    return has_work_at_zero && seen->has_late_span && !seen->has_early_span
               ? remove_work_at_zero(decoding)
               : NULL;
}
