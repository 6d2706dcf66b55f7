#include "write/timeline/flows.h"

#include "base/map.h"

static bool is_gpu_work(const tra_span *span)
{
    return (TRA_KIND_BIT(span->kind) & TRA_GPU_KINDS) != 0;
}

static bool find_launches(tra_map *launches, const tra_trace *trace)
{
    const tra_span *spans = trace->spans.items;
    for (uint32_t i = 0; i < trace->links.count; i++) {
        uint64_t link = (uint64_t)trace->links.items[i];
        if (!link || is_gpu_work(&spans[i]) || spans[i].kind == TRA_KIND_SUMMARY)
            continue;
        uint32_t known = tra_map_get(launches, link);
        if ((known == TRA_NONE || spans[i].start < spans[known].start) &&
            !tra_map_put(launches, link, i))
            return false;
    }
    return true;
}

bool tra_flows_find(tra_flows *flows, const tra_trace *trace)
{
    tra_map launches = {0};
    bool ok = find_launches(&launches, trace) && TRA_EXTEND(flows, trace->links.count);
    for (size_t i = 0; i < flows->count; i++)
        flows->items[i].next = TRA_NONE;
    /* Backwards, so that each list comes out in the order of the spans. */
    for (uint32_t i = (uint32_t)flows->count; i-- > 0;) {
        uint64_t link = (uint64_t)trace->links.items[i];
        uint32_t launch = link ? tra_map_get(&launches, link) : TRA_NONE;
        const tra_span *span = &trace->spans.items[i];
        /* A call nested in the launch may carry its link too. */
        if (launch == TRA_NONE ||
            (!is_gpu_work(span) && span->track == trace->spans.items[launch].track))
            continue;
        flows->items[i] = (tra_flow_node){flows->items[launch].next, true};
        flows->items[launch].next = i;
    }
    tra_map_free(&launches);
    return ok;
}
