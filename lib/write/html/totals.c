/* A page's table: the time under each name and category, over every span, drawn or not. */
#include "base/map.h"
#include "base/sort.h"
#include "write/html/values.h"

typedef struct total {
    tra_int128 sum, outer; /* `outer` leaves out spans inside another of the same total */
    int64_t count, longest;
    uint32_t name, category, kind;
    uint32_t open; /* how many of its spans enclose the one at hand */
} total;

typedef TRA_VECTOR(total) totals;

/* The index of the span's total, or TRA_NONE when out of memory. */
static uint32_t find_total(totals *all, tra_map *places, const tra_span *span)
{
    uint64_t key = tra_map_pair(span->name, span->category);
    uint32_t place = tra_map_get(places, key);
    if (place < all->count)
        return place;
    place = (uint32_t)all->count;
    total fresh = {.name = span->name, .category = span->category, .kind = span->kind};
    return TRA_PUSH(all, fresh) && tra_map_put(places, key, place) ? place : TRA_NONE;
}

static bool add_up(const tra_trace *trace, totals *all)
{
    tra_map places = {0};
    tra_indexes ancestors = {0}; /* their totals */
    size_t added = 0;
    for (; added < trace->spans.count; added++) {
        const tra_span *span = &trace->spans.items[added];
        while (ancestors.count > span->depth)
            all->items[ancestors.items[--ancestors.count]].open--;
        uint32_t place = find_total(all, &places, span);
        if (place == TRA_NONE || !TRA_PUSH(&ancestors, place))
            break;
        total *entry = &all->items[place];
        entry->sum += tra_span_length(span);
        entry->outer += entry->open++ ? 0 : tra_span_length(span);
        entry->count++;
        entry->longest = tra_max(entry->longest, tra_span_length(span));
    }
    tra_map_free(&places);
    free(ancestors.items);
    return added == trace->spans.count;
}

static bool is_larger(const void *context, uint32_t a, uint32_t b)
{
    const total *items = context;
    return items[a].outer > items[b].outer;
}

static void write_total(tra_page *page, const total *entry)
{
    tra_page_open(page, NULL, '{');
    tra_page_name_member(page, "name", entry->name);
    tra_page_name_member(page, "category", entry->category);
    tra_page_int_member(page, "kind", entry->kind);
    tra_page_int_member(page, "count", entry->count);
    tra_page_int_member(page, "total", entry->sum);
    tra_page_int_member(page, "outer", entry->outer);
    tra_page_int_member(page, "longest", entry->longest);
    tra_page_close(page, '}');
}

tra_error *tra_page_write_totals(tra_page *page)
{
    totals all = {0};
    uint32_t *order = add_up(page->trace, &all) ? tra_indexes_up_to(all.count) : NULL;
    bool is_sorted = order && tra_sort_indexes(order, all.count, is_larger, all.items);
    tra_page_int_member(page, "nameCount", all.count);
    tra_page_open(page, "totals", '[');
    for (size_t i = 0; is_sorted && i < all.count && i < TRA_PAGE_MOST_TOTALS; i++)
        write_total(page, &all.items[order[i]]);
    tra_page_close(page, ']');
    free(order);
    free(all.items);
    return is_sorted ? tra_job_poll(page->job) : tra_error_memory();
}
