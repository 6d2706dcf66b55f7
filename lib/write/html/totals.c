/* A page's table: the time under each name and category, over every span, drawn or not. */
#include "table/top.h"
#include "write/html/values.h"

static bool is_larger(const void *context, uint32_t a, uint32_t b)
{
    const tra_group_times *times = context;
    return times[a].outer > times[b].outer;
}

static void write_total(tra_page *page, uint32_t group)
{
    const tra_groups *groups = &page->totals->groups;
    const tra_sum *lengths = tra_grouping_lengths(page->totals, group);
    const tra_group_times *times = &page->totals->times.items[group];
    tra_page_open(page, NULL, '{');
    for (size_t i = 0; i < groups->key_count; i++) {
        tra_page_key(page, page->totals->plan->keys.items[i].name);
        tra_page_text(page, tra_pool_text(&groups->values, tra_groups_tuple(groups, group)[i]));
    }
    tra_page_int_member(page, "kind", __builtin_ctz(times->kinds));
    tra_page_int_member(page, "count", lengths->count);
    tra_page_int_member(page, "total", lengths->total);
    tra_page_int_member(page, "outer", (tra_int128)times->outer);
    tra_page_int_member(page, "longest", lengths->max);
    tra_page_close(page, '}');
}

tra_error *tra_page_write_totals(tra_page *page)
{
    size_t count = page->totals->groups.count;
    uint32_t *order =
        tra_top_indexes(count, TRA_PAGE_MOST_TOTALS, is_larger, page->totals->times.items);
    bool is_sorted = order != NULL;
    tra_page_int_member(page, "nameCount", count);
    tra_page_open(page, "totals", '[');
    for (size_t i = 0; is_sorted && i < tra_top_count(count, TRA_PAGE_MOST_TOTALS); i++)
        write_total(page, order[i]);
    tra_page_close(page, ']');
    free(order);
    return is_sorted ? tra_job_poll(page->job) : tra_error_memory();
}
