#include "analyze/build/ranking.h"

#include "table/order.h"

/* A sum too large for its cell is null there, and so sorts last. */
static int64_t rank_of(uint64_t key)
{
    return key > INT64_MAX ? -1 : (int64_t)key;
}

static bool is_full(const tra_ranking *ranking)
{
    return ranking->top && ranking->best.count == (size_t)ranking->top;
}

void tra_ranking_offer(tra_ranking *ranking, uint64_t key)
{
    ranking->offered++;
    if (!ranking->top || (is_full(ranking) && rank_of(key) <= ranking->best.items[0].key))
        return;
    if (is_full(ranking))
        tra_heap_pop(&ranking->best);
    ranking->failed |= !tra_heap_push(&ranking->best, rank_of(key), 0);
}

bool tra_ranking_admits(const tra_ranking *ranking, uint64_t key)
{
    return !is_full(ranking) || key > INT64_MAX || rank_of(key) >= ranking->best.items[0].key;
}

tra_table *tra_ranking_finish(tra_ranking *ranking, tra_table *table, const char *column)
{
    tra_table_sort_top(table, column, TRA_DESCENDING, ranking->top);
    if (table) {
        table->omitted_rows = ranking->offered - table->row_count;
        table->failed |= ranking->failed;
    }
    TRA_VECTOR_FREE(&ranking->best);
    return table;
}
