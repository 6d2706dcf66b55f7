/* A page's tables: the time under each name, and each detail, over every span, drawn or not. */
#include "table/top.h"
#include "write/html/values.h"

static bool is_larger(const void *context, uint32_t a, uint32_t b)
{
    const tra_group_times *times = context;
    return times[a].outer > times[b].outer;
}

static void write_total(tra_page *page, const tra_grouping *totals, uint32_t group)
{
    const tra_groups *groups = &totals->groups;
    const tra_sum *lengths = tra_grouping_lengths(totals, group);
    const tra_group_times *times = &totals->times.items[group];
    tra_page_open(page, NULL, '{');
    for (size_t i = 0; i < groups->key_count; i++) {
        tra_page_key(page, totals->plan->keys.items[i].name);
        tra_page_text(page, tra_pool_text(&groups->values, tra_groups_tuple(groups, group)[i]));
    }
    tra_page_int_member(page, "kind", __builtin_ctz(times->kinds));
    tra_page_int_member(page, "count", lengths->count);
    tra_page_int_member(page, "total", lengths->total);
    tra_page_int_member(page, "outer", (tra_int128)times->outer);
    tra_page_int_member(page, "longest", lengths->max);
    tra_page_close(page, '}');
}

static tra_error *write_table(tra_page *page, const char *key, const tra_grouping *totals)
{
    size_t count = totals->groups.count;
    uint32_t *order = tra_top_indexes(count, TRA_PAGE_MOST_TOTALS, is_larger, totals->times.items);
    if (!order)
        return tra_error_memory();
    tra_page_open(page, key, '{');
    tra_page_int_member(page, "count", count);
    tra_page_open(page, "entries", '[');
    for (size_t i = 0; i < tra_top_count(count, TRA_PAGE_MOST_TOTALS); i++)
        write_total(page, totals, order[i]);
    tra_page_close(page, ']');
    tra_page_close(page, '}');
    free(order);
    return tra_job_poll(page->job);
}

tra_error *tra_page_write_totals(tra_page *page)
{
    TRA_TRY(write_table(page, "byName", &page->totals->by_name.grouping));
    return write_table(page, "byDetail", &page->totals->by_detail.grouping);
}
