#include "write/timeline/arrows.h"

#include "base/sort.h"

static inline uint32_t span_of_end(const void *context, uint32_t end)
{
    const tra_edges *edges = context;
    return end < edges->count ? edges->items[end].to : edges->items[end - edges->count].from;
}

bool tra_arrows_init(tra_arrows *arrows, const tra_trace *trace)
{
    size_t count = 2 * trace->edges.count;
    if (count == 0)
        return true;
    arrows->ends = calloc(count, sizeof *arrows->ends);
    arrows->starts = calloc(trace->spans.count + 1, sizeof *arrows->starts);
    if (!arrows->ends || !arrows->starts || count >= TRA_NONE)
        return false;
    tra_sort_into_buckets(arrows->ends, count, arrows->starts, trace->spans.count, span_of_end,
                          &trace->edges);
    return true;
}

void tra_arrows_release(tra_arrows *arrows)
{
    free(arrows->ends);
    free(arrows->starts);
}
